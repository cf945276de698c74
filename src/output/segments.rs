use std::io::Write;

use super::{Columns, Encoder, Format};
use crate::{Error, Level, Result, Segments};

/// Writes one row for each URL, with a column for each level.
pub fn write_segments(urls: &[Segments], format: Format, mut out: impl Write) -> Result<()> {
    let columns =
        Columns { names: Level::ALL.iter().map(|level| level.name()).collect(), keys: Level::ALL.len() };
    let line = |url: &Segments| Level::ALL.iter().map(|&level| url.get(level)).collect::<Vec<_>>().join("\t");
    let lines: Vec<String> = urls.iter().map(line).collect();
    let (mut encoder, mut bytes) = (Encoder::new(format, &columns), Vec::new());
    lines.iter().for_each(|line| encoder.fit(line.as_bytes()));
    encoder.header(&mut bytes);
    lines.iter().for_each(|line| encoder.row(line.as_bytes(), &mut bytes));
    out.write_all(&bytes).and_then(|()| out.flush()).map_err(Error::Output)
}
