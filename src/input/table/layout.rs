//! Works out from a list's first lines how it is written, and where its rows start.

use super::cells::Dialect;
use super::columns::{self, Column, Columns};
use crate::input::{InputFormat, InputOptions, coding};
use crate::segment::is_public_host;
use crate::{Level, Segmenter};

const SAMPLE_LINES: usize = 400;

#[derive(Debug)]
pub(crate) struct Layout {
    pub(super) dialect: Dialect,
    pub(super) columns: Columns,
    /// The header's cells, which files that were joined repeat.
    pub(super) header: Vec<String>,
    /// Lines before the first row, empty ones apart: titles and the header.
    pub(super) lines_to_skip: usize,
}

/// The sample, split with one separator.
struct Reading {
    dialect: Dialect,
    header: Option<Vec<String>>,
    lines_to_skip: usize,
    rows: Vec<Vec<String>>,
    /// The evidence for this separator: column names, then columns of addresses.
    score: (usize, usize),
}

impl Layout {
    /// `None` if the sample is no list at all; an error if it can be read in more than one way.
    pub fn detect(sample: &[u8], is_whole: bool, options: &InputOptions) -> Result<Option<Layout>, String> {
        let text = encoding_rs::UTF_8.decode(sample).0;
        let is_told =
            options.input_format.is_some() || options.url_column.is_some() || options.source_column.is_some();
        if coding::is_binary(sample) && !is_told {
            return match sample.iter().filter(|&&byte| byte == 0).count() * 3 > sample.len()
                && sample[0] | sample[1] > 32
            {
                true => Err("this may be UTF-16 without a byte-order mark: save it as UTF-8".to_owned()),
                false => Ok(None),
            };
        }
        let whole_lines = if is_whole { None } else { text.rfind(['\n', '\r']) };
        let lines = text[..whole_lines.unwrap_or(text.len())]
            .split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty());
        let lines: Vec<&str> = lines.take(SAMPLE_LINES).collect();
        if !is_told && lines.first().is_some_and(|line| line.trim_start().starts_with("{\"")) {
            return Err("this is JSON, which linkfold does not read".to_owned());
        }
        let separators: &[u8] = match options.input_format {
            Some(InputFormat::Urls) => b"\n",
            Some(InputFormat::Tsv) => b"\t",
            Some(_) => b",;",
            None => b"\t,;| ",
        };
        // Of equals `max_by_key` takes the last, and the first should win.
        let readings = separators.iter().rev().map(|&separator| Reading::new(&lines, separator, options));
        let best = readings.max_by_key(|reading| (reading.is_table(), reading.score));
        let reading = match best {
            Some(best) if best.is_table() || is_told => best,
            _ => {
                refuse_hidden_columns(&lines, options)?;
                Reading::new(&lines, b'\n', options)
            }
        };
        if reading.score == (0, 0) && !is_told && !reading.rows.iter().any(|row| is_address(&row[0])) {
            return Ok(None);
        }
        let columns = columns::choose(&reading.columns(), options)?;
        let header = reading.header.unwrap_or_default();
        Ok(Some(Layout { dialect: reading.dialect, columns, header, lines_to_skip: reading.lines_to_skip }))
    }
}

impl Reading {
    fn new(lines: &[&str], separator: u8, options: &InputOptions) -> Reading {
        let all_quoted = lines.first().is_some_and(|line| line.starts_with('"') && line.contains("\"\t\""));
        let dialect = Dialect {
            separator,
            quoted: matches!(separator, b',' | b';' | b'|') || (separator == b'\t' && all_quoted),
        };
        let split = |text: &str| {
            let mut rows: Vec<Vec<String>> = Vec::new();
            let _ = dialect.split(text, |cells| {
                rows.push(cells.iter().map(|&cell| cell.to_owned()).collect());
                Ok::<(), ()>(())
            });
            rows
        };
        let cells_by_line: Vec<Vec<String>> =
            lines.iter().map(|line| split(line).pop().unwrap_or_default()).collect();
        let names =
            |cells: &[String]| cells.iter().filter(|cell| columns::names_addresses(cell, options)).count();
        let is_data = |cells: &Vec<String>| {
            !is_comment(cells) && cells.iter().any(|cell| is_address(cell) || is_reject(cell))
        };
        let first_data = cells_by_line.iter().position(is_data).unwrap_or(lines.len());
        // The line that names most columns is the header, even if a title above it holds a URL.
        let named = (0..lines.len().min(20)).filter(|&at| !is_data(&cells_by_line[at]));
        let named = named.filter(|&at| names(&cells_by_line[at]) > usize::from(at > first_data));
        let width = |at: usize| {
            cells_by_line.get(at).map_or(0, |cells| cells.iter().filter(|cell| !cell.is_empty()).count())
        };
        let unnamed = (0..first_data)
            .rfind(|&at| width(at) > 0)
            .filter(|&at| width(at) > 1 && !is_comment(&cells_by_line[at]));
        let header = named.rev().max_by_key(|&at| (names(&cells_by_line[at]), width(at))).or(unnamed);
        let lines_to_skip = header.map_or(if first_data < lines.len() { first_data } else { 0 }, |at| at + 1);
        let mut rows = split(&lines[lines_to_skip..].join("\n"));
        rows.retain(|cells| !is_comment(cells));
        let header = header.map(|at| cells_by_line[at].clone());
        let mut reading = Reading { dialect, header, lines_to_skip, rows, score: (0, 0) };
        let addresses = reading.columns().iter().filter(|column| column.holds_addresses).count();
        let named = reading.header.as_ref().filter(|_| separator != b' ' || addresses > 1);
        reading.score = (named.map_or(0, |cells| names(cells)), addresses);
        reading
    }

    fn columns(&self) -> Vec<Column> {
        let header = self.header.as_deref().unwrap_or_default();
        let width = self.rows.iter().map(Vec::len).max().unwrap_or(1).max(header.len());
        let column = |at: usize| {
            let cells = || self.rows.iter().filter_map(|row| row.get(at)).filter(|cell| !cell.is_empty());
            let is_number = |cell: &&String| cell.replace(',', ".").parse::<f64>().is_ok();
            Column {
                name: header.get(at).cloned(),
                holds_addresses: cells().any(|cell| is_address(cell))
                    && 2 * cells().filter(|cell| is_address(cell) || is_reject(cell)).count()
                        > self.rows.len(),
                holds_numbers: 2 * cells().filter(is_number).count() > cells().count(),
            }
        };
        (0..width).map(column).collect()
    }

    /// A URL can hold any separator but a tab, so the others need a header or a second column of addresses.
    fn is_table(&self) -> bool {
        let split_rows = self.rows.iter().filter(|row| row.len() > 1).count();
        let has_columns =
            2 * split_rows >= self.rows.len() && self.header.as_ref().is_none_or(|cells| cells.len() > 1);
        match self.dialect.separator {
            b'\t' => has_columns && self.score > (0, 0) && (split_rows > 0 || self.header.is_some()),
            b' ' => self.score.1 > 1,
            _ => has_columns && (self.score.1 > 1 || (self.header.is_some() && self.score > (0, 0))),
        }
    }
}

/// If every line has the same number of commas, they may be a table's or the URLs' own.
fn refuse_hidden_columns(lines: &[&str], options: &InputOptions) -> Result<(), String> {
    for separator in [b',', b';'] {
        let Reading { rows, score, .. } = Reading::new(lines, separator, options);
        if score.1 > 0 && rows.len() > 1 && rows.iter().all(|row| row.len() == rows[0].len() && row.len() > 1)
        {
            return Err(format!(
                "every line has a {:?}, and there is no header. If it separates columns, choose one with \
                 --url-column N; if it is part of the URLs, give --input-format urls",
                char::from(separator)
            ));
        }
    }
    Ok(())
}

pub(super) fn is_comment(cells: &[impl AsRef<str>]) -> bool {
    cells.first().is_some_and(|cell| cell.as_ref().starts_with('#'))
}

/// Whether a cell is surely a web address, and not a number, a date or a file name.
fn is_address(cell: &str) -> bool {
    let Ok(segments) = Segmenter::default().cut(cell) else { return false };
    let host = segments.get(Level::Domain);
    cell.split('/').next().is_some_and(|start| start.ends_with(':') && !start.contains(' '))
        || (segments.get(Level::Tld) == "(ip)" && cell.starts_with(host))
        || (is_public_host(host) && !cell.split('/').next().unwrap_or_default().contains('@'))
        || host == "localhost"
}

/// Whether a cell is meant as an address, though it will be rejected.
fn is_reject(cell: &str) -> bool {
    ["/", "mailto:", "javascript:", "tel:", "http:", "https:"].iter().any(|start| cell.starts_with(start))
}
