//! Public suffixes: where a host's `stld` and `site` start.

use psl::{Psl, Type};

/// The Public Suffix List that is built in.
pub const SUFFIX_LIST: &str = "Public Suffix List of psl 2.1.281";

#[derive(Clone, Debug, Default)]
pub(super) enum SuffixList {
    #[default]
    BuiltIn,
    Given(publicsuffix::List),
}

impl SuffixList {
    /// Rules before any section marker are ICANN's, so that a plain list of suffixes works.
    pub fn parse(text: &str) -> Result<SuffixList, publicsuffix::Error> {
        let lower = |line: &str| if line.starts_with("//") { line.to_owned() } else { line.to_lowercase() };
        let lines: Vec<String> = text.lines().map(str::trim).map(lower).collect();
        format!("// BEGIN ICANN DOMAINS\n{}", lines.join("\n")).parse().map(SuffixList::Given)
    }

    fn find(&self, host: &str) -> psl::Info {
        let labels = host.as_bytes().rsplit(|&byte| byte == b'.');
        match self {
            SuffixList::BuiltIn => psl::List.find(labels),
            SuffixList::Given(list) => list.find(labels),
        }
    }

    /// Where the ICANN suffix starts, and where the suffix of either section does.
    pub fn suffix_starts(&self, host: &str) -> (usize, usize) {
        let mut found = self.find(host);
        let longest = host.len().saturating_sub(found.len);
        while found.typ == Some(Type::Private) {
            let Some((_, parent)) = host[host.len() - found.len..].split_once('.') else { break };
            found = self.find(parent);
        }
        (host.len().saturating_sub(found.len), longest)
    }

    pub fn knows_tld(&self, host: &str) -> bool {
        let tld = &host[label_before(host, host.len() + 1)..];
        // Some TLDs have no rule of their own: `za` has only ones like `co.za`, and `ck` a wildcard.
        self.find(host).typ.is_some() || self.find(&format!("co.{tld}")).typ.is_some()
    }
}

/// Where the label starts that comes before the one at `start`; 0 if there is none.
pub(super) fn label_before(host: &str, start: usize) -> usize {
    let before = &host.as_bytes()[..start.saturating_sub(1)];
    before.iter().rposition(|&byte| byte == b'.').map_or(0, |dot| dot + 1)
}

/// Whether a name has several labels and a real or reserved TLD, as a file name or a word does not.
pub(crate) fn is_public_host(host: &str) -> bool {
    let reserved = [".example", ".test", ".invalid", ".local"].iter().any(|tld| host.ends_with(tld));
    host.contains('.') && (reserved || SuffixList::BuiltIn.knows_tld(host))
}
