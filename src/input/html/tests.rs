//! The scanner on pages put together from awkward pieces.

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

#[test]
fn scanner_equals_a_conforming_tokenizer() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut links = 0;
    for _ in 0..60_000 {
        let page: String = (0..random.usize(..24)).map(|_| *random.choice(PIECES).unwrap()).collect();
        links += oracle::check_page(&page);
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
