//! Turns the JSON of a WAT record into a capture.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Frame;
use super::record;
use crate::capture::{Capture, Kinds, Link, LinkKind, Role};
use crate::input::html;
use crate::input::report::{FileKind, FileReport};
use crate::tally::Counter;

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow, rename = "Envelope")]
    envelope: Option<Envelope<'a>>,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow, default, rename = "WARC-Header-Metadata", alias = "ARC-Header-Metadata")]
    header: Header<'a>,
    #[serde(borrow, default, rename = "Payload-Metadata")]
    payload: Payload<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header<'a> {
    #[serde(borrow, rename = "WARC-Type")]
    record_type: Text<'a>,
    #[serde(rename = "WARC-Target-URI", alias = "Target-URI")]
    url: Text<'a>,
    #[serde(rename = "WARC-Date", alias = "Date")]
    date: Text<'a>,
    #[serde(rename = "WARC-IP-Address", alias = "IP-Address")]
    ip: Text<'a>,
    #[serde(rename = "WARC-Payload-Digest")]
    digest: Text<'a>,
}

#[derive(Default, Deserialize)]
struct Payload<'a> {
    #[serde(borrow, rename = "HTTP-Response-Metadata")]
    response: Option<Response<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response<'a> {
    #[serde(borrow, rename = "Response-Message")]
    message: Message<'a>,
    #[serde(rename = "Headers")]
    headers: Headers<'a>,
    #[serde(rename = "HTML-Metadata")]
    html: Option<Html<'a>>,
}

#[derive(Default, Deserialize)]
struct Message<'a> {
    #[serde(borrow, default, rename = "Status")]
    status: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Html<'a> {
    #[serde(borrow)]
    head: Head<'a>,
    links: Vec<Entry<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Head<'a> {
    #[serde(borrow)]
    base: Text<'a>,
    link: Vec<Entry<'a>>,
    scripts: Vec<Entry<'a>>,
    metas: Vec<Meta<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry<'a> {
    #[serde(borrow)]
    path: Text<'a>,
    url: Option<Text<'a>>,
    href: Option<Text<'a>>,
    rel: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Meta<'a> {
    #[serde(borrow)]
    http_equiv: Text<'a>,
    content: Text<'a>,
}

/// Fills `capture` and returns true, or returns false for a record that is about no response.
pub(super) fn parse(
    json: &[u8],
    frame: &Frame,
    kinds: Kinds,
    capture: &mut Capture,
    report: &mut FileReport,
) -> bool {
    if frame.is_cut {
        report.tally.add(Counter::Oversized, 1);
        return false;
    }
    // Checking the whole record as UTF-8 costs less than checking each of its keys.
    let parsed = str::from_utf8(json).map_or_else(|_| serde_json::from_slice(json), serde_json::from_str);
    let Envelope { header, payload } = match parsed {
        Ok(Document { envelope: Some(envelope) }) => envelope,
        // Other tools keep JSON of their own in metadata records.
        Err(error) if is_meant_as_wat(json) => {
            report.damaged(frame.position, format!("the record's JSON is broken at byte {}", error.column()));
            return false;
        }
        _ => return false,
    };
    report.kind = report.kind.max(FileKind::Wat);
    let role = if *header.record_type.0 == *b"revisit" { Role::Revisit } else { Role::Page };
    let fields = [&header.url, &header.date, &header.ip, &header.digest].map(|text| &*text.0);
    if (role == Role::Page && payload.response.is_none()) || !record::start_capture(capture, role, fields) {
        return false;
    }
    let Some(response) = payload.response.filter(|_| role == Role::Page) else {
        report.tally.add(Counter::Revisits, 1);
        return true;
    };
    capture.status = super::headers::number(&response.message.status.0);
    match response.html.filter(|_| matches!(capture.status, Some(200..300))) {
        Some(html) => read_links(&html, kinds, capture, report),
        None => {
            let Headers { content_type, location } = response.headers;
            record::finish_response(capture, [&content_type.0, &location.0], kinds, report);
        }
    }
    true
}

fn is_meant_as_wat(json: &[u8]) -> bool {
    [&b"\"Envelope\""[..], b"\"Container\""].iter().any(|key| memchr::memmem::find(json, key).is_some())
}

fn read_links(html: &Html<'_>, kinds: Kinds, capture: &mut Capture, report: &mut FileReport) {
    let mut is_frameset = false;
    capture.base.push_str(&decode_references(&html.head.base.0));
    for entry in html.links.iter().chain(&html.head.link).chain(&html.head.scripts) {
        is_frameset |= *entry.path.0 == *b"FRAME@/src";
        let kind = match &*entry.path.0 {
            b"A@/href" | b"AREA@/href" => LinkKind::Anchor,
            b"FRAME@/src" | b"IFRAME@/src" => LinkKind::Frame,
            b"IMG@/src" => LinkKind::Image,
            b"SCRIPT@/src" => LinkKind::Script,
            b"LINK@/href" if html::has_token(&entry.rel.0, "stylesheet") => LinkKind::Style,
            _ => continue,
        };
        if let Some(href) = entry.url.as_ref().or(entry.href.as_ref()).filter(|_| kinds.contains(kind)) {
            let nofollow = html::has_token(&entry.rel.0, "nofollow");
            capture.push(Link { nofollow, ..Link::new(&decode_references(&href.0), kind) });
        }
    }
    let is_refresh = |meta: &&Meta<'_>| meta.http_equiv.0.eq_ignore_ascii_case(b"refresh");
    for meta in html.head.metas.iter().filter(is_refresh).filter(|_| kinds.contains(LinkKind::Redirect)) {
        if let Some(href) = html::refresh_target(&decode_references(&meta.content.0)) {
            capture.push(Link::new(href, LinkKind::Redirect));
        }
    }
    report.tally.add(Counter::Pages, 1);
    report.tally.add(Counter::Framesets, is_frameset.into());
}

/// Files from before mid-2019 leave character references in URLs. Only those that end in a semicolon are
/// decoded, since in a later file `&copy` is plain text.
fn decode_references(href: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(href).map_or_else(|_| String::from_utf8_lossy(href), Cow::Borrowed);
    if !href.contains(&b';') {
        return text;
    }
    let mut pieces = text.split('&');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.find(|character: char| !character.is_ascii_alphanumeric() && character != '#');
        let length = name.filter(|&end| piece[end..].starts_with(';')).map_or(0, |end| end + 1);
        decoded.push_str(&htmlize::unescape_attribute(format!("&{}", &piece[..length])));
        decoded.push_str(&piece[length..]);
    }
    decoded.into()
}

/// A string whose bytes are not checked, because pages put lone surrogates into them. Of an array, the first.
#[derive(Default)]
struct Text<'a>(Cow<'a, [u8]>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
        Ok(Text(bytes.into()))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
        Ok(Text(bytes.to_vec().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Text<'de>, A::Error> {
        let first = array.next_element()?.unwrap_or_default();
        while array.next_element::<IgnoredAny>()?.is_some() {}
        Ok(first)
    }
}

/// The two HTTP headers that matter, in whatever letter case.
#[derive(Default)]
struct Headers<'a> {
    content_type: Text<'a>,
    location: Text<'a>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Headers<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(HeadersVisitor)
    }
}

struct HeadersVisitor;

impl<'de> Visitor<'de> for HeadersVisitor {
    type Value = Headers<'de>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("HTTP headers")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Headers<'de>, A::Error> {
        let mut headers = Headers::default();
        while let Some(Text(name)) = map.next_key()? {
            if name.eq_ignore_ascii_case(b"Content-Type") {
                headers.content_type = map.next_value()?;
            } else if name.eq_ignore_ascii_case(b"Location") {
                headers.location = map.next_value()?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(headers)
    }
}
