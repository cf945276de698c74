//! The links and the text of an HTML page.

mod anchors;
mod charset;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod oracle;
mod scanner;
#[cfg(test)]
mod tests;
mod text;

use anchors::Anchors;
use charset::Charset;
use scanner::{Element, scan};
pub(crate) use text::visible_text;

use crate::capture::{Capture, Details, Extra, Form, Kinds, Link, LinkKind};

/// What is learnt of a page, besides what its capture holds.
#[derive(Default)]
pub(crate) struct Page {
    pub is_frameset: bool,
}

/// Gives `capture` the page's base, its links of these kinds, and its text if that is asked for.
///
/// `None` for the few charsets, such as ISO-2022-KR, that browsers refuse to decode.
pub(crate) fn read(body: &[u8], content_type: &[u8], kinds: Kinds, capture: &mut Capture) -> Option<Page> {
    let (mut charset, mut page) = (Charset::new(body, content_type), Page::default());
    if charset.unscannable().is_none() {
        page = read_links(body, &mut charset, kinds, capture);
        charset.end_scan();
    }
    if let Some(unscannable) = charset.unscannable() {
        capture.clear_links();
        if unscannable == encoding_rs::REPLACEMENT {
            return None;
        }
        page = read_links(unscannable.decode(body).0.as_bytes(), &mut Charset::utf_8(), kinds, capture);
    }
    if kinds.has_text() {
        capture.text.push_str(&charset.get().decode(body).0);
        capture.form = Form::Html;
    }
    Some(page)
}

fn read_links(body: &[u8], charset: &mut Charset<'_>, kinds: Kinds, capture: &mut Capture) -> Page {
    let (mut has_base, mut is_frameset) = (false, false);
    let anchors = if kinds.has(Extra::Anchors) { anchors::find(body) } else { Anchors::default() };
    scan(body, |tag| {
        is_frameset |= tag.element == Element::Frame;
        let (kind, attribute) = match tag.element {
            Element::Anchor => (LinkKind::Anchor, "href"),
            Element::SvgAnchor if tag.values(["href"]) == [None] => (LinkKind::Anchor, "xlink:href"),
            Element::SvgAnchor => (LinkKind::Anchor, "href"),
            Element::Frame | Element::Iframe => (LinkKind::Frame, "src"),
            Element::Image => (LinkKind::Image, "src"),
            Element::Script => (LinkKind::Script, "src"),
            Element::Link => {
                if kinds.has(Extra::Canonical)
                    && capture.canonical.is_empty()
                    && let [Some(href), Some(rel)] = tag.values(["href", "rel"])
                    && has_token(rel, "canonical")
                {
                    capture.canonical.push_str(&charset.decode(href));
                }
                (LinkKind::Style, "href")
            }
            Element::Meta => {
                charset.see(tag);
                (LinkKind::Redirect, "content")
            }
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
        if (kind == LinkKind::Style && !has_token(rel, "stylesheet"))
            || (kind == LinkKind::Redirect && !is_refresh)
        {
            return;
        }
        let value = charset.decode(value);
        let href = if kind == LinkKind::Redirect { refresh_target(&value) } else { Some(&*value) };
        if let Some(href) = href {
            capture.push(Link { nofollow: has_token(rel, "nofollow"), ..Link::new(href, kind) });
            if kinds.has(Extra::Anchors) {
                let (anchor, rel) = (anchors.text_of(tag, charset), charset.decode(rel));
                capture.describe_last(Details { anchor: &anchor, rel: &rel, target_status: 0 });
            }
        }
    });
    Page { is_frameset }
}

pub(crate) fn has_token(list: &[u8], token: &str) -> bool {
    let mut tokens = list.split(|byte| byte.is_ascii_whitespace() || *byte == b',');
    list.len() >= token.len() && tokens.any(|listed| listed.eq_ignore_ascii_case(token.as_bytes()))
}

/// The URL in a refresh such as `0; url='/next'`.
pub(crate) fn refresh_target(content: &str) -> Option<&str> {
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
    (after_delay.len() < content.len() && rest.len() < after_delay.len()).then_some(url)
}
