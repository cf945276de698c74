//! The English words that the scores treat specially, in lower case.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Common in English, and rare in other languages.
pub(super) const FUNCTION: u8 = 1;
/// Flesch's personal words.
pub(super) const PERSONAL: u8 = 2;
/// A sentence that has one speaks to the reader.
pub(super) const ADDRESSING: u8 = 4;
/// A full stop after it ends no sentence.
pub(super) const ABBREVIATION: u8 = 8;

const LISTS: [(u8, &str); 4] = [
    (
        FUNCTION,
        "about after and any are at be been but by can could each from had has have here his how if into is it its \
 may more must not of on only or other our should such than that the their them then there these they this to \
 were what when where which who will with would you your",
    ),
    (
        PERSONAL,
        "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her \
 hers herself people folks man men woman women boy boys girl girls father mother dad mum mom son sons daughter \
 daughters brother brothers sister sisters husband wife wives uncle aunt nephew niece grandfather grandmother \
 gentleman gentlemen lady ladies king queen prince princess actress waitress mr mrs ms sir madam",
    ),
    (ADDRESSING, "you your yours yourself yourselves please"),
    (ABBREVIATION, "mr mrs ms dr prof st jr sr vs cf fig vol pp al approx dept inc ltd"),
];

static CLASSES: LazyLock<HashMap<&str, u8>> = LazyLock::new(|| {
    let mut classes = HashMap::default();
    for (class, words) in LISTS {
        words.split_whitespace().for_each(|word| *classes.entry(word).or_default() |= class);
    }
    classes
});

/// Of a contraction or a possessive, those of the word before the apostrophe.
pub(super) fn classes(word: &str) -> u8 {
    CLASSES.get(word.split('\'').next().unwrap_or(word)).copied().unwrap_or(0)
}
