//! Capture dates, the bounds that filter them, and the periods that group them. All in UTC.

use std::fmt::Write;

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Span, Timestamp, ToSpan};

use crate::common::choices;

/// Microseconds since 1970.
pub(crate) type Time = i64;

choices! {
    /// What is counted apart: periods of some length, or crawls.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    #[allow(missing_docs)]
    pub enum Period {
        Year,
        Month,
        Day,
        Crawl,
    }
}

impl Period {
    pub(crate) fn name(self) -> &'static str {
        ["year", "month", "day", "crawl"][self as usize]
    }

    /// The name of its column.
    pub(crate) fn column(self) -> &'static str {
        if self == Period::Crawl { "crawl" } else { "period" }
    }

    /// Appends the period that holds `time`, such as `2024-03`. A time tells no crawl.
    pub(crate) fn write(self, time: Time, out: &mut String) {
        let date = Offset::UTC.to_datetime(Timestamp::from_microsecond(time).unwrap_or_default());
        let (year, month, day) = (date.year(), date.month(), date.day());
        let _ = match self {
            Period::Year => write!(out, "{year:04}"),
            Period::Month => write!(out, "{year:04}-{month:02}"),
            Period::Day => write!(out, "{year:04}-{month:02}-{day:02}"),
            Period::Crawl => Ok(()),
        };
    }
}

/// A number that rises with time. No date is 1, which leaves 0 for what is older still.
pub(crate) fn sortable(time: Option<Time>) -> u64 {
    time.map_or(1, |time| time.abs_diff(Time::MIN))
}

/// The first instant of a date.
pub(crate) fn parse(text: &str) -> Option<Time> {
    parse_span(text).map(|(first, _)| first)
}

/// The first and last instants of a date that starts with its year: `2024`, `2024/3`, `20240315120000`,
/// `2024-03-15 12:00` or RFC 3339. Other orders are ambiguous, and give `None`.
pub(crate) fn parse_span(text: &str) -> Option<(Time, Time)> {
    let text = text.trim();
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Some((instant.as_microsecond(), instant.as_microsecond()));
    }
    let fields: Vec<&str> = if text.bytes().all(|byte| byte.is_ascii_digit()) && text.len().is_multiple_of(2)
    {
        let pairs = (4..text.len()).step_by(2).map(|at| &text[at..at + 2]);
        [text.get(..4)?].into_iter().chain(pairs).collect()
    } else {
        text.split(['-', '/', '.', ' ', 'T', ':']).collect()
    };
    let year: i16 = fields.first().filter(|year| year.len() == 4)?.parse().ok()?;
    let field = |at: usize, absent: i8| fields.get(at).map_or(Some(absent), |field| field.parse().ok());
    let first = if fields.len() > 6 {
        text.parse::<DateTime>().ok()?
    } else {
        let date = Date::new(year, field(1, 1)?, field(2, 1)?).ok()?;
        date.to_datetime(jiff::civil::Time::new(field(3, 0)?, field(4, 0)?, field(5, 0)?, 0).ok()?)
    };
    let lengths: [Span; 6] = [1.year(), 1.month(), 1.day(), 1.hour(), 1.minute(), 1.second()];
    let next = first.checked_add(lengths[fields.len().min(6) - 1]).ok()?;
    let micros = |time| Offset::UTC.to_timestamp(time).ok().map(Timestamp::as_microsecond);
    Some((micros(first)?, micros(next)? - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOON: Time = 1_710_504_000_000_000;

    #[test]
    fn spellings_of_one_instant() {
        for text in ["2024-03-15T12:00:00Z", "2024-03-15T13:00:00+01:00", "20240315120000", "2024/3/15 12:00"]
        {
            assert_eq!(parse(text), Some(NOON), "{text}");
        }
    }

    #[test]
    fn a_month_spans_all_its_days() {
        let (first, last) = parse_span("2024-02").unwrap();
        assert_eq!(last + 1 - first, 29 * 86_400_000_000);
    }

    #[test]
    fn ambiguous_and_impossible_dates_are_not_guessed() {
        for text in ["01/02/2024", "2024-13", "24-03-15", "", "45366", "soon"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
