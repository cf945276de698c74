//! Files that are read out of order, and give their contents as streams.

mod parquet;
#[cfg(feature = "spreadsheets")]
mod workbook;
#[cfg(not(feature = "spreadsheets"))]
#[path = "no_workbook.rs"]
mod workbook;
mod zip;

pub(crate) use parquet::parquet_as_text;
pub(crate) use workbook::read_sheet;
pub(super) use workbook::sheet_as_text;
pub(super) use zip::{Entries, ZIP_MAGIC, Zip};

/// Appends a cell to a line of tab-separated text.
fn push_cell(line: &mut Vec<u8>, cell: &str) {
    // A browser passes over these in an address too.
    line.extend(cell.bytes().filter(|byte| !b"\t\r\n".contains(byte)));
}
