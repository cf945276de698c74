//! Writes batches in the formats that have one line for each row.

use std::io::Write;

use arrow_array::{Array, RecordBatch};
use unicode_width::UnicodeWidthStr;

use super::batches::TypedArray;
use super::{Cell, Columns, Format, Kind};
use crate::common::harmless;

/// A column of a table is padded to at most this width, so that one long URL does not stretch every line.
const WIDEST: usize = 80;

pub(crate) struct LineWriter<'a> {
    format: Format,
    columns: &'a Columns,
    widths: Vec<usize>,
}

impl<'a> LineWriter<'a> {
    pub fn new(format: Format, columns: &'a Columns) -> LineWriter<'a> {
        LineWriter { format, columns, widths: columns.names.iter().map(|name| name.len()).collect() }
    }

    /// Makes the columns of an aligned table wide enough for this row.
    pub(super) fn fit(&mut self, cells: &[Cell<'_>]) {
        for (width, cell) in self.widths.iter_mut().zip(cells) {
            *width = harmless(&cell.to_string()).width().min(WIDEST).max(*width);
        }
    }

    pub fn header(&self, out: &mut Vec<u8>) {
        if self.format != Format::Jsonl {
            for (column, name) in self.columns.names.iter().enumerate() {
                if self.format == Format::Csv {
                    out.extend((column > 0).then_some(b','));
                    // Writing to memory cannot fail.
                    drop(write_csv_text(name, out));
                } else {
                    self.cell(column, name, out);
                }
            }
            self.end_line(out);
        }
    }

    pub fn rows(&self, batch: &RecordBatch, out: &mut Vec<u8>) {
        let (columns, mut digits) = (TypedArray::all(batch, self.columns), itoa::Buffer::new());
        for row in 0..batch.num_rows() {
            for (at, column) in columns.iter().enumerate() {
                match column {
                    TypedArray::Text(texts) => self.cell(at, texts.value(row), out),
                    TypedArray::Whole(numbers) if numbers.is_valid(row) => {
                        self.cell(at, digits.format(numbers.value(row)), out)
                    }
                    _ => self.cell(at, &column.cell(row).to_string(), out),
                }
            }
            self.end_line(out);
        }
    }

    #[inline]
    fn end_line(&self, out: &mut Vec<u8>) {
        match self.format {
            Format::Table => {
                out.truncate(out.len() - out.iter().rev().take_while(|&&byte| byte == b' ').count())
            }
            Format::Jsonl => out.push(b'}'),
            _ => {}
        }
        out.push(b'\n');
    }

    /// No cell holds a control character, so TSV is verbatim.
    #[inline(always)]
    fn cell(&self, column: usize, cell: &str, out: &mut Vec<u8>) {
        if self.format != Format::Tsv {
            // Writing to memory cannot fail.
            return drop(self.marked_cell(column, cell, out));
        } else if column > 0 {
            out.push(b'\t');
        }
        out.extend_from_slice(cell.as_bytes());
    }

    #[inline(never)]
    fn marked_cell(&self, column: usize, cell: &str, out: &mut Vec<u8>) -> std::io::Result<()> {
        let (is_text, is_first) = (self.columns.kinds[column] == Kind::Text, column == 0);
        match self.format {
            Format::Csv => {
                out.extend((!is_first).then_some(b','));
                if is_text { write_csv_text(cell, out) } else { out.write_all(cell.as_bytes()) }
            }
            Format::Jsonl => {
                out.push(if is_first { b'{' } else { b',' });
                serde_json::to_writer(&mut *out, self.columns.names[column])?;
                out.push(b':');
                match cell {
                    _ if is_text => serde_json::to_writer(out, cell).map_err(Into::into),
                    "" => out.write_all(b"null"),
                    number => out.write_all(number.as_bytes()),
                }
            }
            _ => {
                let (cell, gap) = (harmless(cell), if is_first { 0 } else { 2 });
                let padding = self.widths[column].saturating_sub(cell.width());
                let (before, after) = if is_text { (gap, padding) } else { (gap + padding, 0) };
                write!(out, "{:before$}{cell}{:after$}", "", "")
            }
        }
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
