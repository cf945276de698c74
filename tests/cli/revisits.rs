//! A deduplicated crawl counts as the same crawl in full.

use crate::support::{Folder, HTML, record};

/// The digest of a body, spelled in one of the ways that crawlers have.
fn digest(body: usize, random: &mut fastrand::Rng) -> String {
    let value = [body as u8 + 1; 20];
    let [base32, hex] =
        [data_encoding::BASE32, data_encoding::HEXLOWER].map(|encoding| encoding.encode(&value));
    format!(
        "WARC-Payload-Digest: {}\r\n",
        [format!("sha1:{base32}"), format!("SHA1:{}", base32.to_lowercase()), format!("sha1:{hex}")]
            [random.usize(..3)]
    )
}

fn head(lines: &str) -> String {
    format!("{}\r\n\r\n", lines.replace('\n', "\r\n"))
}

/// Three crawls, in full and with most repeated bodies as revisits.
fn crawls(seed: u64) -> Folder {
    let (mut random, folder, mut written) = (fastrand::Rng::with_seed(seed), Folder::new(), [false; 8]);
    let bodies = [(); 8].map(|()| {
        let text = "The heron waits in the reeds. ".repeat(random.usize(1..9));
        let link =
            |_| format!("<a href='//s{}.example/{}'>w{}</a>", random.u8(..5), random.u8(..3), random.u8(..3));
        format!(
            "<p>{text}Everybody is satisfied.</p><a href='near'>x</a>{}",
            String::from_iter((0..4).map(link))
        )
    });
    for crawl in random.choose_multiple(0..3, 3) {
        let (mut full, mut deduplicated) = (Vec::new(), Vec::new());
        for _ in 0..14 {
            let url = format!("http://s{}.example/{}", random.u8(..5), random.u8(..3));
            let (date, body) = (format!("202{crawl}-01-{:02}", random.u8(1..29)), random.usize(..8));
            let lines =
                if random.u8(..6) == 0 { "HTTP/1.1 404 Not Found\nContent-Type: text/html" } else { HTML };
            let response = record(
                "response",
                &url,
                &date,
                &digest(body, &mut random),
                (head(lines) + &bodies[body]).as_bytes(),
            );
            full.extend(&response);
            if written[body] && random.u8(..5) > 0 {
                let own = if lines == HTML {
                    ["", HTML, "HTTP/1.1 304 Not Modified"][random.usize(..3)]
                } else {
                    lines
                };
                deduplicated.extend(record(
                    "revisit",
                    &url,
                    &date,
                    &digest(body, &mut random),
                    head(own).trim_start().as_bytes(),
                ));
            } else {
                deduplicated.extend(response);
                written[body] |= lines == HTML;
            }
        }
        folder.write(&format!("full/{crawl}.warc"), full);
        folder.write(&format!("less/{crawl}.warc"), deduplicated);
    }
    folder
}

#[test]
fn every_command_gives_the_bytes_of_the_crawl_in_full() {
    for seed in 0..2 {
        let folder = crawls(seed);
        folder.run("extract --captures less -o less.parquet").exits(0).says(" revisits");
        for job in [
            "links IN --from page --to page --internal keep --per year",
            "links IN --count all --since 2021 --recrawl latest",
            "links IN --target-status 404 --count all",
            "urls IN --level page",
            "colinks IN --connector page --count page-page",
            "anchors IN --to site --count all",
            "pages IN",
            "homogeneity IN",
            "explain IN --to site s1.example",
            "extract IN --columns source,target,anchor,time",
        ] {
            let rows = |input| {
                let mut rows = folder.run(&job.replace("IN", input)).exits(0).rows();
                rows.sort();
                rows
            };
            let full = rows("full");
            assert!(!full.is_empty(), "{job}");
            assert_eq!(rows("less"), full, "{job}, seed {seed}");
            if job.starts_with("links") {
                assert_eq!(rows("less.parquet"), full, "{job}, seed {seed}");
            }
        }
    }
}

#[test]
fn a_store_equals_a_batch_count_as_originals_come_and_go() {
    let pipeline = "[analysis.all]\nkind = 'links'\ncount = 'all'\n[analysis.new]\nkind = 'links'\ncount = 'all'\nrecrawl = 'latest'\n";
    for seed in 0..2 {
        let (folder, mut random) = (crawls(seed).with("p.toml", pipeline), fastrand::Rng::with_seed(seed));
        folder.run("init s --pipeline p.toml").exits(0);
        let mut is_stored = [false; 3];
        for _ in 0..7 {
            let crawl = random.usize(..3);
            is_stored[crawl] ^= true;
            let change =
                if is_stored[crawl] { format!("add s less/{crawl}.warc") } else { "remove s".to_owned() };
            folder.run(&format!("{change} --crawl c{crawl}")).exits(0);
            let files =
                String::from_iter((0..3).filter(|&at| is_stored[at]).map(|at| format!(" less/{at}.warc")));
            for (name, flags) in
                [("all", ""), ("new", "--recrawl latest")].into_iter().filter(|_| !files.is_empty())
            {
                assert_eq!(
                    folder.run(&format!("show s {name}")).out,
                    folder.run(&format!("links{files} --count all {flags}")).out
                );
            }
        }
        folder.run("verify s").exits(0);
    }
}

#[test]
fn an_original_outside_the_window_serves_until_it_is_removed() {
    let first = record(
        "response",
        "http://a.example/",
        "2021-01-01",
        "",
        (head(HTML) + "<a href='//b.example/'>").as_bytes(),
    );
    let second = record(
        "revisit",
        "http://a.example/",
        "2022-01-01",
        "",
        head("HTTP/1.1 304 Not Modified").as_bytes(),
    );
    let folder = crate::store::store("--window 1").with("first", first).with("second", second);
    folder.run("add s second --crawl new").says("The original of 1 revisit is not stored");
    folder.run("add s first --crawl old").exits(0);
    for command in ["show s links", "links s --count all"] {
        assert_eq!(folder.run(command).rows(), ["a.example b.example 1"]);
    }
    folder.run("remove s --crawl old").says("The original of 1 revisit has gone");
    assert!(folder.run("show s links").says("give the earlier crawl").rows().is_empty());
}

#[test]
fn without_a_digest_the_named_capture_goes_before_the_newest_earlier_one() {
    let page = |date, target| {
        record(
            "response",
            "http://a.example/",
            date,
            "",
            format!("{}<a href='//{target}/'>", head(HTML)).as_bytes(),
        )
    };
    let pages =
        [page("2019-01-01", "b.example"), page("2020-01-01", "c.example"), page("2023-01-01", "d.example")]
            .concat();
    for (fields, expected) in
        [("", "c.example 1"), ("WARC-Refers-To-Date: 2019-01-01T12:00:00Z\r\n", "b.example 1")]
    {
        let folder = Folder::new().with(
            "in",
            [record("revisit", "http://a.example/", "2021-01-01", fields, b""), pages.clone()].concat(),
        );
        assert_eq!(folder.run("links in --to site --since 2021 --until 2021").rows(), [expected]);
    }
}

fn capture(kind: &str, url: &str, year: u32, fields: &str, head_lines: &str, body: &str) -> Vec<u8> {
    record(kind, url, &format!("{year}-01-01"), fields, (head(head_lines) + body).as_bytes())
}

const SAME: &str = "WARC-Payload-Digest: sha1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\r\n";

#[test]
fn a_304_repeats_the_revisit_before_it_as_that_comes_and_goes() {
    let folder = Folder::new()
        .with("old", capture("response", "http://a.example/", 2023, "", HTML, "<a href=//old.example>"))
        .with(
            "original",
            capture("response", "http://b.example/", 2024, SAME, HTML, "<a href=//new.example>"),
        )
        .with("copy", capture("revisit", "http://a.example/", 2025, SAME, HTML, ""))
        .with("unchanged", capture("revisit", "http://a.example/", 2026, "", "HTTP/1.1 304 Not Modified", ""))
        .with("p.toml", "[analysis.last]\nkind = 'links'\nsince = '2026'");
    assert_eq!(
        folder.run("links old original copy unchanged --since 2026").rows(),
        ["a.example new.example 1"]
    );
    folder.run("init s --pipeline p.toml").exits(0);
    for (change, target) in [
        ("add s old unchanged --crawl ends", "old"),
        ("add s copy --crawl copy", "old"),
        ("add s original --crawl original", "new"),
        ("remove s --crawl copy", "old"),
        ("add s copy --crawl copy", "new"),
        ("remove s --crawl original", "old"),
    ] {
        folder.run(change).exits(0);
        assert_eq!(folder.run("show s last").rows(), [format!("a.example {target}.example 1")], "{change}");
        folder.run("verify s").exits(0);
    }
}

#[test]
fn a_revisit_takes_the_nofollow_of_a_header_only_if_it_has_no_headers_of_its_own() {
    let forbidding = format!("{HTML}\nX-Robots-Tag: nofollow");
    let crawl = [
        capture("response", "http://a.example/", 2024, SAME, &forbidding, "<a href=//t.example>"),
        capture("revisit", "http://b.example/", 2025, SAME, HTML, ""),
        capture("revisit", "http://a.example/", 2025, "", "HTTP/1.1 304 Not Modified", ""),
    ];
    let folder = Folder::new().with("crawl", crawl.concat());
    folder.run("extract --captures crawl -o kept").exits(0);
    for input in ["crawl", "kept"] {
        assert_eq!(folder.run(&format!("links {input} --nofollow drop")).rows(), ["b.example t.example 1"]);
    }
}
