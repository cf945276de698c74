//! `--sites`: sites decided by human judgment.

use super::prefix::PrefixMap;
use super::{Prefix, Rejection, Segments};
use crate::common::{NameTable, entries, is_prefix, is_separator, rows};

const HEADER_WORDS: &[&str] = &["prefix", "site", "domain", "host", "url"];
const NAME_WORDS: &[&str] = &["name", "label", "group", "site"];

/// The lines for one prefix.
#[derive(Clone, Debug, Default)]
struct Rule {
    rest_length: u32,
    /// The id of its name.
    name: Option<u32>,
    /// From `prefix/*`: the id of the name to which the next path step is added.
    stem: Option<u32>,
}

/// What a site is called.
pub(super) struct SiteName<'a> {
    pub text: &'a str,
    /// Whether the user chose it. A line without a name calls its site after its prefix.
    pub is_chosen: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sites {
    rules: PrefixMap<Rule>,
    names: NameTable,
    is_chosen: Vec<bool>,
    /// The names that have capitals, in lower case, and the id in `names` of each.
    lowered: (NameTable, Vec<u32>),
    pub lines: usize,
    pub has_paths: bool,
    pub warnings: Vec<String>,
}

/// Puts a prefix in the form that the addresses which it is to match will have.
type PrefixOf<'a> = dyn Fn(&str) -> Result<Prefix, Rejection> + 'a;

impl Sites {
    pub fn parse(text: &str, prefix_of: &PrefixOf<'_>) -> Result<Sites, String> {
        let mut sites = Sites::default();
        let lines = || entries(text).map(|(number, line)| (number as u64, split_line(line)));
        for (number, [prefix, name]) in by_columns(text).unwrap_or_else(|| Box::new(lines())) {
            let prefix = prefix.as_str();
            if sites.is_empty() && !is_prefix(prefix) {
                if !HEADER_WORDS.contains(&prefix.to_lowercase().as_str()) {
                    let hint = "write a TLD with its dot, as .uk";
                    sites.warnings.push(format!("line {number} of --sites is taken for a title ({hint})"));
                }
                continue;
            }
            sites.add(prefix, &name, prefix_of).map_err(|problem| format!("line {number}: {problem}"))?;
        }
        if sites.is_empty() { Err("no line starts with a URL prefix".to_owned()) } else { Ok(sites) }
    }

    fn add(&mut self, written: &str, name: &str, prefix_of: &PrefixOf<'_>) -> Result<(), String> {
        if !is_prefix(written) {
            return Err(format!("{written:?} is not a URL prefix; the prefix comes first, then the name"));
        }
        if name.contains(char::is_control) {
            return Err("a line holds a prefix and one name, and this one has a third column".to_owned());
        }
        let stem = written.strip_suffix("/*");
        let prefix = prefix_of(stem.unwrap_or(written));
        let prefix = prefix.map_err(|why| format!("{written:?} is rejected: {why}"))?;
        let is_chosen = !name.is_empty();
        let name = if name.is_empty() { format!("{}{}", prefix.host, prefix.rest) } else { name.to_owned() };
        self.has_paths |= stem.is_some() || !prefix.rest.is_empty();
        let (id, lower) = (self.names.id(name.as_bytes()), name.to_lowercase());
        self.is_chosen.resize(self.names.len(), false);
        self.is_chosen[id as usize] |= is_chosen;
        if lower != name && self.lowered.0.id(lower.as_bytes()) as usize == self.lowered.1.len() {
            self.lowered.1.push(id);
        }
        self.lines += 1;
        let rule = self.rules.entry(&prefix).get_or_insert_default();
        rule.rest_length = prefix.rest.len() as u32;
        match *if stem.is_some() { &mut rule.stem } else { &mut rule.name }.get_or_insert(id) {
            earlier if earlier != id => {
                Err(format!("{written} is already named {:?}", self.names.text(earlier)))
            }
            _ => Ok(()),
        }
    }

    /// The name that the user means, in whatever letter case.
    pub fn name(&self, written: &str) -> Option<SiteName<'_>> {
        let in_any_case = || {
            let lower = written.to_lowercase().into_bytes();
            self.lowered
                .0
                .find(&lower)
                .map(|at| self.lowered.1[at as usize])
                .or_else(|| self.names.find(&lower))
        };
        let id = self.names.find(written.as_bytes()).or_else(in_any_case)?;
        Some(SiteName { text: self.names.text(id), is_chosen: self.is_chosen[id as usize] })
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// The prefixes of the lines whose name is wanted.
    pub fn prefixes_named(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        let has_name =
            move |rule: &Rule| rule.name.iter().chain(&rule.stem).any(|&id| is_wanted(self.names.text(id)));
        self.rules.iter().filter_map(move |(prefix, rule)| has_name(rule).then_some(prefix))
    }

    /// Appends the name that the longest matching prefix gives, if one matches.
    pub fn write_name(&self, segments: &Segments, out: &mut String) {
        let path = segments.host_and_rest().1.split(['?', '#']).next().unwrap_or_default();
        for rule in self.rules.matches(segments) {
            let step = path.get(rule.rest_length as usize..).and_then(|rest| rest.split('/').nth(1));
            match (rule.stem, step.filter(|step| !step.is_empty()), rule.name) {
                (Some(stem), Some(step), _) => return out.extend([self.names.text(stem), "/", step]),
                (_, _, Some(name)) => return out.push_str(self.names.text(name)),
                _ => {}
            }
        }
    }
}

/// With a tab on the line nothing else separates, so that a prefix can hold a comma.
fn split_line(line: &str) -> [String; 2] {
    let (prefix, name) =
        line.split_once('\t').or_else(|| line.split_once(is_separator)).unwrap_or((line, ""));
    [prefix.trim_matches(is_separator).to_owned(), name.trim_matches(is_separator).replace("\"\"", "\"")]
}

/// Each line's number, with its prefix and its name.
type SiteLines<'a> = Box<dyn Iterator<Item = (u64, [String; 2])> + 'a>;

/// The lines of a table whose names come first, or whose header has more than two columns.
fn by_columns(text: &str) -> Option<SiteLines<'_>> {
    let prefixes = rows(text).last()?.1.iter().position(|cell| is_prefix(cell))?;
    let start = rows(text).position(|(_, cells)| cells.get(prefixes).is_some_and(|cell| is_prefix(cell)))?;
    let is_one_of = |words: &[&str], cell: &String| words.contains(&cell.to_lowercase().as_str());
    let header = rows(text).take(start).last().map(|(_, cells)| cells);
    let header = header.filter(|cells| {
        cells.len() > 2 && cells.get(prefixes).is_some_and(|cell| is_one_of(HEADER_WORDS, cell))
    });
    let names = match &header {
        Some(header) => (0..header.len())
            .find(|&at| at != prefixes && is_one_of(NAME_WORDS, &header[at]))
            .unwrap_or(usize::from(prefixes == 0)),
        None if prefixes == 1 && rows(text).skip(start).all(|(_, cells)| cells.len() == 2) => 0,
        None => return None,
    };
    let lines = rows(text).skip(start).filter(move |(_, cells)| Some(cells) != header.as_ref());
    Some(Box::new(lines.map(move |(number, cells)| {
        (number, [prefixes, names].map(|at| cells.get(at).cloned().unwrap_or_default()))
    })))
}
