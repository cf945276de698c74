//! What the formats refuse. `scripts/checks/exports.py` opens what they write with other people's readers.

use crate::support::{Folder, run, table};

#[test]
fn a_network_format_needs_one_network_and_says_so_before_counting() {
    Folder::new().run("links absent --to site --format gexf").exits(2).says("holds a network");
    Folder::new().run("colinks absent --per year --format pajek").exits(2).says("--per makes several");
    run("links --format vosviewer", table("a.fi b.fi")).exits(2).says("at least three nodes");
}

#[test]
fn a_matrix_of_colinks_is_symmetric_and_one_of_links_is_not() {
    let links = table("a.fi b.fi c.fi");
    assert_eq!(run("colinks --format matrix", &links).out, ",b.fi,c.fi\nb.fi,0,1\nc.fi,1,0\n");
    assert_eq!(
        run("links --format matrix", &links).out,
        ",a.fi,b.fi,c.fi\na.fi,0,1,1\nb.fi,0,0,0\nc.fi,0,0,0\n"
    );
}

#[test]
fn a_result_too_large_for_its_format_is_refused_and_the_old_file_stays() {
    let links: String = (0..10_001).map(|site| format!("a.fi\ts{site}.fi\n")).collect();
    let folder = Folder::new().with("links", links).with("out.csv", "earlier");
    folder
        .run("links links --format matrix -o out.csv")
        .exits(1)
        .says("shrink it with --nodes, --top or --min-count");
    assert_eq!((folder.read("out.csv").as_str(), folder.files("").len()), ("earlier", 2));
}

#[test]
fn a_store_shows_the_same_bytes_in_a_network_format() {
    let folder = Folder::new().with("p.toml", "[analysis.pairs]\nkind = 'colinks'");
    folder.run("init web --pipeline p.toml").exits(0);
    folder.run("add web FIXTURES/wetlands.warc --crawl one").exits(0);
    let batch = folder.run("colinks FIXTURES/wetlands.warc --format graphml").out;
    assert!(batch.contains("birdatlas.example"));
    assert_eq!(folder.run("show web pairs --format graphml").out, batch);
}
