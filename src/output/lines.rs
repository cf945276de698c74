//! Writes lines of tab-separated cells in the formats that have one line for each row.

use std::io::Write;

use unicode_width::UnicodeWidthStr;

use super::{Columns, Format, Kind};

/// A column of a table is padded to at most this width, so that one long URL does not stretch every line.
const WIDEST: usize = 80;

pub(crate) struct Encoder<'a> {
    format: Format,
    columns: &'a Columns,
    widths: Vec<usize>,
}

impl<'a> Encoder<'a> {
    pub fn new(format: Format, columns: &'a Columns) -> Encoder<'a> {
        Encoder { format, columns, widths: columns.names.iter().map(|name| name.len()).collect() }
    }

    /// Makes the columns of a table wide enough for this line.
    pub fn fit(&mut self, line: &[u8]) {
        for (width, cell) in self.widths.iter_mut().zip(String::from_utf8_lossy(line).split('\t')) {
            *width = cell.width().min(WIDEST).max(*width);
        }
    }

    pub fn header(&self, out: &mut Vec<u8>) {
        if self.format != Format::Jsonl {
            self.row(self.columns.names.join("\t").as_bytes(), out);
        }
    }

    /// Cells hold no control characters: URLs have them escaped, and `Listing` replaces any others.
    #[inline]
    pub fn row(&self, line: &[u8], out: &mut Vec<u8>) {
        if self.format == Format::Tsv {
            out.extend_from_slice(line);
        } else {
            let line = String::from_utf8_lossy(line);
            line.split('\t').enumerate().for_each(|(column, cell)| self.cell(column, cell, out));
        }
        if self.format == Format::Table {
            out.truncate(out.len() - out.iter().rev().take_while(|&&byte| byte == b' ').count());
        }
        out.extend_from_slice(if self.format == Format::Jsonl { b"}\n" } else { b"\n" });
    }

    fn cell(&self, column: usize, cell: &str, out: &mut Vec<u8>) {
        let (is_text, is_first) = (self.columns.kinds[column] == Kind::Text, column == 0);
        // Writing to memory cannot fail.
        let _ = match self.format {
            Format::Csv => {
                out.extend((!is_first).then_some(b','));
                if is_text { write_csv_text(cell, out) } else { out.write_all(cell.as_bytes()) }
            }
            Format::Jsonl => {
                let _ =
                    write!(out, "{}\"{}\":", if is_first { '{' } else { ',' }, self.columns.names[column]);
                match cell {
                    _ if is_text => serde_json::to_writer(out, cell).map_err(Into::into),
                    "" => out.write_all(b"null"),
                    number => out.write_all(number.as_bytes()),
                }
            }
            _ => {
                let gap = if is_first { 0 } else { 2 };
                let padding = self.widths[column].saturating_sub(cell.width());
                let (before, after) = if is_text { (gap, padding) } else { (gap + padding, 0) };
                write!(out, "{:before$}{cell}{:after$}", "", "")
            }
        };
    }
}

/// Marks text that a spreadsheet would take for a formula.
pub(super) fn write_csv_text(text: &str, out: &mut impl Write) -> std::io::Result<()> {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', ';', '"']) {
        write!(out, "\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        write!(out, "{guard}{text}")
    }
}
