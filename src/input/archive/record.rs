//! Turns a WARC or ARC record into a capture.

use super::Frame;
use super::{Syntax, arc, coding, headers, wat};
use crate::capture::{Capture, Form, Kinds, Link, LinkKind, Role};
use crate::input::html;
use crate::input::report::{FileKind, FileReport, Position};
use crate::tally::Counter;
use crate::time;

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
        "WARC-Segment-Number",
    ];
    let [record_type, url, content_type, date, ip, digest, truncated, segment] =
        headers::find(&chunk[frame.header.clone()], names);
    let block = &chunk[frame.block.clone()];
    let role = match record_type.to_ascii_lowercase().as_slice() {
        b"metadata" if headers::media_type(content_type).eq_ignore_ascii_case(b"application/json") => {
            return wat::parse(block, frame, kinds, capture, report);
        }
        b"response" => Role::Response,
        b"resource" if headers::is_html(content_type) => Role::Page,
        b"revisit" => Role::Revisit,
        b"conversion" => Role::Listed,
        b"" => {
            report.damaged(frame.position, "the record has no WARC-Type");
            return false;
        }
        _ => return false,
    };
    report.kind = report.kind.max(if role == Role::Listed { FileKind::Wet } else { FileKind::Warc });
    if !start_capture(capture, role, [url, date, ip, digest]) {
        return false;
    }
    capture.size = block.len() as u64;
    if role == Role::Listed && kinds.has_text() {
        capture.text.push_str(&encoding_rs::UTF_8.decode(block).0);
        capture.form = Form::Plain;
    }
    let is_partial = !truncated.is_empty() || !segment.is_empty();
    match role {
        Role::Response => read_response(block, frame, is_partial, kinds, capture, report),
        Role::Page => read_page(block, content_type, frame.is_cut, kinds, capture, report),
        Role::Revisit => report.tally.add(Counter::Revisits, 1),
        _ => report.tally.add(Counter::Pages, 1),
    }
    true
}

/// As [`parse`], for one whole WARC record.
pub(crate) fn read_record(record: &[u8], kinds: Kinds, capture: &mut Capture) -> bool {
    let Some(start) = headers::block_length(record) else { return false };
    let length = Syntax::Warc.block_length(&record[..start]).unwrap_or(0).min((record.len() - start) as u64);
    let (header, block) = (0..start, start..start + length as usize);
    let frame = Frame { syntax: Syntax::Warc, header, block, is_cut: false, position: Position::default() };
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
    if !start_capture(capture, Role::Response, [header.url, header.whole_date_fields(), header.ip, b""]) {
        return false;
    }
    capture.size = block.len() as u64;
    // HTTP 0.9 and FTP have no head.
    match (status(block), headers::is_html(header.content_type)) {
        (Some(_), _) => read_response(block, frame, false, kinds, capture, report),
        (None, true) => read_page(block, header.content_type, frame.is_cut, kinds, capture, report),
        (None, false) => report.tally.add(Counter::NotHtml, 1),
    }
    true
}

/// Returns false for the `dns:` and `whois:` responses that crawlers mix in, and for an ARC file's description.
pub(super) fn start_capture(capture: &mut Capture, role: Role, fields: [&[u8]; 4]) -> bool {
    let [url, date, ip, digest] = fields.map(String::from_utf8_lossy);
    // Quirk of wget 1.19, which followed a slip in the WARC 1.0 grammar.
    let url = url.strip_prefix('<').and_then(|url| url.strip_suffix('>')).unwrap_or(&url);
    capture.reset(url, role);
    capture.time = time::parse(&date);
    capture.ip.push_str(&ip);
    capture.digest.push_str(&digest);
    !["dns:", "whois:", "filedesc:"].iter().any(|scheme| url.starts_with(scheme))
}

/// Tallies a response that is no page, and keeps where it redirects to.
pub(super) fn finish_response(
    capture: &mut Capture,
    [content_type, location]: [&[u8]; 2],
    kinds: Kinds,
    report: &mut FileReport,
) {
    let counter = match capture.status {
        Some(200..300) | None if content_type.is_empty() => Counter::Untyped,
        Some(200..300) => Counter::NotHtml,
        _ => Counter::NotSuccess,
    };
    report.tally.add(counter, 1);
    capture.role = if counter == Counter::Untyped { Role::Unread } else { Role::Response };
    if matches!(capture.status, Some(300..400)) && !location.is_empty() && kinds.contains(LinkKind::Redirect)
    {
        capture.push(Link::new(&String::from_utf8_lossy(location), LinkKind::Redirect));
    }
}

fn read_response(
    block: &[u8],
    frame: &Frame,
    mut is_partial: bool,
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) {
    let block = block.trim_ascii_start();
    let (head, body) = block.split_at(headers::block_length(block).unwrap_or(block.len()));
    capture.status = status(head);
    let names = ["Content-Type", "Location"];
    let [content_type, location] =
        if capture.status.is_some() { headers::find(head, names) } else { [&[][..]; 2] };
    if !matches!(capture.status, Some(200..300)) || !headers::is_html(content_type) {
        return finish_response(capture, [content_type, location], kinds, report);
    }
    match coding::decode(head, body, &mut is_partial) {
        Some(plain) => {
            let is_cut = frame.is_cut || plain.len() > coding::limit(body);
            report.tally.add(Counter::Truncated, (is_partial && !is_cut).into());
            read_page(&plain, content_type, is_cut, kinds, capture, report)
        }
        None => {
            capture.role = Role::Unread;
            report.tally.add(Counter::Undecoded, 1);
        }
    }
}

fn status(head: &[u8]) -> Option<u16> {
    let mut words = head.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.next()?.get(..4).filter(|protocol| protocol.eq_ignore_ascii_case(b"HTTP"))?;
    headers::number(words.next()?.get(..3)?)
}

fn read_page(
    body: &[u8],
    content_type: &[u8],
    is_cut: bool,
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) {
    capture.role = Role::Page;
    let is_frameset = html::read_links(body, content_type, kinds, capture);
    report.tally.add(Counter::Pages, 1);
    report.tally.add(Counter::Framesets, is_frameset.into());
    if kinds.has_text() {
        html::decode(body, content_type, &mut capture.text);
        capture.form = Form::Html;
    }
    report.tally.add(Counter::Cut, is_cut.into());
}
