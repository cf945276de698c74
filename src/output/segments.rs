use std::io::Write;

use super::{Columns, Format, Table};
use crate::{Level, Result, Segments};

/// Writes one row for each URL, with a column for each level.
pub fn write_segments(urls: &[Segments], format: Format, out: impl Write) -> Result<()> {
    let columns = Columns::new(false, &Vec::from_iter(Level::ALL.iter().map(|level| level.name())));
    let cells = |url: &Segments| Level::ALL.iter().map(|&level| url.get(level).to_owned()).collect();
    Table::of(columns, urls.iter().map(cells), &std::env::temp_dir())?.write(format, out)
}
