//! Tells a file's kind from its first bytes.

use std::io;

use super::report::FileReport;
use super::window::{Stop, Window};
use super::{InputFormat, InputOptions, table, warc};

const SAMPLE_SIZE: usize = 64 << 10;

const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"filedesc:", "an ARC file"),
    (b"PK\x03\x04", "a ZIP file (WACZ, xlsx)"),
    (b"PAR1", "a compressed Parquet file"),
    (b"\x28\xb5\x2f\xfd", "zstd data"),
    (b"\x5d\x2a\x4d\x18", "zstd data"),
    (b"BZh", "bzip2 data"),
    (b"\xfd7zXZ", "xz data"),
    (b"\x1f\x8b", "gzip data inside gzip"),
    (b" CDX ", "a CDX index"),
];

pub(super) enum Sniffed {
    Warc(warc::Framer),
    Table(table::Framer, table::Layout),
    Empty,
    /// Nothing that holds URLs, such as a note or a list of checksums.
    Unrelated,
    /// A web page or XML, such as the error page that a server sent in place of a file.
    Markup,
    /// It may well hold links, so going on without it would be a miscount.
    Unreadable(String),
}

pub(super) fn sniff(
    mut window: Window,
    options: &InputOptions,
    report: &mut FileReport,
) -> io::Result<Sniffed> {
    let mut lost = false;
    // What comes before an early gap may be too little to tell by.
    while !window.ensure(SAMPLE_SIZE)? && window.stop != Some(Stop::End) && !window.bytes().contains(&b'\n') {
        lost = window.cross_gap(report);
    }
    let sample = &window.bytes()[..window.bytes().len().min(SAMPLE_SIZE)];
    if sample.trim_ascii().is_empty() && window.stop == Some(Stop::End) {
        return Ok(Sniffed::Empty);
    }
    let is_warc = match options.input_format {
        Some(format) => format == InputFormat::Warc,
        None => {
            if let Some((_, name)) = OTHER_FORMATS.iter().find(|(magic, _)| sample.starts_with(magic)) {
                return Ok(Sniffed::Unreadable(format!("this is {name}, which linkfold does not read")));
            }
            if is_markup(sample) {
                return Ok(Sniffed::Markup);
            }
            warc::find_record(sample).is_some() || b"WARC/1.0".starts_with(sample)
        }
    };
    if is_warc {
        return Ok(Sniffed::Warc(warc::Framer::new(window, lost)));
    }
    let is_whole = sample.len() < SAMPLE_SIZE && window.stop == Some(Stop::End);
    Ok(match table::Layout::detect(sample, is_whole, options) {
        Ok(Some(layout)) => Sniffed::Table(table::Framer::new(window, &layout, lost), layout),
        Ok(None) => Sniffed::Unrelated,
        Err(problem) => Sniffed::Unreadable(problem),
    })
}

fn is_markup(sample: &[u8]) -> bool {
    let start = encoding_rs::UTF_8.decode(&sample[..sample.len().min(256)]).0.trim_start().to_lowercase();
    ["<!", "<?xml", "<html", "<head", "<body", "<h1", "<title", "<error"]
        .iter()
        .any(|tag| start.starts_with(tag))
}
