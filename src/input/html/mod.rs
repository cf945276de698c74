//! The links and the text of an HTML page.

#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod oracle;
mod scanner;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};
use scanner::{Element, Tag, scan};
pub(crate) use text::visible_text;

use crate::capture::{Capture, Kinds, Link, LinkKind};

/// Adds the page's base and its links of these kinds to `capture`. Returns whether it is a frameset.
pub(super) fn read_links(body: &[u8], content_type: &[u8], kinds: Kinds, capture: &mut Capture) -> bool {
    let declared =
        Encoding::for_bom(body).map(|(charset, _)| charset).or_else(|| charset_parameter(content_type));
    let mut charset = Charset { known: declared, body };
    let recoded;
    let mut body = body;
    if let Some(unscannable) = declared.filter(|declared| !declared.is_ascii_compatible()) {
        recoded = unscannable.decode(body).0;
        (body, charset.known) = (recoded.as_bytes(), Some(UTF_8));
    }
    let (mut has_base, mut is_frameset) = (false, false);
    scan(body, |tag| {
        is_frameset |= tag.element == Element::Frame;
        let (kind, attribute) = match tag.element {
            Element::Anchor => (LinkKind::Anchor, "href"),
            Element::Frame | Element::Iframe => (LinkKind::Frame, "src"),
            Element::Image => (LinkKind::Image, "src"),
            Element::Script => (LinkKind::Script, "src"),
            Element::Link => (LinkKind::Style, "href"),
            Element::Meta => (LinkKind::Redirect, "content"),
            Element::Base => {
                if let ([Some(href)], false) = (tag.values(["href"]), has_base) {
                    capture.base.push_str(&charset.decode(href));
                    has_base = true;
                }
                return;
            }
        };
        if !kinds.contains(kind) {
            return;
        }
        let [Some(value), rel, http_equiv] = tag.values([attribute, "rel", "http-equiv"]) else { return };
        let (rel, is_refresh) =
            (rel.unwrap_or_default(), has_token(http_equiv.unwrap_or_default(), "refresh"));
        let value = charset.decode(value);
        let href = match kind {
            LinkKind::Style => has_token(rel, "stylesheet").then_some(&*value),
            LinkKind::Redirect => refresh_target(&value).filter(|_| is_refresh),
            _ => Some(&*value),
        };
        if let Some(href) = href {
            capture.push(Link { nofollow: has_token(rel, "nofollow"), ..Link::new(href, kind) });
        }
    });
    is_frameset
}

/// Appends the whole page, as Unicode.
pub(super) fn decode(body: &[u8], content_type: &[u8], out: &mut String) {
    let declared = || charset_parameter(content_type).or_else(|| meta_charset(body));
    out.push_str(&declared().unwrap_or(UTF_8).decode(body).0);
}

/// A page's charset. Its `<meta>` is sought only when a link is not ASCII, which is rare.
struct Charset<'a> {
    known: Option<&'static Encoding>,
    body: &'a [u8],
}

impl Charset<'_> {
    fn decode<'a>(&mut self, value: &'a [u8]) -> Cow<'a, str> {
        let is_plain =
            value.iter().fold(true, |plain, &byte| plain & (byte > 0x1b) & (byte < 0x80) & (byte != b'&'));
        if let (true, Ok(text)) = (is_plain, str::from_utf8(value)) {
            return text.into();
        }
        let charset = if value.is_ascii() && !value.contains(&0x1b) {
            UTF_8
        } else {
            *self.known.get_or_insert_with(|| meta_charset(self.body).unwrap_or(UTF_8))
        };
        let text = charset.decode_without_bom_handling(value).0;
        htmlize::unescape_attribute(if value.contains(&0) {
            text.replace('\0', "\u{fffd}").into()
        } else {
            text
        })
    }
}

fn meta_charset(body: &[u8]) -> Option<&'static Encoding> {
    let declared = |tag: Tag<'_>| match tag.values(["charset", "content"]) {
        [Some(label), _] => Encoding::for_label_no_replacement(label),
        [None, content] => charset_parameter(content?),
    };
    let mut found = None;
    scan(body, |tag| {
        if found.is_none() && tag.element == Element::Meta {
            found = declared(tag);
        }
    });
    // A page whose `<meta>` can be read is not UTF-16, whatever it says.
    found.map(|charset| if charset == X_USER_DEFINED { WINDOWS_1252 } else { charset.output_encoding() })
}

fn charset_parameter(content_type: &[u8]) -> Option<&'static Encoding> {
    let start = content_type.windows(7).position(|word| word.eq_ignore_ascii_case(b"charset"))? + 7;
    let value = content_type[start..].trim_ascii_start().strip_prefix(b"=")?;
    let label = value.split(|byte| b"\"';, \t".contains(byte)).find(|label| !label.is_empty())?;
    Encoding::for_label_no_replacement(label)
}

pub(crate) fn has_token(list: &[u8], token: &str) -> bool {
    let mut tokens = list.split(|byte| byte.is_ascii_whitespace() || *byte == b',');
    list.len() >= token.len() && tokens.any(|listed| listed.eq_ignore_ascii_case(token.as_bytes()))
}

/// The URL in a refresh such as `0; url='/next'`.
pub(super) fn refresh_target(content: &str) -> Option<&str> {
    let content = content.trim_start();
    let after_delay =
        content.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let rest = after_delay.trim_start_matches([';', ',', ' ', '\t', '\n', '\r']);
    let named = rest.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"));
    let url = named.map_or(rest, |(_, url)| url.trim_start());
    let url = match url.chars().next()? {
        quote @ ('"' | '\'') => url[1..].split(quote).next()?,
        _ => url,
    };
    (after_delay.len() < content.len()).then_some(url)
}
