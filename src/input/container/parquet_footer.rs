//! The footer of a Parquet file, without the columns that are nested too deep to hold links.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, Schema};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{FileMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::schema::types::{SchemaDescriptor, Type};

use super::PARQUET_MAGIC;
use crate::common::{SharedFile, varint};

/// The footer's length, and the magic bytes again.
const TRAILER: u64 = 8;
/// The library decodes a schema by recursion, and gives each column its whole path.
const MOST_FIELDS: u64 = 10_000;
const STACK_FOR_EACH_FIELD: usize = 4 << 10;
/// A list of structs has this many levels.
const DEEPEST: usize = 4;

pub(crate) fn read_footer(file: &SharedFile) -> crate::common::Result<Vec<u8>> {
    let cut = || file.damage("it does not end as a Parquet file does, and may be cut short");
    let footer_end = file.size()?.checked_sub(TRAILER).ok_or_else(cut)?;
    let trailer = file.read_at(footer_end, TRAILER)?;
    let length = u64::from(u32::from_le_bytes(std::array::from_fn(|at| trailer[at])));
    if !trailer.ends_with(PARQUET_MAGIC) || length > footer_end || file.read_at(0, 4)? != PARQUET_MAGIC {
        return Err(cut());
    }
    file.read_at(footer_end - length, length)
}

/// In Thrift's compact form a footer starts with its version, and then with the length of its list of fields.
fn fields_in(footer: &[u8]) -> u64 {
    match footer {
        [0x15, _, 0x19, 0xfc, length @ ..] => varint::take(&mut &length[..length.len().min(5)]),
        [0x15, _, 0x19, short, ..] => u64::from(short >> 4),
        _ => footer.len() as u64 / 3,
    }
}

pub(crate) fn decode_footer(footer: &[u8]) -> Result<ParquetMetaData> {
    let fields = fields_in(footer);
    if fields > MOST_FIELDS {
        return Err(ParquetError::General("its schema has over 10,000 fields".to_owned()));
    }
    let decode = || without_deep_columns(ParquetMetaDataReader::decode_metadata(footer)?);
    if fields < 64 {
        return decode();
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size((2 << 20) + fields as usize * STACK_FOR_EACH_FIELD);
        thread
            .spawn_scoped(scope, decode)?
            .join()
            .unwrap_or_else(|_| Err(ParquetError::General("it is damaged".to_owned())))
    })
}

fn is_within(levels: usize, field: &Type) -> bool {
    field.is_primitive()
        || (levels > 1 && field.get_fields().iter().all(|inner| is_within(levels - 1, inner)))
}

fn without_deep_columns(all: ParquetMetaData) -> Result<ParquetMetaData> {
    let about = all.file_metadata();
    let (mut fields, columns) = (about.schema().get_fields().to_vec(), about.schema_descr());
    if fields.extract_if(.., |field| !is_within(DEEPEST, field)).count() == 0 {
        return Ok(all);
    }
    let root = Type::group_type_builder(about.schema().name()).with_fields(fields).build()?;
    let schema = Arc::new(SchemaDescriptor::new(Arc::new(root)));
    let kept = Vec::from_iter(
        (0..columns.num_columns()).filter(|&at| is_within(DEEPEST, columns.get_column_root(at))),
    );
    let group = |group: &RowGroupMetaData| {
        let chunks = kept.iter().map(|&at| group.column(at).clone()).collect();
        RowGroupMetaData::builder(Arc::clone(&schema))
            .set_num_rows(group.num_rows())
            .set_column_metadata(chunks)
            .build()
    };
    let groups = all.row_groups().iter().map(group).collect::<Result<_>>()?;
    Ok(ParquetMetaData::new(
        FileMetaData::new(about.version(), about.num_rows(), None, None, schema, None),
        groups,
    ))
}

/// Has the reader give each text as a view of its page or its dictionary, which spares a copy of any length.
pub(crate) fn with_text_views(metadata: ParquetMetaData) -> Result<ArrowReaderMetadata> {
    fn viewed(field: &FieldRef) -> FieldRef {
        Arc::new(field.as_ref().clone().with_data_type(match field.data_type() {
            DataType::Utf8 => DataType::Utf8View,
            DataType::Binary => DataType::BinaryView,
            DataType::List(element) => DataType::List(viewed(element)),
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(viewed).collect()),
            other => other.clone(),
        }))
    }
    let plain = ArrowReaderMetadata::try_new(
        Arc::new(metadata),
        ArrowReaderOptions::new().with_skip_arrow_metadata(true),
    )?;
    let schema = Schema::new(plain.schema().fields().iter().map(viewed).collect::<Fields>());
    ArrowReaderMetadata::try_new(
        Arc::clone(plain.metadata()),
        ArrowReaderOptions::new().with_schema(Arc::new(schema)),
    )
}
