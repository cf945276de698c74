//! Puts row groups, which any worker may encode, into one file.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::writer::SerializedFileWriter;
use xxhash_rust::xxh3::Xxh3;

use super::batch::{COLUMNS, PROPERTIES};
use super::{CaptureBatch, GroupNote, MAKER, Notes};
use crate::common::lock;
use crate::input::FileReport;

pub(crate) struct CaptureWriter<W: Write>(Mutex<(SerializedFileWriter<W>, Notes)>);

impl<W: Write + Send> CaptureWriter<W> {
    pub fn new(out: W) -> io::Result<CaptureWriter<W>> {
        let file = SerializedFileWriter::new(out, COLUMNS.root_schema_ptr(), Arc::clone(&PROPERTIES));
        Ok(CaptureWriter(Mutex::new((file.map_err(cause)?, Notes::default()))))
    }

    /// Writes the captures of `batch`, and empties it.
    pub fn append(&self, batch: &mut CaptureBatch) -> io::Result<()> {
        let group = std::mem::take(batch).encode().map_err(cause)?;
        if group.captures == 0 {
            return Ok(());
        }
        let mut checksum = Xxh3::new();
        group.columns.iter().for_each(|(bytes, _)| checksum.update(bytes));
        let (file, notes) = &mut *lock(&self.0);
        notes.groups.push(GroupNote { captures: group.captures, checksum: checksum.digest() });
        let mut writer = file.next_row_group().map_err(cause)?;
        for (bytes, column) in group.columns {
            writer.append_column(&bytes, column).map_err(cause)?;
        }
        writer.close().map(drop).map_err(cause)
    }

    /// Writes the footer, and flushes.
    pub fn finish(&self, inputs: Vec<FileReport>) -> io::Result<()> {
        let (file, notes) = &mut *lock(&self.0);
        notes.inputs = inputs;
        file.append_key_value_metadata(KeyValue::new(MAKER.to_owned(), serde_json::to_string(notes)?));
        file.finish().map(drop).map_err(cause)
    }
}

/// The system's own error, if there is one, so that a full disk or a closed pipe is known for what it is.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |inner| *inner),
        other => io::Error::other(other),
    }
}
