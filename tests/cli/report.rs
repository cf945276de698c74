//! The report, as text. `scripts/check_report.py` opens it in a browser.

use crate::support::{Folder, run};

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!("{name}=\"")).unwrap().1.split_once('"').unwrap().0
}

#[test]
fn the_map_separates_planted_communities() {
    let mut random = fastrand::Rng::with_seed(4);
    let link = |link: u32| {
        let community = if random.u8(..8) == 0 { random.u32(..4) } else { link % 4 };
        format!("from{}.fi\tc{community}-{}.fi\n", link % 400, random.u8(..20))
    };
    let html = run("report -o -", (0..3200).map(link).collect::<String>()).out;
    let map = html.split("Link network").next().unwrap();
    let node = |element| {
        let place =
            Vec::from_iter(attribute(element, "data-place").split(' ').map(|at| at.parse::<f64>().unwrap()));
        (&attribute(element, "aria-label")[..2], attribute(element, "data-cluster"), place)
    };
    let nodes = Vec::from_iter(map.split("<g class=\"node\"").skip(1).map(node));
    assert_eq!(nodes.len(), 80);
    for (community, cluster, place) in &nodes {
        assert!(nodes.iter().all(|other| (other.0 == *community) == (other.1 == *cluster)));
        let distance =
            |other: &&(_, _, Vec<f64>)| (other.2[0] - place[0]).hypot(other.2[1] - place[1]) as u32;
        assert_eq!(
            nodes.iter().filter(|other| other.2 != *place).min_by_key(distance).unwrap().0,
            *community
        );
    }
}

#[test]
fn the_same_input_gives_the_same_page_on_any_workers() {
    let folder = Folder::new();
    let report = |workers| {
        folder
            .run(&format!(
                "report FIXTURES/wetlands.warc FIXTURES/wetlands-autumn.warc -o - --workers {workers}"
            ))
            .out
    };
    let html = report(1);
    assert_eq!(html, report(3));
    for words in ["site-page counting", "sites over time", "sitewide link"] {
        assert!(html.contains(words), "{words}");
    }
}

#[test]
fn a_store_shows_its_crawls_and_a_pipeline_its_tables() {
    let folder = Folder::new().with(
        "p.toml",
        "target-not-in = 'birdatlas.example'\n[analysis.my-tlds]\nkind = 'urls'\nlevel = 'tld'",
    );
    folder.run("init web --pipeline p.toml").exits(0);
    folder.run("add web FIXTURES/wetlands.warc --crawl <spring>").exits(0);
    folder.run("add web FIXTURES/wetlands-autumn.warc --crawl autumn").exits(0);
    folder.run("report web --pipeline p.toml").exits(0).says("Wrote report.html");
    let html = folder.read("report.html");
    assert!(
        ["&lt;spring&gt;", "Table: my-tlds", "targets were outside birdatlas.example"]
            .iter()
            .all(|words| html.contains(words))
    );
}

#[test]
fn one_link_or_none_still_makes_a_page() {
    for links in ["a.fi\tb.fi\n", "a.fi/1\ta.fi/2\n"] {
        let ran = run("report -o -", links);
        assert!(ran.exits(0).out.contains("nothing to show here") && !ran.out.contains("NaN"));
    }
}
