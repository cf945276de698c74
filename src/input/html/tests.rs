//! The scanner against html5gum, a conforming tokenizer, on pages put together from awkward pieces.

use html5gum::{DefaultEmitter, State, Token, Tokenizer};

use super::*;

const PIECES: &[&str] = &[
    "<a href=",
    "<a href=\"/x\">",
    "<A HREF='y'>",
    "<area href=z>",
    "<a ",
    "href",
    "=",
    "\"",
    "'",
    ">",
    ">",
    "/>",
    "/",
    "<",
    "</",
    " ",
    "\n",
    "\t",
    "b",
    "é",
    "&amp;",
    "&copy",
    "&#38",
    "&not=",
    "\0",
    "<!--",
    "-->",
    "--!>",
    "-",
    "<!",
    "<?",
    "<!DOCTYPE ",
    "<![CDATA[",
    "<script>",
    "<script",
    "</script>",
    "</SCRIPT ",
    "<style>",
    "</style>",
    "<title",
    "</title>",
    "<textarea>",
    "</textarea>",
    "<iframe>",
    "</iframe>",
    "<xmp>",
    "</xmp>",
    "<noembed>",
    "</noembed>",
    "<noscript>",
    "<noframes>",
    "<p class=",
    "</p ",
];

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

#[test]
fn scanner_equals_a_conforming_tokenizer() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut links = 0;
    for _ in 0..60_000 {
        let page: String = (0..random.usize(..24)).map(|_| *random.choice(PIECES).unwrap()).collect();
        let mut capture = Capture::default();
        read_links(page.as_bytes(), b"text/html", Kinds::from_iter([LinkKind::Anchor]), &mut capture);
        let hrefs: Vec<&str> = capture.links().map(|link| link.href).collect();
        assert_eq!(hrefs, conforming_hrefs(&page), "{page:?}");
        links += hrefs.len();
    }
    assert!(links > 5_000, "only {links} links were compared");
}

#[test]
fn refresh_targets() {
    assert_eq!(refresh_target("0; URL = '/next' x"), Some("/next"));
    assert_eq!(refresh_target("0.1;http://b.example/?a=1"), Some("http://b.example/?a=1"));
    assert_eq!(refresh_target("300"), None);
    assert_eq!(refresh_target("soon"), None);
}
