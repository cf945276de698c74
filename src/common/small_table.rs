//! The lines and cells of the small lists and tables that options name, however people save them.

use std::borrow::Cow;

use super::{Error, Result};

/// A file's text, with every line ending in a line feed.
pub(crate) fn decode_text(bytes: &[u8], file: &str) -> Result<String> {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    match text.lines().position(|line| line.contains(['\0', char::REPLACEMENT_CHARACTER])) {
        Some(line) => Err(Error::content(file, format!("line {}: save this file as UTF-8", line + 1))),
        None => Ok(text),
    }
}

/// The numbered lines that hold more than a comment or a spreadsheet's empty cells.
pub(crate) fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().map(|line| line.trim_matches(is_separator));
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#') && *line != "sep=")
}

pub(crate) fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '"' | '|')
}

/// The numbered rows of a small table, without comments and empty rows. Of tabs, semicolons, commas and bars, the
/// one that most lines hold separates the cells, and failing those, spaces do.
pub(crate) fn rows(text: &str) -> impl Iterator<Item = (u64, Vec<String>)> {
    let lines_with = |mark: u8| text.lines().filter(|line| line.as_bytes().contains(&mark)).count();
    let most = b"|,;\t".iter().copied().max_by_key(|&mark| lines_with(mark));
    let separator = most.filter(|&mark| 2 * lines_with(mark) >= entries(text).count()).unwrap_or(b' ');
    let text = if separator == b' ' {
        Cow::Owned(text.replace('\t', " ").into_bytes())
    } else {
        text.as_bytes().into()
    };
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.delimiter(separator).has_headers(false).flexible(true).from_reader(std::io::Cursor::new(text));
    // Spreadsheets, and linkfold's own CSV, put an apostrophe before what is to stay text.
    let clean = |cell: &str| cell.trim().trim_matches('"').trim_start_matches('\'').to_owned();
    let row = move |record: csv::StringRecord| {
        let cells: Vec<String> =
            record.iter().map(clean).filter(|cell| separator != b' ' || !cell.is_empty()).collect();
        let first = cells.iter().find(|cell| !cell.is_empty())?;
        (!first.starts_with('#') && first != "sep=")
            .then(|| (record.position().map_or(0, csv::Position::line), cells))
    };
    reader.into_records().flatten().filter_map(row)
}

/// Whether a cell is a URL or a segment, and not a word of a title or a header.
pub(crate) fn is_prefix(text: &str) -> bool {
    text.trim_end_matches([':', '.']).contains(['.', ':', '/'])
}

/// The same for a table with columns of numbers, where `1.5` is no address.
pub(crate) fn is_address(cell: &str) -> bool {
    is_prefix(cell) && cell.parse::<f64>().is_err()
}
