//! A result: ranked rows, held as sorted runs.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Columns, Encoder, Format, Kind, network, parquet, workbook};
use crate::runs::{Merge, Run};
use crate::{Error, Result, RowOptions};

const WRITE_SIZE: usize = 64 << 10;

/// Put before a row's line, this sorts higher counts first.
pub(crate) fn rank_prefix(count: u64) -> [u8; 8] {
    (!count).to_be_bytes()
}

/// A result. The rows of a count are ordered by count, falling, then by their keys, bytewise.
#[derive(Debug)]
pub struct Table {
    pub(crate) columns: Columns,
    runs: Vec<Run>,
    top: usize,
    min_count: u64,
    /// Whether the runs hold every row that has a count, even those that are not shown.
    pub(crate) is_complete: bool,
    /// The folder for a writer's temporary files.
    pub(super) temp: PathBuf,
    only_total: bool,
    total: u128,
    /// Before `--top` and `--min-count`.
    pub(crate) all_rows: u64,
}

/// One row of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// One for each of the table's columns, as in TSV.
    pub cells: Vec<String>,
    /// The cell of the column `count` as a number, if there is one.
    pub count: u64,
}

impl Table {
    pub(crate) fn new(
        columns: Columns,
        runs: Vec<Run>,
        options: &RowOptions,
        all_rows: u64,
        total: u128,
        temp: &Path,
    ) -> Result<Table> {
        let top = options.top.unwrap_or(usize::MAX);
        let (min_count, only_total, temp) = (options.min_count.unwrap_or(0), options.total, temp.to_owned());
        let is_complete = options.for_matrix || (top as u64 >= all_rows && min_count <= 1);
        let mut table =
            Table { columns, runs, top, min_count, is_complete, temp, only_total, total, all_rows };
        if options.top.is_some() || options.for_matrix {
            let mut total = 0;
            table.for_each(|count, _| {
                total += u128::from(count);
                Ok(())
            })?;
            table.total = total;
        }
        Ok(table)
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[&str] {
        &self.columns.names
    }

    /// The sum of the rows' counts.
    pub fn total(&self) -> u128 {
        self.total
    }

    /// The rows, in order. There are none if only the total was asked for.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row>>> {
        let is_shown = |row: &Result<Row>| !matches!(row, Ok(row) if row.count < self.min_count);
        Ok(self.held_rows().take_while(is_shown).take(if self.only_total { 0 } else { self.top }))
    }

    /// The rows that are shown, and then any that were cut but kept.
    pub(super) fn held_rows(&self) -> impl Iterator<Item = Result<Row>> {
        let mut merge = Merge::new(&self.runs);
        let row = |(key, [count, _]): (&[u8], [i64; 2])| {
            let cells = String::from_utf8_lossy(line_of(key)).split('\t').map(str::to_owned).collect();
            Row { cells, count: count as u64 }
        };
        std::iter::from_fn(move || merge.next().map(|entry| entry.map(row)).transpose())
    }

    /// Writes the header and the rows or, if that was asked for, the total alone.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        format.check(&self.columns, self.only_total)?;
        if self.only_total && format.is_binary() {
            let columns = Columns::new(false, &[]).with(Kind::Whole, &["total"]);
            return Table::of(columns, [vec![self.total.to_string()]], &self.temp)?.write(format, out);
        }
        let out = &mut BufWriter::with_capacity(WRITE_SIZE, out);
        match format {
            _ if self.only_total => writeln!(out, "{}", self.total).map_err(Error::Output),
            _ if format.has_lines() => self.write_lines(format, out),
            Format::Parquet => parquet::write(self, out),
            Format::Xlsx => workbook::write(self, out),
            _ => network::write(self, format, out),
        }?;
        out.flush().map_err(Error::Output)
    }

    fn write_lines(&self, format: Format, out: &mut impl Write) -> Result<()> {
        let mut encoder = Encoder::new(format, &self.columns);
        if format == Format::Table {
            self.for_each(|_, line| {
                encoder.fit(line);
                Ok(())
            })?;
        }
        let mut bytes = Vec::new();
        encoder.header(&mut bytes);
        self.for_each(|_, line| {
            if bytes.len() >= WRITE_SIZE {
                out.write_all(&bytes).map_err(Error::Output)?;
                bytes.clear();
            }
            encoder.row(line, &mut bytes);
            Ok(())
        })?;
        out.write_all(&bytes).map_err(Error::Output)
    }

    /// Visits the count and the tab-separated cells of each row.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<()> {
        let mut merge = Merge::new(&self.runs);
        for _ in 0..self.top {
            let next = merge.next()?.filter(|(_, [count, _])| *count as u64 >= self.min_count);
            let Some((key, [count, _])) = next else { break };
            visit(count as u64, line_of(key))?;
        }
        Ok(())
    }
}

fn line_of(key: &[u8]) -> &[u8] {
    &key[size_of::<u64>()..]
}
