//! Finds the separator of a table, its header, and where its rows start.

use super::cells::Dialect;
use super::chooser::names_addresses;
use super::column::Column;
use super::values::{is_address, is_comment, is_reject, may_be_address};
use crate::input::{InputFormat, InputOptions};

/// The sample, split with one separator.
pub(super) struct Reading {
    pub dialect: Dialect,
    pub header: Option<Vec<String>>,
    pub lines_to_skip: usize,
    pub rows: Vec<Vec<String>>,
    pub warning: Option<String>,
    /// The evidence for this separator: column names, then columns of addresses.
    score: (usize, usize),
}

impl Reading {
    /// `None` if the lines are no list at all, unless the user `is_sure`.
    pub fn best(lines: &[&str], is_sure: bool, options: &InputOptions) -> Result<Option<Reading>, String> {
        let separators: &[u8] = match options.input_format {
            Some(InputFormat::Urls) => b"\n",
            Some(InputFormat::Tsv) => b"\t",
            Some(_) => b",;",
            None => b"\t,;| ",
        };
        // Of equals `max_by_key` takes the last, and the first should win.
        let readings = separators.iter().rev().map(|&separator| Reading::new(lines, separator, options));
        let reading = match readings.max_by_key(|reading| (reading.is_table(), reading.score)) {
            Some(best) if is_sure => best,
            Some(best) if best.is_table() => best.unless_inside_urls(lines, options),
            _ => {
                refuse_hidden_columns(lines, options)?;
                Reading::new(lines, b'\n', options)
            }
        };
        let is_list = reading.score > (0, 0) || is_sure || reading.rows.iter().any(|row| is_address(&row[0]));
        Ok(is_list.then_some(reading))
    }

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
        let names = |cells: &[String]| cells.iter().filter(|cell| names_addresses(cell, options)).count();
        let is_data = |cells: &Vec<String>| {
            !is_comment(cells) && cells.iter().any(|cell| is_address(cell) || is_reject(cell))
        };
        // Rows whose TLDs are unknown may come before the first sure one.
        let may_be_data = |cells: &Vec<String>| {
            !is_comment(cells) && names(cells) == 0 && cells.iter().any(|cell| may_be_address(cell))
        };
        let first_data = cells_by_line.iter().position(is_data).map_or(lines.len(), |sure| {
            let before = (0..sure).rev().take_while(|&at| {
                let cells = &cells_by_line[at];
                may_be_data(cells) || cells.is_empty() || is_comment(cells)
            });
            before.filter(|&at| may_be_data(&cells_by_line[at])).min().unwrap_or(sure)
        });
        // The line that names most columns is the header, even if a title above it holds a URL.
        let named = (0..lines.len().min(20)).filter(|&at| {
            !(is_data(&cells_by_line[at]) || at > first_data && is_comment(&cells_by_line[at]))
        });
        let named = named.filter(|&at| names(&cells_by_line[at]) > usize::from(at > first_data));
        let width = |at: usize| {
            cells_by_line.get(at).map_or(0, |cells| cells.iter().filter(|cell| !cell.is_empty()).count())
        };
        let unnamed = (0..first_data)
            .rfind(|&at| width(at) > 0 && !has_later_address(&cells_by_line[at]))
            .filter(|&at| width(at) > 1 && !is_comment(&cells_by_line[at]));
        let header = named.rev().max_by_key(|&at| (names(&cells_by_line[at]), width(at))).or(unnamed);
        let lines_to_skip = header.map_or(if first_data < lines.len() { first_data } else { 0 }, |at| at + 1);
        let mut rows = split(&lines[lines_to_skip..].join("\n"));
        rows.retain(|cells| !is_comment(cells) || (header.is_some() && has_later_address(cells)));
        let header = header.map(|at| cells_by_line[at].clone());
        let mut reading = Reading { dialect, header, lines_to_skip, rows, warning: None, score: (0, 0) };
        let addresses = reading.columns().iter().filter(|column| column.holds_addresses).count();
        let named = reading.header.as_ref().filter(|_| separator != b' ' || addresses > 1);
        reading.score = (named.map_or(0, |cells| names(cells)), addresses);
        reading
    }

    /// `http://a.org/x,www.b.org` may be one URL. It is taken for one if other lines are a single URL too.
    fn unless_inside_urls(mut self, lines: &[&str], options: &InputOptions) -> Reading {
        let separator = self.dialect.separator;
        let is_tail = |row: &Vec<String>| {
            let (scheme, rest) = row[0].split_once("://").unwrap_or(("", &row[0]));
            rest.contains(['/', '?'])
                && row[1..].iter().all(|cell| !cell.contains("://"))
                && (row[1].starts_with("www.") || !scheme.is_empty())
        };
        let is_doubtful = self.header.is_none()
            && !separator.is_ascii_whitespace()
            && !lines.iter().any(|line| line.starts_with('"'))
            && self.rows.iter().filter(|row| row.len() > 1).all(is_tail);
        if !is_doubtful {
            return self;
        }
        let mark = char::from(separator);
        if self.rows.iter().any(|row| row.len() == 1 && is_address(&row[0])) {
            self = Reading::new(lines, b'\n', options);
            self.warning = Some(format!(
                "each line is taken for one URL. If {mark:?} separates two, give --source-column 1 --target-column 2"
            ));
        } else {
            self.warning = Some(format!(
                "{mark:?} is taken to separate a source from its target. If it is part of the URLs, give --input-format urls"
            ));
        }
        self
    }

    fn columns(&self) -> Vec<Column<'_>> {
        Column::all(self.header.as_deref().unwrap_or_default(), &self.rows)
    }

    /// A URL can hold any separator but a tab, so the others need a header or a second column of addresses.
    fn is_table(&self) -> bool {
        let split_rows = self.rows.iter().filter(|row| row.len() > 1).count();
        let has_columns =
            2 * split_rows >= self.rows.len() && self.header.as_ref().is_none_or(|cells| cells.len() > 1);
        match self.dialect.separator {
            b'\t' => has_columns && self.score > (0, 0) && (split_rows > 0 || self.header.is_some()),
            // Spaces that follow another separator are padding.
            b' ' => self.score.1 > 1 && !self.columns()[0].mostly(|cell| cell.ends_with([',', ';', '|'])),
            _ => has_columns && (self.score.1 > 1 || (self.header.is_some() && self.score > (0, 0))),
        }
    }
}

/// Tells a row whose first cell starts with `#` from a comment.
fn has_later_address(cells: &[String]) -> bool {
    cells.iter().skip(1).any(|cell| is_address(cell))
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
