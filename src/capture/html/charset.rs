//! A page's charset: that of its byte-order mark, else its header's, its `<meta>`'s, its XML declaration's, or a guess.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};
use memchr::{memchr, memmem};

use super::scanner::{Element, Tag, scan};
use crate::capture::escapes;
use crate::common::byte_block::{ByteBlock, WIDTH};

/// ISO-2022-JP leaves ASCII only after this byte.
const ESCAPE: u8 = 0x1b;
/// The detector is slow, so it sees only this much from the first byte that is not ASCII.
const DETECTED_BYTES: usize = 256 << 10;

/// Finds the charset only when it matters, since most pages have none but ASCII links.
pub(super) struct Charset<'a> {
    known: Option<&'static Encoding>,
    /// The page's own, if its bytes have been turned into UTF-8.
    decoded_from: Option<&'static Encoding>,
    body: &'a [u8],
    has_seen_every_meta: bool,
}

impl<'a> Charset<'a> {
    pub fn new(body: &'a [u8], content_type: &[u8]) -> Charset<'a> {
        let marked = Encoding::for_bom(body).map(|(charset, _)| charset);
        let known = marked.or_else(|| in_header(content_type)).or(match body {
            [b'<', 0, b'?', 0, b'x', 0, ..] => Some(UTF_16LE),
            [0, b'<', 0, b'?', 0, b'x', ..] => Some(UTF_16BE),
            _ => None,
        });
        Charset { known, decoded_from: None, body, has_seen_every_meta: false }
    }

    /// For the text of a page that has been decoded from this charset.
    pub fn decoded(from: &'static Encoding) -> Charset<'a> {
        Charset { known: Some(UTF_8), decoded_from: Some(from), body: &[], has_seen_every_meta: true }
    }

    /// Takes in the page's next `<meta>`.
    pub fn see(&mut self, meta: Tag<'_>) {
        self.known = self.known.or_else(|| in_meta(meta));
    }

    /// Says that every `<meta>` has been seen, and settles the charset if it may be one that cannot be scanned.
    pub fn end_scan(&mut self) {
        self.has_seen_every_meta = true;
        self.known = self.known.or_else(|| in_xml_declaration(self.body));
        if self.known.is_none() && memchr(ESCAPE, self.body).is_some() {
            self.get();
        }
    }

    /// The charset, if it is known to be one in which a byte such as `<` may be part of another character.
    pub fn unscannable(&self) -> Option<&'static Encoding> {
        self.known.filter(|known| !known.is_ascii_compatible())
    }

    pub fn get(&mut self) -> &'static Encoding {
        let body = self.body;
        if self.known.is_none() && !self.has_seen_every_meta {
            scan(body, |tag| {
                if matches!(tag.element, Element::Meta | Element::MetaWithoutScripts) {
                    self.see(tag);
                }
            });
        }
        self.known.get_or_insert_with(|| in_xml_declaration(body).unwrap_or_else(|| guess(body)))
    }

    /// An attribute's value as the address that a browser would ask for.
    #[inline]
    pub fn address<'v>(&mut self, value: &'v [u8]) -> Cow<'v, str> {
        escapes::with_query_in(self.decode(value), || self.decoded_from.unwrap_or_else(|| self.get()))
    }

    /// An attribute's value as Unicode, without character references.
    pub fn decode<'v>(&mut self, value: &'v [u8]) -> Cow<'v, str> {
        let is_unusual = |at| ByteBlock::at(value, at).within([0, b'&'], [(0x80, 0xff)]) != 0;
        if !(0..value.len()).step_by(WIDTH).any(is_unusual)
            && let Ok(text) = str::from_utf8(value)
        {
            return text.into();
        }
        let charset = if value.is_ascii() { UTF_8 } else { self.get() };
        let text = charset.decode_without_bom_handling(value).0;
        htmlize::unescape_attribute(if value.contains(&0) {
            text.replace('\0', "\u{fffd}").into()
        } else {
            text
        })
    }
}

pub(crate) fn in_header(content_type: &[u8]) -> Option<&'static Encoding> {
    let label = content_type.split(|&byte| byte == b';').skip(1).find_map(|parameter| {
        let (name, rest) = parameter.trim_ascii_start().split_at_checked("charset".len())?;
        name.eq_ignore_ascii_case(b"charset").then(|| after_equals(rest))?
    })?;
    Encoding::for_label(quoted(label).unwrap_or(label))
}

fn in_meta(meta: Tag<'_>) -> Option<&'static Encoding> {
    let [label, http_equiv, content] = meta.values(["charset", "http-equiv", "content"]);
    let content =
        content.filter(|_| http_equiv.is_some_and(|name| name.eq_ignore_ascii_case(b"content-type")));
    let charset = label.and_then(Encoding::for_label).or_else(|| in_content(content?))?;
    Some(if charset == X_USER_DEFINED { WINDOWS_1252 } else { unless_utf_16(charset) })
}

fn in_content(content: &[u8]) -> Option<&'static Encoding> {
    let words = content.windows("charset".len()).enumerate();
    let mut names = words.filter(|(_, word)| word.eq_ignore_ascii_case(b"charset"));
    let value = names.find_map(|(at, name)| after_equals(&content[at + name.len()..]))?;
    let bare = || value.split(|&byte| byte == b';' || byte.is_ascii_whitespace()).next();
    Encoding::for_label(quoted(value).or_else(bare)?)
}

fn in_xml_declaration(body: &[u8]) -> Option<&'static Encoding> {
    let rest = body.strip_prefix(b"<?xml")?;
    let declaration = &rest[..memchr(b'>', rest)?];
    let after_name = memmem::find(declaration, b"encoding")? + "encoding".len();
    Encoding::for_label(quoted(after_equals(&declaration[after_name..])?)?).map(unless_utf_16)
}

/// A page whose declaration can be read as ASCII is not UTF-16, whatever it says.
fn unless_utf_16(charset: &'static Encoding) -> &'static Encoding {
    if charset == UTF_16LE || charset == UTF_16BE { UTF_8 } else { charset }
}

fn after_equals(text: &[u8]) -> Option<&[u8]> {
    text.trim_ascii_start().strip_prefix(b"=").map(<[u8]>::trim_ascii_start)
}

fn quoted(text: &[u8]) -> Option<&[u8]> {
    let [quote @ (b'"' | b'\''), rest @ ..] = text else { return None };
    Some(&rest[..memchr(*quote, rest)?])
}

fn guess(body: &[u8]) -> &'static Encoding {
    // The detector says the same of such a page, but takes longer than all the rest of reading it.
    if memchr(ESCAPE, body).is_none() && str::from_utf8(body).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    // The end is not announced, since an archive may have cut the page within a character.
    detector.feed(&body[..body.len().min(Encoding::ascii_valid_up_to(body) + DETECTED_BYTES)], false);
    detector.guess(None, Utf8Detection::Allow)
}
