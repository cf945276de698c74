//! `--sites`: sites decided by human judgment.

use foldhash::HashMap;

use super::prefix::PrefixMap;
use super::{Segmenter, Segments};
use crate::option_files::{entries, is_prefix, is_separator, rows};

const HEADER_WORDS: &[&str] = &["prefix", "site", "domain", "host", "url"];
const NAME_WORDS: &[&str] = &["name", "label", "group", "site"];

/// The lines for one prefix.
#[derive(Clone, Debug, Default)]
struct Rule {
    rest_length: usize,
    name: Option<String>,
    /// From `prefix/*`: the name to which the next path step is added.
    stem: Option<String>,
}

/// What a site is called.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    /// Whether the user chose it. A line without a name calls its site after its prefix.
    pub is_chosen: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sites {
    rules: PrefixMap<Rule>,
    /// Each name in lower case, and its spellings.
    names: HashMap<String, Vec<Name>>,
    pub lines: usize,
    pub has_paths: bool,
    pub warnings: Vec<String>,
}

impl Sites {
    pub fn parse(text: &str, segmenter: &Segmenter) -> Result<Sites, String> {
        let mut sites = Sites::default();
        let table = rows(text);
        let lines = || entries(text).map(|(number, line)| (number as u64, split_line(line))).collect();
        for (number, (prefix, name)) in by_columns(&table).unwrap_or_else(lines) {
            if sites.is_empty() && !is_prefix(prefix) {
                if !HEADER_WORDS.contains(&prefix.to_lowercase().as_str()) {
                    let hint = "write a TLD with its dot, as .uk";
                    sites.warnings.push(format!("line {number} of --sites is taken for a title ({hint})"));
                }
                continue;
            }
            sites.add(prefix, &name, segmenter).map_err(|problem| format!("line {number}: {problem}"))?;
        }
        if sites.is_empty() { Err("no line starts with a URL prefix".to_owned()) } else { Ok(sites) }
    }

    fn add(&mut self, written: &str, name: &str, segmenter: &Segmenter) -> Result<(), String> {
        if !is_prefix(written) {
            return Err(format!("{written:?} is not a URL prefix; the prefix comes first, then the name"));
        }
        if name.contains(char::is_control) {
            return Err("a line holds a prefix and one name, and this one has a third column".to_owned());
        }
        let stem = written.strip_suffix("/*");
        let prefix = segmenter.prefix(stem.unwrap_or(written));
        let prefix = prefix.map_err(|why| format!("{written:?} is rejected: {why}"))?;
        let is_chosen = !name.is_empty();
        let name = if name.is_empty() { format!("{}{}", prefix.host, prefix.rest) } else { name.to_owned() };
        self.has_paths |= stem.is_some() || !prefix.rest.is_empty();
        let spellings = self.names.entry(name.to_lowercase()).or_default();
        match spellings.iter_mut().find(|known| known.text == name) {
            Some(known) => known.is_chosen |= is_chosen,
            None => spellings.push(Name { text: name.clone(), is_chosen }),
        }
        self.lines += 1;
        let rest_length = prefix.rest.len();
        let rule = self.rules.entry(prefix);
        rule.rest_length = rest_length;
        match if stem.is_some() { &mut rule.stem } else { &mut rule.name } {
            Some(earlier) if *earlier != name => Err(format!("{written} is already named {earlier:?}")),
            slot => {
                *slot = Some(name);
                Ok(())
            }
        }
    }

    /// The name that the user means, in whatever letter case.
    pub fn name(&self, written: &str) -> Option<&Name> {
        let spellings = self.names.get(&written.to_lowercase())?;
        let exact = spellings.iter().find(|name| name.text == written);
        exact.or_else(|| spellings.iter().min_by_key(|name| &name.text))
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Appends the name that the longest matching prefix gives, if one matches.
    pub fn write_name(&self, segments: &Segments, out: &mut String) {
        let path = segments.host_and_rest().1.split(['?', '#']).next().unwrap_or_default();
        for rule in self.rules.matches(segments) {
            let step = path.get(rule.rest_length..).and_then(|rest| rest.split('/').nth(1));
            match (&rule.stem, step.filter(|step| !step.is_empty()), &rule.name) {
                (Some(stem), Some(step), _) => return out.extend([stem, "/", step]),
                (_, _, Some(name)) => return out.push_str(name),
                _ => {}
            }
        }
    }
}

/// With a tab on the line nothing else separates, so that a prefix can hold a comma.
fn split_line(line: &str) -> (&str, String) {
    let (prefix, name) =
        line.split_once('\t').or_else(|| line.split_once(is_separator)).unwrap_or((line, ""));
    (prefix.trim_matches(is_separator), name.trim_matches(is_separator).replace("\"\"", "\""))
}

/// A line's number, its prefix and its name.
type Line<'a> = (u64, (&'a str, String));

/// The lines of a table whose names come first, or whose header has more than two columns.
fn by_columns(rows: &[(u64, Vec<String>)]) -> Option<Vec<Line<'_>>> {
    let prefixes = rows.last()?.1.iter().position(|cell| is_prefix(cell))?;
    let start = rows.iter().position(|(_, cells)| cells.get(prefixes).is_some_and(|cell| is_prefix(cell)))?;
    let is_one_of = |words: &[&str], cell: &String| words.contains(&cell.to_lowercase().as_str());
    let header = rows[..start].last().map(|(_, cells)| cells);
    let header = header.filter(|cells| {
        cells.len() > 2 && cells.get(prefixes).is_some_and(|cell| is_one_of(HEADER_WORDS, cell))
    });
    let names = match header {
        Some(header) => (0..header.len())
            .find(|&at| at != prefixes && is_one_of(NAME_WORDS, &header[at]))
            .unwrap_or(usize::from(prefixes == 0)),
        None if prefixes == 1 && rows[start..].iter().all(|(_, cells)| cells.len() == 2) => 0,
        None => return None,
    };
    let lines = rows[start..].iter().filter(|(_, cells)| Some(cells) != header).map(|(number, cells)| {
        let [prefix, name] = [prefixes, names].map(|at| cells.get(at).map_or("", String::as_str));
        (*number, (prefix, name.to_owned()))
    });
    Some(lines.collect())
}
