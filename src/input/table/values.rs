//! What a cell holds.

use crate::segment::is_public_host;
use crate::{Level, Segmenter};

/// As spreadsheets in several languages write them.
const YES: &[&str] = &["true", "1", "1.0", "yes", "y", "x", "+", "wahr", "vrai", "verdadero", "vero", "waar"];
const NO: &[&str] = &["", "false", "0", "0.0", "no", "n", "-", "falsch", "faux", "falso", "onwaar"];

pub(super) fn parse_flag(cell: &str) -> Option<bool> {
    let is_in = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    (is_in(YES) || is_in(NO)).then(|| is_in(YES))
}

pub(super) fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Takes `3.0`, `1 200`, `1,200,000` and `1.2E+03`, but not `1,200` or `3.000`, which differ by country.
pub(crate) fn parse_weight(cell: &str) -> Option<u64> {
    if let Ok(weight) = cell.parse() {
        return Some(weight);
    }
    if let Some((whole, "0" | "00")) = cell.split_once(['.', ',']) {
        return whole.parse().ok();
    }
    if cell.contains(['e', 'E']) {
        let number: f64 = cell.replace(',', ".").parse().ok()?;
        return (number.fract() == 0.0 && (0.0..1e15).contains(&number)).then_some(number as u64);
    }
    let mark = cell.chars().find(|&mark| mark.is_whitespace() || ".,'’".contains(mark))?;
    let groups: Vec<&str> = cell.split(mark).collect();
    let is_clear = groups.len() > 2 || !".,".contains(mark);
    groups.concat().parse().ok().filter(|_| is_clear && groups[1..].iter().all(|group| group.len() == 3))
}

pub(super) fn is_comment(cells: &[impl AsRef<str>]) -> bool {
    cells.first().is_some_and(|cell| cell.as_ref().starts_with('#'))
}

/// Whether a cell is surely a web address, and not a number, a date or a file name.
pub(super) fn is_address(cell: &str) -> bool {
    let Ok(segments) = Segmenter::default().cut(cell) else { return false };
    let host = segments.get(Level::Domain);
    cell.split('/').next().is_some_and(|start| start.ends_with(':') && !start.contains(' '))
        || (segments.get(Level::Tld) == "(ip)" && cell.starts_with(host))
        || (is_public_host(host) && !cell.split('/').next().unwrap_or_default().contains('@'))
        || host == "localhost"
}

/// Whether a cell is meant as an address, though it will be rejected.
pub(super) fn is_reject(cell: &str) -> bool {
    ["/", "mailto:", "javascript:", "tel:", "http:", "https:"].iter().any(|start| cell.starts_with(start))
}

/// Whether an address has no scheme and no path.
pub(super) fn is_bare_host(cell: &str) -> bool {
    !cell.contains(['/', '?', '#'])
}
