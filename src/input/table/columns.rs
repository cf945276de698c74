//! Which column of a table holds what.

use super::exports::{self, Export, Meaning, plain};
use super::values::{is_address, is_bare_host, is_reject, parse_flag, parse_weight};
use crate::input::InputOptions;

/// The plain names of columns in a table that is no known export. Those of an end may have a suffix.
const SOURCE_NAMES: &[&str] = &["source", "src", "from", "urlfrom", "referrer", "referer", "referring"];
const TARGET_NAMES: &[&str] = &["target", "dest", "dst", "destination", "to", "urlto"];
const PAGE_SUFFIXES: &[&str] = &["", "url", "uri", "page"];
const HOST_SUFFIXES: &[&str] = &["host", "domain", "site"];
const URL_NAMES: &[&str] = &[
    "url",
    "urls",
    "uri",
    "address",
    "link",
    "links",
    "page",
    "pages",
    "website",
    "site",
    "domain",
    "host",
    "linkingpage",
];
const OTHER_NAMES: &[(Meaning, &[&str])] = &[
    (Meaning::Weight, &["weight", "count"]),
    (Meaning::Date, &["date", "crawldate", "timestamp", "firstseen", "lastcrawled", "year", "period"]),
    (Meaning::Nofollow, &["nofollow"]),
    (Meaning::Rel, &["rel"]),
];
const FLAGS: [Meaning; 5] =
    [Meaning::Nofollow, Meaning::Follow, Meaning::Frame, Meaning::Redirect, Meaning::NotLink];

#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    indexes: [Option<usize>; Meaning::Kind as usize + 1],
    pub export: Option<&'static Export>,
    /// Whether the rows stand for hosts, and not for pages.
    pub are_hosts: bool,
    /// Whether only the first rows show that, so that a later one may have pages after all.
    pub may_have_pages: bool,
    /// Whether any column tells a link's kind or nofollow.
    pub has_details: bool,
    pub reading: Vec<String>,
    pub warnings: Vec<String>,
}

/// What the sample shows of one column.
pub(super) struct Column<'a> {
    /// From the header, if there is one.
    pub name: Option<&'a str>,
    /// Those that are not empty.
    pub cells: Vec<&'a str>,
    pub holds_addresses: bool,
}

impl<'a> Column<'a> {
    pub fn all(header: &'a [String], rows: &'a [Vec<String>]) -> Vec<Column<'a>> {
        let width = rows.iter().map(Vec::len).max().unwrap_or(1).max(header.len());
        let column = |at: usize| {
            let cells: Vec<&str> = rows
                .iter()
                .filter_map(|row| Some(row.get(at)?.as_str()))
                .filter(|cell| !cell.is_empty())
                .collect();
            let holds_addresses = cells.iter().any(|cell| is_address(cell))
                && 2 * cells.iter().filter(|cell| is_address(cell) || is_reject(cell)).count() > rows.len();
            Column { name: header.get(at).map(String::as_str), cells, holds_addresses }
        };
        (0..width).map(column).collect()
    }

    fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        2 * self.cells.iter().filter(|cell| test(cell)).count() > self.cells.len()
    }

    fn label(&self, index: usize) -> String {
        match self.name {
            Some(name) => format!("{} {:?}", index + 1, name.chars().take(40).collect::<String>()),
            None => format!("{} ({})", index + 1, if self.holds_addresses { "URLs" } else { "no URLs" }),
        }
    }
}

fn names_end(name: &str, stems: &[&str], suffixes: &[&str]) -> bool {
    stems.iter().filter_map(|stem| name.strip_prefix(stem)).any(|suffix| suffixes.contains(&suffix))
}

/// Whether a cell is the name of a column of URLs.
pub(super) fn names_addresses(cell: &str, options: &InputOptions) -> bool {
    let name = plain(cell);
    let chosen = [&options.source_column, &options.target_column, &options.url_column];
    let is_end =
        |stems| [PAGE_SUFFIXES, HOST_SUFFIXES].iter().any(|suffixes| names_end(&name, stems, suffixes));
    let is_known = is_end(SOURCE_NAMES)
        || is_end(TARGET_NAMES)
        || URL_NAMES.contains(&&*name)
        || exports::names_an_end(&name);
    (is_known && !cell.contains('/'))
        || chosen.into_iter().flatten().any(|chosen| plain(chosen) == name && name.parse::<usize>().is_err())
}

struct Chooser<'a> {
    columns: &'a [Column<'a>],
    /// Plain, and empty without a header.
    names: Vec<String>,
    export: Option<&'static Export>,
    options: &'a InputOptions,
}

impl Columns {
    #[inline]
    pub fn get(&self, meaning: Meaning) -> Option<usize> {
        self.indexes[meaning as usize]
    }

    pub fn choose(columns: &[Column<'_>], options: &InputOptions) -> Result<Columns, String> {
        let names: Vec<String> =
            columns.iter().map(|column| plain(column.name.unwrap_or_default())).collect();
        let (export, export_name) = exports::find(&names).unzip();
        let chooser = Chooser { columns, names, export, options };
        let mut chosen = Columns { export, ..Columns::default() };
        chosen.reading.extend(export_name.flatten().map(|name| format!("columns of: {name}")));
        let [source, target, weight] = chooser.ends()?;
        chosen.indexes[..3].copy_from_slice(&[source, target, weight]);
        for meaning in [Meaning::Date, Meaning::Rel, Meaning::Kind].into_iter().chain(FLAGS) {
            let Some(&at) =
                chooser.named(meaning).first().filter(|_| target.is_some() || meaning == Meaning::Date)
            else {
                continue;
            };
            let column = &columns[at];
            let is_known = match meaning {
                Meaning::Kind => {
                    column.cells.iter().any(|cell| export.is_some_and(|export| export.knows_kind(cell)))
                }
                _ => !FLAGS.contains(&meaning) || column.mostly(|cell| parse_flag(cell).is_some()),
            };
            if is_known || column.cells.is_empty() && meaning != Meaning::Kind {
                chosen.indexes[meaning as usize] = Some(at);
                chosen.has_details |= meaning != Meaning::Date;
            } else if let Some(cell) = column.cells.first() {
                chosen.warnings.push(format!(
                    "column {} is not used, since a value such as {cell:?} is unknown",
                    column.label(at)
                ));
            }
        }
        if let Some(ends) = source.zip(target).map(<[usize; 2]>::from) {
            let is_named = |at: usize| {
                [SOURCE_NAMES, TARGET_NAMES]
                    .iter()
                    .any(|stems| names_end(&chooser.names[at], stems, HOST_SUFFIXES))
            };
            let is_bare = |at: usize| {
                !columns[at].cells.is_empty() && columns[at].cells.iter().all(|cell| is_bare_host(cell))
            };
            let is_declared = export.is_some_and(|export| export.hosts) || ends.into_iter().all(is_named);
            chosen.may_have_pages = !is_declared && weight.is_some() && ends.into_iter().all(is_bare);
            chosen.are_hosts = is_declared || chosen.may_have_pages;
        }
        let first = if target.is_some() { "source" } else { "URL" };
        let meanings = [
            first, "target", "weight", "date", "nofollow", "follow", "rel", "frame", "redirect", "no link",
            "kind",
        ];
        let used = meanings.iter().zip(chosen.indexes).filter_map(|(meaning, at)| Some((meaning, at?)));
        chosen
            .reading
            .extend(used.map(|(meaning, at)| format!("{meaning}: column {}", columns[at].label(at))));
        // The first weight may come after the sample.
        if target == Some(1)
            && columns.iter().all(|column| column.name.is_none())
            && columns[2..].iter().all(|column| column.cells.is_empty())
        {
            chosen.indexes[Meaning::Weight as usize].get_or_insert(2);
        }
        Ok(chosen)
    }
}

impl Chooser<'_> {
    fn seen(&self) -> String {
        let labels = self.columns.iter().enumerate().take(30).map(|(at, column)| column.label(at));
        format!("The columns are {}", labels.collect::<Vec<_>>().join(", "))
    }

    fn indexes(&self, test: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&at| test(&self.names[at])).collect()
    }

    /// By the export's name for it or, failing that, by the usual ones. A page's column goes before its host's.
    fn named(&self, meaning: Meaning) -> Vec<usize> {
        let own = self.export.and_then(|export| export.columns.get(&meaning)).map(|name| plain(name));
        let stems = match meaning {
            Meaning::Source => SOURCE_NAMES,
            Meaning::Target => TARGET_NAMES,
            _ => &[],
        };
        let candidates = [
            self.indexes(|name| Some(name) == own.as_deref()),
            self.indexes(|name| names_end(name, stems, PAGE_SUFFIXES)),
            self.indexes(|name| names_end(name, stems, HOST_SUFFIXES)),
            self.indexes(|name| {
                OTHER_NAMES.iter().any(|(known, names)| *known == meaning && names.contains(&name))
            }),
        ];
        candidates.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn find(
        &self,
        chosen: &Option<String>,
        meaning: Option<Meaning>,
        flag: &str,
    ) -> Result<Option<usize>, String> {
        let found = match chosen.as_deref().map(|chosen| (chosen, chosen.trim().parse::<usize>())) {
            Some((_, Ok(number))) if (1..=self.columns.len()).contains(&number) => vec![number - 1],
            Some((chosen, _)) => self.indexes(|name| !name.is_empty() && name == plain(chosen)),
            None => meaning.map(|meaning| self.named(meaning)).unwrap_or_default(),
        };
        match (&found[..], chosen) {
            ([], Some(chosen)) => Err(format!("{flag} {chosen:?} names no column. {}", self.seen())),
            ([] | [_], _) => Ok(found.first().copied()),
            _ => Err(format!("more than one column could be meant: choose with {flag}. {}", self.seen())),
        }
    }

    /// The source or URL, the target and the weight.
    fn ends(&self) -> Result<[Option<usize>; 3], String> {
        let (options, columns) = (self.options, self.columns);
        let url_list = |url| Ok([Some(url), None, None]);
        if let Some(url) = self.find(&options.url_column, None, "--url-column")? {
            return url_list(url);
        }
        let source = self.find(&options.source_column, Some(Meaning::Source), "--source-column")?;
        let target = self.find(&options.target_column, Some(Meaning::Target), "--target-column")?;
        let weight = self.find(&options.weight_column, Some(Meaning::Weight), "--weight-column")?;
        let has_header = columns.iter().any(|column| column.name.is_some());
        let is_chosen = options.source_column.is_some() || options.target_column.is_some();
        let addresses: Vec<usize> = (0..columns.len()).filter(|&at| columns[at].holds_addresses).collect();
        let (source, target, weight) = match (source, target, &addresses[..]) {
            (Some(source), Some(target), _) if source != target => (source, target, weight),
            (Some(source), None, &[one, other]) if source == one || source == other => {
                (source, one + other - source, weight)
            }
            (None, Some(target), &[one, other]) if target == one || target == other => {
                (one + other - target, target, weight)
            }
            (_, _, &[url]) if !is_chosen => return url_list(url),
            (None, None, &[source, target]) if !has_header => {
                let is_number = |cell: &str| {
                    parse_weight(cell).is_some() || cell.replace(',', ".").parse::<f64>().is_ok()
                };
                let third = Some(target + 1)
                    .filter(|&third| columns.get(third).is_some_and(|third| third.mostly(is_number)));
                (source, target, weight.or(third))
            }
            (None, None, []) if columns.len() == 1 => return url_list(0),
            (None, None, []) if self.names[0] == "url" => return url_list(0),
            _ => {
                let flags = "--source-column and --target-column, or --url-column";
                return Err(format!(
                    "it is not clear which columns to read: choose with {flags}. {}",
                    self.seen()
                ));
            }
        };
        Ok([Some(source), Some(target), weight])
    }
}
