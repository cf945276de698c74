//! The lines of a CDX server whose user chose the fields, so that only their shapes tell them apart.

use super::values::{is_address, is_digits};

/// Where a line has each field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CdxFields {
    pub url: usize,
    pub date: Option<usize>,
    pub status: Option<usize>,
    pub redirect: Option<usize>,
}

/// Where all these lines have a status. A length may have three digits too, but seldom the same ones twice.
pub(super) fn status_in(lines: &[&str]) -> Option<usize> {
    let is_common = |word: &str| ["200", "301", "302", "404"].contains(&word);
    let at = lines.iter().find_map(|line| line.split_ascii_whitespace().position(is_common))?;
    let words = Vec::from_iter(lines.iter().filter_map(|line| line.split_ascii_whitespace().nth(at)));
    let is_status = |word: &&str| *word == "-" || (word.len() == 3 && is_field(word));
    (words.iter().all(is_status) && 4 * words.iter().filter(|word| is_common(word)).count() >= words.len())
        .then_some(at)
}

/// The indexes of the URL and the date, if the line has one URL among other fields of an index.
pub(super) fn fields(line: &str) -> Option<(usize, Option<usize>)> {
    let words: Vec<&str> = line.split_ascii_whitespace().collect();
    let url = words.iter().position(|word| word.contains("://") && !word.contains(")/"))?;
    let date = words.iter().position(|word| word.len() == 14 && is_digits(word));
    let others = || words.iter().enumerate().filter(|&(at, _)| at != url).map(|(_, word)| *word);
    let is_table = line.contains('\t') || words.iter().any(|word| word.ends_with([',', ';', '|']));
    let fits = match date {
        Some(_) => others().all(|word| word.contains(")/") || !is_address(word)),
        // The rest of a URL that has a space must not pass for fields.
        None => {
            others().any(is_field) && others().all(|word| is_field(word) || is_digits(word) || word == "-")
        }
    };
    (fits && !is_table).then_some((url, date))
}

/// A status, a media type, a digest or a sort key.
fn is_field(word: &str) -> bool {
    let types = ["text/", "image/", "application/", "audio/", "video/", "font/", "warc/"];
    (word.len() == 3 && is_digits(word) && ("100".."600").contains(&word))
        || types.iter().any(|start| word.starts_with(start))
        || (word.len() == 32 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()))
        || word.contains(")/")
}
