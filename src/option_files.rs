//! The small files that options name, such as `--sites` and `@FILE`.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Reads them relative to a folder: a pipeline's own, or the current one.
#[derive(Debug, Default)]
pub(crate) struct OptionFiles {
    folder: PathBuf,
    /// The text of each file that has been read, by the name that its option gives. A store keeps these.
    pub texts: BTreeMap<String, String>,
}

impl OptionFiles {
    pub fn beside(file: &Path) -> OptionFiles {
        OptionFiles { folder: file.parent().unwrap_or(Path::new("")).to_owned(), texts: BTreeMap::new() }
    }

    pub fn saved(texts: BTreeMap<String, String>) -> OptionFiles {
        OptionFiles { folder: PathBuf::new(), texts }
    }

    pub fn path(&self, name: &Path) -> PathBuf {
        self.folder.join(name)
    }

    /// Tells one set of files from another.
    pub fn hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(format!("{:?}", self.texts).as_bytes())
    }

    pub fn read(&mut self, name: &Path) -> Result<String> {
        let key = name.display().to_string();
        if !self.texts.contains_key(&key) {
            self.texts.insert(key.clone(), read_text(&self.path(name))?);
        }
        Ok(self.texts[&key].clone())
    }
}

/// Of a workbook, the sheet that holds URLs. That, or a Parquet file, comes with tabs between its cells.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(Error::io(path))?;
    let table = match bytes.first_chunk() {
        Some(b"PK\x03\x04") => crate::input::read_sheet(path)?,
        Some(b"PAR1") => {
            let (file, mut text) = (std::fs::File::open(path), Vec::new());
            let read =
                file.and_then(crate::input::parquet_as_text).and_then(|mut rows| rows.read_to_end(&mut text));
            Some(read.map(|_| text).map_err(Error::io(path))?)
        }
        _ => None,
    };
    decode_text(&table.unwrap_or(bytes), &path.display().to_string())
}

/// A file's text, with every line ending in a line feed.
pub(crate) fn decode_text(bytes: &[u8], file: &str) -> Result<String> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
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
pub(crate) fn rows(text: &str) -> Vec<(u64, Vec<String>)> {
    let lines_with = |mark: u8| text.lines().filter(|line| line.as_bytes().contains(&mark)).count();
    let most = b"|,;\t".iter().copied().max_by_key(|&mark| lines_with(mark));
    let separator = most.filter(|&mark| 2 * lines_with(mark) >= entries(text).count()).unwrap_or(b' ');
    let text = if separator == b' ' { &text.replace('\t', " ") } else { text };
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Spreadsheets, and linkfold's own CSV, put an apostrophe before what is to stay text.
    let clean = |cell: &str| cell.trim().trim_matches('"').trim_start_matches('\'').to_owned();
    let row = |record: csv::StringRecord| {
        let cells: Vec<String> =
            record.iter().map(clean).filter(|cell| separator != b' ' || !cell.is_empty()).collect();
        let first = cells.iter().find(|cell| !cell.is_empty())?;
        (!first.starts_with('#') && first != "sep=")
            .then(|| (record.position().map_or(0, csv::Position::line), cells))
    };
    reader.into_records().flatten().filter_map(row).collect()
}

/// Whether a cell is a URL or a segment, and not a word of a title or a header.
pub(crate) fn is_prefix(text: &str) -> bool {
    text.trim_end_matches([':', '.']).contains(['.', ':', '/'])
}

/// The address on each line of a list that has one, so that titles and a header are passed over.
pub(crate) fn read_addresses(path: &Path) -> Result<Vec<String>> {
    let (text, mut addresses) = (read_text(path)?, Vec::new());
    for (number, line) in entries(&text) {
        // An address can hold a comma, but not in its host.
        let ends_cell = |(at, mark): &(usize, char)| {
            mark.is_whitespace()
                || *mark == '"'
                || (is_separator(*mark) && !line[..*at].replace("//", "").contains('/'))
        };
        let cell = &line[..line.char_indices().find(ends_cell).map_or(line.len(), |(at, _)| at)];
        if is_prefix(cell) {
            addresses.push(cell.to_owned());
        } else if !addresses.is_empty() {
            return Err(Error::content(path.display(), format!("line {number}: {cell:?} is no address")));
        }
    }
    if addresses.is_empty() {
        Err(Error::content(path.display(), "no line starts with an address"))
    } else {
        Ok(addresses)
    }
}
