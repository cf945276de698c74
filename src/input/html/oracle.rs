//! The scanner against html5gum, a conforming tokenizer.

use html5gum::{DefaultEmitter, State, Token, Tokenizer};

use super::read_links;
use crate::capture::{Capture, Kinds, LinkKind};

/// Returns how many links were compared.
pub(crate) fn check_page(page: &str) -> usize {
    let mut capture = Capture::default();
    read_links(
        page.as_bytes(),
        b"text/html; charset=utf-8",
        Kinds::from_iter([LinkKind::Anchor]),
        &mut capture,
    );
    // A tokenizer turns each carriage return into a line feed, and an address passes over both.
    let plain = |href: &str| href.replace(['\r', '\n'], "");
    let hrefs: Vec<String> = capture.links().map(|link| plain(link.href)).collect();
    assert_eq!(hrefs, Vec::from_iter(conforming_hrefs(page).iter().map(|href| plain(href))), "{page:?}");
    hrefs.len()
}

fn conforming_hrefs(page: &str) -> Vec<String> {
    let mut tokenizer = Tokenizer::new_with_emitter(page, DefaultEmitter::default());
    let mut hrefs = Vec::new();
    while let Some(Ok(token)) = tokenizer.next() {
        let Token::StartTag(tag) = token else { continue };
        match &tag.name[..] {
            b"a" | b"area" => {
                let href = tag.attributes.get(&b"href"[..]);
                hrefs.extend(href.map(|href| String::from_utf8_lossy(href).into_owned()));
            }
            _ if tag.self_closing => {}
            b"script" => tokenizer.set_state(State::ScriptData),
            b"title" | b"textarea" => tokenizer.set_state(State::RcData),
            b"style" | b"xmp" | b"iframe" | b"noembed" => tokenizer.set_state(State::RawText),
            _ => {}
        }
    }
    hrefs
}
