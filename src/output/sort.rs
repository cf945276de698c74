//! `--sort`: the rows of any table in the order of another column.

use std::fmt;
use std::str::FromStr;

use super::{Cell, Columns, Kind, RankedRow, RankedRows, RowCount, RowView};
use crate::common::{Result, Workspace, refuse, words};
use crate::relation::{Relation, Sorter};

/// An order of rows, written `COLUMN` for falling and `COLUMN:asc` for rising. Rows without a value come last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sort {
    column: String,
    is_rising: bool,
}

impl FromStr for Sort {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Sort, Self::Err> {
        let (column, way) = text.rsplit_once(':').unwrap_or((text, "desc"));
        match way.trim().to_lowercase().as_str() {
            way @ ("asc" | "desc") => Ok(Sort { column: column.trim().to_owned(), is_rising: way == "asc" }),
            _ => Err("expected COLUMN or COLUMN:asc"),
        }
    }
}

words!(Sort);

impl fmt::Display for Sort {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.column, if self.is_rising { ":asc" } else { "" })
    }
}

impl serde::Serialize for Sort {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Sort {
    /// The index of its column.
    pub(crate) fn find(&self, columns: &Columns) -> Result<usize> {
        let numeric = || (0..columns.names.len()).filter(|&at| columns.kinds[at] != Kind::Text);
        match numeric().find(|&at| columns.names[at].eq_ignore_ascii_case(&self.column)) {
            Some(at) => Ok(at),
            None => refuse!(
                "--sort {}: the numeric columns of this result are {}",
                self.column,
                Vec::from_iter(numeric().map(|at| columns.names[at])).join(", ")
            ),
        }
    }

    /// Rows below `min_count` go to the very end, where readers stop.
    pub(super) fn apply(
        &self,
        rows: &Relation<RankedRows>,
        columns: &Columns,
        min_count: u64,
        workspace: &Workspace,
    ) -> Result<Relation<RankedRows>> {
        let column = self.find(columns)?;
        let mut sorter = Sorter::<RankedRows>::new(workspace);
        rows.for_each(|RankedRow { cells, .. }, RowCount(count)| {
            workspace.progress.check()?;
            let rising = match (RowView { count, cells, kinds: &columns.kinds }).cells().nth(column) {
                Some(Cell::Whole(Some(number))) => Some(number.abs_diff(i64::MIN)),
                // The bits of numbers that are not negative sort as the numbers do, and those of the others in reverse.
                Some(Cell::Decimal(Some(number)) | Cell::Real(Some(number))) => {
                    Some(if number < 0.0 { !number.to_bits() } else { number.to_bits() | 1 << 63 })
                }
                _ => None,
            };
            let rank = rising
                .map_or(u64::MAX - 1, |rank| (if self.is_rising { rank } else { !rank }).min(u64::MAX - 2));
            sorter.push(
                RankedRow { rank: if count < min_count { u64::MAX } else { rank }, cells },
                RowCount(count),
            )
        })?;
        sorter.finish()
    }
}
