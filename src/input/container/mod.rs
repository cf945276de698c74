//! Files that are read out of order, and give their contents as streams.

mod parquet;
mod parquet_cells;
mod parquet_footer;
#[cfg(feature = "spreadsheets")]
mod workbook;
#[cfg(not(feature = "spreadsheets"))]
#[path = "no_workbook.rs"]
mod workbook;
mod zip;

pub(super) use parquet::ParquetTable;
pub(super) use parquet_footer::{decode_footer, read_footer, with_text_views};
pub(super) use workbook::{read_sheet, sheet_as_text};
pub(super) use zip::{Entries, ZIP_MAGIC, Zip};

pub(crate) const PARQUET_MAGIC: &[u8; 4] = b"PAR1";
