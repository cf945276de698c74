//! One column of a sample of rows.

use super::several;
use super::values::{AS_WRITTEN, is_address, is_bare_host, is_reject, may_be_address, plain};
use crate::common::shortened;
use crate::segment::Level;

/// What the sample shows of one column.
pub(super) struct Column<'a> {
    /// From the header, if there is one.
    pub name: Option<&'a str>,
    /// The name as it is compared, and empty without one.
    pub plain: String,
    /// Those that are not empty.
    pub cells: Vec<&'a str>,
    pub holds_addresses: bool,
    /// Whether many of its cells hold several links, of which `cells` has the first.
    pub holds_lists: bool,
}

impl<'a> Column<'a> {
    pub fn all(header: &'a [String], rows: &'a [Vec<String>]) -> Vec<Column<'a>> {
        let width = rows.iter().map(Vec::len).max().unwrap_or(1).max(header.len());
        let column = |at: usize| {
            let whole_cells = || rows.iter().filter_map(move |row| Some(row.get(at)?.as_str()));
            let lists = whole_cells().filter(|cell| several::links_in(cell, false).is_some()).count();
            let cells: Vec<&str> =
                whole_cells().map(several::first_link).filter(|cell| !cell.is_empty()).collect();
            let empty_lists = whole_cells().filter(|cell| *cell == "[]").count();
            let holds_addresses = cells.iter().any(|cell| is_address(cell))
                && 2 * cells.iter().filter(|cell| may_be_address(cell) || is_reject(cell)).count()
                    > rows.len() - empty_lists;
            let holds_lists = 10 * (lists - empty_lists) > cells.len();
            let name = header.get(at).map(String::as_str);
            Column { name, plain: plain(name.unwrap_or_default()), cells, holds_addresses, holds_lists }
        };
        (0..width).map(column).collect()
    }

    pub fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        2 * self.cells.iter().filter(|cell| test(cell)).count() > self.cells.len()
    }

    /// Whether each cell is the other column's address again, however it is spelled, or its host or site.
    pub fn repeats(&self, other: &Column<'_>) -> bool {
        let segmenter = &AS_WRITTEN;
        let repeats = |(cell, other): (&&str, &&str)| match (segmenter.cut(cell), segmenter.cut(other)) {
            (Ok(cut), Ok(whole)) if is_bare_host(cell) && !is_bare_host(other) => {
                [Level::Domain, Level::Site].iter().any(|&level| whole.get(level) == cut.get(Level::Domain))
            }
            (Ok(cut), Ok(other)) => cut.get(Level::Url) == other.get(Level::Url),
            _ => cell == other,
        };
        self.cells.len() == other.cells.len() && self.cells.iter().zip(&other.cells).all(repeats)
    }

    pub fn label(&self, index: usize) -> String {
        match self.name {
            Some(name) => format!("{} {:?}", index + 1, shortened(name)),
            None => format!("{} ({})", index + 1, if self.holds_addresses { "URLs" } else { "no URLs" }),
        }
    }
}

/// A sentence that lists the columns.
pub(super) fn seen(columns: &[Column<'_>]) -> String {
    let labels = columns.iter().enumerate().take(30).map(|(at, column)| column.label(at));
    format!("The columns are {}", labels.collect::<Vec<_>>().join(", "))
}
