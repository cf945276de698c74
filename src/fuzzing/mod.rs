//! What the targets in `fuzz/` check. Each takes any bytes, and panics only at a fault in linkfold.

use crate::capture::{Capture, Form};
use crate::input::{self, OptionFiles};
use crate::method::{Analysis, Pipeline, Question, Selection};
use crate::segment::{self, Segmenter};

/// Any input file, of which the last byte also chooses the size of the buffers.
pub fn file(bytes: &[u8]) {
    input::oracle::check_reading(bytes, 16 + usize::from(bytes.last().copied().unwrap_or(0)));
}

/// A page, for its links and its scores.
pub fn html(bytes: &[u8]) {
    let page = String::from_utf8_lossy(bytes);
    crate::capture::html::oracle::check_page(&page);
    let mut capture = Capture::default();
    (capture.text, capture.form) = (page.into_owned(), Form::Html);
    crate::text::Scorer::for_keeping(&capture);
}

/// The JSON of a WAT record.
pub fn json(bytes: &[u8]) {
    input::archive::oracle::check_json(&String::from_utf8_lossy(bytes));
}

/// A page's address, a zero byte, and a link on it.
pub fn url(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (page, href) = text.split_once('\0').unwrap_or(("http://a.example/b/c?d", &text));
    segment::oracle::check_link(&Segmenter::default(), page, href);
}

/// A pipeline, a file of sites, a filter's file, or a date.
pub fn options(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    // Other files are not the fuzzer's to name.
    if !["sites", "suffix", "pairs", "geoip", "@", "\\"].iter().any(|word| text.contains(word)) {
        let _ = text.parse::<Pipeline>();
    }
    let mut selections = [(); 3].map(|()| Selection::default());
    selections[0].segments.sites = Some("file".into());
    selections[1].target_in = vec!["@file".to_owned()];
    selections[2].since = Some(text.clone());
    for selection in selections {
        let mut files = OptionFiles::saved([("file".to_owned(), text.clone())].into());
        let _ = Analysis::with_files(&Question::Links(Default::default()), &selection, &mut files);
    }
}
