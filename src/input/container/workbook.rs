//! The sheet of an xlsx workbook that holds the list, as tab-separated text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, Write};

use calamine::{DataRef, Dimensions, Reader, SheetType, Xlsx};
use foldhash::{HashMap, HashSet};

use crate::common::{Counter, Error, Progress, Result, Workspace};
use crate::input::swelling::Allowance;
use crate::input::table::{LONGEST_ROW, Layout, has_scheme, names_anchors, push_cell};
use crate::input::{FileReport, InputOptions};

const MOST_COLUMNS: u32 = 1 << 10;
const SAMPLE_SIZE: usize = 64 << 10;

struct Workbook<'a> {
    book: Xlsx<BufReader<File>>,
    allowance: &'a Allowance,
    progress: Progress,
    /// Those of each sheet that has been looked at.
    hyperlinks: HashMap<String, Hyperlinks>,
}

/// The sheet's name and its text, or `None` if no sheet holds a list.
pub(in crate::input) fn sheet_as_text(
    file: File,
    allowance: &Allowance,
    options: &InputOptions,
    workspace: &Workspace,
    report: &mut FileReport,
) -> Result<Option<(String, File)>> {
    let mut workbook = Workbook::open(file, allowance, workspace.progress.clone())?;
    let Some(sheet) = workbook.choose(options)? else { return Ok(None) };
    let failure = |error| workspace.temporary_failure(error);
    let mut text = BufWriter::new(workspace.temporary_file()?);
    workbook.for_each_line(&sheet, report, |line| text.write_all(line).map(|()| true).map_err(failure))?;
    let mut text = text.into_inner().map_err(|error| failure(error.into_error()))?;
    text.rewind().map_err(failure)?;
    Ok(Some((sheet, text)))
}

/// The text of a small workbook's list.
pub(in crate::input) fn read_sheet(
    file: File,
    allowance: &Allowance,
    report: &mut FileReport,
) -> Result<Option<Vec<u8>>> {
    let mut workbook = Workbook::open(file, allowance, Progress::default())?;
    let only = Some(workbook.book.sheet_names())
        .filter(|sheets| sheets.len() == 1)
        .and_then(|mut sheets| sheets.pop());
    let chosen = if only.is_some() { only } else { workbook.choose(&InputOptions::default())? };
    let (Some(sheet), mut text) = (chosen, Vec::new()) else { return Ok(None) };
    workbook.for_each_line(&sheet, report, |line| {
        text.extend_from_slice(line);
        Ok(true)
    })?;
    Ok(Some(text))
}

fn faulty(allowance: &Allowance, error: calamine::XlsxError) -> Error {
    Error::content(&allowance.name, format!("this workbook is damaged ({error})"))
}

impl<'a> Workbook<'a> {
    fn open(file: File, allowance: &'a Allowance, progress: Progress) -> Result<Workbook<'a>> {
        let book = Xlsx::new(BufReader::new(file)).map_err(|error| faulty(allowance, error))?;
        Ok(Workbook { book, allowance, progress, hyperlinks: HashMap::default() })
    }

    fn choose(&mut self, options: &InputOptions) -> Result<Option<String>> {
        let name = &self.allowance.name;
        let sheets = self.book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let sheets: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
        if let Some(chosen) = options.sheet.as_deref().map(str::trim) {
            let named = sheets.iter().find(|sheet| sheet.trim().to_lowercase() == chosen.to_lowercase());
            let found = named.or_else(|| sheets.get(chosen.parse::<usize>().ok()?.checked_sub(1)?));
            let lacking =
                || Error::content(name, format!("--sheet {chosen:?} names none of its sheets, {sheets:?}"));
            return found.cloned().map(Some).ok_or_else(lacking);
        }
        let mut lists = Vec::new();
        for sheet in sheets {
            let mut sample = Vec::new();
            self.for_each_line(&sheet, &mut FileReport::default(), |line| {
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
                name,
                format!("the sheets {lists:?} all hold URLs: choose one with --sheet"),
            )),
        }
    }

    /// Goes on while `visit` returns true. A row past the size limit is tallied before it is made.
    fn for_each_line(
        &mut self,
        sheet: &str,
        report: &mut FileReport,
        mut visit: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<()> {
        let faulty = |error| faulty(self.allowance, error);
        if !self.hyperlinks.contains_key(sheet) {
            let found = self.book.hyperlinks_by_sheet_name(sheet).map_err(faulty)?;
            self.hyperlinks.insert(sheet.to_owned(), Hyperlinks::new(found));
        }
        let (hyperlinks, mut anchor_columns) = (&self.hyperlinks[sheet], HashSet::default());
        let mut cells = self.book.worksheet_cells_reader(sheet).map_err(faulty)?;
        let (mut line, mut last_row, mut tabs, mut is_oversized, mut made) = (Vec::new(), 0, 0, false, 0);
        loop {
            let cell = cells.next_cell_with_formula().map_err(faulty)?;
            if cell.as_ref().is_none_or(|cell| cell.pos.0 != last_row) && (!line.is_empty() || is_oversized) {
                line.push(b'\n');
                made += line.len() as u64;
                self.progress.check().and_then(|()| self.allowance.check(made))?;
                if std::mem::take(&mut is_oversized) {
                    report.tally.add(Counter::Oversized, 1);
                } else if !visit(&line)? {
                    return Ok(());
                }
                line.clear();
                tabs = 0;
            }
            let Some(cell) = cell else { return Ok(()) };
            let (shown, (row, column)) = (text_of(&cell.value), cell.pos);
            let hyperlink =
                cell.formula.as_deref().and_then(address_in_formula).or_else(|| hyperlinks.at(row, column));
            let text = match hyperlink
                .filter(|address| !anchor_columns.contains(&column) && says_more(address, &shown))
            {
                Some(address) => address,
                None => &shown,
            };
            anchor_columns.extend((row < 20 && text.len() < 20 && names_anchors(text)).then_some(column));
            last_row = row;
            if column < MOST_COLUMNS && !text.is_empty() {
                is_oversized |= line.len() + text.len() > LONGEST_ROW;
                if !is_oversized {
                    line.extend((std::mem::replace(&mut tabs, column)..column).map(|_| b'\t'));
                    push_cell(&mut line, text);
                }
            }
        }
    }
}

fn text_of<'a>(value: &'a DataRef<'_>) -> Cow<'a, str> {
    match value {
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}").into()
        }
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) => number.to_string().into(),
        DataRef::Bool(flag) => flag.to_string().into(),
        // Such as #N/A, which would pass for a comment.
        DataRef::Error(_) => "error:".into(),
        DataRef::Empty => "".into(),
    }
}

/// The address in `HYPERLINK("address", "text")`.
fn address_in_formula(formula: &str) -> Option<&str> {
    let (name, rest) = formula.split_once("(\"")?;
    let (address, after) = rest.split_once('"')?;
    (name.eq_ignore_ascii_case("hyperlink") && after.trim_start().starts_with([',', ')'])).then_some(address)
}

/// A whole address that a cell shows goes before its hyperlink, which stays as it was when the text is edited.
fn says_more(hyperlink: &str, shown: &str) -> bool {
    let is_whole = has_scheme(shown.trim_start()) && !shown.ends_with("...") && !shown.contains('…');
    let only_adds_scheme =
        hyperlink.split_once("://").is_some_and(|(_, rest)| rest.trim_end_matches('/') == shown.trim());
    has_scheme(hyperlink) && !is_whole && !only_adds_scheme
}

/// The addresses that a sheet keeps apart from its cells.
struct Hyperlinks {
    of_cells: HashMap<(u32, u32), String>,
    /// In order of their first column, and then of their first row.
    of_ranges: Vec<(Dimensions, String)>,
}

impl Hyperlinks {
    fn new(all: Vec<calamine::Hyperlink>) -> Hyperlinks {
        let (mut of_cells, mut of_ranges) = (HashMap::default(), Vec::new());
        for calamine::Hyperlink { range, target, location, .. } in all {
            let Some(target) = target else { continue };
            let address = location.map_or(target.clone(), |fragment| format!("{target}#{fragment}"));
            match range.start == range.end {
                true => _ = of_cells.insert(range.start, address),
                false => of_ranges.push((range, address)),
            }
        }
        of_ranges.sort_by_key(|(range, _)| (range.start.1, range.start.0));
        Hyperlinks { of_cells, of_ranges }
    }

    /// A range stands for the cells of its first column, since a wider one is a merged cell.
    fn at(&self, row: u32, column: u32) -> Option<&str> {
        let earlier =
            self.of_ranges.partition_point(|(range, _)| (range.start.1, range.start.0) <= (column, row));
        let in_range = self.of_ranges[..earlier]
            .last()
            .filter(|(range, _)| range.start.1 == column && row <= range.end.0);
        self.of_cells.get(&(row, column)).or(in_range.map(|(_, address)| address)).map(String::as_str)
    }
}
