//! The tables of platforms, wrappers and parameters. Each is a text file with a line for an entry.

pub(super) mod accounts;
pub(super) mod wrappers;

use std::sync::LazyLock;

use foldhash::HashMap;

use self::accounts::Platform;
use self::wrappers::Wrapper;
use super::suffix::{SuffixList, label_before};

const PLATFORMS: &str = include_str!("platforms.txt");
const WRAPPERS: &str = include_str!("wrappers.txt");
pub(super) const PARAMETERS: &str = include_str!("parameters.txt");

/// The key of a name that is listed under every country's suffix.
const GOOGLE: &str = "google.*";

/// The words of each line.
pub(super) fn lines(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split(' ').collect())
}

/// Changes with any of the tables, so that a store knows when its counts were made with others.
pub(crate) fn version_of_tables() -> u64 {
    let words = [PLATFORMS, WRAPPERS, PARAMETERS].into_iter().flat_map(lines).flatten();
    xxhash_rust::xxh3::xxh3_64(Vec::from_iter(words).join(" ").as_bytes())
}

/// All that the tables say of the hosts under one registered domain.
#[derive(Debug, Default)]
pub(super) struct KnownDomain {
    /// Those with longer hosts come first.
    pub platforms: Vec<Platform>,
    pub wrappers: Vec<Wrapper>,
}

static DOMAINS: LazyLock<HashMap<&str, KnownDomain>> = LazyLock::new(|| {
    let key = |host: &'static str| match &host[label_before(host, SuffixList::BuiltIn.suffixes(host).icann)..]
    {
        "google.com" => GOOGLE,
        domain => domain,
    };
    let mut domains = HashMap::<_, KnownDomain>::default();
    for platform in Platform::all(lines(PLATFORMS)) {
        domains.entry(key(platform.host)).or_default().platforms.push(platform);
    }
    for wrapper in lines(WRAPPERS).map(Wrapper::new) {
        domains.entry(key(wrapper.host)).or_default().wrappers.push(wrapper);
    }
    for domain in domains.values_mut() {
        domain.platforms.sort_by_key(|platform| std::cmp::Reverse(platform.host.len()));
    }
    domains
});

/// `domain` is a public suffix and one more label.
#[inline]
pub(super) fn known(domain: &str) -> Option<&'static KnownDomain> {
    let is_of_country = |suffix: &str| suffix.rsplit('.').next().is_some_and(|tld| tld.len() == 2);
    let is_google =
        domain.strip_prefix("google.").is_some_and(|suffix| suffix == "com" || is_of_country(suffix));
    DOMAINS.get(if is_google { GOOGLE } else { domain })
}

pub(super) fn platforms() -> impl Iterator<Item = &'static Platform> {
    DOMAINS.values().flat_map(|domain| &domain.platforms)
}

/// What stands before `listed` in a host that is `listed` or lies under it, without the dot between them.
pub(super) fn subdomain<'a>(host: &'a str, listed: &str) -> Option<&'a str> {
    let before = host.strip_suffix(listed)?;
    if before.is_empty() { Some(before) } else { before.strip_suffix('.') }
}
