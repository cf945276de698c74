//! `backlinks`, `outlinks`, `similar`, `diff`, `--sort` and crawls, by hand and against plain programs.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{Folder, linking, random_links, run, table};

fn site(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

/// The distinct links between sites.
fn links(text: &str) -> BTreeSet<[&str; 2]> {
    let all = text.lines().map(|line| <[&str; 2]>::from(line.split_once('\t').unwrap()));
    all.filter(|[source, target]| site(source) != site(target)).collect()
}

fn two_crawls() -> Folder {
    let spring = [
        linking("a.example/1", "2024-03-01", "x.example/p y.example"),
        linking("b.example/", "2024-03-02", "x.example"),
    ];
    let autumn = [
        linking("a.example/1", "2024-09-01", "x.example/p z.example"),
        linking("c.example/", "2024-09-02", "x.example x.example/q"),
    ];
    let folder = Folder::new().with("spring", spring.concat()).with("autumn", autumn.concat());
    folder.run("init web").exits(0);
    for crawl in ["spring", "autumn"] {
        folder.run(&format!("add web {crawl} --crawl {crawl}")).exits(0);
    }
    folder
}

#[test]
fn backlinks_and_outlinks_equal_a_plain_program() {
    let (text, of) = (random_links(3, 3000), ["s2.example", "s6.example", "s12.example"]);
    for (command, least, listed) in [("backlinks", "targets", 1), ("outlinks", "sources", 0)] {
        let mut by_row = BTreeMap::<&str, Vec<[&str; 2]>>::new();
        links(&text)
            .into_iter()
            .for_each(|link| by_row.entry(site(link[1 - listed])).or_default().push(link));
        let mut expected = Vec::new();
        for (row, all) in by_row {
            let own = Vec::from_iter(all.iter().filter(|link| of.contains(&site(link[listed]))));
            let entries = BTreeSet::from_iter(own.iter().map(|link| site(link[listed]))).len();
            if entries >= 2
                && row != "s30.example"
                && all.iter().all(|link| site(link[listed]) != "s30.example")
            {
                let example = own[0].map(|url| url.trim_start_matches("https://")).join(" ");
                expected.push((usize::MAX - own.len(), format!("{row} {} {entries}   {example}", own.len())));
            }
        }
        expected.sort();
        let found =
            run(&format!("{command} --of {} --min-{least} 2 --except s30.example", of.join(",")), &text)
                .rows();
        assert!(!found.is_empty());
        assert_eq!(found, Vec::from_iter(expected.into_iter().map(|(_, row)| row)), "{command}");
    }
}

#[test]
fn backlinks_have_their_first_and_last_day() {
    let folder = two_crawls();
    let ran = folder.run("backlinks web --of x.example");
    assert!(
        ran.out
            .starts_with("source\tcount\ttargets\tfirst_seen\tlast_seen\texample_source\texample_target\n")
    );
    let expected = [
        "c.example 2 1 2024-09-02 2024-09-02 c.example/ x.example/",
        "a.example 1 1 2024-03-01 2024-09-01 a.example/1 x.example/p",
        "b.example 1 1 2024-03-02 2024-03-02 b.example/ x.example/",
    ];
    assert_eq!(ran.rows(), expected);
    assert_eq!(
        folder.run("backlinks web --of x.example --target-in x.example/q").column("source"),
        ["c.example"]
    );
    folder
        .run("backlinks web --of x.example,slip.example -q")
        .exits(0)
        .says("nothing matches --of slip.example");
    folder
        .run("backlinks web --of x.example --except slip.example -q")
        .exits(0)
        .says("nothing matches --except slip.example");
}

#[test]
fn similar_equals_a_plain_program() {
    let text = random_links(4, 1500);
    let mut linkers = BTreeMap::<&str, BTreeSet<&str>>::new();
    links(&text)
        .into_iter()
        .for_each(|[source, target]| _ = linkers.entry(site(target)).or_default().insert(site(source)));
    let own = linkers.remove("s6.example").unwrap();
    let shared = linkers
        .iter()
        .map(|(name, others)| (name, others.intersection(&own).count(), others.len() * own.len()));
    let mut expected =
        Vec::from_iter(shared.filter(|&(_, count, _)| count >= 2).map(|(name, count, product)| {
            (std::cmp::Reverse(format!("{:.6}", count as f64 / (product as f64).sqrt())), name, count)
        }));
    expected.sort();
    let expected = Vec::from_iter(
        expected.into_iter().map(|(cosine, name, count)| format!("{name} {} {count} {count}", cosine.0)),
    );
    assert!(expected.len() > 20);
    assert_eq!(run("similar --of https://s6.example/", &text).rows(), expected);
}

#[test]
fn diff_takes_crawls_periods_or_inputs() {
    let folder = two_crawls();
    let expected = [
        "a.example y.example 1 0 -1 -1",
        "a.example z.example 0 1 1 1",
        "c.example x.example 0 2 2 0",
        "b.example x.example 1 0 -1 0",
    ];
    for sides in [
        "web --before spring --after autumn",
        "spring autumn --before 2024-03 --after 2024-09",
        "--before spring --after autumn",
    ] {
        let ran = folder.run(&format!("diff {sides}"));
        assert_eq!(ran.says("Pages fetched: 2 before, 2 after, 1 in both").rows(), expected, "{sides}");
        assert_eq!(folder.run(&format!("diff {sides} --common")).rows(), expected[..2], "{sides}");
        assert_eq!(
            folder.run(&format!("diff {sides} --colinks")).rows(),
            ["x.example y.example 1 0 -1 -1", "x.example z.example 0 1 1 1"]
        );
    }
    assert_eq!(
        folder.run("diff web --before spring --after autumn --to site --sort change:asc --top 1").rows(),
        ["y.example 1 0 -1 -1"]
    );
    folder.run("diff web --before sprung --after autumn").exits(2).says("it has spring, autumn");
    folder.run("diff web --before spring --after autumn --max-degree 3").exits(2).says("need --colinks");
}

#[test]
fn crawls_are_chosen_or_counted_apart() {
    let folder = two_crawls();
    for input in ["web", "spring autumn"] {
        for recrawl in ["union", "latest"] {
            let apart = folder.run(&format!(
                "links {input} --to site --count paper --target-not-in y.example,z.example --per crawl --recrawl {recrawl}"
            ));
            assert_eq!(apart.out, "crawl\ttarget\tcount\nautumn\tx.example\t3\nspring\tx.example\t2\n");
            assert_eq!(
                folder.run(&format!("links {input} --crawl spring --recrawl {recrawl}")).out,
                folder.run("links spring").out
            );
        }
        folder.run(&format!("links {input} --crawl winter")).exits(2).says("no crawl \"winter\"");
    }
}

#[test]
fn sort_comes_before_top_and_after_min_count() {
    let input =
        table("a.example x.example y.example\nb.example x.example y.example z.example\nc.example x.example");
    assert_eq!(run("links --to site --sort count:asc --min-count 2 --top 1", &input).rows(), ["y.example 2"]);
    assert_eq!(run("nodes --sort OUT --top 2", &input).rows(), ["b.example 0 3", "a.example 0 2"]);
    assert_eq!(
        run("colinks --measure association --sort association:asc --top 1", &input).column("a"),
        ["x.example"]
    );
    run("links --sort target", &input).exits(2).says("the numeric columns of this result are count");
}

#[test]
fn each_question_is_a_kind_in_pipelines() {
    let questions = [
        ("nodes", "measure = ['pagerank']", "--measure pagerank"),
        (
            "diff",
            "before = 'spring'\nafter = 'autumn'\ncommon = true",
            "--before spring --after autumn --common",
        ),
        ("backlinks", "of = 'x.example'\nexcept = 'y.example'", "--of x.example --except y.example"),
        ("outlinks", "of = 'a.example'\nsort = 'sources'", "--of a.example --sort sources"),
        ("similar", "of = 'x.example'\nmin-count = 1", "--of x.example --min-count 1"),
        ("links", "around = 'y.example'", "--around y.example"),
    ];
    let pipeline = String::from_iter(
        questions.map(|(kind, keys, _)| format!("[analysis.{kind}]\nkind = '{kind}'\n{keys}\n")),
    );
    let folder = two_crawls().with("all.toml", pipeline);
    folder.run("run all.toml web -o results").exits(0);
    for (kind, _, flags) in questions {
        let alone = folder.run(&format!("{kind} spring autumn {flags}"));
        assert!(!alone.rows().is_empty(), "{kind}");
        assert_eq!(folder.read(&format!("results/{kind}.tsv")), alone.out, "{kind}");
    }
    folder.run("report web --pipeline all.toml").exits(0);
    folder.run("track web --pipeline all.toml").exits(2).says("linkfold run");
}
