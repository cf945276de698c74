//! `--source-in` and its kin: lists of segments that a URL may lie in.

use std::path::Path;

use super::list_file::ListFile;
use crate::common::{NameTable, Result, refuse};
use crate::input::OptionFiles;
use crate::segment::{Level, PrefixMap, Segmenter, Segments};

/// The method names this many entries of a list, and counts the rest.
const NAMED_ENTRIES: usize = 10;
/// In a long list, the first warnings stand for the rest.
const MOST_WARNINGS: usize = 20;

/// Segments of any level, each with a number.
#[derive(Clone, Debug, Default)]
pub(super) struct SegmentList {
    is_given: bool,
    size: usize,
    first_entries: Vec<String>,
    prefixes: PrefixMap<u32>,
    /// Names of sites, and the number of each.
    site_names: (NameTable, Vec<u32>),
}

impl SegmentList {
    /// Returns the entry's number, unless it can match nothing. That is `next`, or else that of an entry which means
    /// the same.
    pub fn add(&mut self, entry: &str, next: usize, segmenter: &Segmenter) -> Option<usize> {
        // A name such as Bristol would also pass for a TLD.
        let chosen = segmenter.chosen_site(entry);
        let prefix = segmenter.prefix(entry).ok().filter(|_| chosen.is_none());
        let by_prefix = prefix.map(|prefix| *self.prefixes.entry(&prefix).get_or_insert(next as u32));
        let name = chosen.as_deref().or(segmenter.site_name(entry)).or((entry == "(ip)").then_some(entry));
        let by_name = name.map(|name| {
            let (names, numbers) = &mut self.site_names;
            let id = names.id(name.as_bytes()) as usize;
            numbers.resize(names.len(), by_prefix.unwrap_or(next as u32));
            numbers[id]
        });
        by_prefix.or(by_name).map(|number| number as usize)
    }

    /// The numbers of the entries that cover a URL.
    pub fn matches<'a>(&'a self, url: &'a Segments) -> impl Iterator<Item = usize> {
        let is_ip = url.get(Level::Tld) == "(ip)";
        // A line such as `github.com/* GitHub` makes sites such as GitHub/x, which the name alone covers too.
        let stem = url.site_name().and_then(|name| name.rsplit_once('/')).map(|(stem, _)| stem);
        let names = [url.get(Level::Site), stem.unwrap_or_default(), if is_ip { "(ip)" } else { "" }];
        let named =
            names.map(|name| Some(&self.site_names.1[self.site_names.0.find(name.as_bytes())? as usize]));
        self.prefixes.matches(url).chain(named.into_iter().flatten()).map(|&number| number as usize)
    }
}

/// What one end of a link must lie in, and must not.
#[derive(Clone, Debug, Default)]
pub(super) struct Filter {
    lists: [SegmentList; 2],
    /// Each entry with its flag, as a warning names it.
    pub entries: NameTable,
    pub warnings: Vec<String>,
}

impl Filter {
    pub fn new(
        end: &str,
        values: [&[String]; 2],
        segmenter: &Segmenter,
        files: &mut OptionFiles,
    ) -> Result<Filter> {
        let mut filter = Filter::default();
        for (list, (values, suffix)) in values.into_iter().zip(["in", "not-in"]).enumerate() {
            let flag = format!("--{end}-{suffix}");
            filter.lists[list].is_given = !values.is_empty();
            for value in values.iter().map(|value| value.trim()).filter(|value| !value.is_empty()) {
                let Some(path) = value.strip_prefix('@') else {
                    if !filter.add(list, &flag, value, segmenter) {
                        refuse!("{flag} {value:?} is neither a segment nor a name from --sites");
                    }
                    continue;
                };
                let text = files.read(Path::new(path))?;
                let file = ListFile::parse(&text, segmenter);
                filter.warnings.extend(file.warning.map(|warning| format!("{flag} {value}: {warning}")));
                for entry in 0..file.entries.len() as u32 {
                    // A title or a slip stays among the entries, and so is warned of as matching nothing.
                    filter.add(list, &flag, file.entries.text(entry), segmenter);
                }
            }
        }
        Ok(filter)
    }

    /// Returns whether the entry can match anything.
    fn add(&mut self, list: usize, flag: &str, entry: &str, segmenter: &Segmenter) -> bool {
        let (list, index) = (&mut self.lists[list], self.entries.len());
        let number = list.add(entry, index, segmenter);
        if number.is_some_and(|number| number != index) {
            return true;
        }
        self.entries.push(format!("{flag} {entry}").as_bytes());
        list.size += 1;
        list.first_entries.extend((list.size <= NAMED_ENTRIES).then(|| entry.to_owned()));
        if self.warnings.len() >= MOST_WARNINGS {
            return number.is_some();
        }
        if let Some(site) = segmenter.shared_host(entry) {
            self.warnings.push(format!(
                "{flag} {entry} is on shared hosting, so all of {site} counts as its own site; \
                 give --private-suffixes or --sites"
            ));
        }
        if let Ok(cut) = segmenter.cut(entry)
            && cut.get(Level::Page).strip_prefix("www.") == Some(&format!("{}/", cut.get(Level::Site)))
        {
            self.warnings.push(format!(
                "{flag} {entry} covers only the www host; for the whole site write {}",
                cut.get(Level::Site)
            ));
        }
        number.is_some()
    }

    /// The segments to lie in and those to lie outside, in words that need no file.
    pub fn describe(&self) -> [Option<String>; 2] {
        self.lists.each_ref().map(|list| {
            let first = list.first_entries.join(", ");
            list.is_given.then(|| match list.size {
                0 => "an empty list".to_owned(),
                1..=NAMED_ENTRIES => first,
                size => format!("a list of {size} segments ({first} and {} more)", size - NAMED_ENTRIES),
            })
        })
    }

    pub fn is_given(&self) -> bool {
        self.lists[0].is_given || self.lists[1].is_given
    }

    /// Also counts in `matched` each entry that covers the URL, if it has a place there.
    #[inline]
    pub fn admits(&self, url: &Segments, matched: &mut [u64]) -> bool {
        if !self.is_given() {
            return true;
        }
        let [is_in, is_out] = self.lists.each_ref().map(|list| {
            list.matches(url).map(|index| matched.get_mut(index).map(|times| *times += 1)).count() > 0
        });
        (is_in || !self.lists[0].is_given) && !is_out
    }
}
