//! URL lists and link tables as people save them.

use crate::support::{gzip, run};

const ROWS: [&str; 2] = ["a.example b.example 1", "c.example d.example 1"];

#[test]
fn every_spelling_of_a_table_gives_the_same_result() {
    let clean = "source,target\nhttp://a.example/,http://b.example/\nhttp://c.example/,http://d.example/\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.to_owned(),
        clean.replace(',', "\t"),
        clean.replace(',', ";"),
        clean.replace(',', " , "),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n,\n\n"),
        clean.replace("source,target\n", ""),
        clean.replace("source,target", "Source URL,TARGET URL"),
        format!("\u{feff}Links, March 2024\n\n{}", clean.trim_end()),
        clean.repeat(2),
        "note,to,from\n\"x,\ny\",b.example,a.example\nz,\"d.example\",c.example\n".to_owned(),
    ];
    for file in texts.map(String::into_bytes).into_iter().chain([utf16, gzip(clean.as_bytes())]) {
        assert_eq!(run("links", &file).rows(), ROWS, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn unclear_columns_are_listed_with_the_flag_that_decides() {
    let file = "one,two,three\na.example,b.example,x.example\nc.example,d.example,y.example\n";
    run("links", file).exits(1).says("--source-column").says("\"three\"");
    assert_eq!(run("links --source-column ONE --target-column 2", file).rows(), ROWS);
    assert_eq!(run("urls --url-column three", file).rows(), ["x.example 1", "y.example 1"]);
}

#[test]
fn commas_inside_urls_do_not_separate() {
    assert_eq!(run("urls --level page", "a.fi/x,y;z\nb.fi/\nc.fi/\n").rows()[0], "a.fi/x,y;z 1");
}

#[test]
fn a_url_list_has_no_links() {
    run("links", "a.fi\nb.fi\n").exits(1).says("holds no links");
}

#[test]
fn rows_that_are_left_out_are_tallied() {
    let ran = run(
        "links --count all",
        b"source,target,count\na.fi,b.fi,1\na.fi,,1\na.fi,c.fi,many\na.fi,d.fi/\xe9,1\n",
    );
    ran.says("1 rows with an empty URL cell")
        .says("1 rows whose weight")
        .says("1 rows whose URL is not UTF-8");
    assert_eq!(ran.rows(), ["a.fi b.fi 1"]);
}

#[test]
fn an_open_quote_costs_one_line() {
    let ran = run("links --total", "source,target\na.fi,b.fi\na.fi,\"c.fi\na.fi,d.fi\n");
    assert_eq!(ran.exits(3).says("line 3").out, "2\n");
}

#[test]
fn weights_as_spreadsheets_write_them() {
    let total = |weight: &str| {
        run("links --count all --total --quiet", format!("from\tto\tcount\na.fi\tb.fi\t{weight}"))
    };
    for weight in ["1200000", "1200000.0", "1 200 000", "1,200,000", "1.200.000", "1'200'000", "1.2E+06"] {
        assert_eq!(total(weight).out, "1200000\n", "{weight}");
    }
    for weight in ["1,200", "1.200", "1.5", "-1", "1 2", "NaN"] {
        assert_eq!(total(weight).says("1 rows whose weight").out, "0\n", "{weight}");
    }
}

#[test]
fn weights_without_a_header_are_found_in_any_spelling_and_row() {
    assert_eq!(run("links --count all", "a.org/\tb.org/\t1 200\n").rows(), ["a.org b.org 1200"]);
    let late = "a.org/\tb.org/\n".repeat(500) + "a.org/\tb.org/\t7\n";
    assert_eq!(run("links --count all", late).rows(), ["a.org b.org 507"]);
}

#[test]
fn pages_late_in_a_list_of_hosts_are_not_taken_for_hosts() {
    let list = "a.org,b.org,1\n".repeat(500) + "a.org/1,b.org/x,1\na.org/2,b.org/y,1\n";
    run("links", &list).exits(2).says("--count");
    assert_eq!(run("links --count all", &list).rows(), ["a.org b.org 502"]);
}
