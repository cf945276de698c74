//! Which links a page has, and where they lead.

use crate::support::{HTML, page, response, run, targets};

#[track_caller]
fn check(html: &str, expected: &[&str]) {
    assert_eq!(targets(page(html)), expected);
}

#[test]
fn a_meta_charset_is_honoured_however_late() {
    for padding in [0, 2000] {
        let declare = |charset| format!("{}<meta charset={charset}>", " ".repeat(padding)).into_bytes();
        let latin = page([&b"<a href='/caf\xe9'>"[..], &declare("windows-1252")].concat());
        let unicode = page([&declare("utf-8")[..], "<a href='/café'>".as_bytes()].concat());
        assert_eq!(targets([latin, unicode].concat()), ["a.example/caf%C3%A9"; 2]);
    }
}

#[test]
fn elements_that_hide_links_and_those_that_do_not() {
    check("<svg><title/></svg><a href=/1><noframes><a href=/2></noframes>", &["a.example/1", "a.example/2"]);
    check(
        "<script>'<a href=/1>'</script><!-- <a href=/2> --><noscript><a href=/3></noscript>",
        &["a.example/3"],
    );
    check("<select><style></style></select><a href=/1>", &["a.example/1"]);
    for name in ["style", "title", "textarea", "iframe", "noembed", "xmp"] {
        check(&format!("<{name}><a href=/1></{name}><area href=/2>"), &["a.example/2"]);
    }
}

#[test]
fn relative_links() {
    let file = response(
        "https://a.example/d/p.html",
        "2024-03-15",
        HTML,
        "<a href=q.html><a href=../r><a href='?n=2'>",
    );
    assert_eq!(targets(file), ["a.example/d/q.html", "a.example/r", "a.example/d/p.html?n=2"]);
}

#[test]
fn the_first_base_governs_every_link() {
    let html = r#"<a href="till"><base href="/shop/"><base href="https://z.example/"><a href="cart">"#;
    check(html, &["a.example/shop/till", "a.example/shop/cart"]);
}

#[test]
fn character_references() {
    check(
        "<a href='/s?a=1&amp;b=2'><a href='/s?a=1&#38;b=2'><a href='/s?a=1&b=2'>",
        &["a.example/s?a=1&b=2"; 3],
    );
    check("<a href='/s?id=4&region=n&copy=1'>", &["a.example/s?id=4&region=n&copy=1"]);
}

#[test]
fn letter_case_white_space_and_backslashes() {
    check(
        "<A HREF=HTTP://B.EXAMPLE/Map><a\nhref='http://b.example/map'>",
        &["b.example/Map", "b.example/map"],
    );
    check("<a href='  http://b.exa\tmple/x\ny  '>", &["b.example/xy"]);
    check(r"<a href='http://b.example\dir\x.htm'>", &["b.example/dir/x.htm"]);
}

#[test]
fn each_kind_of_link() {
    let html = "<a href=//anchor.fi><iframe src=//frame.fi></iframe><img src=//image.fi><script src=//script.fi></script>\
                <link rel=stylesheet href=//style.fi><link rel=icon href=//icon.fi>";
    let moved =
        response("https://a.example/old", "2024-03-15", "HTTP/1.1 301 Moved\nLocation: //redirect.fi", "");
    let file = [page(html), moved].concat();
    for kind in ["anchor", "frame", "image", "script", "style", "redirect"] {
        assert_eq!(run(&format!("links --to site --kinds {kind}"), &file).rows(), [format!("{kind}.fi 1")]);
    }
    let refresh = page("<meta http-equiv=Refresh content='0; URL=//b.fi'>");
    assert_eq!(run("links --to site --kinds anchor,redirect", refresh).rows(), ["b.fi 1"]);
}
