//! Matching URLs against segments of any level, by whole labels and path steps.

use foldhash::HashMap;

use super::Segments;

/// A host, which covers its subdomains, and what must follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Prefix {
    pub host: String,
    /// The port, path, query and fragment, without a path's trailing slash.
    pub rest: String,
}

impl Prefix {
    pub fn of(segments: &Segments) -> Prefix {
        let (host, rest) = segments.host_and_rest();
        let rest = if rest.contains(['?', '#']) { rest } else { rest.trim_end_matches('/') };
        Prefix { host: host.to_owned(), rest: rest.to_owned() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PrefixMap<T> {
    hosts: HashMap<String, Rests<T>>,
}

#[derive(Clone, Debug)]
struct Rests<T> {
    values: HashMap<String, T>,
    /// Bounds the work that a long URL causes.
    longest: usize,
}

impl<T> Default for PrefixMap<T> {
    fn default() -> Self {
        PrefixMap { hosts: HashMap::default() }
    }
}

impl<T> PrefixMap<T> {
    pub fn entry(&mut self, prefix: Prefix) -> &mut T
    where
        T: Default,
    {
        let rests = self.hosts.entry(prefix.host).or_insert(Rests { values: HashMap::default(), longest: 0 });
        rests.longest = rests.longest.max(prefix.rest.len());
        rests.values.entry(prefix.rest).or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.hosts.is_empty()
    }

    /// The values of the prefixes that cover a URL: longest host first, then longest path.
    pub fn matches<'a>(&'a self, segments: &'a Segments) -> impl Iterator<Item = &'a T> {
        let (host, rest) = segments.host_and_rest();
        let parent = |host: &&'a str| host.split_once('.').map(|(_, parent)| parent);
        let hosts = std::iter::successors(Some(host), parent).filter_map(|host| self.hosts.get(host));
        let mark = |marks: &[char]| rest.find(marks).unwrap_or(rest.len());
        let (path_end, query_end) = (mark(&['?', '#']), mark(&['#']));
        let is_boundary = move |&end: &usize| {
            [0, path_end, query_end, rest.len()].contains(&end)
                || (end < path_end && rest.as_bytes()[end] == b'/')
        };
        hosts.flat_map(move |rests| {
            let ends = (0..=rests.longest.min(rest.len())).rev().filter(is_boundary);
            ends.filter_map(move |end| rests.values.get(&rest[..end]))
        })
    }
}
