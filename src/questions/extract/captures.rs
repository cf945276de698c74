//! Every capture, as Parquet.

use std::io::Write;

use crate::capture::{Capture, Kinds};
use crate::common::{Error, Resources, Result, Workspace};
use crate::input::capture_file::{CaptureBatch, CaptureWriter};
use crate::input::{self, CaptureSink, Input};
use crate::store::Sources;
use crate::summary::Summary;

/// Writes every capture with all its links, before any filter or switch, as a Parquet file.
///
/// As an input, that file gives the same results as the dumps, and is read faster.
pub fn extract_captures(input: &Input, resources: &Resources, out: impl Write + Send) -> Result<Summary> {
    let (workspace, sources) = (Workspace::new(resources)?, Sources::find(input, &resources.progress)?);
    let file = CaptureWriter::new(out).map_err(Error::Output)?;
    let mut sinks = workspace.for_each_worker(|| FileSink { file: &file, batch: CaptureBatch::default() });
    let files = input::read(
        &sources.files,
        &input.options,
        Kinds::for_keeping(input.options.scores),
        &workspace,
        &mut sinks,
    )?;
    sinks.iter_mut().try_for_each(|sink| file.append(&mut sink.batch)).map_err(Error::Output)?;
    file.finish(files.clone()).map_err(Error::Output)?;
    Ok(Summary::new(files, &input.options, false))
}

struct FileSink<'a, W: Write> {
    file: &'a CaptureWriter<W>,
    batch: CaptureBatch,
}

impl<W: Write + Send> CaptureSink for FileSink<'_, W> {
    fn accept(&mut self, _file: usize, capture: &mut Capture) -> Result<()> {
        self.batch.push(capture);
        if self.batch.is_full() { self.file.append(&mut self.batch).map_err(Error::Output) } else { Ok(()) }
    }
}
