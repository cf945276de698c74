//! Matching URLs against segments of any level, by whole labels and path steps.

use super::Segments;
use crate::common::NameTable;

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

    /// Splits a segment that is in canonical form already.
    pub(super) fn of_text(text: &str) -> Prefix {
        let start = if text.starts_with('[') { text.find(']').unwrap_or(0) } else { 0 };
        let (host, rest) =
            text.split_at(text[start..].find([':', '/', '?', '#']).map_or(text.len(), |end| start + end));
        Prefix { host: host.to_owned(), rest: rest.to_owned() }
    }
}

/// A value for each of some prefixes. It takes little memory, since users bring lists of a million.
#[derive(Clone, Debug)]
pub(crate) struct PrefixMap<T> {
    /// Each prefix as one text. Every host is there, with or without a value of its own.
    prefixes: NameTable,
    /// By id: the value and, for a host, the length of its longest rest, which bounds the work that a long URL causes.
    values: Vec<(Option<T>, u32)>,
}

impl<T> Default for PrefixMap<T> {
    fn default() -> Self {
        PrefixMap { prefixes: NameTable::default(), values: Vec::new() }
    }
}

impl<T> PrefixMap<T> {
    pub fn entry(&mut self, prefix: &Prefix) -> &mut Option<T> {
        let host = self.prefixes.id(prefix.host.as_bytes()) as usize;
        let whole = self.prefixes.id([&*prefix.host, &prefix.rest].concat().as_bytes()) as usize;
        self.values.resize_with(self.prefixes.len(), || (None, 0));
        self.values[host].1 = self.values[host].1.max(prefix.rest.len() as u32);
        &mut self.values[whole].0
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Each prefix as one text, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        (0..).zip(&self.values).filter_map(|(id, (value, _))| Some((self.prefixes.text(id), value.as_ref()?)))
    }

    /// The value of the prefix that is this host, without a path.
    pub fn of_host(&self, host: &str) -> Option<&T> {
        self.values[self.prefixes.find(host.as_bytes())? as usize].0.as_ref()
    }

    /// The values of the prefixes that cover a URL: longest host first, then longest path.
    pub fn matches<'a>(&'a self, segments: &'a Segments) -> impl Iterator<Item = &'a T> {
        let (url, (host, rest)) = (segments.get(super::Level::Url).as_bytes(), segments.host_and_rest());
        let find = move |start: usize, end: usize| {
            Some(&self.values[self.prefixes.find(&url[start..host.len() + end])? as usize])
        };
        let starts = [0].into_iter().chain(host.match_indices('.').map(|(dot, _)| dot + 1));
        let mark = |marks: &[char]| rest.find(marks).unwrap_or(rest.len());
        let (path_end, query_end) = (mark(&['?', '#']), mark(&['#']));
        let is_boundary = move |&end: &usize| {
            [path_end, query_end, rest.len()].contains(&end)
                || (end < path_end && rest.as_bytes()[end] == b'/')
        };
        starts.filter_map(move |start| Some((start, find(start, 0)?))).flat_map(
            move |(start, (of_host, longest))| {
                let ends = (1..=rest.len().min(*longest as usize)).rev().filter(is_boundary);
                ends.filter_map(move |end| find(start, end)?.0.as_ref()).chain(of_host)
            },
        )
    }
}
