//! The syllables of an English word, by its spelling: its groups of vowels, less the silent, and more where a group splits.

/// After a stem that ends in a silent e, as in "lately" and "statement".
const AFTER_SILENT_E: &[&[u8]] = &[
    b"ly", b"ment", b"ments", b"ful", b"fully", b"less", b"ness", b"man", b"men", b"land", b"way", b"ways",
    b"wood", b"work", b"works", b"house", b"field", b"ford", b"thing", b"time", b"times", b"what", b"where",
    b"fore", b"line", b"lines", b"ship", b"wide", b"wise", b"side", b"ville", b"town", b"book", b"board",
    b"name", b"names", b"space", b"stone", b"head", b"back", b"ball", b"well", b"water",
];

fn is_vowel(word: &[u8], at: usize) -> bool {
    match word.get(at) {
        Some(b'a' | b'e' | b'i' | b'o') => true,
        // In "quit" and "language" it is a consonant.
        Some(b'u') => {
            !(at > 0
                && b"qg".contains(&word[at - 1])
                && word.get(at + 1).is_some_and(|next| b"aeioy".contains(next)))
        }
        // In "yes", "beyond" and "player" too.
        Some(b'y') => {
            !(word.get(at + 1).is_some_and(|next| b"aeiou".contains(next))
                && (at == 0 || b"aeou".contains(&word[at - 1])))
        }
        // Most accented letters are vowels.
        Some(0xc3) => !matches!(word.get(at + 1), Some(0xa7 | 0xb1 | 0x9f)),
        _ => false,
    }
}

/// The word is in lower case, and has no hyphen.
pub(super) fn syllables(word: &str) -> u64 {
    let (word, clitic) = word.split_once('\'').filter(|(_, end)| end.len() <= 2).unwrap_or((word, ""));
    let (word, mut count, mut at) = (word.as_bytes(), 0, 0);
    while at < word.len() {
        let length = (at..).take_while(|&at| is_vowel(word, at)).count();
        if length > 0 {
            let (before, group, after) = (&word[..at], &word[at..at + length], &word[at + length..]);
            let is_silent = group == b"e" && count > 0 && is_silent_e(before, after);
            count += u64::from(!is_silent) + u64::from(splits(before, group, after, count));
        }
        at += length.max(1);
    }
    let ends = |ends: &[&[u8]]| ends.iter().any(|end| word.ends_with(end));
    let has_own = match clitic {
        "s" => ends(&[b"s", b"x", b"z", b"ch", b"sh", b"ce", b"ge", b"se", b"ze"]),
        "t" => ends(&[b"dn", b"sn", b"tn"]),
        _ => false,
    };
    let unwritten = word.starts_with(b"mc") || (count > 0 && ends(&[b"sm", b"sms", b"thm", b"thms"]));
    (count + u64::from(has_own) + u64::from(unwritten)).max(1)
}

fn is_silent_e(before: &[u8], after: &[u8]) -> bool {
    let is_consonant = |back: usize| before.len() >= back && !is_vowel(before, before.len() - back);
    // As in "table" and "acre".
    let is_syllabic =
        matches!(before, [.., other, b'l' | b'r'] if !b"lrw".contains(other)) && is_consonant(2);
    match after {
        _ if is_syllabic => false,
        b"" => true,
        b"d" => !matches!(before, [.., b't' | b'd']),
        b"s" => !matches!(before, [.., b's' | b'x' | b'z' | b'c' | b'g'] | [.., b'c' | b's', b'h']),
        _ => AFTER_SILENT_E.contains(&after) && before.len() > 2 && !before.ends_with(b"ple"),
    }
}

/// Whether a group of vowels, which follows this many syllables, makes two.
fn splits(before: &[u8], group: &[u8], after: &[u8], earlier: u64) -> bool {
    // As in "nation", "special" and "region".
    let is_softened =
        earlier > 0 && matches!(before, [.., b'c' | b't' | b's' | b'g' | b'x'] | [.., b's', b'h']);
    let starts = |starts: &[&[u8]]| starts.iter().any(|start| after.starts_with(start));
    match group {
        [.., _, b'i'] if after.starts_with(b"ng") || starts(&[b"sm", b"ty", b"ties"]) => true,
        b"ia" => !is_softened || after.is_empty() || starts(&[b"t", b"li", b"c"]),
        b"io" => {
            !(is_softened
                || before.ends_with(b"ll")
                || (earlier > 0 && before.ends_with(b"n") && starts(&[b"n", b"r"])))
                || matches!(after, b"" | b"s")
        }
        b"iou" => !is_softened,
        b"ie" => {
            (starts(&[b"r", b"st"]) && earlier > 0 && after.len() <= 2)
                || starts(&[b"t"])
                || (starts(&[b"nt", b"nc"]) && !is_softened)
        }
        b"ea" => {
            (matches!(after, b"" | b"s") && earlier > 0)
                || (before.ends_with(b"cr") && starts(&[b"ti", b"te", b"to"]))
                || (before.ends_with(b"r")
                    && starts(&[b"ct", b"li", b"ss", b"pp", b"ff", b"ll"])
                    && after != b"lly")
        }
        b"eo" => !(before.ends_with(b"p") || (before.ends_with(b"g") && starts(&[b"n", b"r"]))),
        b"eou" => !before.ends_with(b"g"),
        b"ue" => starts(&[b"nt", b"nc", b"l", b"r", b"t"]) && !starts(&[b"ll", b"ly"]),
        b"ui" => starts(&[b"ti", b"to", b"n"]) || (starts(&[b"d"]) && before.ends_with(b"l")),
        b"oe" => starts(&[b"t", b"m", b"x"]),
        b"iu" | b"ua" | b"uo" | b"uou" | b"ya" | b"yo" | b"ii" | b"aia" | b"oia" | b"eia" | b"oua" => true,
        b"ye" => starts(&[b"r"]),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_by_their_number_of_syllables() {
        let words = [
            "the pond swim make makes walked queue yes don't eye",
            "table boxes wanted nation lately being people player isn't prism",
            "idea radio family area",
            "information associate usually",
        ];
        for (expected, words) in (1..).zip(words) {
            for word in words.split(' ') {
                assert_eq!(syllables(word), expected, "{word}");
            }
        }
    }
}
