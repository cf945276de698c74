//! Rows of a result, held for drawing and shown as a sortable table.

use maud::{Markup, html};

use crate::common::{Result, grouped};
use crate::output::{Columns, Kind, Row, RowView, Table};

const SHOWN_ROWS: usize = 100;
/// Hostile addresses must not make the page large.
const LONGEST_CELL: usize = 300;

pub(super) struct Excerpt {
    pub columns: Columns,
    pub rows: Vec<Row>,
    /// Those of the whole result.
    pub all_rows: u64,
}

impl Excerpt {
    /// The first rows that are wanted.
    pub fn new(table: &Table, most: usize, is_wanted: &dyn Fn(RowView<'_>) -> bool) -> Result<Excerpt> {
        let (mut all, mut rows) = (table.reader(), Vec::new());
        while rows.len() < most
            && let Some(row) = all.next()?
        {
            rows.extend(is_wanted(row).then(|| Row::from(row)));
        }
        Ok(Excerpt { columns: table.columns.clone(), rows, all_rows: table.all_rows })
    }

    pub fn of(columns: Columns, rows: impl IntoIterator<Item = Vec<String>>) -> Excerpt {
        let rows = Vec::from_iter(rows.into_iter().map(|cells| Row { cells, count: 0 }));
        Excerpt { columns, all_rows: rows.len() as u64, rows }
    }

    /// The first cell of each row.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| row.cells[0].as_str())
    }

    pub fn table(&self, title: &str, is_open: bool) -> Markup {
        let (rows, kinds) = (&self.rows[..self.rows.len().min(SHOWN_ROWS)], &self.columns.kinds);
        let shown = |cell: &str, kind: Kind| match (kind, cell.parse()) {
            (Kind::Whole, Ok(number)) => grouped(number),
            _ => super::svg::shorten(cell, LONGEST_CELL),
        };
        html! {
            details open[is_open] {
                summary {
                    "Table: " (title)
                    @if (rows.len() as u64) < self.all_rows { " (" (rows.len()) " of " (grouped(self.all_rows)) " rows)" }
                }
                .scroll tabindex="0" role="group" aria-label=(title) {
                    table {
                        thead { tr {
                            @for (name, &kind) in self.columns.names.iter().zip(kinds) {
                                th.number[kind != Kind::Text] scope="col" { button { (name.replace('_', " ")) } }
                            }
                        } }
                        tbody {
                            @for row in rows { tr {
                                @for (cell, &kind) in row.cells.iter().zip(kinds) {
                                    td.number[kind != Kind::Text] { (shown(cell, kind)) }
                                }
                            } }
                        }
                    }
                }
            }
        }
    }
}
