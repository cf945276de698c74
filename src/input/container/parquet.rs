//! A Parquet file's plain columns, as tab-separated text under their names.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use jiff::Timestamp;
use parquet::basic::{LogicalType, Repetition, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;

use super::push_cell;
use crate::input::source::Stream;

struct RowLines {
    rows: RowIter<'static>,
    /// For each column, whether it holds times in nanoseconds, which the row reader gives as bare numbers.
    are_nanos: Vec<bool>,
    text: Cursor<Vec<u8>>,
}

pub(crate) fn parquet_as_text(file: File) -> io::Result<Stream> {
    guarded(|| {
        let reader = SerializedFileReader::new(file)?;
        let schema = reader.metadata().file_metadata().schema().clone();
        let mut columns = schema.get_fields().to_vec();
        columns.retain(|column| {
            column.is_primitive() && column.get_basic_info().repetition() != Repetition::REPEATED
        });
        if columns.is_empty() {
            return Err(ParquetError::General("it has only nested columns".to_owned()));
        }
        let mut header = Vec::new();
        for column in &columns {
            push_cell(&mut header, column.name());
            header.push(b'\t');
        }
        header.pop();
        header.push(b'\n');
        let are_nanos = columns.iter().map(|column| {
 matches!(column.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(time)) if time.unit == TimeUnit::NANOS)
}).collect();
        let plain = Type::group_type_builder(schema.name()).with_fields(columns).build()?;
        let rows = RowIter::from_file_into(Box::new(reader)).project(Some(plain))?;
        Ok(Box::new(RowLines { rows, are_nanos, text: Cursor::new(header) }) as Stream)
    })
}

/// The `parquet` crate panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> io::Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(ParquetError::General("it is damaged".to_owned())));
    outcome.map_err(|error| io::Error::other(format!("this Parquet file cannot be read ({error})")))
}

impl Read for RowLines {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.text.set_position(0);
            let text = self.text.get_mut();
            text.clear();
            guarded(|| {
                while text.len() < out.len()
                    && let Some(row) = self.rows.next()
                {
                    for ((_, field), &is_nanos) in row?.get_column_iter().zip(&self.are_nanos) {
                        push_field(text, field, is_nanos);
                        text.push(b'\t');
                    }
                    text.pop();
                    text.push(b'\n');
                }
                Ok(())
            })?;
        }
        self.text.read(out)
    }
}

fn push_field(line: &mut Vec<u8>, field: &Field, is_nanos: bool) {
    let time =
        |micros: i64| Timestamp::from_microsecond(micros).map(|time| time.to_string()).unwrap_or_default();
    match field {
        Field::Null => {}
        Field::Str(text) => push_cell(line, text),
        Field::Bytes(bytes) => push_cell(line, &String::from_utf8_lossy(bytes.data())),
        Field::Date(days) => push_cell(line, &time(i64::from(*days).saturating_mul(86_400_000_000))),
        Field::TimestampMillis(millis) => push_cell(line, &time(millis.saturating_mul(1000))),
        Field::TimestampMicros(micros) => push_cell(line, &time(*micros)),
        Field::Long(nanos) if is_nanos => push_cell(line, &time(nanos.div_euclid(1000))),
        other => push_cell(line, &other.to_string()),
    }
}
