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

/// Where the suffixes of a host start.
pub(super) struct Suffixes {
    pub icann: usize,
    /// That of either section of the list.
    pub longest: usize,
    /// The list looked at no label before this one, so any host that ends alike has the same suffixes.
    /// It is `None` if the list would have looked at one more than the host has.
    pub decided_from: Option<usize>,
}

/// The labels of a host, last first.
struct Labels<'a> {
    host: &'a str,
    /// Where the label starts that was given last.
    start: Option<usize>,
}

impl Labels<'_> {
    fn new(host: &str) -> Labels<'_> {
        Labels { host, start: Some(host.len() + 1) }
    }
}

impl<'a> Iterator for Labels<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let end = self.start.take()?.checked_sub(1)?;
        let start = *self.start.insert(label_before(self.host, end + 1));
        Some(&self.host.as_bytes()[start..end])
    }
}

impl SuffixList {
    /// Rules before any section marker are ICANN's, so that a plain list of suffixes works.
    pub fn parse(text: &str) -> Result<SuffixList, publicsuffix::Error> {
        let lower = |line: &str| if line.starts_with("//") { line.to_owned() } else { line.to_lowercase() };
        let lines: Vec<String> = text.lines().map(str::trim).map(lower).collect();
        format!("// BEGIN ICANN DOMAINS\n{}", lines.join("\n")).parse().map(SuffixList::Given)
    }

    fn find(&self, host: &str) -> psl::Info {
        self.find_in(&mut Labels::new(host))
    }

    #[inline]
    fn find_in(&self, labels: &mut Labels<'_>) -> psl::Info {
        match self {
            SuffixList::BuiltIn => psl::List.find(labels),
            SuffixList::Given(list) => list.find(labels),
        }
    }

    pub fn suffixes(&self, host: &str) -> Suffixes {
        let mut labels = Labels::new(host);
        let mut found = self.find_in(&mut labels);
        let longest = host.len().saturating_sub(found.len);
        while found.typ == Some(Type::Private) {
            let Some((_, parent)) = host[host.len() - found.len..].split_once('.') else { break };
            found = self.find(parent);
        }
        Suffixes { icann: host.len().saturating_sub(found.len), longest, decided_from: labels.start }
    }

    pub fn knows_tld(&self, host: &str) -> bool {
        let tld = &host[label_before(host, host.len() + 1)..];
        // Some TLDs have no rule of their own: `za` has only ones like `co.za`, and `ck` a wildcard.
        self.find(host).typ.is_some() || self.find(&format!("co.{tld}")).typ.is_some()
    }
}

/// Where the label starts that comes before the one at `start`; 0 if there is none.
#[inline]
pub(super) fn label_before(host: &str, start: usize) -> usize {
    let before = &host.as_bytes()[..start.saturating_sub(1)];
    before.iter().rposition(|&byte| byte == b'.').map_or(0, |dot| dot + 1)
}

/// Whether a name has several labels and a real or reserved TLD, as a file name or a word does not.
pub(crate) fn is_public_host(host: &str) -> bool {
    let reserved = [".example", ".test", ".invalid", ".local"].iter().any(|tld| host.ends_with(tld));
    host.contains('.') && (reserved || SuffixList::BuiltIn.knows_tld(host))
}
