//! The table of `linkfold segments`.

use super::{Columns, Table};
use crate::common::{Resources, Result, Workspace};
use crate::segment::{Level, Segments};

/// One row for each URL, with a column for each level.
pub fn segments_table(urls: &[Segments]) -> Result<Table> {
    let columns = Columns::new(None, &Vec::from_iter(Level::ALL.iter().map(|level| level.name())));
    let rows = urls.iter().map(|url| Level::ALL.iter().map(|&level| url.get(level).into()).collect());
    Table::of(columns, rows, &Workspace::new(&Resources::default())?)
}
