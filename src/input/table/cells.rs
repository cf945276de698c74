//! Splits text into rows of cells.

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    /// A line feed, where each line is one cell.
    pub separator: u8,
    /// Whether CSV's rules for quotes hold. Tab-separated dumps have stray quotes that open nothing.
    pub quoted: bool,
}

/// Cells after this many are ignored.
const MOST_COLUMNS: usize = 1 << 14;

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
        if self.quoted && text.contains('"') {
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
        let (mut cells, mut start) = (Vec::new(), 0);
        for end in crate::common::byte_block::find_all(text.as_bytes(), [self.separator, b'\n', b'\r'])
            .chain([text.len()])
        {
            if cells.len() < most {
                cells.push(trim(&text[start..end]));
            }
            start = end + 1;
            if matches!(text.as_bytes().get(end), None | Some(b'\n' | b'\r')) {
                visit(&cells)?;
                cells.clear();
            }
        }
        Ok(())
    }
}

/// Drops padding, the byte-order marks of files that were joined, and quotes around the whole.
#[inline]
fn trim(cell: &str) -> &str {
    let is_solid = |byte: Option<&u8>| byte.is_some_and(|byte| (b'#'..0x80).contains(byte));
    if is_solid(cell.as_bytes().first()) && is_solid(cell.as_bytes().last()) {
        return cell;
    }
    let is_padding =
        |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}');
    let cell = cell.trim_matches(is_padding);
    cell.strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'))
        .map_or(cell, |cell| cell.trim_matches(is_padding))
}
