//! A table as an xlsx workbook. Text is always written as a string, and so never becomes a formula.

use std::io::{self, Write};

use rust_xlsxwriter::{Workbook, XlsxError};

use super::{Kind, Table};
use crate::{Error, Result};

/// Excel's limits, less the header.
const MOST_ROWS: u64 = (1 << 20) - 1;
const LONGEST_CELL: usize = 32_767;
/// Excel keeps 15 digits of a number.
const MOST_DIGITS: usize = 15;
const WIDEST: usize = 60;

pub(super) fn write(table: &Table, out: &mut impl Write) -> Result<()> {
    let (mut widths, mut rows) = (Vec::from_iter(table.columns.names.iter().map(|name| name.len())), 0);
    table.for_each(|_, line| {
        rows += 1;
        for (width, cell) in widths.iter_mut().zip(line.split(|&byte| byte == b'\t')) {
            *width = cell.len().max(*width);
        }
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
    let (mut book, bold) = (Workbook::new(), rust_xlsxwriter::Format::new().set_bold());
    book.set_tempdir(&table.temp).map_err(failure)?;
    let sheet = book.add_worksheet_with_constant_memory().map_err(failure)?;
    sheet.set_freeze_panes(1, 0).map_err(failure)?;
    for ((column, name), width) in (0..).zip(&table.columns.names).zip(widths) {
        sheet.set_column_width(column, width.min(WIDEST) as f64 + 2.0).map_err(failure)?;
        sheet.write_string_with_format(0, column, *name, &bold).map_err(failure)?;
    }
    for (row, cells) in (1..).zip(table.rows()?) {
        for ((column, cell), &kind) in (0..).zip(cells?.cells).zip(&table.columns.kinds) {
            let is_number = kind == Kind::Decimal || (kind == Kind::Whole && cell.len() <= MOST_DIGITS);
            match cell.parse::<f64>() {
                Ok(number) if is_number => sheet.write_number(row, column, number),
                _ => sheet.write_string(row, column, cell.replace(super::NOT_XML, "\u{fffd}")),
            }
            .map_err(failure)?;
        }
    }
    out.write_all(&book.save_to_buffer().map_err(failure)?).map_err(Error::Output)
}
