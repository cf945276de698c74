//! The ways in which a list's lines are written. Each gives rows of cells under column names.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::cdx::CdxFields;
use super::cells::Dialect;
use super::values::{is_address, is_comment, is_digits, may_be_address};
use super::{cdx, edge_list, tuples, vertices};
use crate::input::InputFormat;

const MOST_KEYS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Grammar {
    Cells(Dialect),
    /// A source and all its targets in each row.
    Adjacency(Dialect),
    /// With the keys that the sample shows.
    Json(Vec<String>),
    Cdx(CdxFields),
    Cdxj,
    CrawlLog,
    UkHosts,
    SocSciBot,
    Tuples,
    NetworkX,
    Vertices,
    Edges,
}

/// What a line, or some lines, turn out to be.
pub(super) enum Found<'a> {
    Row(&'a [&'a str]),
    /// With the number of lines before it in the text.
    Fault(u64, String),
}

type Cells<'a> = Vec<Cow<'a, str>>;

impl Grammar {
    /// Any but [`Grammar::Cells`], with the number of lines before its first row.
    pub fn recognise(lines: &[&str], told: Option<InputFormat>) -> Result<Option<(Grammar, usize)>, String> {
        let first = lines.first().copied().unwrap_or_default().trim();
        let legend: Vec<&str> = first.split_ascii_whitespace().collect();
        let cdx = match &legend[..] {
            ["CDX", letters @ ..]
                if letters.iter().all(|letter| letter.len() == 1) && !letters.is_empty() =>
            {
                let find = |letter| letters.iter().position(|found| *found == letter);
                let url = find("a").ok_or("this CDX index has no field `a`, which holds the URL")?;
                let fields = CdxFields { url, date: find("b"), status: find("s"), redirect: find("r") };
                return Ok(Some((Grammar::Cdx(fields), 1)));
            }
            _ => Grammar::Cdx(CdxFields { url: 2, date: Some(1), status: Some(4), redirect: Some(6) }),
        };
        if told == Some(InputFormat::Adjacency) {
            return Ok(Some(Grammar::adjacency(lines)));
        } else if matches!(told, None | Some(InputFormat::Cdx))
            && let Some(chosen) = Grammar::cdx_without_legend(lines)
        {
            return Ok(Some(chosen));
        }
        let is_json =
            told.map_or(first.starts_with(['{']) && first.contains('"'), |told| told == InputFormat::Jsonl);
        if is_json {
            return json_keys(lines).map(|keys| Some((Grammar::Json(keys), 0)));
        }
        let candidates = [
            (Grammar::NetworkX, None),
            (Grammar::Cdxj, Some(InputFormat::Cdxj)),
            (cdx, Some(InputFormat::Cdx)),
            (Grammar::CrawlLog, Some(InputFormat::CrawlLog)),
            (Grammar::UkHosts, Some(InputFormat::UkHosts)),
            (Grammar::SocSciBot, Some(InputFormat::Socscibot)),
            (Grammar::Tuples, None),
            (Grammar::Edges, None),
            (Grammar::Vertices, None),
        ];
        let mut fitting = candidates.into_iter().filter(|(grammar, format)| match told {
            Some(_) => *format == told,
            None => grammar.suits(lines),
        });
        Ok(fitting.next().map(|(grammar, _)| {
            let titles = lines.iter().position(|line| grammar.cells(line).is_ok()).unwrap_or(0);
            (grammar, titles)
        }))
    }

    /// With the separator that sets most addresses apart. Spaces go last, since they also pad the others.
    fn adjacency(lines: &[&str]) -> (Grammar, usize) {
        let cells = |dialect, lines| Grammar::Cells(dialect).sample_rows(lines).concat();
        let dialects =
            b" |;,\t".map(|separator| Dialect { separator, quoted: !separator.is_ascii_whitespace() });
        let addresses =
            |dialect: &Dialect| cells(*dialect, lines).iter().filter(|cell| may_be_address(cell)).count();
        let dialect = dialects.into_iter().max_by_key(addresses).unwrap_or(dialects[0]);
        let is_row = |line| {
            cells(dialect, std::slice::from_ref(line)).first().is_some_and(|cell| may_be_address(cell))
        };
        (Grammar::Adjacency(dialect), lines.iter().position(is_row).unwrap_or(0))
    }

    /// A CDX index with no legend line, and the number of title lines before it.
    fn cdx_without_legend(lines: &[&str]) -> Option<(Grammar, usize)> {
        let mut starts = lines.iter().take(20).enumerate();
        let (titles, found @ (url, date)) = starts.find_map(|(at, line)| Some((at, cdx::fields(line)?)))?;
        let alike = lines[titles..].iter().filter(|line| cdx::fields(line) == Some(found)).count();
        // What comes before it must be titles, and the lines of CDXJ end in JSON.
        let is_other = |line: &&str| line.contains("://");
        (2 * alike > lines.len() - titles
            && !lines[..titles].iter().any(is_other)
            && !lines[titles].contains('{'))
        .then(|| {
            (
                Grammar::Cdx(CdxFields {
                    url,
                    date,
                    status: cdx::status_in(&lines[titles..]),
                    redirect: None,
                }),
                titles,
            )
        })
    }

    fn suits(&self, lines: &[&str]) -> bool {
        let rows: Vec<Cells<'_>> = lines.iter().filter_map(|line| self.cells(line).ok()).collect();
        let mostly_addresses =
            |at: usize| 2 * rows.iter().filter(|row| is_address(&row[at])).count() > rows.len();
        2 * rows.len() > lines.iter().filter(|line| !self.is_remark(line)).count()
            && match self {
                Grammar::Cdx(..) => rows.iter().all(|row| row[0].contains(':')) || mostly_addresses(0),
                Grammar::SocSciBot => {
                    [1, 2].iter().all(|&cells| rows.iter().any(|row| row.len() == cells))
                        && mostly_addresses(0)
                }
                Grammar::Tuples => mostly_addresses(0) && mostly_addresses(1),
                Grammar::Vertices => vertices::are_reversed(lines),
                _ => true,
            }
    }

    fn is_remark(&self, line: &str) -> bool {
        match self {
            Grammar::Cdx(..) => line.trim_start().starts_with("CDX "),
            Grammar::Cdxj => line.starts_with(['!', '@']),
            _ => line.starts_with('#'),
        }
    }

    pub fn column_names(&self) -> Option<Vec<String>> {
        let names: &[&str] = match self {
            Grammar::Cells(_) => return None,
            Grammar::Json(keys) => return Some(keys.clone()),
            Grammar::Cdx(CdxFields { date: None, .. }) => &["URL", "none", "status", "redirect"],
            Grammar::Cdx(_) | Grammar::Cdxj => &["URL", "date", "status", "redirect"],
            Grammar::CrawlLog => &["referrer", "URL", "date", "hop"],
            Grammar::UkHosts => &["source host", "target host", "count", "year"],
            Grammar::SocSciBot | Grammar::Adjacency(_) => &["source", "target"],
            Grammar::Tuples | Grammar::NetworkX => &["source", "target", "count", "date"],
            Grammar::Vertices => &["URL"],
            Grammar::Edges => &["source host", "target host"],
        };
        Some(names.iter().map(|&name| name.to_owned()).collect())
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Grammar::Cells(dialect) => match dialect.separator {
                b'\t' => "cells between tabs",
                b',' => "cells between commas",
                b';' => "cells between semicolons",
                b'|' => "cells between bars",
                b' ' => "cells between spaces",
                _ => "one URL on each line",
            },
            Grammar::Adjacency(_) => "a source and all its targets on each line",
            Grammar::Tuples => "Archives Unleashed's tuples",
            Grammar::NetworkX => "NetworkX's edge list",
            Grammar::Json(_) => "JSON Lines",
            Grammar::Cdx(..) => "CDX",
            Grammar::Cdxj => "CDXJ",
            Grammar::CrawlLog => "Heritrix's crawl.log",
            Grammar::UkHosts => "the UK Web Archive's host links",
            Grammar::SocSciBot => "SocSciBot's link file",
            Grammar::Vertices => "Common Crawl's vertices",
            Grammar::Edges => "Common Crawl's edges",
        }
    }

    pub fn sample_rows(&self, lines: &[&str]) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        let _ = self.split(&lines.join("\n"), |found| {
            if let Found::Row(cells) = found {
                rows.push(cells.iter().map(|&cell| cell.to_owned()).collect());
            }
            Ok::<(), ()>(())
        });
        rows
    }

    pub fn split<E>(&self, text: &str, mut visit: impl FnMut(Found<'_>) -> Result<(), E>) -> Result<(), E> {
        if let Grammar::Cells(dialect) = self {
            return dialect.split(text, |cells| visit(Found::Row(cells)));
        } else if let Grammar::Adjacency(dialect) = self {
            return dialect.split_at_most(usize::MAX, text, |cells| {
                let mut targets = cells[1..].iter().filter(|cell| !cell.is_empty()).peekable();
                if is_comment(cells) || targets.peek().is_none() {
                    return visit(Found::Row(&[cells[0], "[]"]));
                }
                targets.try_for_each(|target| visit(Found::Row(&[cells[0], target])))
            });
        }
        let lines = (0..)
            .zip(text.split('\n'))
            .flat_map(|(number, line)| line.split('\r').map(move |line| (number, line)));
        // SocSciBot lists a page's targets before the page.
        let (mut targets, mut last) = (Vec::new(), 0);
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            last = number;
            if self.is_remark(line) {
                visit(Found::Row(&["#"]))?;
                continue;
            }
            match (self, self.cells(line.trim_start_matches('\u{feff}'))) {
                (_, Err(problem)) => visit(Found::Fault(number, problem))?,
                (Grammar::SocSciBot, Ok(mut cells)) if cells.len() == 1 => targets.append(&mut cells),
                (Grammar::SocSciBot, Ok(cells)) => {
                    visit(Found::Row(&[&cells[0], ""]))?;
                    targets.drain(..).try_for_each(|target| visit(Found::Row(&[&cells[0], &target])))?;
                }
                (_, Ok(cells)) => {
                    visit(Found::Row(&cells.iter().map(|cell| cell.trim()).collect::<Vec<_>>()))?
                }
            }
        }
        if targets.is_empty() {
            Ok(())
        } else {
            visit(Found::Fault(last, "no page follows these links".to_owned()))
        }
    }

    fn cells<'a>(&self, line: &'a str) -> Result<Cells<'a>, String> {
        let words = || line.split_ascii_whitespace().collect::<Vec<_>>();
        let tabbed = || line.trim_end().split('\t').collect::<Vec<_>>();
        let borrowed = |cells: &[&'a str]| cells.iter().map(|&cell| Cow::Borrowed(cell)).collect();
        let cells = match self {
            Grammar::Cells(_) | Grammar::Adjacency(_) => None,
            Grammar::Tuples => tuples::parse(line).map(|cells| borrowed(&cells)),
            Grammar::NetworkX => edge_list::parse(line).map(|cells| borrowed(&cells)),
            Grammar::Json(keys) => {
                let mut object = json_object(line)?;
                Some(keys.iter().map(|key| json_cell(object.swap_remove(key))).collect())
            }
            &Grammar::Cdx(CdxFields { url, date, status, redirect }) => {
                let words = words();
                let [status, redirect] =
                    [status, redirect].map(|at| at.and_then(|at| words.get(at).copied()).unwrap_or_default());
                let date =
                    date.map_or(Some(""), |at| words.get(at).copied().filter(|date| is_timestamp(date)));
                words.get(url).zip(date).map(|(url, date)| borrowed(&[url, date, status, redirect]))
            }
            Grammar::Cdxj => match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
                [_, date, json] if json.starts_with('{') => {
                    let mut object = json_object(json)?;
                    Some(vec![
                        json_cell(object.swap_remove("url").or(object.swap_remove("uri"))),
                        date.into(),
                        json_cell(object.swap_remove("status")),
                        json_cell(object.swap_remove("redirect")),
                    ])
                }
                _ => None,
            },
            Grammar::CrawlLog => match words()[..] {
                [date, status, _, url, path, referrer, content_type, ..]
                    if is_digits(status.trim_start_matches('-'))
                        && date.get(..4).is_some_and(is_digits)
                        && url.contains(':') =>
                {
                    Some(borrowed(&[
                        if referrer == "-" { "" } else { referrer },
                        url,
                        date,
                        hop(path, content_type),
                    ]))
                }
                _ => None,
            },
            Grammar::UkHosts => line.trim().rsplit_once('\t').and_then(|(link, count)| {
                match link.splitn(3, '|').collect::<Vec<_>>()[..] {
                    [year, source, target] if year.len() == 4 && is_digits(year) => {
                        Some(borrowed(&[source, target, count, year]))
                    }
                    _ => None,
                }
            }),
            Grammar::SocSciBot => match tabbed()[..] {
                ["", target] => Some(vec![socscibot_url(target)]),
                [page, code] if is_digits(code.trim_start_matches('-')) => {
                    Some(vec![socscibot_url(page), code.into()])
                }
                _ => None,
            },
            Grammar::Vertices => vertices::parse(line).map(|(_, host)| vec![host.into()]),
            Grammar::Edges => match tabbed()[..] {
                [from, to] if is_digits(from) && is_digits(to) => Some(borrowed(&[from, to])),
                _ => None,
            },
        };
        cells.ok_or_else(|| format!("this is no line of {}", self.describe()))
    }
}

fn is_timestamp(word: &str) -> bool {
    word.len() >= 12 && is_digits(word)
}

/// The last step of the path from a seed. An embedded resource is told by its type.
fn hop<'a>(path: &'a str, content_type: &str) -> &'a str {
    match path.get(path.len().saturating_sub(1)..).unwrap_or_default() {
        "E" => ["E html", "E image", "E css", "E script"]
            .into_iter()
            .find(|hop| content_type.contains(&hop[2..]))
            .unwrap_or("E"),
        other => other,
    }
}

fn socscibot_url(written: &str) -> Cow<'_, str> {
    match written.trim() {
        url if url.starts_with('.') => format!("http://www{url}").into(),
        url if url.starts_with("mailto:")
            || url.split('/').next().is_some_and(|start| start.ends_with(':')) =>
        {
            url.into()
        }
        url => format!("http://{url}").into(),
    }
}

fn json_object(line: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(line).map_err(|error| {
        let is_too_deep = error.to_string().starts_with("recursion");
        let problem = if is_too_deep { "is nested more than 127 deep" } else { "is not one whole object" };
        format!("its JSON {problem}, at byte {}", error.column())
    })
}

fn json_cell(value: Option<Value>) -> Cow<'static, str> {
    match value {
        Some(Value::String(text)) => text.into(),
        Some(value @ (Value::Number(_) | Value::Bool(_))) => value.to_string().into(),
        Some(Value::Array(items)) => {
            // A scraper may give each link as an object with its text.
            let address = |item: Value| match item {
                Value::Object(mut link) => {
                    ["url", "href", "link"].into_iter().find_map(|key| link.swap_remove(key))
                }
                item => Some(item),
            };
            Value::from_iter(items.into_iter().map(|item| address(item).filter(Value::is_string)))
                .to_string()
                .into()
        }
        _ => "".into(),
    }
}

fn json_keys(lines: &[&str]) -> Result<Vec<String>, String> {
    let objects: Vec<_> = lines.iter().map(|line| json_object(line)).collect();
    let mut keys: Vec<String> = Vec::new();
    for key in objects.iter().flatten().flat_map(Map::keys) {
        if keys.len() < MOST_KEYS && !keys.contains(key) {
            keys.push(key.clone());
        }
    }
    // advertools gives these keys only to pages that have links or were redirected to, which the first may not.
    let has = |key: &str| keys.iter().any(|known| known == key);
    if has("crawl_time") && (has("download_slot") || has("links_url")) {
        let later = ["links_url", "links_nofollow", "links_text", "redirect_urls", "redirect_reasons"];
        let missing = Vec::from_iter(later.into_iter().filter(|key| !has(key)).map(str::to_owned));
        keys.extend(missing);
    }
    match objects.into_iter().next() {
        Some(Err(problem)) if keys.is_empty() => Err(format!("line 1: {problem}")),
        _ => Ok(keys),
    }
}
