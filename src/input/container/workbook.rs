//! The sheet of an xlsx workbook that holds the list, as tab-separated text.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, Write};

use calamine::{DataRef, Reader, SheetType, Xlsx};

use super::push_cell;
use crate::common::{Error, Result, Workspace};
use crate::input::InputOptions;
use crate::input::table::Layout;

const MOST_COLUMNS: u32 = 1 << 10;
const SAMPLE_SIZE: usize = 64 << 10;

struct Workbook<'a> {
    book: Xlsx<BufReader<File>>,
    name: &'a str,
}

/// The sheet's name and its text, or `None` if no sheet holds a list.
pub(crate) fn sheet_as_text(
    file: File,
    name: &str,
    options: &InputOptions,
    workspace: &Workspace,
) -> Result<Option<(String, File)>> {
    let mut workbook =
        Workbook { book: Xlsx::new(BufReader::new(file)).map_err(|error| faulty(name, error))?, name };
    let Some(sheet) = workbook.choose(options)? else { return Ok(None) };
    let failure = |error| workspace.temporary_failure(error);
    let mut text = BufWriter::new(workspace.temporary_file()?);
    workbook.for_each_line(&sheet, |line| text.write_all(line).map(|()| true).map_err(failure))?;
    let mut text = text.into_inner().map_err(|error| failure(error.into_error()))?;
    text.rewind().map_err(failure)?;
    Ok(Some((sheet, text)))
}

fn faulty(name: &str, error: calamine::XlsxError) -> Error {
    Error::content(name, format!("this workbook is damaged ({error})"))
}

impl Workbook<'_> {
    fn choose(&mut self, options: &InputOptions) -> Result<Option<String>> {
        let sheets = self.book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let sheets: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
        if let Some(chosen) = options.sheet.as_deref().map(str::trim) {
            let named = sheets.iter().find(|sheet| sheet.trim().to_lowercase() == chosen.to_lowercase());
            let found = named.or_else(|| sheets.get(chosen.parse::<usize>().ok()?.checked_sub(1)?));
            let lacking = || {
                Error::content(self.name, format!("--sheet {chosen:?} names none of its sheets, {sheets:?}"))
            };
            return found.cloned().map(Some).ok_or_else(lacking);
        }
        let mut lists = Vec::new();
        for sheet in sheets {
            let mut sample = Vec::new();
            self.for_each_line(&sheet, |line| {
                sample.extend_from_slice(line);
                Ok(sample.len() < SAMPLE_SIZE)
            })?;
            if !sample.is_empty() && !matches!(Layout::detect(&sample, true, options), Ok(None)) {
                lists.push(sheet);
            }
        }
        match lists.len() {
            0 | 1 => Ok(lists.pop()),
            _ => Err(Error::content(
                self.name,
                format!("the sheets {lists:?} all hold URLs: choose one with --sheet"),
            )),
        }
    }

    /// Goes on while `visit` returns true.
    fn for_each_line(&mut self, sheet: &str, mut visit: impl FnMut(&[u8]) -> Result<bool>) -> Result<()> {
        let mut cells = self.book.worksheet_cells_reader(sheet).map_err(|error| faulty(self.name, error))?;
        let (mut line, mut last_row, mut tabs) = (Vec::new(), 0, 0);
        loop {
            let cell = cells.next_cell().map_err(|error| faulty(self.name, error))?;
            if cell.as_ref().is_none_or(|cell| cell.get_position().0 != last_row) && !line.is_empty() {
                line.push(b'\n');
                if !visit(&line)? {
                    return Ok(());
                }
                line.clear();
                tabs = 0;
            }
            let Some(cell) = cell else { return Ok(()) };
            let (row, column) = cell.get_position();
            last_row = row;
            if column < MOST_COLUMNS && *cell.get_value() != DataRef::Empty {
                line.extend((std::mem::replace(&mut tabs, column)..column).map(|_| b'\t'));
                push_value(&mut line, cell.get_value());
            }
        }
    }
}

fn push_value(line: &mut Vec<u8>, value: &DataRef<'_>) {
    match value {
        DataRef::SharedString(text) => push_cell(line, text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            push_cell(line, text)
        }
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            push_cell(line, &format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"));
        }
        DataRef::Int(number) => push_cell(line, &number.to_string()),
        DataRef::Float(number) => push_cell(line, &number.to_string()),
        DataRef::Bool(flag) => push_cell(line, &flag.to_string()),
        // Such as #N/A, which would pass for a comment.
        DataRef::Error(_) => push_cell(line, "error:"),
        DataRef::Empty => {}
    }
}

/// The text of a small workbook's list.
pub(crate) fn read_sheet(path: &std::path::Path) -> Result<Option<Vec<u8>>> {
    let (name, file) = (&path.display().to_string(), File::open(path).map_err(Error::io(path))?);
    let mut workbook =
        Workbook { book: Xlsx::new(BufReader::new(file)).map_err(|error| faulty(name, error))?, name };
    let only = Some(workbook.book.sheet_names())
        .filter(|sheets| sheets.len() == 1)
        .and_then(|mut sheets| sheets.pop());
    let chosen = if only.is_some() { only } else { workbook.choose(&InputOptions::default())? };
    let (Some(sheet), mut text) = (chosen, Vec::new()) else { return Ok(None) };
    workbook.for_each_line(&sheet, |line| {
        text.extend_from_slice(line);
        Ok(true)
    })?;
    Ok(Some(text))
}
