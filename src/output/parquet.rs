//! Batches as a Parquet file.

use std::io::{self, Write};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::arrow_writer::{ArrowWriter, ArrowWriterOptions};
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use crate::common::{Error, Result};

/// About how much memory a row group takes while it is written.
const GROUP_SIZE: usize = 8 << 20;

pub(super) fn write(
    schema: SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch>>,
    out: &mut impl Write,
) -> Result<()> {
    let failure = |error: ParquetError| Error::Output(io::Error::other(error));
    let properties =
        WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default())).build();
    let options = ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
    // The library wants a writer that can change threads, so its bytes are passed on after each batch.
    let mut file =
        ArrowWriter::try_new_with_options(Vec::new(), schema, options.with_schema_root("result".to_owned()))
            .map_err(failure)?;
    for batch in batches {
        file.write(&batch?).map_err(failure)?;
        if file.memory_size() >= GROUP_SIZE {
            file.flush().map_err(failure)?;
        }
        out.write_all(&std::mem::take(file.inner_mut())).map_err(Error::Output)?;
    }
    out.write_all(&file.into_inner().map_err(failure)?).map_err(Error::Output)
}
