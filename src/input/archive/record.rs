//! Turns a WARC or ARC record into a capture.

use super::fill::{OF_REVISITS, leave_out, obey_head, read_revisit, start_capture};
use super::http::Head;
use super::{Frame, Syntax, arc, coding, headers, media, segments, wat};
use crate::capture::{Capture, Form, Kinds, Role, html};
use crate::common::Counter;
use crate::input::report::{FileKind, FileReport};

/// Why a body may lack its end.
#[derive(Clone, Copy)]
struct Completeness {
    /// It is past the size limit.
    is_cut: bool,
    /// The archive holds only part of it.
    is_partial: bool,
}

/// Fills `capture` and returns true, or returns false for a record that captures nothing.
pub(crate) fn parse(
    chunk: &[u8],
    frame: &Frame,
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) -> bool {
    if frame.syntax == Syntax::Arc {
        return parse_arc(chunk, frame, kinds, capture, report);
    }
    let names = [
        "WARC-Type",
        "WARC-Target-URI",
        "Content-Type",
        "WARC-Date",
        "WARC-IP-Address",
        "WARC-Payload-Digest",
        "WARC-Truncated",
        "WARC-Identified-Payload-Type",
        "WARC-Record-ID",
    ];
    let [record_type, url, content_type, date, ip, digest, truncated, identified, id] =
        headers::find(&chunk[frame.header.clone()], names);
    let block = &chunk[frame.block.clone()];
    let without_head = Head { content_type, ..Head::default() };
    let role = match record_type.to_ascii_lowercase().as_slice() {
        b"metadata" if media::essence(content_type).eq_ignore_ascii_case(b"application/json") => {
            return wat::parse(block, frame, kinds, capture, report);
        }
        b"response" => Role::Response,
        b"resource" if is_page(&without_head, identified, block) => Role::Page,
        b"revisit" => Role::Revisit,
        b"conversion" => Role::Listed,
        b"continuation" => {
            report.damaged(frame.position, segments::UNNUMBERED);
            return false;
        }
        b"" => {
            report.damaged(frame.position, "the record has no WARC-Type");
            return false;
        }
        _ => return false,
    };
    report.kind = report.kind.max(if role == Role::Listed { FileKind::Wet } else { FileKind::Warc });
    if !start_capture(capture, role, [url, date, ip, digest, id]) {
        return false;
    }
    capture.method.push_str(frame.method);
    capture.size = block.len() as u64;
    if role == Role::Listed && kinds.has_text() {
        capture.text.push_str(&encoding_rs::UTF_8.decode(block).0);
        capture.form = Form::Plain;
    }
    let extent = Completeness { is_cut: frame.is_cut, is_partial: frame.is_partial || !truncated.is_empty() };
    match role {
        Role::Response => {
            // The record's own type is that of the body only where there is no HTTP message, as with FTP.
            let is_http = media::essence(content_type).eq_ignore_ascii_case(b"application/http");
            let stand_in = if is_http { Head::default() } else { without_head };
            let (head, body) = Head::split(block).unwrap_or((stand_in, block));
            if head.promises_body && body.is_empty() && capture.method.is_empty() && !extent.is_partial {
                // An archive without requests shows only in this way that it asked for no body.
                capture.method.extend(matches!(head.status, Some(200..300)).then_some("HEAD"));
            }
            read_response(&head, body, identified, extent, kinds, capture, report);
        }
        Role::Page => read_page(block, content_type, extent, kinds, capture, report),
        Role::Revisit => {
            let named = headers::find(&chunk[frame.header.clone()], OF_REVISITS);
            read_revisit(&Head::split(block).unwrap_or_default().0, named, kinds, capture, report);
        }
        _ => report.tally.add(Counter::Pages, 1),
    }
    true
}

/// As [`parse`], for one whole WARC record.
#[cfg(feature = "crawler")]
pub(crate) fn read_record(record: &[u8], kinds: Kinds, capture: &mut Capture) -> bool {
    let Some(start) = headers::block_length(record) else { return false };
    let length = Syntax::Warc.block(&record[..start]).map_or(0, |block| block.length);
    let length = length.min((record.len() - start) as u64);
    let (header, block) = (0..start, start..start + length as usize);
    let frame = Frame { header, block, ..Frame::default() };
    parse(record, &frame, kinds, capture, &mut FileReport::default())
}

fn parse_arc(
    chunk: &[u8],
    frame: &Frame,
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) -> bool {
    report.kind = report.kind.max(FileKind::Arc);
    let block = &chunk[frame.block.clone()];
    let Some(header) = arc::Header::parse(&chunk[frame.header.clone()]) else { return false };
    if !start_capture(capture, Role::Response, [header.url, header.whole_date_fields(), header.ip, b"", b""])
    {
        return false;
    }
    capture.size = block.len() as u64;
    let extent = Completeness { is_cut: frame.is_cut, is_partial: false };
    let without_head = Head { content_type: header.content_type, ..Head::default() };
    // HTTP 0.9 and FTP have no head.
    match Head::split(block).filter(|(head, _)| head.status.is_some()) {
        Some((head, body)) => read_response(&head, body, b"", extent, kinds, capture, report),
        None if is_page(&without_head, b"", block) => {
            read_page(block, header.content_type, extent, kinds, capture, report);
        }
        None => report.tally.add(Counter::NotHtml, 1),
    }
    true
}

/// For a body that has no codings.
fn is_page(head: &Head<'_>, identified: &[u8], body: &[u8]) -> bool {
    media::is_html(head.declared(), identified).unwrap_or_else(|| media::starts_as_html(body))
}

fn read_response(
    head: &Head<'_>,
    body: &[u8],
    identified: &[u8],
    mut extent: Completeness,
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) {
    capture.status = head.status;
    let is_success = head.status.map_or(!body.is_empty(), |status| (200..300).contains(&status));
    let is_html = if is_success && !capture.asks_for_no_body() {
        media::is_html(head.declared(), identified)
    } else {
        Some(false)
    };
    let plain = (is_html != Some(false)).then(|| coding::decode(&head.codings, body, &mut extent.is_partial));
    match plain {
        Some(Some(plain)) if is_html.is_some() || media::starts_as_html(&plain) => {
            extent.is_cut |= plain.len() > coding::limit(body);
            read_page(&plain, head.content_type, extent, kinds, capture, report);
        }
        Some(None) if is_html.is_some() => leave_unread(capture, report),
        _ => leave_out(capture, media::is_unknown(head.content_type), report),
    }
    obey_head(head, kinds, capture);
}

fn read_page(
    body: &[u8],
    content_type: &[u8],
    extent: Completeness,
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) {
    let Some(page) = html::read(body, content_type, kinds, capture) else {
        return leave_unread(capture, report);
    };
    capture.role = Role::Page;
    report.tally.add(Counter::Pages, 1);
    report.tally.add(Counter::Framesets, page.is_frameset.into());
    report.tally.add(Counter::Cut, extent.is_cut.into());
    report.tally.add(Counter::Truncated, (extent.is_partial && !extent.is_cut).into());
}

fn leave_unread(capture: &mut Capture, report: &mut FileReport) {
    capture.role = Role::Unread;
    report.tally.add(Counter::Undecoded, 1);
}
