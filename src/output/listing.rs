//! Makes a table of rows that are worked out one by one.

use std::path::Path;

use super::{Columns, Table};
use crate::runs::{Sorter, Spool};
use crate::workspace::Workspace;
use crate::{Result, RowOptions};

pub(crate) struct Listing<'a> {
    sorter: Sorter<'a>,
    options: &'a RowOptions,
    temp: &'a Path,
    rows: u64,
    total: u128,
}

impl<'a> Listing<'a> {
    pub fn new(options: &'a RowOptions, workspace: &'a Workspace) -> Listing<'a> {
        Listing { sorter: workspace.sorter(), options, temp: &workspace.temp, rows: 0, total: 0 }
    }

    /// Rows are ordered by `rank`, rising, and then by their cells. `--min-count` and `--total` look at `count`.
    pub fn push(&mut self, rank: u64, count: u64, cells: &[impl AsRef<str>]) -> Result<()> {
        self.rows += 1;
        if count < self.options.min_count.unwrap_or(0) && !self.options.for_matrix {
            return Ok(());
        }
        self.total += u128::from(count);
        self.sorter.push([count as i64, 1], |line| {
            line.extend(rank.to_be_bytes());
            for cell in cells {
                line.extend(cell.as_ref().replace(char::is_control, "\u{fffd}").into_bytes());
                line.push(b'\t');
            }
            line.pop();
        })
    }

    /// Keeps the rows in the order in which they come.
    pub fn append(&mut self, count: u64, cells: &[impl AsRef<str>]) -> Result<()> {
        self.push(self.rows, count, cells)
    }

    pub fn finish(self, columns: Columns) -> Result<Table> {
        Table::new(columns, self.sorter.finish()?, self.options, self.rows, self.total, self.temp)
    }
}

/// A rank that puts higher values first, and no value last.
pub(crate) fn falling(value: Option<f64>) -> u64 {
    // The bits of numbers that are not negative sort as the numbers do.
    value.map_or(u64::MAX, |value| u64::MAX - 1 - value.abs().to_bits())
}

impl Table {
    /// A few rows, in their order. `temp` is the folder for a writer's temporary files.
    pub(crate) fn of(
        columns: Columns,
        rows: impl IntoIterator<Item = Vec<String>>,
        temp: &Path,
    ) -> Result<Table> {
        let (spool, options) = (Spool::temporary(usize::MAX / 2, temp), RowOptions::default());
        let mut listing =
            Listing { sorter: Sorter::new(&spool, 1 << 20), options: &options, temp, rows: 0, total: 0 };
        let count = columns.names.iter().position(|&name| name == "count");
        for cells in rows {
            listing.append(count.and_then(|at| cells[at].parse().ok()).unwrap_or(0), &cells)?;
        }
        listing.finish(columns)
    }
}
