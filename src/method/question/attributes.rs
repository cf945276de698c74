//! `--attributes`: the user's own table of what they know of each segment.

use std::path::Path;

use foldhash::HashMap;

use crate::common::{Error, Result, is_address, rows};
use crate::input::OptionFiles;
use crate::method::segment_at;
use crate::output::{Cell, Kind};
use crate::segment::{Level, Segmenter};

#[derive(Debug)]
pub(crate) struct Attributes {
    pub columns: Vec<(String, Kind)>,
    pub warnings: Vec<String>,
    rows: HashMap<String, Vec<String>>,
}

impl Attributes {
    /// The first column that is mostly segments holds the keys, and the row above the first segment is the header.
    pub(super) fn read(
        path: &Path,
        level: Level,
        segmenter: &Segmenter,
        files: &mut OptionFiles,
    ) -> Result<Attributes> {
        let (lines, faulty) = (Vec::from_iter(rows(&files.read(path)?)), |problem: String| {
            Error::content(path.display(), problem)
        });
        let is_segment = |cell: &String| {
            (is_address(cell) && segmenter.prefix(cell).is_ok()) || segmenter.site_name(cell).is_some()
        };
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
        let header = lines.iter().position(|(_, cells)| filled(cells) > 1).unwrap_or(lines.len());
        let first = (header..lines.len()).find(|&at| lines[at].1.iter().any(is_segment)).and_then(|start| {
            let (rows, first) = (&lines[start..], &lines[start].1);
            let is_key = |at: &usize| {
                2 * rows.iter().filter(|(_, cells)| cells.get(*at).is_some_and(is_segment)).count()
                    > rows.len()
            };
            Some((start, (0..first.len()).find(is_key).or_else(|| first.iter().position(is_segment))?))
        });
        // A TLD or a country looks like any other word.
        let (start, key) = first.filter(|_| level > Level::Stld).unwrap_or((header + 1, 0));
        if start == header || start >= lines.len() {
            return Err(faulty(
                "expected a header, and then a segment and its attributes on each row".to_owned(),
            ));
        }
        let header = &lines[start - 1].1;
        let others = Vec::from_iter((0..header.len()).filter(|&at| at != key && !header[at].is_empty()));
        let mut found = HashMap::<String, Vec<String>>::default();
        for (line, cells) in lines[start..].iter().filter(|(_, cells)| cells != header) {
            let cell = |at: usize| cells.get(at).cloned().unwrap_or_default();
            let segment = segment_at(level, &cell(key), segmenter)
                .map_err(|why| faulty(format!("line {line}: {why}")))?;
            let values = Vec::from_iter(others.iter().map(|&at| cell(at)));
            if filled(cells) > filled(&values) + 1 {
                return Err(faulty(format!("line {line}: a cell has no header above it")));
            } else if *found.entry(segment.clone()).or_insert_with(|| values.clone()) != values {
                return Err(faulty(format!("line {line}: an earlier row gives {segment} other values")));
            }
        }
        let (mut columns, mut warnings) = (Vec::new(), Vec::new());
        for (at, name) in others.iter().map(|&place| &header[place]).enumerate() {
            if let Some(mark) = decimal_mark(found.values().map(|values| values[at].as_str())) {
                let thousands = if mark == ',' { '.' } else { ',' };
                found
                    .values_mut()
                    .for_each(|values| values[at] = values[at].replace(thousands, "").replace(mark, "."));
            }
            let values = found.values().map(|values| values[at].as_str());
            let kind = kind_of(values.clone());
            warnings.extend(with_thousands(values).map(|value| {
                let taken = if kind == Kind::Text { "text" } else { "decimals" };
                format!("--attributes: {name:?} is read as {taken}. If the mark in {value} is between thousands, save it without")
            }));
            columns.push((name.clone(), kind));
        }
        Ok(Attributes { columns, warnings, rows: found })
    }

    pub fn segments(&self) -> impl Iterator<Item = &str> {
        self.rows.keys().map(String::as_str)
    }

    /// They are empty for a segment that has no row.
    pub fn cells(&self, segment: &str) -> impl Iterator<Item = Cell<'static>> {
        let values = self.rows.get(segment);
        self.columns.iter().enumerate().map(move |(at, (_, kind))| {
            let value = values.map_or("", |values| &values[at]);
            match kind {
                Kind::Text => value.replace(char::is_control, " ").into(),
                Kind::Whole => Cell::Whole(value.parse().ok()),
                Kind::Decimal | Kind::Real => Cell::Real(real(value)),
            }
        })
    }
}

/// The decimal mark of a column of numbers, if one of them shows it and all fit it, as `35,5` does for `1.200`.
fn decimal_mark<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Option<char> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let fits = |value: &str, mark: char, thousands: char| {
        let (whole, fraction) =
            value.trim_start_matches('-').split_once(mark).unwrap_or((value.trim_start_matches('-'), "0"));
        let mut groups = whole.split(thousands);
        let starts_well = groups
            .next()
            .is_some_and(|first| is_digits(first) && (first == whole || (first.len() <= 3 && first >= "1")));
        is_digits(fraction) && starts_well && groups.all(|group| group.len() == 3 && is_digits(group))
    };
    let values = values.filter(|value| !value.is_empty());
    match [('.', ','), (',', '.')]
        .map(|(mark, thousands)| values.clone().all(|value| fits(value, mark, thousands)))
    {
        [true, false] => Some('.'),
        [false, true] => Some(','),
        _ => None,
    }
}

/// A comma is a decimal mark, unless it could be one between thousands.
fn real(value: &str) -> Option<f64> {
    let is_ambiguous = value.rsplit_once(',').is_some_and(|(_, digits)| digits.len() == 3);
    value.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite() && !is_ambiguous)
}

/// A value such as `1,200` or `1.200`, if its column may as well be one of whole numbers with marks between thousands.
fn with_thousands<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = |value: &&str| {
        let mut groups = value.split(['.', ',']);
        let starts_well =
            groups.next().is_some_and(|first| first.len() <= 3 && first >= "1" && is_digits(first));
        starts_well && groups.all(|group| group.len() == 3 && is_digits(group))
    };
    let mut values = values.filter(|value| !matches!(*value, "" | "0"));
    // Three digits after a point in every row are most often a fixed number of decimals.
    let is_doubtful = values.clone().any(|value| !value.contains('.'));
    let marked = values.clone().filter(|value| value.matches(['.', ',']).count() == 1).min()?;
    (is_doubtful && values.all(|value| is_grouped(&value))).then_some(marked)
}

/// A number with a leading zero, or with more digits than can be kept, is a code, and stays text.
fn kind_of<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Kind {
    let mut values = values.filter(|value| !value.is_empty());
    let is_too_long =
        |value: &str| value.bytes().all(|byte| byte.is_ascii_digit()) && value.parse::<i64>().is_err();
    if values.clone().any(|value| matches!(value.as_bytes(), [b'0', b'0'..=b'9', ..]) || is_too_long(value)) {
        Kind::Text
    } else if values.clone().all(|value| value.parse::<i64>().is_ok()) {
        Kind::Whole
    } else if values.all(|value| real(value).is_some()) {
        Kind::Real
    } else {
        Kind::Text
    }
}
