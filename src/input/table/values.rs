//! What a cell holds.

use std::sync::LazyLock;

use crate::segment::{Level, Segmenter, is_public_host};

pub(super) static AS_WRITTEN: LazyLock<Segmenter> = LazyLock::new(Segmenter::as_written);

/// As spreadsheets in several languages write them.
const YES: &[&str] = &[
    "true",
    "1",
    "1.0",
    "yes",
    "y",
    "x",
    "+",
    "wahr",
    "vrai",
    "verdadero",
    "vero",
    "waar",
    "verdadeiro",
    "oui",
    "ja",
    "si",
    "sí",
    "sì",
];
const NO: &[&str] =
    &["", "false", "0", "0.0", "no", "n", "-", "falsch", "faux", "falso", "onwaar", "non", "nein"];

/// A word that ends so is a file's name, though it is shaped like a host's.
const EXTENSIONS: &[&str] = &[
    "csv", "tsv", "txt", "xls", "xlsx", "json", "jsonl", "xml", "htm", "html", "php", "pdf", "gz", "log",
    "warc", "jpg", "png", "gif", "js", "css",
];

pub(super) fn parse_flag(cell: &str) -> Option<bool> {
    let is_in = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    (is_in(YES) || is_in(NO)).then(|| is_in(YES))
}

pub(super) fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Also one that is no good as a weight, such as `0,5`.
pub(super) fn is_number(cell: &str) -> bool {
    parse_weight(cell).is_some()
        || (cell.ends_with(|last: char| last.is_ascii_digit())
            && cell.replace(',', ".").parse::<f64>().is_ok())
}

/// Whether a cell is a number such as `7` or `7.0`, which the URL standard would take for an IP address.
#[inline]
pub(super) fn is_node_id(cell: &str) -> bool {
    cell.as_bytes().first().is_some_and(u8::is_ascii_digit) && cell.splitn(2, '.').all(is_digits)
}

/// Takes `3.0`, `3.000000`, `1 200`, `1,200.00`, `1,200,000` and `1.2E+03`, but not `1,200` or `3.000`, which differ by country.
pub(crate) fn parse_weight(cell: &str) -> Option<u64> {
    if let Ok(weight) = cell.parse() {
        return Some(weight);
    }
    // Japanese and Chinese keyboards give each ASCII character a twin of full width.
    let narrow = |mark: char| ('！'..='～').contains(&mark).then(|| (mark as u32 - 0xFEE0) as u8 as char);
    if cell.chars().any(|mark| narrow(mark).is_some()) {
        return parse_weight(&String::from_iter(cell.chars().map(|mark| narrow(mark).unwrap_or(mark))));
    }
    if let Some((whole, zeros)) = cell.rsplit_once(['.', ','])
        && !zeros.is_empty()
        && zeros.bytes().all(|byte| byte == b'0')
    {
        let other_mark = if cell[whole.len()..].starts_with('.') { ',' } else { '.' };
        // Three zeros may be a thousand, unless what is before them cannot be a number's first group.
        if is_digits(whole) && (zeros.len() != 3 || whole.len() > 3 || whole.starts_with('0')) {
            return whole.parse().ok();
        } else if whole.contains(other_mark) {
            let is_grouped = whole.split(other_mark).skip(1).all(|group| group.len() == 3);
            return whole.replace(other_mark, "").parse().ok().filter(|_| is_grouped);
        }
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
pub(crate) fn is_address(cell: &str) -> bool {
    let Ok(segments) = AS_WRITTEN.cut(cell) else { return false };
    let host = segments.get(Level::Domain);
    cell.split('/').next().is_some_and(|start| start.ends_with(':') && !start.contains(' '))
        || (segments.get(Level::Tld) == "(ip)" && cell.starts_with(host))
        || (is_public_host(host) && !cell.split('/').next().unwrap_or_default().contains('@'))
        || host == "localhost"
}

/// Whether a cell is shaped like an address, whatever its TLD.
pub(super) fn may_be_address(cell: &str) -> bool {
    let host = cell.split(['/', '?', '#', ':']).next().unwrap_or_default();
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|mark| mark.is_alphanumeric() || "-_".contains(mark))
    };
    let is_tld = |label: &str| {
        label.len() > 1
            && label.chars().all(char::is_alphabetic)
            && !EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(label))
    };
    host.rsplit_once('.').is_some_and(|(rest, last)| is_tld(last) && rest.split('.').all(is_label))
        || is_address(cell)
}

/// Whether a cell is meant as an address, though it will be rejected.
pub(super) fn is_reject(cell: &str) -> bool {
    ["/", "mailto:", "javascript:", "tel:", "http:", "https:"].iter().any(|start| cell.starts_with(start))
}

/// Whether an address has no scheme and no path.
pub(super) fn is_bare_host(cell: &str) -> bool {
    !cell.contains(['/', '?', '#'])
}

#[inline]
pub(crate) fn has_scheme(cell: &str) -> bool {
    let starts = |scheme: &[u8]| {
        cell.as_bytes().get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    cell.starts_with("https:")
        || cell.starts_with("http:")
        || [&b"https:"[..], b"http:", b"ftp:"].into_iter().any(starts)
}

/// What a cell without a scheme has in the place of a host.
fn first_step(cell: &str) -> &str {
    cell.split(['/', '?', '#']).next().unwrap_or_default()
}

/// Whether it is an e-mail address without `mailto:`, which would pass for a user at a host.
pub(super) fn is_email(cell: &str) -> bool {
    cell.contains('@') && first_step(cell).contains('@') && !first_step(cell).contains(':')
}

/// Whether a cell without a scheme starts with a file's or a folder's name. `README.md` is one only `among_whole_urls`.
pub(super) fn is_relative(cell: &str, among_whole_urls: bool) -> bool {
    let host = first_step(cell).trim_end_matches('.').to_ascii_lowercase();
    let is_file = among_whole_urls
        && !cell.contains('/')
        && host.split_once('.').is_some_and(|(_, ending)| ["md", "py", "zip", "sh", "mov"].contains(&ending));
    let is_special = host.is_empty()
        || host == "localhost"
        || host.contains(':')
        || host.parse::<std::net::Ipv4Addr>().is_ok();
    is_file || !(is_special || is_public_host(&host) || (!host.is_ascii() && is_address(cell)))
}

/// Appends a cell to a line of tab-separated text.
pub(crate) fn push_cell(line: &mut Vec<u8>, cell: &str) {
    if memchr::memchr3(b'\t', b'\r', b'\n', cell.as_bytes()).is_none() {
        return line.extend_from_slice(cell.as_bytes());
    }
    // A browser passes over these in an address. Between words or addresses they are white space.
    let is_broken_address = has_scheme(cell.trim_start()) && !cell.contains(' ');
    for (at, piece) in cell.split(['\t', '\r', '\n']).filter(|piece| !piece.is_empty()).enumerate() {
        line.extend((at > 0 && (!is_broken_address || has_scheme(piece))).then_some(b' '));
        line.extend_from_slice(piece.as_bytes());
    }
}

/// Names are compared in lower case, with letters and digits only.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
