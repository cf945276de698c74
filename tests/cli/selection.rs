//! The filters.

use crate::support::{Folder, linking, page, run, table};

#[test]
fn internal_links() {
    let links = table("a.fi/1 www.a.fi/2 b.fi/");
    assert_eq!(run("links", &links).says("1 links within one site").rows(), ["a.fi b.fi 1"]);
    assert_eq!(run("links --internal only", &links).rows(), ["a.fi a.fi 1"]);
    assert_eq!(run("links --internal keep", &links).rows().len(), 2);
}

#[test]
fn nofollow() {
    let file = page("<a href=//b.fi rel='ugc NoFollow'><a href=//c.fi>");
    assert_eq!(run("links --to site --nofollow drop", &file).rows(), ["c.fi 1"]);
    assert_eq!(run("links --to site --nofollow only", &file).rows(), ["b.fi 1"]);
}

#[test]
fn filters_match_whole_labels_and_path_steps() {
    let links = table("a.fi pond.example www.pond.example mypond.example b.uk/d/x b.uk/dx\nc.fi b.uk/");
    let folder = Folder::new().with("links", links).with("list", "\u{feff}POND.example\r\n\r\nb.uk/d\r\n");
    let targets = |filter: &str| folder.run(&format!("links links --to site --count all {filter}")).rows();
    assert_eq!(targets("--target-in pond.example,b.uk/d"), ["pond.example 2", "b.uk 1"]);
    assert_eq!(targets("--target-in @list"), ["pond.example 2", "b.uk 1"]);
    assert_eq!(targets("--target-not-in example --source-not-in c.fi"), ["b.uk 2"]);
    assert_eq!(targets("--source-in c.fi"), ["b.uk 1"]);
}

#[test]
fn doubtful_entries_are_warned_of() {
    let ran = run("links --target-in me.github.io,typo.fi", table("a.fi me.github.io"));
    ran.says("nothing matches --target-in typo.fi");
    run("links --source-in typo.fi", table("a.fi b.fi")).says("the result is empty: every link was left out");
}

#[test]
fn dates_and_periods() {
    let crawl = ["2023-12-31", "2024-01-01", "2024-01-31"].map(|date| linking("a.fi", date, "b.fi")).concat();
    assert_eq!(
        run("links --to site --per month", &crawl).out,
        "period\ttarget\tcount\n2023-12\tb.fi\t1\n2024-01\tb.fi\t1\n"
    );
    assert_eq!(run("links --count all --total --since 2024", &crawl).out, "2\n");
    assert_eq!(run("links --count all --total --until 2024-01-01", &crawl).out, "2\n");
    run("links --since 01/02/2024", &crawl).exits(2).says("starts with its year");
    run("links --per day", table("a.fi b.fi")).says("1 without a readable date");
}

#[test]
fn either_side_of_a_link_table() {
    let links = table("a.fi b.fi/1 b.fi/2");
    assert_eq!(run("urls --side target", &links).rows(), ["b.fi 2"]);
    assert_eq!(run("urls --side source", &links).rows(), ["a.fi 1"]);
}

#[test]
fn a_home_page_in_a_filter_is_warned_of_as_one_host() {
    let ran = run(
        "links --target-in https://www.b.fi/",
        "http://a.fi/\thttp://www.b.fi/\nhttp://c.fi/\thttp://b.fi/\n",
    );
    assert_eq!(ran.says("for the whole site write b.fi").rows(), ["a.fi b.fi 1"]);
}
