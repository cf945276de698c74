//! Puts the text of a link in one form, whichever kind of input it came from.

/// Anchor text is cut after this many characters.
pub(super) const LONGEST: usize = 256;

/// Collapses and trims white space. Control characters count as such, so that a cell never holds one.
pub(super) fn push_tidied(text: &str, out: &mut String) {
    let is_plain = |pair: &[u8]| (b' '..=b'~').contains(&pair[0]) && pair != b"  ";
    let is_solid = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    let bytes = text.as_bytes();
    if bytes.len() <= LONGEST
        && is_solid(bytes.first())
        && is_solid(bytes.last())
        && bytes.windows(2).all(is_plain)
    {
        return out.push_str(text);
    }
    let start = out.len();
    let words =
        text.split(|mark: char| mark.is_whitespace() || mark.is_control()).filter(|word| !word.is_empty());
    out.extend(words.flat_map(|word| word.chars().chain([' '])).take(LONGEST));
    out.truncate(start + out[start..].trim_end().len());
}
