//! Numbers and lists as messages and summaries write them.

/// A number and its noun, such as `1,200 links`.
pub(crate) fn amount(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// The first few, and how many more.
pub(crate) fn some_of<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let first = Vec::from_iter(names.by_ref().take(10));
    match names.count() {
        _ if first.is_empty() => None,
        0 => Some(first.join(", ")),
        more => Some(format!("{} and {more} more", first.join(", "))),
    }
}

/// A word as it is typed in a POSIX shell.
#[cfg(feature = "web")]
pub(crate) fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:,=@%+".contains(&byte));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
