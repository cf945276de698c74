//! Cells that hold several links, as scrapers and data frames write a list.

use super::values::{has_scheme, is_address, is_bare_host, is_email, is_reject};
use crate::common::byte_block;

/// What may stand between two links.
pub(super) const SEPARATORS: [u8; 4] = *b",; |";

fn is_separator(mark: char) -> bool {
    mark.is_ascii_whitespace() || SEPARATORS.map(char::from).contains(&mark)
}

/// The items of `["a", "b"]` in JSON, of `['a', 'b']` in Python, or of `[a, b]` in DuckDB.
pub(super) fn in_brackets(cell: &str) -> Option<Vec<String>> {
    let inside = cell.strip_prefix('[')?.strip_suffix(']')?.trim();
    if let Ok(items) = serde_json::from_str::<Vec<Option<String>>>(cell) {
        return Some(items.into_iter().map(Option::unwrap_or_default).collect());
    }
    let items: Vec<&str> = match inside.chars().next()? {
        '\'' => inside.split('\'').skip(1).step_by(2).collect(),
        _ if has_scheme(inside) => inside.split(", ").collect(),
        _ => return None,
    };
    Some(items.into_iter().map(str::to_owned).collect())
}

/// `None` for a cell with one link. A URL may hold commas and other URLs, so unless its column `is_of_lists`, a cell
/// is split only before a scheme that lies outside any query.
#[inline]
pub(super) fn links_in(cell: &str, is_of_lists: bool) -> Option<Vec<String>> {
    if cell.starts_with('[') {
        return in_brackets(cell);
    }
    byte_block::find(cell.as_bytes(), 0, SEPARATORS).or(is_of_lists.then_some(0))?;
    split(cell, is_of_lists)
}

fn starts_with_email(text: &str) -> bool {
    text.split(is_separator)
        .next()
        .is_some_and(|first| is_email(first) && !first.starts_with('@') && !first.contains('/'))
}

/// Within a path or a query, a comma before an e-mail address is part of the URL.
fn has_path(url: &str) -> bool {
    url.split_once("//").is_some_and(|(_, rest)| rest.trim_end_matches('/').contains(['/', '?']))
}

fn split(cell: &str, is_of_lists: bool) -> Option<Vec<String>> {
    let pieces = || cell.split(is_separator).filter(|piece| !piece.is_empty());
    if is_bare_host(cell) {
        return (pieces().count() > 1 && pieces().all(is_address))
            .then(|| pieces().map(str::to_owned).collect());
    } else if !is_of_lists && !has_scheme(cell) {
        return None;
    }
    let (mut links, mut start, mut in_query) = (Vec::new(), 0, false);
    for (at, mark) in cell.char_indices() {
        in_query |= mark == '?';
        let next = &cell[at + mark.len_utf8()..];
        let starts_link = || match is_of_lists {
            _ if starts_with_email(next) && (mark.is_ascii_whitespace() || !has_path(&cell[start..at])) => {
                true
            }
            true => has_scheme(next) || is_reject(next) || next.starts_with('#'),
            false => has_scheme(next) && (!in_query || mark.is_ascii_whitespace()),
        };
        if is_separator(mark) && starts_link() {
            links.push(cell[start..at].trim_end_matches(is_separator).to_owned());
            (start, in_query) = (at + 1, false);
        }
    }
    (start > 0).then(|| links.into_iter().chain([cell[start..].to_owned()]).collect())
}

/// What stands for a cell when its column is judged. It is empty for an empty list.
pub(super) fn first_link(cell: &str) -> &str {
    let inside =
        cell.strip_prefix('[').filter(|inside| inside.starts_with(['"', '\'', ']']) || has_scheme(inside));
    inside.map_or(cell, |inside| {
        inside.trim_start_matches(['"', '\'']).split(['"', '\'', ']', ' ']).next().unwrap_or_default()
    })
}
