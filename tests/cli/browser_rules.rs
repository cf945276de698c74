//! A page is what a browser would take for one: its head, type, codings and charset.

use std::io::Read;

use encoding_rs::{Encoding, ISO_2022_JP, KOI8_R, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

use crate::server::{Server, send};
use crate::support::{Folder, HTML, gzip, page, record, response, run, targets};

const LINK: &str = "<a href=//b.example/>";
const URL: &str = "https://a.example/d/p";
const DATE: &str = "2024-03-15";

fn with_head(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    response(URL, DATE, head, body)
}

fn arc(head: &str, body: &str) -> String {
    let block = if head.is_empty() { body.to_owned() } else { format!("{head}\n\n{body}") };
    format!(
        "filedesc://a.arc 0.0.0.0 20240315120000 text/plain 0\n\n{URL} 192.0.2.1 20240315120000 no-type {}\n{block}\n",
        block.len()
    )
}

#[track_caller]
fn is_page(file: impl AsRef<[u8]>) -> bool {
    run("urls --total", file).exits(0).out == "1\n"
}

fn encoded(charset: &'static Encoding, text: &str) -> Vec<u8> {
    charset.encode(text).0.into_owned()
}

#[test]
fn interim_heads_are_passed_over() {
    let interim = "HTTP/1.1 100 Continue\n\n\nHTTP/1.1 103 Early Hints\nContent-Type: image/png\n\n";
    let head = format!("{interim}{HTML}");
    assert_eq!(targets(with_head(&head, LINK)), ["b.example/"]);
    assert_eq!(targets(arc(&head, LINK)), ["b.example/"]);
    assert!(!is_page(with_head(&format!("{interim}HTTP/1.1 404 Gone\nContent-Type: text/html"), LINK)));
    assert!(!is_page(with_head("HTTP/1.1 101 Switching Protocols\nContent-Type: text/html", LINK)));
}

#[test]
fn a_body_without_a_type_is_sniffed() {
    let typed = |fields: &str, body: &[u8]| with_head(&format!("HTTP/1.1 200 OK\n{fields}"), body);
    for unknown in ["", "*/*", "unknown/unknown", "Application/Unknown", "html", "; charset=utf-8"] {
        assert!(is_page(typed(&format!("Content-Type: {unknown}"), b"\n <HTML>")), "{unknown}");
    }
    assert!(is_page(typed("Content-Encoding: gzip", &gzip(b"<!doctype html>"))));
    for body in ["text <a href=x>", "<article>", "%PDF-1.4", "<?xml version='1.0'?><rss>", ""] {
        assert!(!is_page(typed("Server: x", body.as_bytes())), "{body}");
    }
    for fields in ["X-Content-Type-Options: nosniff", "Content-Type: text/plain"] {
        assert!(!is_page(typed(fields, LINK.as_bytes())), "{fields}");
    }
    assert!(is_page(arc("HTTP/1.0 200 OK", LINK)) && is_page(arc("", LINK)) && !is_page(arc("", "text")));
    for kind in ["resource", "response"] {
        assert!(is_page(record(kind, URL, DATE, "", LINK.as_bytes())), "{kind}");
    }
}

#[test]
fn the_last_valid_type_holds() {
    for (types, expected) in [
        ("text/plain\nContent-Type: text/html", true),
        ("text/plain, text/html", true),
        ("text/html, */*, nonsense", true),
        ("text/html; note=\"a, text/plain\"", true),
        ("text/html\nContent-Type: image/png", false),
    ] {
        assert_eq!(
            is_page(with_head(&format!("HTTP/1.1 200 OK\nContent-Type: {types}"), "")),
            expected,
            "{types}"
        );
    }
}

#[test]
fn the_archive_corrects_the_type() {
    for (identified, served, expected) in [
        ("application/xhtml+xml", "application/octet-stream", true),
        ("TEXT/HTML; charset=UTF-8", "", true),
        ("text/plain", "text/html", true),
        ("text/x-php", "text/html", true),
        ("application/vnd.google-earth.kml+xml", "text/html", true),
        ("application/pdf", "text/html", false),
        ("image/jpeg", "text/html", false),
        ("application/gzip", "text/html", false),
        ("application/gzip", "text/html\r\nContent-Encoding: gzip", true),
    ] {
        let field = format!("WARC-Identified-Payload-Type: {identified}\r\n");
        let block = format!("HTTP/1.1 200 OK\r\nContent-Type: {served}\r\n\r\ntext");
        let file = record("response", URL, DATE, &field, block.as_bytes());
        assert_eq!(is_page(file), expected, "{identified} and {served}");
    }
    let fields = "Content-Type: text/plain\r\nWARC-Identified-Payload-Type: text/html\r\n";
    assert!(is_page(record("resource", URL, DATE, fields, b"text")));
}

#[test]
fn the_refresh_header_is_a_redirect() {
    let redirects = |file: Vec<u8>| run("extract --kinds redirect --internal keep", file).rows();
    let (head, based) = (format!("{HTML}\nrefresh: 5;URL='next'"), "<base href=//z.example/>");
    let wat = format!(
        r#"{{"Envelope":{{"WARC-Header-Metadata":{{"WARC-Target-URI":"{URL}"}},"Payload-Metadata":{{"HTTP-Response-Metadata":
        {{"Response-Message":{{"Status":"200"}},"Headers":{{"Refresh":["5;URL='next'"]}},"HTML-Metadata":{{"Head":{{"Base":"//z.example/"}}}}}}}}}}}}"#
    );
    for file in [
        with_head(&head, based),
        arc(&head, based).into_bytes(),
        record("metadata", URL, DATE, "Content-Type: application/json\r\n", wat.as_bytes()),
        with_head("HTTP/1.1 200 OK\nContent-Type: text/plain\nRefresh: 0, next", ""),
        with_head("HTTP/1.1 302 Found\nLocation: next\nRefresh: 0; url=other", ""),
    ] {
        assert_eq!(redirects(file), ["a.example/d/p a.example/d/next"]);
    }
    assert!(redirects(with_head(&format!("{HTML}\nRefresh: 30"), "")).is_empty());
    assert!(redirects(with_head("HTTP/1.1 304 Not Modified\nRefresh: 0; url=next", "")).is_empty());
    assert!(targets(with_head(&head, "")).is_empty());
}

#[test]
fn codings_may_be_repeated_and_listed() {
    let brotli = |plain: &[u8]| {
        let mut coded = Vec::new();
        brotli::CompressorReader::new(plain, 4096, 5, 20).read_to_end(&mut coded).unwrap();
        coded
    };
    let plain = format!("{LINK}{}", "<p>Some text.".repeat(20)).into_bytes();
    let once = gzip(&plain);
    let chunked = [format!("{:x}\r\n", once.len()).as_bytes(), &once, b"\r\n0\r\n\r\n"].concat();
    for (fields, body) in [
        ("gzip\nContent-Encoding: gzip", gzip(&once)),
        ("gzip\nContent-Encoding: gzip", once.clone()),
        ("GZIP,, identity, x-gzip", gzip(&once)),
        ("gzip, BR", brotli(&once)),
        ("br, gzip", brotli(&once)),
        ("br, br", brotli(&plain)),
        ("identity\nTransfer-Encoding: gzip, chunked", chunked.clone()),
        ("gzip\nTransfer-Encoding: chunked\nTransfer-Encoding: chunked", chunked),
    ] {
        let file = with_head(&format!("{HTML}\nContent-Encoding: {fields}"), body);
        assert_eq!(targets(file), ["b.example/"], "{fields}");
    }
    for body in [gzip(&once), b"\x00\x01\x02".to_vec()] {
        run("links", with_head(&format!("{HTML}\nContent-Encoding: gzip"), body)).says("1 unread pages");
    }
}

#[test]
fn a_charset_is_declared_only_as_the_standard_says() {
    for (parameters, start, charset) in [
        ("; charset=\"KOI8-R\"", "<meta charset=utf-8>", KOI8_R),
        ("; charset=koi8-r\nContent-Type: text/html", "", KOI8_R),
        ("; charset=koi8-r", "\u{feff}", UTF_8),
        ("; x-charset=koi8-r", "", UTF_8),
        ("; charset=nonsense", "<meta charset=nonsense><meta charset=koi8-r><meta charset=utf-8>", KOI8_R),
        ("", "<meta content=\"charset; CHARSET = 'koi8-r'\" HTTP-EQUIV=Content-Type>", KOI8_R),
        ("", "<meta name=description content='On charset=koi8-r'><meta charset=utf-8>", UTF_8),
        ("", "<meta content='text/html; charset=koi8-r'>", UTF_8),
        ("", "<!-- <meta charset=koi8-r> -->", UTF_8),
        ("", "<meta charset=utf-16>", UTF_8),
        ("", "<?xml version='1.0' encoding = 'koi8-r'?>", KOI8_R),
        ("", "<?xml version='1.0' encoding='koi8-r'?><meta charset=windows-1251>", WINDOWS_1251),
        ("", "<?xml version='1.0' encoding='UTF-16'?>", UTF_8),
        ("", "<?xml version='1.0'?><p encoding='koi8-r'>", UTF_8),
    ] {
        let file =
            with_head(&format!("{HTML}{parameters}"), encoded(charset, &format!("{start}<a href=/я>")));
        assert_eq!(targets(file), ["a.example/%D1%8F"], "{parameters} {start}");
    }
    assert_eq!(targets(page(b"<meta charset=x-user-defined><a href=/\xe9>")), ["a.example/%C3%A9"]);
    let file = with_head(&format!("{HTML}; charset=x-user-defined"), b"<a href=/\xe9>");
    assert_eq!(targets(file), ["a.example/%EF%9F%A9"]);
}

#[test]
fn charsets_that_are_not_ascii_compatible() {
    // In ISO-2022-JP, these characters start with the bytes `<B` and `<L`.
    let html = "<p>実験<a href=//b.example/><p>写真<a href=/実>";
    let expected = ["b.example/", "a.example/%E5%AE%9F"];
    for (parameters, start) in [
        ("; charset=iso-2022-jp", ""),
        ("", "<title>実験</title><meta charset=csISO2022JP>"),
        ("", "<?xml version=\"1.0\" encoding=\"ISO-2022-JP\"?>"),
        ("", ""),
    ] {
        let file = with_head(&format!("{HTML}{parameters}"), encoded(ISO_2022_JP, &format!("{start}{html}")));
        assert_eq!(targets(file), expected, "{parameters} {start}");
    }
    for (name, bytes) in [("le", u16::to_le_bytes as fn(u16) -> [u8; 2]), ("be", u16::to_be_bytes)] {
        let label = format!("; charset=utf-16{name}");
        for (parameters, start) in [("", "\u{feff}"), ("", "<?xml version='1.0'?>"), (&label, "")] {
            let body = Vec::from_iter(format!("{start}{html}").encode_utf16().flat_map(bytes));
            assert_eq!(targets(with_head(&format!("{HTML}{parameters}"), body)), expected, "{name} {start}");
        }
    }
    let in_header = with_head(&format!("{HTML}; charset=hz-gb-2312"), LINK);
    let refused = [in_header, page(format!("{LINK}<meta charset=iso-2022-kr>"))].concat();
    assert_eq!(run("links --total", refused).says("2 unread pages").out, "0\n");
}

#[test]
fn an_undeclared_charset_is_detected() {
    for (charset, html, expected) in [
        (WINDOWS_1251, "<p>Это страница о погоде в нашем городе. <a href=/я>", "%D1%8F"),
        (SHIFT_JIS, "<p>これは日本語で書かれたページです。<a href=/実>", "%E5%AE%9F"),
        (WINDOWS_1252, "<p>Un café très fréquenté. <a href=/é>", "%C3%A9"),
        (UTF_8, "<a href=/é>", "%C3%A9"),
    ] {
        assert_eq!(targets(page(encoded(charset, html))), [format!("a.example/{expected}")]);
    }
    assert_eq!(targets(page(b"<a href=/\xc3\xa9> cut within \xc3")), ["a.example/%C3%A9"]);
}

#[test]
fn templates_and_svg() {
    let html = "<template><template></template><base href=//no.example></TEMPLATE><base href=/b/><a href=x>";
    assert_eq!(targets(page(html)), ["a.example/b/x"]);
    let html = "<a xlink:href=no><svg><svg></svg><a XLINK:HREF=1><a xlink:href=no href=2></svg><svg/><a xlink:href=no>";
    assert_eq!(targets(page(html)), ["a.example/1", "a.example/2"]);
}

#[test]
fn the_crawler_reads_pages_by_the_same_rules() {
    let server = Server::new(|request, socket| match request.path.as_str() {
        "/" => send(socket, "200 OK", "<html><svg><a xlink:href=/svg></svg>"),
        "/svg" => send(socket, "200 OK\nContent-Type: text/html\nRefresh: 0; url=/next", ""),
        "/next" => {
            send(socket, "200 OK\nContent-Type: text/html", encoded(ISO_2022_JP, "実験<a href=/last>"))
        }
        _ => send(socket, "404 Not Found", ""),
    });
    Folder::new().run(&format!("crawl {} -o out.warc.gz --delay 0", server.url)).exits(0);
    let paths = Vec::from_iter(server.requests().into_iter().map(|request| request.path));
    assert_eq!(paths, ["/robots.txt", "/", "/svg", "/next", "/last"]);
}

#[test]
fn text_is_scored_alike_in_any_charset() {
    let html = format!("<p>{}", "Это страница о погоде в нашем городе, и её читают каждый день. ".repeat(30));
    let expected = run("pages", with_head(HTML, &html)).column("entropy").concat();
    assert!(!expected.is_empty());
    let file = with_head("HTTP/1.1 200 OK", encoded(WINDOWS_1251, &html));
    assert_eq!(run("pages", file).column("entropy"), [expected]);
}
