//! A result: ranked rows, held as sorted runs.

use std::io::Write;

use super::{Columns, Encoder, Format};
use crate::runs::{Merge, Run};
use crate::{Error, Result, RowOptions};

const WRITE_SIZE: usize = 64 << 10;

/// Put before a row's line, this sorts higher counts first.
pub(crate) fn rank_prefix(count: u64) -> [u8; 8] {
    (!count).to_be_bytes()
}

/// The result of one analysis. Rows are ordered by count, falling, then by their keys, bytewise.
#[derive(Debug)]
pub struct Table {
    pub(crate) columns: Columns,
    runs: Vec<Run>,
    top: usize,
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
    /// The cell of the column `count`, as a number.
    pub count: u64,
}

impl Table {
    pub(crate) fn new(
        columns: Columns,
        runs: Vec<Run>,
        options: &RowOptions,
        all_rows: u64,
        total: u128,
    ) -> Result<Table> {
        let top = options.top.unwrap_or(usize::MAX);
        let mut table = Table { columns, runs, top, only_total: options.total, total, all_rows };
        if options.top.is_some() {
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
        let mut merge = Merge::new(&self.runs);
        let row = |(key, [count, _]): (&[u8], [i64; 2])| {
            let cells = String::from_utf8_lossy(line_of(key)).split('\t').map(str::to_owned).collect();
            Row { cells, count: count as u64 }
        };
        let rows = std::iter::from_fn(move || merge.next().map(|entry| entry.map(row)).transpose());
        Ok(rows.take(if self.only_total { 0 } else { self.top }))
    }

    /// Writes the header and the rows or, if that was asked for, the total alone.
    pub fn write(&self, format: Format, mut out: impl Write) -> Result<()> {
        if self.only_total {
            return writeln!(out, "{}", self.total).and_then(|()| out.flush()).map_err(Error::Output);
        }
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
        out.write_all(&bytes).and_then(|()| out.flush()).map_err(Error::Output)
    }

    fn for_each(&self, mut visit: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<()> {
        let mut merge = Merge::new(&self.runs);
        for _ in 0..self.top {
            let Some((key, [count, _])) = merge.next()? else { break };
            visit(count as u64, line_of(key))?;
        }
        Ok(())
    }
}

fn line_of(key: &[u8]) -> &[u8] {
    &key[size_of::<u64>()..]
}
