//! A table as an xlsx workbook. Text is always written as a string, and so never becomes a formula.

use std::io::{self, Write};

use rust_xlsxwriter::{Workbook, XlsxError};

use super::batches::for_each_row;
use super::{Cell, Table};
use crate::common::{Error, Result};

/// Excel's limits, less the header.
const MOST_ROWS: u64 = (1 << 20) - 1;
const LONGEST_CELL: usize = 32_767;
/// Excel keeps 15 digits of a number.
const LARGEST_WHOLE: u64 = 999_999_999_999_999;
const WIDEST: usize = 60;

pub(super) fn write(table: &Table, out: &mut impl Write) -> Result<()> {
    let (mut widths, mut rows) = (Vec::from_iter(table.columns.names.iter().map(|name| name.len())), 0);
    for_each_row(table.batches(), &table.columns, |cells| {
        rows += 1;
        widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.to_string().len().max(*width));
        Ok(())
    })?;
    if rows > MOST_ROWS {
        return Err(Error::TooLarge(format!(
            "a sheet holds {MOST_ROWS} rows, and this result has {rows}: shrink it with --top or --min-count"
        )));
    } else if widths.iter().any(|&width| width > LONGEST_CELL) {
        return Err(Error::TooLarge(format!(
            "a sheet's cell holds {LONGEST_CELL} characters: shorten URLs with --drop-query, or write csv"
        )));
    }
    let failure = |error: XlsxError| Error::Output(io::Error::other(error));
    let (mut book, bold, mut row) = (Workbook::new(), rust_xlsxwriter::Format::new().set_bold(), 0);
    book.set_tempdir(&table.workspace.temp).map_err(failure)?;
    let sheet = book.add_worksheet_with_constant_memory().map_err(failure)?;
    sheet.set_freeze_panes(1, 0).map_err(failure)?;
    for ((column, name), width) in (0..).zip(&table.columns.names).zip(widths) {
        sheet.set_column_width(column, width.min(WIDEST) as f64 + 2.0).map_err(failure)?;
        sheet.write_string_with_format(0, column, *name, &bold).map_err(failure)?;
    }
    for_each_row(table.batches(), &table.columns, |cells| {
        row += 1;
        (0..).zip(cells).try_for_each(|(column, cell)| {
            let written = match *cell {
                Cell::Whole(Some(number)) if number.unsigned_abs() <= LARGEST_WHOLE => {
                    sheet.write_number(row, column, number as f64)
                }
                Cell::Decimal(Some(number)) | Cell::Real(Some(number)) => {
                    sheet.write_number(row, column, number)
                }
                _ => sheet.write_string(row, column, cell.to_string().replace(super::NOT_XML, "\u{fffd}")),
            };
            written.map(drop).map_err(failure)
        })
    })?;
    out.write_all(&book.save_to_buffer().map_err(failure)?).map_err(Error::Output)
}
