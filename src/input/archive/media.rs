//! Whether a body is HTML: by the archive's word, by the server's, or by its first bytes.

/// The types and prefixes of types that Apache Tika, which archives identify with, gives to binary formats.
const BINARY: &str = "image/ audio/ video/ font/ application/pdf application/msword application/vnd. \
    application/x-tika- application/zip application/epub application/java- application/x-rar application/x-7z \
    application/x-tar application/x-gtar application/x-bzip application/x-xz application/ogg application/mp4 \
    application/x-shockwave-flash application/x-font application/font- application/x-ms application/x-dosexec \
    application/x-executable application/x-sharedlib application/x-elf application/wasm application/x-sqlite \
    application/x-bittorrent application/x-iso9660 application/x-rpm application/x-debian application/x-mobipocket";
/// Formats that are also codings, which an archive may have identified without undoing them.
const CODINGS: &str =
    "application/gzip application/x-gzip application/zlib application/zstd application/x-brotli";

/// What the MIME Sniffing Standard takes for the start of HTML, if a space or `>` follows.
const HTML_STARTS: &str =
    "<!doctype html,<html,<head,<script,<iframe,<h1,<div,<font,<table,<a,<style,<title,<b,<body,<br,<p,<!--";
/// That standard looks no further into a body.
const SNIFFED_BYTES: usize = 1445;

/// The type in a Content-Type, without its parameters.
pub(super) fn essence(content_type: &[u8]) -> &[u8] {
    content_type.split(|byte| b";, \t\r\n".contains(byte)).next().unwrap_or_default()
}

/// Of two values of Content-Type the later valid one holds, but it keeps the charset of an equal earlier one.
pub(super) fn prevailing<'a>(earlier: &'a [u8], later: &'a [u8]) -> &'a [u8] {
    let is_valid = matches!(essence(later), [first, middle @ .., _] if first.is_ascii_alphabetic() && middle.contains(&b'/'));
    let adds_nothing = essence(earlier).eq_ignore_ascii_case(essence(later)) && !later.contains(&b'=');
    if is_valid && !adds_nothing { later } else { earlier }
}

/// Whether a browser would have to sniff.
pub(super) fn is_unknown(content_type: &[u8]) -> bool {
    let essence = essence(content_type);
    !essence.contains(&b'/')
        || ["unknown/unknown", "application/unknown", "*/*"]
            .iter()
            .any(|unknown| essence.eq_ignore_ascii_case(unknown.as_bytes()))
}

/// What an HTTP head says of its body.
pub(super) struct Declared<'a> {
    pub content_type: &'a [u8],
    pub is_coded: bool,
    pub forbids_sniffing: bool,
}

/// Whether the types make a body HTML, or `None` if it has to be sniffed. `identified` is the archive's.
pub(super) fn is_html(head: Declared<'_>, identified: &[u8]) -> Option<bool> {
    let identified = essence(identified);
    let is_among = |formats: &str| formats.split(' ').any(|format| starts_with(identified, format));
    let is_binary = || {
        let is_text = ends_with(identified, "+xml") || ends_with(identified, "+json");
        !is_text && (is_among(BINARY) || (!head.is_coded && is_among(CODINGS)))
    };
    if names_html(identified) {
        Some(true)
    } else if !identified.is_empty() && is_binary() {
        Some(false)
    } else if is_unknown(head.content_type) && !head.forbids_sniffing {
        None
    } else {
        Some(names_html(essence(head.content_type)))
    }
}

pub(super) fn starts_as_html(body: &[u8]) -> bool {
    let start = body[..body.len().min(SNIFFED_BYTES)].trim_ascii_start();
    HTML_STARTS
        .split(',')
        .any(|tag| starts_with(start, tag) && matches!(start.get(tag.len()), Some(b' ' | b'>')))
}

fn names_html(essence: &[u8]) -> bool {
    ends_with(essence, "html") || ends_with(essence, "xhtml+xml")
}

fn starts_with(bytes: &[u8], start: &str) -> bool {
    bytes.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start.as_bytes()))
}

fn ends_with(bytes: &[u8], end: &str) -> bool {
    bytes[bytes.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes())
}
