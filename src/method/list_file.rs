//! The segments in an `@FILE`: a plain list, a result that linkfold wrote, or a table with one column of addresses.

use crate::common::{NameTable, entries, is_address, is_prefix, is_separator, rows};
use crate::segment::Segmenter;

/// The headers under which results hold segments.
const SEGMENT_COLUMNS: &[&str] = &[
    "segment",
    "node",
    "source",
    "target",
    "a",
    "b",
    "page",
    "url",
    "connector",
    "source_segment",
    "target_segment",
];
/// Other headers that show a table to be a result.
const OTHER_COLUMNS: &[&str] =
    &["count", "period", "crawl", "in", "cosine", "before", "after", "label", "reason", "words", "score"];

/// Words of the headers under which users' own tables hold addresses.
const ADDRESS_WORDS: &[&str] = &["url", "address", "site", "website", "domain", "host", "homepage", "link"];

pub(super) struct ListFile {
    /// Each once, in the file's order.
    pub entries: NameTable,
    pub warning: Option<String>,
}

impl ListFile {
    pub fn parse(text: &str, segmenter: &Segmenter) -> ListFile {
        ListFile::of_result(text).unwrap_or_else(|| {
            let entries = column_of_addresses(text).unwrap_or_else(|| plain_entries(text, segmenter));
            let warning = (entries.len() == 0).then(|| "the file lists nothing".to_owned());
            ListFile { entries, warning }
        })
    }

    /// The first column of segments, if the text has the header of a result.
    fn of_result(text: &str) -> Option<ListFile> {
        let is_one_of = |names: &[&str], cell: &str| names.iter().any(|name| name.eq_ignore_ascii_case(cell));
        let is_name = |cell: &str| is_one_of(SEGMENT_COLUMNS, cell) || is_one_of(OTHER_COLUMNS, cell);
        // A plain list, which may be very long, is not taken apart as a table.
        let has_names =
            |line: &str| line.split(|mark| is_separator(mark) || matches!(mark, '{' | ':')).any(is_name);
        entries(text).take(TITLE_LINES).find(|(_, line)| has_names(line))?;
        let mut table = json_lines(text)
            .or_else(|| aligned(text))
            .unwrap_or_else(|| Box::new(rows(text).map(|(_, cells)| cells)));
        let is_header = |cells: &Vec<String>| {
            cells.iter().any(|cell| is_one_of(SEGMENT_COLUMNS, cell))
                && cells.iter().filter(|cell| is_name(cell)).count() >= cells.len().min(2)
        };
        let header = table.by_ref().take(TITLE_LINES).find(is_header)?;
        let mut columns = (0..header.len()).filter(|&at| is_one_of(SEGMENT_COLUMNS, &header[at]));
        let column = columns.next()?;
        let mut entries = NameTable::default();
        for cells in table.filter(|cells| *cells != header) {
            cells.get(column).filter(|cell| !cell.is_empty()).map(|cell| entries.id(cell.as_bytes()));
        }
        Some(ListFile {
            entries,
            warning: columns.next().map(|other| {
                format!("its column `{}` is taken, and not `{}`", header[column], header[other])
            }),
        })
    }
}

/// A header is looked for within this many lines.
const TITLE_LINES: usize = 10;

/// The cells of each line.
type ListLines<'a> = Box<dyn Iterator<Item = Vec<String>> + 'a>;

/// The keys of the first object, and then the values of each. A line that is no object is one cell, which matches nothing.
fn json_lines(text: &str) -> Option<ListLines<'_>> {
    let object = |line| serde_json::from_str::<serde_json::Map<String, serde_json::Value>>(line).ok();
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let header: Vec<String> = object(lines().next()?)?.keys().cloned().collect();
    let keys = header.clone();
    let cells = move |line| match object(line) {
        Some(object) => keys
            .iter()
            .map(|key| object.get(key).and_then(|cell| cell.as_str()).unwrap_or_default().to_owned())
            .collect(),
        None => vec![line.to_owned(); keys.len()],
    };
    Some(Box::new([header].into_iter().chain(lines().map(cells))))
}

/// A table as a terminal shows it, in which two spaces or more separate the cells.
fn aligned(text: &str) -> Option<ListLines<'_>> {
    let cells = |line: &str| {
        line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(str::to_owned).collect()
    };
    let header = entries(text).next()?.1;
    (header.contains("  ") && !header.contains(['\t', ',', ';']))
        .then(|| Box::new(entries(text).map(move |(_, line)| cells(line))) as ListLines<'_>)
}

/// The cells under a header such as `URL`, if the row after it has an address there and nowhere else.
///
/// An address in another column of a later row is taken too, as in a plain list.
fn column_of_addresses(text: &str) -> Option<NameTable> {
    let names_addresses = |cell: &str| {
        !is_prefix(cell)
            && cell.split([' ', '_']).any(|word| ADDRESS_WORDS.contains(&word.to_lowercase().as_str()))
    };
    // A plain list, which may be very long, is not taken apart as a table.
    entries(text).take(TITLE_LINES).find(|(_, line)| line.split(is_separator).any(names_addresses))?;
    let start = Vec::from_iter(rows(text).take(TITLE_LINES + 1).map(|(_, cells)| cells));
    let is_address = |cell: &String| is_address(cell);
    let first = start.iter().position(|cells| cells.iter().any(is_address))?;
    let (header, row) = (&start[first.checked_sub(1)?], &start[first]);
    let column = row.iter().position(is_address)?;
    if row.iter().rposition(is_address) != Some(column)
        || !names_addresses(header.get(column)?)
        || !(2..=row.len()).contains(&header.len())
    {
        return None;
    }
    let mut found = NameTable::default();
    for (_, cells) in rows(text).skip(first).filter(|(_, cells)| cells != header) {
        let taken = cells
            .iter()
            .enumerate()
            .filter(|&(at, cell)| (at == column && !cell.is_empty()) || is_address(cell));
        taken.for_each(|(_, cell)| _ = found.id(cell.as_bytes()));
    }
    Some(found)
}

fn plain_entries(text: &str, segmenter: &Segmenter) -> NameTable {
    let mut found = NameTable::default();
    for (_, line) in entries(text) {
        let is_one = line.contains('/') || segmenter.site_name(line).is_some();
        let cells = line.split(|mark| mark == '\t' || (!is_one && matches!(mark, ',' | ';')));
        let cells = cells.map(|cell| cell.trim_matches(is_separator)).filter(|cell| !cell.is_empty());
        // A count or a period beside a segment would pass for an IP address.
        let is_number = |cell: &str| {
            cell.len() < line.len() && cell.replacen('-', "", 2).parse::<f64>().is_ok_and(f64::is_finite)
        };
        cells.filter(|cell| !is_number(cell)).for_each(|cell| _ = found.id(cell.as_bytes()));
    }
    found
}
