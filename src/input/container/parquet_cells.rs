//! The values of a Parquet file's columns, as the cells that a table would have.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Decimal256Type, Float32Type, Float64Type, TimestampMicrosecondType,
    TimestampMillisecondType, TimestampNanosecondType,
};
use arrow_array::{Array, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use jiff::Timestamp;

/// Whether its values make cells: a plain type, or a list of texts.
pub(super) fn makes_cells(data_type: &DataType) -> bool {
    match data_type {
        DataType::List(item) => matches!(item.data_type(), DataType::Utf8View | DataType::BinaryView),
        other => !other.is_nested(),
    }
}

/// `None` if it is longer than `room`. A list is given as in JSON.
#[inline]
pub(super) fn cell(column: &dyn Array, row: usize, room: usize) -> Option<Cow<'_, str>> {
    let cell = match column.data_type() {
        _ if column.is_null(row) => "".into(),
        DataType::Utf8View => column.as_string_view().value(row).into(),
        DataType::BinaryView => String::from_utf8_lossy(
            Some(column.as_binary_view().value(row)).filter(|bytes| bytes.len() <= room)?,
        ),
        DataType::List(_) => {
            let (list, mut items, mut left) = (column.as_list::<i32>().value(row), Vec::new(), room);
            for at in 0..list.len() {
                let item = items.push_mut(cell(&list, at, left)?);
                left = left.checked_sub(item.len() + 3)?;
            }
            serde_json::json!(items).to_string().into()
        }
        _ => value(column, row).into(),
    };
    Some(cell).filter(|cell: &Cow<'_, str>| cell.len() <= room)
}

/// Empty for a type that no column of links has.
fn value(column: &dyn Array, row: usize) -> String {
    let time =
        |micros: i64| Timestamp::from_microsecond(micros).map(|time| time.to_string()).unwrap_or_default();
    // In a table, 3.000 might be three thousand.
    let decimal = |digits: String| match digits.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|byte| byte == b'0') => whole.to_owned(),
        _ => digits,
    };
    downcast_integer_array!(
        column => column.value(row).to_string(),
        DataType::Boolean => column.as_boolean().value(row).to_string(),
        DataType::Float32 => column.as_primitive::<Float32Type>().value(row).to_string(),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).to_string(),
        DataType::Decimal128(..) => decimal(column.as_primitive::<Decimal128Type>().value_as_string(row)),
        DataType::Decimal256(..) => decimal(column.as_primitive::<Decimal256Type>().value_as_string(row)),
        DataType::Date32 => time(i64::from(column.as_primitive::<Date32Type>().value(row)).saturating_mul(86_400_000_000)),
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            time(column.as_primitive::<TimestampMillisecondType>().value(row).saturating_mul(1000))
        },
        DataType::Timestamp(TimeUnit::Microsecond, _) => time(column.as_primitive::<TimestampMicrosecondType>().value(row)),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            time(column.as_primitive::<TimestampNanosecondType>().value(row).div_euclid(1000))
        },
        _ => String::new()
    )
}
