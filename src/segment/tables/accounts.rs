//! Finds the account that an address on a shared host belongs to, by `platforms.txt`.

use std::sync::LazyLock;

use crate::segment::tables::{self, subdomain};

/// The subdomains under which any shared host shows its own front, even one that only the suffix list knows.
const FRONTS: [&str; 4] = ["www", "m", "mobile", "api"];

/// A host whose subdomains or path steps are accounts.
#[derive(Clone, Debug)]
pub(in crate::segment) struct Platform {
    pub host: &'static str,
    /// The host after which its accounts are named. It is another one for `blogspot.co.uk`.
    pub main_host: &'static str,
    /// What a path has before an account's name, if that is where accounts are.
    path: Option<&'static str>,
    own_words: Vec<&'static str>,
}

impl Platform {
    pub fn all(mut lines: impl Iterator<Item = Vec<&'static str>>) -> Vec<Platform> {
        let marked = |words: &[&'static str], mark| {
            Vec::from_iter(words.iter().filter_map(|word| word.strip_prefix(mark)))
        };
        let mut shared_words = || marked(&lines.next().unwrap_or_default(), '-');
        let (own_subdomains, own_steps) = (shared_words(), shared_words());
        let mut platforms = Vec::new();
        for words in lines {
            let pattern = words[0].trim_start_matches("*.").trim_end_matches('*');
            let (main_host, path) = pattern.split_at(pattern.find('/').unwrap_or(pattern.len()));
            let shared = match path {
                "" => &own_subdomains[..],
                "/" => &own_steps,
                _ => &[],
            };
            let (path, own_words) =
                (Some(path).filter(|path| !path.is_empty()), [shared, &marked(&words, '-')].concat());
            let hosts = [main_host].into_iter().chain(marked(&words, '='));
            platforms.extend(hosts.map(|host| Platform {
                host,
                main_host,
                path,
                own_words: own_words.clone(),
            }));
        }
        platforms
    }

    pub fn has_accounts_in_paths(&self) -> bool {
        self.path.is_some()
    }

    /// The label that this host has before the platform's, if accounts are subdomains here.
    pub fn label_in<'a>(&self, host: &'a str) -> Option<&'a str> {
        subdomain(host, self.host).filter(|_| self.path.is_none())?.rsplit('.').next()
    }

    pub fn is_account(&self, label: &str) -> bool {
        !label.is_empty() && !is_front(label) && !self.own_words.contains(&label)
    }

    /// The site of the account that a path names, such as `github.com/x`.
    pub fn account_in_path(&self, host: &str, path: &str) -> Option<String> {
        let (start, before) = (self.path?, subdomain(host, self.host)?);
        let is_language = matches!(before.as_bytes(), [_, _] | [_, _, b'-', _, _]);
        let shows_accounts =
            is_language || ["", "www", "m", "mobile", "mbasic", "touch", "web"].contains(&before);
        let name = path.strip_prefix(start)?.split('/').next()?.to_ascii_lowercase();
        let is_file = [".php", ".js", ".ico", ".txt", ".xml"].iter().any(|ending| name.ends_with(ending));
        let is_account = !name.is_empty() && !is_file && !self.own_words.contains(&name.as_str());
        (shows_accounts && is_account).then(|| format!("{}{start}{name}", self.main_host))
    }
}

pub(in crate::segment) fn is_front(label: &str) -> bool {
    FRONTS.contains(&label)
}

/// The other hosts that have the accounts of this one: `x.blogspot.co.uk` and its kin for `x.blogspot.com`.
pub(in crate::segment) fn other_hosts(host: &str) -> impl Iterator<Item = String> {
    static SECOND_HOSTS: LazyLock<Vec<&Platform>> = LazyLock::new(|| {
        tables::platforms().filter(|platform| platform.host != platform.main_host).collect()
    });
    SECOND_HOSTS.iter().filter_map(move |platform| {
        let before =
            &host[..host.len() - subdomain(host, platform.main_host).map(|_| platform.main_host.len())?];
        Some([before, platform.host].concat())
    })
}
