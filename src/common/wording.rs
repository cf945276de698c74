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

/// As much of a cell, a key or a value as a message has room for.
pub(crate) fn shortened(text: &str) -> String {
    const MOST: usize = 60;
    text.chars().take(MOST).chain(text.chars().nth(MOST).map(|_| '…')).collect()
}

/// The text with an escape in place of each character that would act on a terminal, but for line feeds.
///
/// Messages and cells quote file names and crawled text, which may hold any.
pub fn harmless(text: &str) -> std::borrow::Cow<'_, str> {
    let acts = |character| character != '\n' && acts_on_terminal(character);
    if !text.contains(acts) {
        return text.into();
    }
    let safe = |character: char| {
        if acts(character) { character.escape_default().to_string() } else { character.to_string() }
    };
    text.chars().map(safe).collect()
}

/// Whether it is a control character, or reorders the text after it.
fn acts_on_terminal(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
