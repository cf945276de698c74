//! The options of `colinks`.

use crate::support::{linking, run, table};

/// With `--count all`, m(1) = (a 2, b 1, c 1), m(2) = (a 1, b 1) and m(3) = (b 1, d 3).
fn links() -> String {
    table("1.fi a.fi a.fi b.fi c.fi\n2.fi a.fi b.fi\n3.fi b.fi d.fi d.fi d.fi")
}

const MEASURES: &str = "colinks --count all --measure cosine,jaccard,association,fractional";

/// q = (5, 3, 1, 9), k = (5, 7, 3, 3), K = 18 and d = (4, 2, 4).
const MEASURED: [&str; 4] = [
    "a.fi b.fi 3 2 0.774597 0.600000 1.542857 1.666667",
    "b.fi d.fi 3 1 0.577350 0.333333 2.571429 1.000000",
    "a.fi c.fi 2 1 0.894427 0.500000 2.400000 0.666667",
    "b.fi c.fi 1 1 0.577350 0.333333 0.857143 0.333333",
];

#[test]
fn measures_worked_by_hand() {
    assert_eq!(run(MEASURES, links()).rows(), MEASURED);
}

#[test]
fn measures_do_not_depend_on_what_is_shown() {
    assert_eq!(run(&format!("{MEASURES} --nodes 2"), links()).rows(), MEASURED[..1]);
    assert_eq!(run(&format!("{MEASURES} --with WWW.C.FI"), links()).rows(), MEASURED[2..]);
    assert_eq!(run(&format!("{MEASURES} --min-count 3"), links()).rows(), MEASURED[..2]);
}

#[test]
fn ties_among_nodes_go_by_name() {
    assert_eq!(run("colinks --nodes 3", links()).rows(), ["a.fi b.fi 2 2", "a.fi c.fi 1 1", "b.fi c.fi 1 1"]);
}

#[test]
fn max_degree_comes_before_measures_and_is_reported() {
    let ran = run("colinks --max-degree 2 --measure jaccard", links());
    assert_eq!(
        ran.says("1 connectors above --max-degree").rows(),
        ["a.fi b.fi 1 1 0.500000", "b.fi d.fi 1 1 0.500000"]
    );
}

#[test]
fn the_pair_budget_stops_a_runaway_and_names_the_ways_out() {
    let hub: String = (0..45_000).map(|site| format!("hub.fi\ts{site}.fi\n")).collect();
    let ran = run("colinks", &hub);
    ran.exits(1).says("1012477500 pairs").says("--nodes").says("--with").says("--max-degree").says("--force");
    assert_eq!(run("colinks --with s7.fi --total", &hub).out, "44999\n");
    assert_eq!(run("colinks --nodes 10 --total", &hub).out, "45\n");
}

#[test]
fn single_connectors_are_warned_of() {
    run("colinks", links()).says("3 of the top 4 pairs have a single connector");
    run("colinks", table("1.fi a.fi b.fi")).says("--connector page --count page-page");
}

#[test]
fn periods_do_not_share_connectors() {
    let crawl = [("2023-01-01", "a.fi b.fi"), ("2024-01-01", "b.fi c.fi")]
        .map(|(date, to)| linking("1.fi", date, to));
    assert_eq!(
        run("colinks --per year --nodes 2", crawl.concat()).rows(),
        ["2023 a.fi b.fi 1 1", "2024 b.fi c.fi 1 1"]
    );
}
