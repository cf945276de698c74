//! The worked examples of docs/method.md, and the default counting levels.

use crate::support::{run, table};

const LINKS: &str = "
    www.wlv.ac.uk/search/info.html       www.google.com/about.html
    www.wlv.ac.uk/search/info.html       video.google.com/
    www.scit.wlv.ac.uk/resources.html    www.google.com/
    www.wlv.ac.uk/search/resources.html  www.msn.co.uk/
    www.bham.ac.uk/help/search.html      video.google.com/";

#[test]
fn urls_example() {
    let urls = "www.scit.wlv.ac.uk/~jphb/#Middle\nvldb99.scit.wlv.ac.uk/\nwww.scit.wlv.ac.uk/users.html\nwww.netscape.com/";
    assert_eq!(run("urls --level tld --count domain", urls).out, "segment\tcount\nuk\t2\ncom\t1\n");
}

#[test]
fn links_example() {
    assert_eq!(run("links --count site-domain --to tld", table(LINKS)).out, "target\tcount\ncom\t3\nuk\t1\n");
    assert_eq!(
        run("links --count site-domain --to tld --from site", table(LINKS)).out,
        "source\ttarget\tcount\nwlv.ac.uk\tcom\t2\nbham.ac.uk\tcom\t1\nwlv.ac.uk\tuk\t1\n"
    );
    assert_eq!(
        run("colinks --count site-domain --level stld", table(LINKS)).out,
        "a\tb\tcount\tconnectors\nco.uk\tcom\t2\t1\n"
    );
}

#[test]
fn connectors_example() {
    let pages = ["wlv.ac.uk/1", "wlv.ac.uk/2", "ox.ac.uk/", "db.dk/"];
    let links = table(&pages.map(|page| format!("{page} abo.fi/ csic.es/1 csic.es/2 usal.es/\n")).concat());
    assert_eq!(run("colinks --level tld --count page-page --connector page", &links).rows(), ["es fi 12 4"]);
    assert_eq!(run("colinks --level tld --count site-site", &links).rows(), ["es fi 6 3"]);

    let links = table("wlv.ac.uk abo.fi\nox.ac.uk usal.es");
    assert_eq!(run("colinks --level tld --count site-site --connector tld", &links).rows(), ["es fi 1 1"]);
    let apart = run("colinks --level tld --count site-site --connector site", &links);
    assert!(apart.says("the result is empty: no connector joins").rows().is_empty());
}

#[test]
fn default_counting_levels() {
    for (command, counting) in [
        ("urls --level tld", "site"),
        ("urls --level stld", "site"),
        ("urls", "page"),
        ("urls --level directory", "page"),
        ("urls --level page", "all"),
        ("links --from tld --to stld", "site-site"),
        ("links --to tld", "site-site"),
        ("links --to site", "site-site"),
        ("links --to domain", "site-domain"),
        ("links --to site --count paper", "site-page"),
        ("links --to site --internal keep", "site-site"),
        ("links --to page --internal keep", "page-page"),
        ("links --to tld --internal only", "page-page"),
        ("colinks --count paper", "site-page"),
        ("links --from stld --to url", "site-url"),
        ("links --from page --to url", "all"),
        ("links", "page-page"),
        ("links --from url --to tld", "url-page"),
        ("links --from host", "page-page"),
        ("colinks", "site-site"),
        ("colinks --level domain", "site-page"),
        ("colinks --level url", "site-url"),
        ("colinks --level domain --direction out", "page-site"),
        ("colinks --connector domain", "page-site"),
    ] {
        let ran = run(&format!("{command} --total --summary /dev/stdout"), table(LINKS));
        let summary: serde_json::Value = serde_json::from_str(ran.out.split_once('\n').unwrap().1).unwrap();
        assert_eq!(summary["analyses"][0]["options"]["question"]["count"], counting, "{command}");
    }
}

#[test]
fn a_coarser_counting_level_is_refused_with_the_nearest_choice() {
    run("links --to page --count site-site", table(LINKS)).exits(2).says("--count site-page");
    run("urls --level domain --count site", table(LINKS)).exits(2).says("--count domain");
    run("colinks --direction out --level page --count site-site", table(LINKS))
        .exits(2)
        .says("--count page-site");
}

#[test]
fn weights_matter_only_when_counting_all() {
    let links = "a.example/\tb.example/\t5\na.example/\tb.example/\t2\n";
    assert_eq!(run("links --count all", links).rows(), ["a.example b.example 7"]);
    assert_eq!(run("links", links).rows(), ["a.example b.example 1"]);
}

#[test]
fn counts_cannot_overflow_silently() {
    let links = |weight: u64| format!("a.example\tb.example\t{weight}\na.example\tc.example\t{weight}\n");
    run("links --count all", links(i64::MAX as u64)).exits(1).says("2^63");
    run("colinks --count all", links(1 << 32)).exits(1).says("2^63");
    assert_eq!(
        run("colinks --count all", links(1 << 30)).rows(),
        [format!("b.example c.example {} 1", 1_u64 << 60)]
    );
}
