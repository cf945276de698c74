//! The dates in a table, as people and spreadsheets spell them. Nothing ambiguous is guessed.

use jiff::civil::Date;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::Offset;

use super::values::{is_digits, is_number};
use crate::common::{Time, time};
use crate::input::DateOrder;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// 1970-01-01 in a spreadsheet's count of days.
const SERIAL_EPOCH: f64 = 25_569.0;

/// The order that some of these dates prove, unless others prove the opposite.
pub(super) fn order<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<DateOrder> {
    let proves = |order, other| {
        cells.clone().any(|cell| spelled(cell, Some(order)).is_some() && spelled(cell, Some(other)).is_none())
    };
    match (proves(DateOrder::Dmy, DateOrder::Mdy), proves(DateOrder::Mdy, DateOrder::Dmy)) {
        (true, false) => Some(DateOrder::Dmy),
        (false, true) => Some(DateOrder::Mdy),
        _ => None,
    }
}

pub(super) fn parse(cell: &str, order: Option<DateOrder>) -> Option<Time> {
    let cell = cell.trim_end_matches(" UTC");
    // A column of years or days that went through pandas has decimals.
    let cell = cell.strip_suffix(".0").filter(|whole| is_digits(whole)).unwrap_or(cell);
    if let Some(exponent) = scientific(cell) {
        // Only the eight digits of a day make up for the rounding.
        let digits: String =
            cell.chars().take_while(|mark| !"eE".contains(*mark)).filter(char::is_ascii_digit).collect();
        return time::parse(digits.get(..8).filter(|_| matches!(exponent, 7 | 13))?);
    }
    counted(cell)
        .or_else(|| time::parse(cell))
        .or_else(|| {
            Some(DateTimeParser::new().relaxed_weekday(true).parse_timestamp(cell).ok()?.as_microsecond())
        })
        .or_else(|| spelled(cell, order))
}

/// The exponent of a number such as `2.02E+13`, which is what a spreadsheet makes of a long timestamp.
pub(super) fn scientific(cell: &str) -> Option<u8> {
    let (digits, exponent) = cell.split_once(['e', 'E'])?;
    exponent.parse().ok().filter(|_| digits.splitn(2, ['.', ',']).all(is_digits))
}

/// Whether a cell can be told for a date without a header. Counts of days or seconds cannot.
pub(super) fn is_evident(cell: &str) -> bool {
    let is_recent = cell.get(..4).is_some_and(|year| ("1990".."2100").contains(&year));
    match cell.len() {
        4 | 6 | 8 | 12 | 14 if is_digits(cell) => is_recent && time::parse(cell).is_some(),
        _ => {
            !is_number(cell)
                && [DateOrder::Dmy, DateOrder::Mdy]
                    .into_iter()
                    .any(|order| parse(cell, Some(order)).is_some())
        }
    }
}

/// What a date such as `1996` or `1996-03` does not give.
pub(super) fn lacks(cell: &str) -> &'static [&'static str] {
    const DAY: Time = 86_400_000_000;
    match time::parse_span(cell).map_or(0, |(first, last)| (last - first) / DAY) {
        0 => &[],
        1..=31 => &["day"],
        _ => &["month", "day"],
    }
}

/// A spreadsheet's days, or seconds or finer units since 1970. Digits that start with 19 or 20 are a year and so on.
fn counted(cell: &str) -> Option<Time> {
    let whole = cell.split(['.', ',']).next().filter(|whole| is_digits(whole))?;
    let number: f64 = cell.replace(',', ".").parse().ok()?;
    let seconds = match whole.len() {
        5 if (30_000.0..70_000.0).contains(&number) => ((number - SERIAL_EPOCH) * 86_400.0).round() as i64,
        _ if ("19".."21").contains(&whole) => return None,
        // Seconds had nine digits until September 2001, and each finer unit has three more.
        digits @ (9 | 10 | 12 | 13 | 15 | 16 | 18 | 19) => whole[..9 + digits % 3].parse().ok()?,
        _ => return None,
    };
    Some(seconds * 1_000_000)
}

/// `15 March 2024`, `Mar 15, 2024`, `15-Mar-24`, `15.03.2024` or `3/15/24`, and then perhaps a time of day.
fn spelled(cell: &str, order: Option<DateOrder>) -> Option<Time> {
    let lower = cell.to_lowercase();
    let (date, clock) = match lower.find(':') {
        Some(colon) => lower
            .split_at(lower[..colon].trim_end_matches(|character: char| character.is_ascii_digit()).len()),
        None => (&*lower, "0:0"),
    };
    let words = || date.split(|character: char| !character.is_alphanumeric());
    let month =
        words().find_map(|word| MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(word)));
    let numbers =
        words().map(|word| word.trim_end_matches(char::is_alphabetic)).filter(|word| is_digits(word));
    let (year, month, day): (&str, i8, i8) = match (month, &numbers.collect::<Vec<_>>()[..]) {
        (Some(month), &[year, day]) if year.len() == 4 => (year, month as i8 + 1, day.parse().ok()?),
        (Some(month), &[day, year]) => (year, month as i8 + 1, day.parse().ok()?),
        (None, &[year, month, day]) if year.len() == 4 => (year, month.parse().ok()?, day.parse().ok()?),
        // 24-03-15 may start with its year.
        (None, &[_, _, year]) if year.len() == 2 && date.contains('-') => return None,
        (None, &[first, second, year]) => match (order, first.parse().ok()?, second.parse().ok()?) {
            (Some(DateOrder::Mdy), month, day) | (Some(DateOrder::Dmy), day, month) => (year, month, day),
            (None, month, day) if day > 12 => (year, month, day),
            (None, day, month) if day > 12 || day == month || date.contains('.') => (year, month, day),
            _ => return None,
        },
        _ => return None,
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < 90 { 2000 } else { 1900 },
        _ => return None,
    };
    let time = Date::new(year, month, day).ok()?.to_datetime(time_of_day(clock)?);
    Some(Offset::UTC.to_timestamp(time).ok()?.as_microsecond())
}

fn time_of_day(clock: &str) -> Option<jiff::civil::Time> {
    let (digits, rest) = clock.split_at(
        clock.find(|mark: char| !mark.is_ascii_digit() && !":.".contains(mark)).unwrap_or(clock.len()),
    );
    let mut fields = digits.split([':', '.']).map(str::parse::<i8>);
    let [hour, minute, second] = [(); 3].map(|()| fields.next().unwrap_or(Ok(0)).ok());
    let hour = match rest.trim() {
        "am" => hour? % 12,
        "pm" => hour? % 12 + 12,
        "" | "z" | "gmt" => hour?,
        _ => return None,
    };
    jiff::civil::Time::new(hour, minute?, second?, 0).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_day_and_of_one_instant() {
        let days = "15/03/2024|3/15/2024|3/15/24|15.03.2024|15.3.24|15-03-2024|15-Mar-24|15 March 2024|March 15th, 2024|\
                    Friday, Mar 15 2024|2024-Mar-15|20240315|45366|2024-03-15 00:00:00 UTC";
        for cell in days.split('|') {
            assert_eq!(parse(cell, None), time::parse("2024-03-15"), "{cell}");
        }
        let noons = "3/15/2024 12:00 PM|15.03.2024 12:00:00|45366.5|1710504000|1710504000000|Fri, 15 Mar 2024 13:00:00 +0100";
        for cell in noons.split('|') {
            assert_eq!(parse(cell, None), time::parse("2024-03-15T12:00:00Z"), "{cell}");
        }
    }

    #[test]
    fn a_rounded_date_is_read_only_if_its_day_is_left() {
        for cell in ["2.02E+13", "2,02E+13", "2.02403e+13", "1.71E+09", "2E+13", "20200000000000"] {
            assert_eq!(parse(cell, None), None, "{cell}");
        }
        assert_eq!(parse("2.024031512E+13", None), time::parse("2024-03-15"));
    }

    #[test]
    fn other_dates_settle_the_order() {
        assert_eq!([parse("03/04/2024", None), parse("24-03-15", None)], [None, None]);
        assert_eq!(order(["03/04/2024", "25/04/2024"].into_iter()), Some(DateOrder::Dmy));
        assert_eq!(order(["03/04/2024", "04/25/2024"].into_iter()), Some(DateOrder::Mdy));
        assert_eq!(order(["25/04/2024", "04/25/2024"].into_iter()), None);
        assert_eq!(parse("03/04/2024", Some(DateOrder::Mdy)), time::parse("2024-03-04"));
    }
}
