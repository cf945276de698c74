//! The table of `linkfold segments`.

use std::io::Write;

use super::{Columns, Format, Table};
use crate::common::{Resources, Result, Workspace};
use crate::segment::{Level, Segments};

/// Writes one row for each URL, with a column for each level.
pub fn write_segments(urls: &[Segments], format: Format, out: impl Write) -> Result<()> {
    let columns = Columns::new(None, &Vec::from_iter(Level::ALL.iter().map(|level| level.name())));
    let rows = urls.iter().map(|url| Level::ALL.iter().map(|&level| url.get(level).into()).collect());
    Table::of(columns, rows, &Workspace::new(&Resources::default())?)?.write(format, out)
}
