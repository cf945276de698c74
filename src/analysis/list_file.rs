//! The segments in an `@FILE`: a plain list, or a result that linkfold wrote.

use foldhash::HashSet;

use crate::Segmenter;
use crate::option_files::{entries, is_separator, rows};

/// The headers under which results hold segments.
const SEGMENT_COLUMNS: &[&str] = &[
    "segment",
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
const OTHER_COLUMNS: &[&str] = &["count", "period", "before", "after", "label", "reason", "words", "score"];

pub(super) struct ListFile {
    /// Each once, in the file's order.
    pub entries: Vec<String>,
    pub warning: Option<String>,
}

impl ListFile {
    pub fn parse(text: &str, segmenter: &Segmenter) -> ListFile {
        let mut file = ListFile::of_result(text)
            .unwrap_or_else(|| ListFile { entries: plain_entries(text, segmenter), warning: None });
        let mut seen = HashSet::default();
        let is_first = Vec::from_iter(file.entries.iter().map(|entry| seen.insert(entry.as_str())));
        let mut is_first = is_first.into_iter();
        file.entries.retain(|_| is_first.next() == Some(true));
        file
    }

    /// The first column of segments, if the text has the header of a result.
    fn of_result(text: &str) -> Option<ListFile> {
        let is_one_of = |names: &[&str], cell: &str| names.iter().any(|name| name.eq_ignore_ascii_case(cell));
        let is_name = |cell: &str| is_one_of(SEGMENT_COLUMNS, cell) || is_one_of(OTHER_COLUMNS, cell);
        // A plain list, which may be very long, is not taken apart as a table.
        let has_names =
            |line: &str| line.split(|mark| is_separator(mark) || matches!(mark, '{' | ':')).any(is_name);
        entries(text).take(TITLE_LINES).find(|(_, line)| has_names(line))?;
        let table = json_lines(text).or_else(|| aligned(text));
        let table = table.unwrap_or_else(|| rows(text).into_iter().map(|(_, cells)| cells).collect());
        let is_header = |cells: &Vec<String>| {
            cells.iter().any(|cell| is_one_of(SEGMENT_COLUMNS, cell))
                && cells.iter().filter(|cell| is_name(cell)).count() >= cells.len().min(2)
        };
        let start = table.iter().take(TITLE_LINES).position(is_header)?;
        let header = &table[start];
        let mut columns = (0..header.len()).filter(|&at| is_one_of(SEGMENT_COLUMNS, &header[at]));
        let column = columns.next()?;
        let cells =
            table[start..].iter().filter(|cells| *cells != header).filter_map(|cells| cells.get(column));
        Some(ListFile {
            entries: cells.filter(|cell| !cell.is_empty()).cloned().collect(),
            warning: columns.next().map(|other| {
                format!("its column `{}` is taken, and not `{}`", header[column], header[other])
            }),
        })
    }
}

/// A header is looked for within this many lines.
const TITLE_LINES: usize = 10;

/// The keys of the first object, and then the values of each.
fn json_lines(text: &str) -> Option<Vec<Vec<String>>> {
    let objects = text.lines().filter(|line| !line.trim().is_empty()).map(serde_json::from_str);
    let objects: Vec<serde_json::Map<String, serde_json::Value>> = objects.collect::<Result<_, _>>().ok()?;
    let header: Vec<String> = objects.first()?.keys().cloned().collect();
    let cells = |object: &serde_json::Map<_, _>| {
        let cell = |key| object.get(key).and_then(serde_json::Value::as_str).unwrap_or_default().to_owned();
        header.iter().map(cell).collect()
    };
    Some([header.clone()].into_iter().chain(objects.iter().map(cells)).collect())
}

/// A table as a terminal shows it, in which two spaces or more separate the cells.
fn aligned(text: &str) -> Option<Vec<Vec<String>>> {
    let cells = |line: &str| {
        line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(str::to_owned).collect()
    };
    let header = entries(text).next()?.1;
    (header.contains("  ") && !header.contains(['\t', ',', ';']))
        .then(|| entries(text).map(|(_, line)| cells(line)).collect())
}

fn plain_entries(text: &str, segmenter: &Segmenter) -> Vec<String> {
    let mut found = Vec::new();
    for (_, line) in entries(text) {
        let is_one = line.contains('/') || segmenter.site_name(line).is_some();
        let cells = line.split(|mark| mark == '\t' || (!is_one && matches!(mark, ',' | ';')));
        let cells = cells.map(|cell| cell.trim_matches(is_separator)).filter(|cell| !cell.is_empty());
        // A count or a period beside a segment would pass for an IP address.
        let is_number = |cell: &str| {
            cell.len() < line.len() && cell.replacen('-', "", 2).parse::<f64>().is_ok_and(f64::is_finite)
        };
        found.extend(cells.filter(|cell| !is_number(cell)).map(str::to_owned));
    }
    found
}
