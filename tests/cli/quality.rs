//! `pages`, `homogeneity` and `prune`.

use crate::support::{Folder, HTML, Ran, page, record, response, run};

fn text(html: &str, options: &str) -> String {
    run(&format!("pages --with-text {options}"), page(html)).column("text")[0].to_owned()
}

#[test]
fn the_checks_of_the_method() {
    assert_eq!(run("pages", page("Ducks swim in the cold pond.")).column("flesch"), ["116.145000"]);
    let ran = run("pages", page("<h1>Pond life</h1><p>Ducks swim here.</p>"));
    assert_eq!(
        ["words", "sentences", "paragraphs", "blank_lines"].map(|name| ran.column(name)[0]),
        ["5", "2", "2", "1"]
    );
    // One word in ten has 3.32 bits, and is weighed by that tenth.
    let ran = run("pages --query Ducks,geese", page("Ducks swim in the cold pond and eat its weeds."));
    assert_eq!(
        (ran.column("query_information"), ran.column("entropy")),
        (vec!["0.332193"], vec!["2.302585"])
    );
}

#[test]
fn fog_and_interest_worked_out_by_hand() {
    // Twelve words in two sentences; one complex, two personal, and a question.
    let ran = run("pages", page("Dr. Lee and her well-educated son saw an elephant. Was it big?"));
    assert_eq!([ran.column("fog"), ran.column("interest")], [["5.733333"], ["76.283333"]]);
}

#[test]
fn only_what_a_reader_sees_is_text() {
    let html = "<title>T</title><script>a<b</script><style>p{}</style><!-- c --><nav>Menu</nav><p hidden>x<p>Fish&nbsp;&amp; \
 <b>ch</b>ips<br>1 < 2<svg><title/><text>y</text></svg><footer>End</footer>";
    assert_eq!(text(html, ""), "Fish\u{a0}& chips 1 < 2");
    assert_eq!(text(html, "--text all"), "Menu ¶ Fish\u{a0}& chips 1 < 2 ¶ End");
    assert_eq!(text("Before<div role=main><div>One</div><aside>Two</aside></div>After", ""), "One ¶ Two");
}

#[test]
fn pages_without_words_with_few_or_in_another_language() {
    let german = "Die Enten schwimmen auf dem kalten Teich, und die Kinder sehen ihnen dabei gerne zu.";
    let ran = run("pages", page(german));
    assert_eq!(
        (ran.says("1 pages in another language").column("fog"), ran.numbers("entropy").len()),
        (vec![""], 1)
    );
    assert_eq!(run("pages", page("<img src=x> 42")).says("1 pages without words").column("entropy"), [""]);
    assert_eq!(
        run("pages --min-words 3", page("Two words")).says("1 pages below --min-words").column("entropy"),
        [""]
    );
    run("pages", "a.fi\tb.fi\n").exits(1).says("no text to score");
}

#[test]
fn each_line_of_a_wet_record_is_a_block() {
    let wet = record("conversion", "https://a.fi/", "2024-01-01", "", b"Pond life\nDucks swim here.\n");
    assert_eq!(run("pages", wet).column("sentences"), ["2"]);
}

/// A page whose entropy is `bits` times ln 2.
fn scored(url: &str, date: &str, bits: u32, targets: &str) -> Vec<u8> {
    let words = (0..1u8 << bits).map(|word| format!("the{} ", char::from(b'a' + word)));
    let links = targets.split_whitespace().map(|target| format!("<a href='//{target}'></a>"));
    response(&format!("https://{url}"), date, HTML, words.chain(links).collect::<String>())
}

fn family() -> Vec<u8> {
    let pages = [
        ("a.fi/", 4, "a.fi/b c.fi a.fi/b#again a.fi lost.fi"),
        ("a.fi/b", 2, "c.fi c.fi/d"),
        ("c.fi/", 1, "a.fi"),
        ("c.fi/d", 3, ""),
    ];
    let older = scored("c.fi/d", "2020-01-01", 1, "");
    [pages.map(|(url, bits, targets)| scored(url, "2024-01-01", bits, targets)).concat(), older].concat()
}

fn ratios(ran: &Ran, key: &str) -> Vec<String> {
    ran.column(key)
        .iter()
        .zip(ran.numbers("homogeneity"))
        .map(|(key, ratio)| format!("{key} {ratio:.3}"))
        .collect()
}

#[test]
fn two_generations_worked_out_on_paper() {
    let ran = run("homogeneity", family());
    assert_eq!(ran.out.lines().next(), Some("page\tscore\tchildren\tchildren_mean\thomogeneity"));
    ran.says("1 scored pages with no scored child")
        .says("1 links of scored pages to children that were never captured");
    let first = ["a.fi/ 2.667", "a.fi/b 1.000", "c.fi/ 0.250"];
    assert_eq!(ratios(&ran, "page"), first);
    assert_eq!(
        ratios(&run("homogeneity --generations 2", family()), "page"),
        [first, ["a.fi/ 1.333", "a.fi/b 0.500", "c.fi/ 0.500"]].concat()
    );
}

#[test]
fn the_report_plots_parents_against_children() {
    let html = run("report -o -", family()).out;
    assert!(
        html.contains("Parents against their children") && html.contains("1 of 3 parents score at least 1.1")
    );
}

#[test]
fn segments_groups_filters_and_stats() {
    let folder = Folder::new().with("input", family()).with("groups", "a.fi/b\tInner\n");
    assert_eq!(
        ratios(&folder.run("homogeneity input --level site"), "segment"),
        ["a.fi 1.833", "c.fi 0.250"]
    );
    assert_eq!(
        ratios(&folder.run("homogeneity input --groups groups"), "group"),
        ["(other) 1.458", "Inner 1.000"]
    );
    assert_eq!(
        ratios(&folder.run("homogeneity input --source-in a.fi --internal drop"), "page"),
        ["a.fi/ 4.000", "a.fi/b 1.000"]
    );
    let stats = folder.run("homogeneity input --stats");
    let row = stats.rows().iter().position(|row| row.starts_with("ratio entropy 3 1.3055")).unwrap();
    assert_eq!(stats.column("from_1_1")[row], "0.333333");
}

#[test]
fn a_ratio_needs_positive_scores() {
    let ran = run(
        "homogeneity",
        [scored("a.fi/", "2024-01-01", 0, "b.fi"), scored("b.fi/", "2024-01-01", 1, "")].concat(),
    );
    assert_eq!(ran.says("1 ratios that are undefined").column("homogeneity"), [""]);
}

#[test]
fn a_store_equals_a_batch_count_in_any_order_and_on_any_workers() {
    for (seed, recrawl, per) in [(1, "union", ""), (2, "latest", ""), (3, "latest", "per = 'year'")] {
        let mut random = fastrand::Rng::with_seed(seed);
        let folder = Folder::new()
            .with("p.toml", format!("recrawl = '{recrawl}'\n{per}\n[analysis.h]\nkind = 'homogeneity'"));
        let url = |random: &mut fastrand::Rng| format!("s{}.fi/{}", random.u8(..3), random.u8(..4));
        for crawl in 0..4 {
            let capture = |_| {
                let (own, date) =
                    (url(&mut random), format!("202{}-0{}-01", random.u8(3..5), random.u8(1..3)));
                let targets = Vec::from_iter((0..4).map(|_| url(&mut random))).join(" ");
                match random.u8(..9) {
                    0 => response(&format!("https://{own}"), &date, "HTTP/1.1 404 Not Found", ""),
                    _ => scored(&own, &date, random.u32(..5), &targets),
                }
            };
            folder.write(&format!("c{crawl}"), (0..9).flat_map(capture).collect::<Vec<u8>>());
        }
        folder.run("init web --pipeline p.toml").exits(0);
        let mut present = vec!["c0".to_owned()];
        folder.run("add web c0 --crawl c0").exits(0);
        for _ in 0..8 {
            let (crawl, workers) = (format!("c{}", random.u8(1..4)), random.u8(1..5));
            match present.iter().position(|known| *known == crawl) {
                Some(at) => {
                    folder.run(&format!("remove web --crawl {} --workers {workers}", present.remove(at)))
                }
                None => folder.run(&format!(
                    "add web {crawl} --crawl {} --workers {workers}",
                    present.push_mut(crawl.clone())
                )),
            }
            .exits(0);
            folder.run(&format!("run p.toml {} -o batch", present.join(" "))).exits(0);
            assert_eq!(folder.run("show web h").out, folder.read("batch/h.tsv"));
        }
        assert!(
            folder.run("show web h").rows().len() > 4
                && !folder.run("show web h --changes").rows().is_empty()
        );
        folder.run("verify web").exits(0);
    }
}

#[test]
fn track_needs_the_scores_that_add_keeps_when_asked() {
    let folder = Folder::new().with("input", family()).with("p.toml", "[analysis.h]\nkind = 'homogeneity'");
    folder.run("init web --pipeline FIXTURES/store-1.toml").exits(0);
    folder.run("add web input --crawl one").exits(0);
    folder.run("track web --pipeline p.toml").exits(2).says("--scores");
    folder.run("remove web --crawl one").exits(0);
    folder.run("add web input --crawl one --scores").exits(0);
    folder.run("track web --pipeline p.toml").exits(0);
    assert_eq!(folder.run("show web h").rows(), folder.run("homogeneity input").rows());
    assert_eq!(folder.run("pages web --text all").rows(), folder.run("pages input --text all").rows());
}

#[test]
fn pruning_cuts_the_branch_behind_a_poor_page() {
    let pages = [
        ("a.fi/", 1, "a.fi/poor a.fi/rich"),
        ("a.fi/poor", 1, "a.fi/p1 a.fi/p2"),
        ("a.fi/rich", 3, "a.fi/r1"),
        ("a.fi/p1", 1, ""),
        ("a.fi/p2", 2, ""),
        ("a.fi/r1", 4, ""),
    ];
    let crawl = pages.map(|(url, bits, targets)| scored(url, "2024-01-01", bits, targets)).concat();
    let folder = Folder::new().with("input", crawl).with("seeds", "URL,note\nhttps://a.fi/\nb.fi,gone\n");
    let ran = folder.run("prune input --seeds seeds --below 1 --high 2 --rate 0.5");
    assert_eq!(
        ran.says("never captured: b.fi").column("method"),
        ["unpruned", "pruned", "breadth-first", "random"]
    );
    assert_eq!(
        [ran.numbers("pages"), ran.numbers("seconds_saved")],
        [[6.0, 4.0, 4.0, 4.0], [0.0, 4.0, 4.0, 4.0]]
    );
    assert_eq!(ran.numbers("high_reached")[..3], [1.0, 1.0, 0.5]);
    assert!((0.55..0.95).contains(&ran.numbers("high_reached")[3]));
    assert_eq!(folder.run("prune input --seeds seeds --below 50%").numbers("pages")[1], 4.0);
    assert_eq!(folder.run("prune input --seeds seeds --sweep").rows().len(), 4 * (1 + 11 * 3));
}
