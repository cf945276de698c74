//! What the tables of wrappers, session names and platforms say of an address. Each is a text file, a line an entry.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::canonical::Canonical;
use crate::common::byte_block;

const TABLES: [&str; 3] =
    [include_str!("wrappers.txt"), include_str!("sessions.txt"), include_str!("platforms.txt")];

fn lines(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|line| !line.starts_with('#'))
}

static WRAPPERS: LazyLock<Vec<Vec<&str>>> =
    LazyLock::new(|| lines(TABLES[0]).map(|line| line.split(' ').collect()).collect());
static SESSIONS: LazyLock<Vec<&str>> = LazyLock::new(|| lines(TABLES[1]).collect());
static HOST_PLATFORMS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| lines(TABLES[2]).filter_map(|line| line.strip_prefix("*.")).collect());
static PATH_PLATFORMS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| lines(TABLES[2]).filter_map(|line| line.strip_suffix("/*")).collect());

/// Changes with any of the tables, so that a store knows when its counts were made with others.
pub(crate) fn version_of_tables() -> u64 {
    xxhash_rust::xxh3::xxh3_64(Vec::from_iter(TABLES.into_iter().flat_map(lines)).join("\n").as_bytes())
}

pub(super) fn has_accounts_in_hosts(site: &str) -> bool {
    HOST_PLATFORMS.contains(site)
}

pub(super) fn has_accounts_in_paths(site: &str) -> bool {
    PATH_PLATFORMS.contains(site)
}

fn is_session(parameter: &str) -> bool {
    let name = parameter.split('=').next().unwrap_or_default().to_ascii_lowercase();
    SESSIONS
        .iter()
        .any(|known| known.strip_suffix('*').map_or(name == *known, |start| name.starts_with(start)))
}

fn covers(listed: &str, host: &str) -> bool {
    match listed.strip_suffix(".*") {
        Some(name) => host.rsplit('.').skip(1).take(2).any(|label| label == name),
        None => host.strip_suffix(listed).is_some_and(|before| before.is_empty() || before.ends_with('.')),
    }
}

/// Whether a path step is a time such as `20050101000000`, perhaps with a modifier such as `id_`.
fn is_timestamp(step: &str) -> bool {
    let (digits, modifier) = step.split_at(step.bytes().take_while(u8::is_ascii_digit).count());
    (4..=17).contains(&digits.len())
        && (modifier.is_empty() || (modifier.len() <= 4 && modifier.ends_with('_')))
}

fn starts_with_scheme(address: &str) -> bool {
    address.starts_with("http:/") || address.starts_with("https:/")
}

impl Canonical {
    /// The address that this one only carries: that of a web archive's replay, or of an outbound wrapper.
    #[inline]
    pub(super) fn wrapped(&self) -> Option<String> {
        let rest = &self.text.as_bytes()[self.path_start..];
        // Few addresses have the colon of a scheme, whether escaped or not.
        byte_block::find(rest, 0, *b":%")?;
        byte_block::find_all(rest, *b"h")
            .any(|at| rest[at..].starts_with(b"http"))
            .then(|| self.find_wrapped())?
    }

    fn find_wrapped(&self) -> Option<String> {
        let path = &self.text[self.path_start..self.path_end];
        for (slash, _) in path.match_indices("/http") {
            let inner = &self.text[self.path_start + slash + 1..];
            if starts_with_scheme(inner) && path[..slash].rsplit('/').next().is_some_and(is_timestamp) {
                return Some(inner.to_owned());
            }
        }
        let query = self.text[self.path_end..self.query_end].strip_prefix('?')?;
        let wrapper =
            WRAPPERS.iter().find(|words| covers(words[0], self.host()) && path.starts_with(words[1]))?;
        let mut parameters = url::form_urlencoded::parse(query.as_bytes());
        parameters
            .find(|(name, value)| wrapper[2..].contains(&&**name) && starts_with_scheme(value))
            .map(|(_, value)| value.into_owned())
    }

    pub(super) fn drop_sessions(&mut self) {
        if let Some(query) = self.text[self.path_end..self.query_end].strip_prefix('?') {
            let kept = Vec::from_iter(query.split('&').filter(|parameter| !is_session(parameter))).join("&");
            self.set_query(&kept);
        }
        let path = self.path_start..self.path_end;
        if self.text[path.clone()].contains(';') {
            let without = |step: &str| {
                let pieces = step.split(';').enumerate().filter(|&(at, piece)| at == 0 || !is_session(piece));
                Vec::from_iter(pieces.map(|(_, piece)| piece)).join(";")
            };
            let kept = Vec::from_iter(self.text[path.clone()].split('/').map(without)).join("/");
            self.path_end -= path.len() - kept.len();
            self.query_end -= path.len() - kept.len();
            self.text.replace_range(path, &kept);
        }
    }
}
