//! `--source-in` and its kin: lists of segments that a URL may lie in.

use std::path::Path;

use foldhash::HashMap;

use super::list_file::ListFile;
use crate::error::refuse;
use crate::option_files::OptionFiles;
use crate::segment::PrefixMap;
use crate::{Level, Result, Segmenter, Segments};

/// The method names this many entries of a list, and counts the rest.
const NAMED_ENTRIES: usize = 10;

/// Segments of any level, each with a number.
#[derive(Clone, Debug, Default)]
pub(super) struct List {
    is_given: bool,
    size: usize,
    first_entries: Vec<String>,
    prefixes: PrefixMap<Vec<usize>>,
    site_names: HashMap<String, Vec<usize>>,
}

impl List {
    /// Returns whether the entry can match anything.
    pub fn add(&mut self, entry: &str, number: usize, segmenter: &Segmenter) -> bool {
        // A name such as Bristol would also pass for a TLD.
        if let Some(site) = segmenter.chosen_site(entry) {
            self.site_names.entry(site).or_default().push(number);
            return true;
        }
        let (name, prefix) = (segmenter.site_name(entry), segmenter.prefix(entry).ok());
        let is_usable = name.is_some() || prefix.is_some() || entry == "(ip)";
        if let Some(name) = name.or((entry == "(ip)").then_some(entry)) {
            self.site_names.entry(name.to_owned()).or_default().push(number);
        }
        if let Some(prefix) = prefix {
            self.prefixes.entry(prefix).push(number);
        }
        is_usable
    }

    /// The numbers of the entries that cover a URL.
    pub fn matches<'a>(&'a self, url: &'a Segments) -> impl Iterator<Item = usize> {
        let is_ip = url.get(Level::Tld) == "(ip)";
        // A line such as `github.com/* GitHub` makes sites such as GitHub/x, which the name alone covers too.
        let stem = url.site_name().and_then(|name| name.rsplit_once('/')).map(|(stem, _)| stem);
        let names = [url.get(Level::Site), stem.unwrap_or_default(), if is_ip { "(ip)" } else { "" }];
        let named = names.map(|name| self.site_names.get(name));
        self.prefixes.matches(url).chain(named.into_iter().flatten()).flatten().copied()
    }
}

/// What one end of a link must lie in, and must not.
#[derive(Clone, Debug, Default)]
pub(super) struct Filter {
    lists: [List; 2],
    /// Each entry with its flag, as a warning names it.
    pub entries: Vec<String>,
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
                for entry in file.entries {
                    // A title or a slip stays among the entries, and so is warned of as matching nothing.
                    filter.add(list, &flag, &entry, segmenter);
                }
            }
        }
        Ok(filter)
    }

    /// Returns whether the entry can match anything.
    fn add(&mut self, list: usize, flag: &str, entry: &str, segmenter: &Segmenter) -> bool {
        let (list, index) = (&mut self.lists[list], self.entries.len());
        self.entries.push(format!("{flag} {entry}"));
        list.size += 1;
        list.first_entries.extend((list.size <= NAMED_ENTRIES).then(|| entry.to_owned()));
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
        list.add(entry, index, segmenter)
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

    /// Also counts in `matched` each entry that covers the URL.
    #[inline]
    pub fn admits(&self, url: &Segments, matched: &mut [u64]) -> bool {
        if !self.is_given() {
            return true;
        }
        let [is_in, is_out] =
            self.lists.each_ref().map(|list| list.matches(url).map(|index| matched[index] += 1).count() > 0);
        (is_in || !self.lists[0].is_given) && !is_out
    }
}
