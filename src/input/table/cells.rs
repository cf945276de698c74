//! Splits text into rows of cells.

use super::several::SEPARATORS;
use crate::common::byte_block;

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    /// A line feed, where each line is one cell.
    pub separator: u8,
    /// Whether CSV's rules for quotes hold. Tab-separated dumps have stray quotes that open nothing.
    pub quoted: bool,
}

/// Cells after this many are ignored.
pub(super) const MOST_COLUMNS: usize = 1 << 14;

impl Dialect {
    /// Calls `visit` for each row that is not empty, with its cells trimmed.
    pub fn split<E>(self, text: &str, visit: impl FnMut(&[&str]) -> Result<(), E>) -> Result<(), E> {
        self.split_at_most(MOST_COLUMNS, text, visit)
    }

    /// The same, with another limit on the cells of a row.
    pub fn split_at_most<E>(
        self,
        most: usize,
        text: &str,
        mut visit: impl FnMut(&[&str]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut visit =
            |cells: &[&str]| if cells.iter().all(|cell| cell.is_empty()) { Ok(()) } else { visit(cells) };
        if self.has_quotes(text) {
            let mut reader = csv::ReaderBuilder::new();
            let mut reader = reader
                .delimiter(self.separator)
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            let mut record = csv::StringRecord::new();
            // Flexible reading of valid text has no way to fail.
            while let Ok(true) = reader.read_record(&mut record) {
                visit(&record.iter().take(most).map(trim).collect::<Vec<_>>())?;
            }
            return Ok(());
        }
        let (mut cells, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            rest = self.take_row(most, rest, &mut cells);
            visit(&cells)?;
        }
        Ok(())
    }

    /// Splits the first line of a text in which no quotes open a cell, and returns the lines after it.
    #[inline]
    pub fn take_row<'t>(self, most: usize, text: &'t str, cells: &mut Vec<&'t str>) -> &'t str {
        cells.clear();
        let mut start = 0;
        loop {
            let end = self.cell_end(text, start);
            if cells.len() < most {
                cells.push(trim(&text[start..end]));
            }
            start = end + 1;
            if matches!(text.as_bytes().get(end), None | Some(b'\n' | b'\r')) {
                return text.get(start..).unwrap_or_default();
            }
        }
    }

    /// If the first line is `start` and one more cell, which can be neither a list nor an e-mail address, gives that cell and the lines after it.
    #[inline(always)]
    pub fn take_last_cell<'t>(self, start: &str, text: &'t str) -> Option<(&'t str, &'t str)> {
        let rest = text.strip_prefix(start)?;
        let [one, two, three, four] = SEPARATORS;
        let end = byte_block::find(
            rest.as_bytes(),
            0,
            [self.separator, b'\n', b'\r', b'@', one, two, three, four],
        )?;
        let (cell, rest) = rest.split_at(end);
        Some((trim(cell), rest.strip_prefix('\n').or_else(|| rest.strip_prefix("\r\n"))?))
    }

    #[inline(always)]
    pub fn cell_end(self, text: &str, start: usize) -> usize {
        byte_block::find(text.as_bytes(), start, [self.separator, b'\n', b'\r']).unwrap_or(text.len())
    }

    pub fn has_quotes(self, text: &str) -> bool {
        self.quoted && text.contains('"')
    }
}

/// Drops padding, the byte-order marks of files that were joined, and quotes around the whole.
#[inline(always)]
fn trim(cell: &str) -> &str {
    let is_solid = |byte: Option<&u8>| byte.is_some_and(|byte| (b'#'..0x80).contains(byte));
    if is_solid(cell.as_bytes().first()) && is_solid(cell.as_bytes().last()) {
        cell
    } else {
        without_padding(cell)
    }
}

fn without_padding(cell: &str) -> &str {
    let is_padding =
        |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}');
    let cell = cell.trim_matches(is_padding);
    cell.strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'))
        .map_or(cell, |cell| cell.trim_matches(is_padding))
}
