//! The scanner against html5gum, a conforming tokenizer.

use html5gum::{DefaultEmitter, State, Token, Tokenizer};

use crate::capture::{Capture, Kinds, LinkKind};

/// What the tokenizer finds on a page.
#[derive(Default)]
pub(crate) struct Found {
    pub hrefs: Vec<String>,
    pub base: Option<String>,
    /// How many of the links are an `xlink:href`.
    pub xlinks: usize,
    pub bases_in_templates: usize,
}

/// Returns what was compared.
pub(crate) fn check_page(page: &str) -> Found {
    let (mut capture, found) = (Capture::default(), tokenize(page));
    let kinds = Kinds::from_iter([LinkKind::Anchor]);
    assert!(super::read(page.as_bytes(), b"text/html; charset=utf-8", kinds, &mut capture).is_some());
    // A tokenizer turns each carriage return into a line feed, and an address passes over both.
    let plain = |href: &str| href.replace(['\r', '\n'], "");
    let hrefs: Vec<String> = capture.links().map(|link| plain(link.href)).collect();
    assert_eq!(hrefs, Vec::from_iter(found.hrefs.iter().map(|href| plain(href))), "{page:?}");
    assert_eq!(plain(&capture.base), plain(found.base.as_deref().unwrap_or_default()), "{page:?}");
    found
}

fn tokenize(page: &str) -> Found {
    let mut tokenizer = Tokenizer::new_with_emitter(page, DefaultEmitter::default());
    let (mut found, mut svgs, mut templates) = (Found::default(), 0_usize, 0_usize);
    while let Some(Ok(token)) = tokenizer.next() {
        let tag = match token {
            Token::StartTag(tag) => tag,
            Token::EndTag(tag) => {
                svgs = svgs.saturating_sub((&tag.name[..] == b"svg").into());
                templates = templates.saturating_sub((&tag.name[..] == b"template").into());
                continue;
            }
            _ => continue,
        };
        let value =
            |name: &[u8]| tag.attributes.get(name).map(|value| String::from_utf8_lossy(value).into_owned());
        match &tag.name[..] {
            b"a" if svgs > 0 && value(b"href").is_none() => {
                found.xlinks += usize::from(value(b"xlink:href").is_some());
                found.hrefs.extend(value(b"xlink:href"));
            }
            b"a" | b"area" => found.hrefs.extend(value(b"href")),
            b"base" if templates > 0 => found.bases_in_templates += 1,
            b"base" => found.base = found.base.or(value(b"href")),
            _ if tag.self_closing => {}
            b"svg" => svgs += 1,
            b"template" => templates += 1,
            b"script" => tokenizer.set_state(State::ScriptData),
            b"title" | b"textarea" => tokenizer.set_state(State::RcData),
            b"style" | b"xmp" | b"iframe" | b"noembed" => tokenizer.set_state(State::RawText),
            _ => {}
        }
    }
    found
}
