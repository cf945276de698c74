//! A table as a Parquet file.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use super::{Kind, Table};
use crate::{Error, Result};

/// About how much memory the cells of a row group take.
const GROUP_SIZE: usize = 16 << 20;

pub(super) fn write(table: &Table, out: &mut impl Write) -> Result<()> {
    let failure = |error: ParquetError| Error::Output(io::Error::other(error));
    let column = |(name, kind): (&&str, &Kind)| match kind {
        Kind::Text => format!("optional binary {name} (STRING);"),
        Kind::Whole => format!("optional int64 {name};"),
        Kind::Decimal => format!("optional double {name};"),
    };
    let columns: String = table.columns.names.iter().zip(&table.columns.kinds).map(column).collect();
    let schema = parse_message_type(&format!("message result {{ {columns} }}")).map_err(failure)?;
    let properties =
        WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default())).build();
    // The library wants a writer that can change threads, so its bytes are passed on after each group.
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties)).map_err(failure)?;
    let (mut rows, mut group, mut size) = (table.rows()?.peekable(), Vec::new(), 0);
    while let Some(row) = rows.next() {
        size += group.push_mut(row?.cells).iter().map(|cell| cell.len() + 64).sum::<usize>();
        if size >= GROUP_SIZE || rows.peek().is_none() {
            write_group(&mut file, &table.columns.kinds, &std::mem::take(&mut group)).map_err(failure)?;
            out.write_all(&std::mem::take(file.inner_mut())).map_err(Error::Output)?;
            size = 0;
        }
    }
    out.write_all(&file.into_inner().map_err(failure)?).map_err(Error::Output)
}

fn write_group(
    file: &mut SerializedFileWriter<Vec<u8>>,
    kinds: &[Kind],
    rows: &[Vec<String>],
) -> parquet::errors::Result<()> {
    let mut group = file.next_row_group()?;
    for (at, kind) in kinds.iter().enumerate() {
        let Some(column) = group.next_column()? else { break };
        let cells = rows.iter().map(|cells| cells[at].as_str());
        match kind {
            Kind::Text => write_column::<ByteArrayType>(column, cells.map(|cell| Some(cell.into()))),
            Kind::Whole => write_column::<Int64Type>(column, cells.map(|cell| cell.parse().ok())),
            Kind::Decimal => write_column::<DoubleType>(column, cells.map(|cell| cell.parse().ok())),
        }?;
    }
    group.close().map(drop)
}

fn write_column<T: DataType>(
    mut column: SerializedColumnWriter<'_>,
    values: impl Iterator<Item = Option<T::T>>,
) -> parquet::errors::Result<()> {
    let mut is_present = Vec::new();
    let values: Vec<T::T> =
        values.inspect(|value| is_present.push(value.is_some().into())).flatten().collect();
    column.typed::<T>().write_batch(&values, Some(&is_present), None)?;
    column.close()
}
