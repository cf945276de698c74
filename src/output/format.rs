//! Writes lines of tab-separated cells in each format.

use std::io::Write;
use std::path::Path;

use clap::ValueEnum;
use unicode_width::UnicodeWidthStr;

/// How a result is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns, for reading
    Table,
    /// Tab-separated and verbatim, for programs
    Tsv,
    /// Comma-separated, for spreadsheets: no cell can become a formula
    Csv,
    /// One JSON object on each line
    #[value(alias = "ndjson")]
    Jsonl,
}

impl Format {
    /// The format that a file's extension stands for.
    pub fn of_path(path: &Path) -> Option<Format> {
        Format::from_str(path.extension()?.to_str()?, true).ok()
    }

    /// The usual extension of a file in this format, without its dot.
    pub fn extension(self) -> &'static str {
        ["txt", "tsv", "csv", "jsonl"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Columns {
    pub names: Vec<&'static str>,
    /// How many columns are text. The rest are numbers.
    pub keys: usize,
}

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

    /// Segments hold no control characters: URLs have them escaped, and `--sites` refuses them.
    #[inline]
    pub fn row(&self, line: &[u8], out: &mut Vec<u8>) {
        if self.format == Format::Tsv {
            out.extend_from_slice(line);
        } else {
            String::from_utf8_lossy(line)
                .split('\t')
                .enumerate()
                .for_each(|(column, cell)| self.cell(column, cell, out));
        }
        out.extend_from_slice(if self.format == Format::Jsonl { b"}\n" } else { b"\n" });
    }

    fn cell(&self, column: usize, cell: &str, out: &mut Vec<u8>) {
        let (is_text, is_first, is_last) =
            (column < self.columns.keys, column == 0, column + 1 == self.widths.len());
        // Writing to memory cannot fail.
        let _ = match self.format {
            Format::Table | Format::Tsv => {
                let gap = if is_first { 0 } else { 2 };
                let padding = self.widths[column].saturating_sub(cell.width());
                let (before, after) =
                    if is_text { (gap, if is_last { 0 } else { padding }) } else { (gap + padding, 0) };
                write!(out, "{:before$}{cell}{:after$}", "", "")
            }
            Format::Csv => {
                let comma = if is_first { "" } else { "," };
                let guard = if is_text && cell.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
                if cell.contains([',', ';', '"']) {
                    write!(out, "{comma}\"{guard}{}\"", cell.replace('"', "\"\""))
                } else {
                    write!(out, "{comma}{guard}{cell}")
                }
            }
            Format::Jsonl => {
                let _ =
                    write!(out, "{}\"{}\":", if is_first { '{' } else { ',' }, self.columns.names[column]);
                if is_text {
                    serde_json::to_writer(out, cell).map_err(Into::into)
                } else {
                    out.write_all(cell.as_bytes())
                }
            }
        };
    }
}
