//! A WARC record and its continuation records are one page.

use crate::support::{gzip, page, record, run};

const LINKS: &str = "links --count all";

/// The segments of a response from this site, which are cut every `size` bytes.
fn segments(site: &str, fields: &str, body: &[u8], size: usize) -> Vec<Vec<u8>> {
    let block =
        [format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{fields}\r\n").as_bytes(), body].concat();
    let segment = |(piece, number): (&[u8], usize)| {
        let (kind, id) =
            if number == 1 { ("response", "Record") } else { ("continuation", "Segment-Origin") };
        let mut fields = format!("WARC-{id}-ID: <urn:{site}>\r\nWARC-Segment-Number: {number}\r\n");
        if number * size >= block.len() {
            fields += &format!("WARC-Segment-Total-Length: {}\r\n", block.len());
        }
        record(kind, &format!("http://{site}/"), "2024-03-15", &fields, piece)
    };
    block.chunks(size).zip(1..).map(segment).collect()
}

#[test]
fn segments_are_joined_wherever_they_are_cut_and_in_any_order() {
    let in_order = segments("a.org", "Content-Encoding: gzip\r\n", &gzip(b"<a href=//b.org>"), 7);
    let reversed = Vec::from_iter(in_order.iter().rev().cloned());
    let ran = run(LINKS, [in_order.concat(), reversed.concat()].concat());
    assert_eq!(ran.rows(), ["a.org b.org 2"]);
    assert!(!ran.err.contains("segment") && !ran.err.contains("ends of pages"), "{}", ran.err);
}

#[test]
fn other_records_and_the_ends_of_chunks_may_lie_between() {
    let [one, other] = ["a.org", "c.org"].map(|site| segments(site, "", b"<a href=//b.org>", 25));
    let filler = page(" ".repeat(300_000));
    let records = one.iter().zip(&other).flat_map(|(one, other)| [one, &filler, other]);
    let file = Vec::from_iter(records.map(|record| gzip(record))).concat();
    for workers in [1, 3] {
        let ran = run(&format!("{LINKS} --workers {workers}"), &file);
        assert_eq!(ran.rows(), ["a.org b.org 1", "c.org b.org 1"]);
    }
}

#[test]
fn a_missing_segment_is_reported() {
    let body = format!("{:56}{:100}{:100}", "<a href=//b.org>", "<a href=//c.org>", "<a href=//d.org>");
    let without = |number: usize| {
        let mut segments = segments("a.org", "", body.as_bytes(), 100);
        segments.remove(number - 1);
        let ran = run(LINKS, segments.concat());
        ran.says(&format!("segment {number} of the record at offset 0 is missing"));
        ran
    };
    without(1).says("2 continuation records");
    assert_eq!(without(2).says("1 continuation records").says("1 ends of pages").rows(), ["a.org b.org 1"]);
    assert_eq!(without(3).says("1 ends of pages").rows(), ["a.org b.org 1", "a.org c.org 1"]);
}

#[test]
fn a_continuation_without_a_number_is_damage() {
    for field in ["", "WARC-Segment-Number: two\r\n"] {
        let file = [page(""), record("continuation", "http://a.org/", "2024-03-15", field, b"text")];
        run(LINKS, file.concat()).exits(3).says("no valid WARC-Segment-Number");
    }
}
