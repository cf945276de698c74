//! The shortcuts against the `url` crate, on addresses put together from awkward pieces.

use std::collections::BTreeMap;

use url::Url;

use super::canonical::{Base, Canonical, parse_absolute, trim};
use super::oracle::{check_link, general};
use super::*;

const STARTS: &[&str] = &[
    "", "", "", "/", "//", "http://", "https://", "https://", "HTTP://", "ftp://", "http:", "http:/",
    "mailto:", "../", "./", "../../", "?", "#", " ", "\\", "/\t/", "///",
];
const HOSTS: &[&str] = &[
    "",
    "a.example",
    "a.example",
    "www.a.example",
    "b.a.example",
    "xa.example",
    "b.co.uk",
    "co.uk",
    "A.Example",
    "a.example.",
    "a..example",
    ".a",
    "xn--grn-ioa.example",
    "xn--a.example",
    "r1---x.example",
    "grün.example",
    "_a.b-",
    "1.2.3.4",
    "0x7f.1",
    "a.0x",
    "a.1b",
    "[::1]",
    "u:p@a.example",
    "a.example:80",
    "a.example:443",
    "a.example:8080",
    "me.github.io",
    "github.io",
    "www.github.io",
    "github.com",
    "a.wordpress.com",
    "a.blogspot.co.uk",
    "google.com",
];
const PIECES: &[&str] = &[
    "/",
    "/",
    "/",
    "a",
    "bc",
    "x.html",
    ".",
    "..",
    "../",
    "./",
    ".a",
    "?",
    "#",
    "%",
    "%2e",
    "%2E",
    "%7e",
    "%2f",
    "%C3%A9",
    "%4",
    "%zz",
    "é",
    " ",
    "\t",
    "\n",
    "\\",
    "'",
    "\"",
    "<",
    "^",
    "|",
    "`",
    "{",
    "[",
    "]",
    ":",
    "@",
    "=",
    "&",
    ";",
    "~",
    "*",
    "!",
    "$",
    "(",
    "+",
    ",",
    "c:",
    "\u{7f}",
    "\0",
    "//",
    "/url?q=http://b.example/",
    "/web/2005/http://b.example/",
    "utm_id=1",
    "sessid=1",
];

/// The starts of links that the shortcuts treat differently.
const FORMS: [&str; 9] = ["http://", "https://", "//", "/", "?", "#", "../", "./", ""];

fn form(href: &str) -> &'static str {
    FORMS.into_iter().find(|form| href.starts_with(form)).unwrap()
}

fn address(random: &mut fastrand::Rng) -> String {
    // A long label moves what follows it across the edge of a vector.
    let label = if random.u8(..4) == 0 { "w".repeat(random.usize(..34)) } else { String::new() };
    let mut text = [STARTS, HOSTS].map(|pieces| *random.choice(pieces).unwrap()).join(&label);
    for _ in 0..random.usize(..7) {
        text.push_str(random.choice(PIECES).unwrap());
        if random.u8(..8) == 0 {
            text.push_str(&"w".repeat(random.usize(..50)));
        }
    }
    text
}

fn random_page(random: &mut fastrand::Rng) -> (String, Url) {
    loop {
        let page = address(random);
        if let Some(url) =
            parse_absolute(trim(&page).unwrap()).ok().filter(|url| general(Some(url.clone())).is_some())
        {
            return (page, url);
        }
    }
}

#[test]
fn absolute_shortcut_equals_the_url_crate() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut fast, mut taken) = (Canonical::default(), 0);
    for _ in 0..100_000 {
        let address = address(&mut random);
        let address = trim(&address).unwrap();
        if shortcut::absolute(address, &mut fast).is_some() {
            assert_eq!(Some(&fast), general(parse_absolute(address).ok()).as_ref(), "{address:?}");
            taken += 1;
        }
    }
    assert!(taken > 2_000, "only {taken} addresses took the shortcut");
}

#[test]
fn relative_shortcut_equals_the_url_crate() {
    let mut random = fastrand::Rng::with_seed(2);
    let (mut fast, mut taken, mut other_schemes) = (Canonical::default(), BTreeMap::new(), 0);
    for _ in 0..5_000 {
        let (page, _) = random_page(&mut random);
        let base = Base::new(&page, "");
        for _ in 0..30 {
            let href = address(&mut random);
            check_link(&Segmenter::default(), &page, &href);
            let href = trim(&href).unwrap();
            other_schemes += usize::from(shortcut::has_other_scheme(href));
            if shortcut::relative(href, base.canonical.as_ref(), &mut fast).is_some() {
                *taken.entry(form(href)).or_insert(0) += 1;
            }
        }
    }
    for form in FORMS {
        assert!(
            taken.get(form) > Some(&200),
            "too few links that start with {form:?} took the shortcut: {taken:?}"
        );
    }
    assert!(other_schemes > 2_000, "only {other_schemes} links were known by their scheme");
}

#[test]
fn what_is_surely_internal_is_internal() {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut target, mut relative, mut on_host, mut on_site) = (Segments::default(), 0, 0, 0);
    for _ in 0..5_000 {
        let options = SegmentOptions {
            fold_www: random.bool(),
            as_written: random.bool(),
            platforms: random.u8(..4) == 0,
            ..Default::default()
        };
        let segmenter = Segmenter::new(&options).unwrap();
        let (page, _) = random_page(&mut random);
        let declared = if random.bool() { address(&mut random) } else { String::new() };
        let mut source = Segments::default();
        segmenter.cut_page(&page, &mut source).unwrap();
        let base = source.base(&page, &declared);
        for _ in 0..30 {
            let (href, base) = (address(&mut random), random.bool().then_some(&base));
            if segmenter.is_surely_internal(&href, base, &source) {
                let cut = segmenter.cut_link(&href, base, &Segments::default(), &mut target);
                assert_eq!(cut, Ok(()), "{href:?} on {page:?}");
                assert_eq!(target.get(Level::Site), source.get(Level::Site), "{href:?} on {page:?}");
                match shortcut::after_scheme(&href) {
                    None => relative += 1,
                    Some(_) if target.get(Level::Domain) == source.get(Level::Domain) => on_host += 1,
                    Some(_) => on_site += 1,
                }
            }
        }
    }
    assert!(
        relative > 3_000 && on_host > 50 && on_site > 50,
        "the shortcut took only {relative} relative links, {on_host} to the host and {on_site} to the rest of the site"
    );
}

#[test]
fn normalising_twice_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(4);
    let segmenter = Segmenter::default();
    for _ in 0..30_000 {
        let address = address(&mut random);
        if let Ok(once) = segmenter.cut(&address) {
            let scheme = if once.get(Level::Url).contains(":80") { "https" } else { "http" };
            let twice = segmenter.cut(&format!("{scheme}://{}", once.get(Level::Url))).unwrap();
            assert_eq!(twice.get(Level::Url), once.get(Level::Url), "{address:?}");
        }
    }
}

#[test]
fn the_suffix_list_is_named_after_the_release_in_use() {
    let release = SUFFIX_LIST.rsplit(' ').next().unwrap();
    assert!(include_str!("../../Cargo.toml").contains(&format!("\"={release}\"")));
}

#[test]
fn a_url_near_another_is_cut_as_it_is_alone() {
    let labels =
        ["a", "www", "city", "kawasaki", "jp", "ck", "co", "uk", "com", "blogspot", "s3", "amazonaws", "xa"];
    let (mut random, mut near, mut covered) = (fastrand::Rng::with_seed(4), Segments::default(), 0);
    for _ in 0..40_000 {
        let options = SegmentOptions {
            fold_www: random.bool(),
            as_written: random.bool(),
            platforms: random.u8(..4) == 0,
            ..Default::default()
        };
        let segmenter = Segmenter::new(&options).unwrap();
        let ending = *random
            .choice(&[
                "com",
                "co.uk",
                "uk",
                "kawasaki.jp",
                "ck",
                "amazonaws.com",
                "blogspot.com",
                "github.io",
                "wordpress.com",
            ])
            .unwrap();
        let [one, other] = [(); 2].map(|()| {
            let mut host =
                Vec::from_iter((0..random.usize(..3)).map(|_| labels[random.usize(..labels.len())]));
            host.extend(random.bool().then_some("a").into_iter().chain([ending]));
            format!("http://{}/", host.join("."))
        });
        let (source, alone) = (segmenter.cut(&one).unwrap(), segmenter.cut(&other).unwrap());
        segmenter.cut_link(&other, None, &source, &mut near).unwrap();
        for level in [Level::Stld, Level::Site, Level::Url] {
            assert_eq!(near.get(level), alone.get(level), "{other} near {one}");
        }
        if segmenter.is_surely_internal(&other, None, &source) {
            assert_eq!(alone.get(Level::Site), source.get(Level::Site), "{other} near {one}");
            covered += usize::from(alone.get(Level::Domain) != source.get(Level::Domain));
        }
    }
    assert!(covered > 1_000, "only {covered} hosts were known by their site");
}
