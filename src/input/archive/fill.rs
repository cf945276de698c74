//! Puts into a capture what its headers say, whether they come from a WARC, an ARC or a WAT.

use super::http::Head;
use super::media;
use crate::capture::escapes::address_of_bytes;
use crate::capture::{Capture, Kinds, Link, LinkKind, Role, directives};
use crate::common::{Counter, time};
use crate::input::report::FileReport;

/// Returns false for the `dns:` and `whois:` responses that crawlers mix in, and for an ARC file's description.
pub(super) fn start_capture(capture: &mut Capture, role: Role, fields: [&[u8]; 5]) -> bool {
    let [url, date, ip, digest, id] = fields.map(address_of_bytes);
    // Quirk of wget 1.19, which followed a slip in the WARC 1.0 grammar.
    let url = url.strip_prefix('<').and_then(|url| url.strip_suffix('>')).unwrap_or(&url);
    capture.reset(url, role);
    capture.time = time::parse(&date);
    capture.ip.push_str(&ip);
    capture.digest.push_str(&digest);
    capture.id.push_str(id.trim_matches(['<', '>']));
    !["dns:", "whois:", "filedesc:"].iter().any(|scheme| url.starts_with(scheme))
}

/// The fields by which a revisit names its original, and its profile.
pub(super) const OF_REVISITS: [&str; 4] =
    ["WARC-Refers-To-Target-URI", "WARC-Refers-To-Date", "WARC-Refers-To", "WARC-Profile"];

/// Keeps what a revisit says of itself, and the values of [`OF_REVISITS`].
pub(super) fn read_revisit(
    head: &Head<'_>,
    named: [&[u8]; 4],
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) {
    let [url, date, id, profile] = named.map(address_of_bytes);
    if profile.contains("server-not-modified") {
        // Heritrix gives such a record the digest of the empty body.
        capture.digest.clear();
    }
    capture.refers_to_id.push_str(id.trim_matches(['<', '>']));
    capture.refers_to.push_str(url.trim_matches(['<', '>']));
    (capture.refers_to_time, capture.status) = (time::parse(&date), head.status);
    if !media::is_unknown(head.content_type) {
        capture
            .media_type
            .push_str(&String::from_utf8_lossy(media::essence(head.content_type)).to_lowercase());
    }
    obey_head(head, kinds, capture);
    report.tally.add(Counter::Revisits, 1);
}

/// Adds what the headers of a response say of its links. It comes after the links of the body.
pub(super) fn obey_head(head: &Head<'_>, kinds: Kinds, capture: &mut Capture) {
    capture.is_nofollow = head.forbids_following;
    add_redirect(capture, head, kinds);
    if matches!(capture.status, None | Some(200..300 | 304)) {
        capture.header_canonical.push_str(&address_of_bytes(head.canonical));
    }
}

/// Tallies a response that is no page.
pub(super) fn leave_out(capture: &mut Capture, is_untyped: bool, report: &mut FileReport) {
    let counter = match capture.status {
        _ if capture.asks_for_no_body() => Counter::NoBody,
        Some(200..300) | None if is_untyped => Counter::Untyped,
        Some(200..300) | None => Counter::NotHtml,
        _ => Counter::NotSuccess,
    };
    report.tally.add(counter, 1);
    capture.role = if counter == Counter::Untyped { Role::Unread } else { Role::Response };
}

/// Adds where a response's `Location` or else its `Refresh` header sends a browser.
fn add_redirect(capture: &mut Capture, &Head { location, refresh, .. }: &Head<'_>, kinds: Kinds) {
    // These statuses bring no document for a browser to refresh.
    if !kinds.contains(LinkKind::Redirect) || matches!(capture.status, Some(100..200 | 204 | 205 | 304)) {
        return;
    }
    if matches!(capture.status, Some(300..400)) && !location.is_empty() {
        capture.push(Link::new(&address_of_bytes(location), LinkKind::Redirect));
    } else if let Some(link) = directives::refresh(&address_of_bytes(refresh)) {
        // A browser reads the header before it meets any `<base>`.
        let whole =
            (!capture.base.is_empty()).then(|| url::Url::parse(&capture.url).ok()?.join(link.href).ok());
        let whole = whole.flatten();
        capture.push(Link { href: whole.as_ref().map_or(link.href, url::Url::as_str), ..link });
    }
}
