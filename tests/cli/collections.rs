//! Folders and ZIP files that hold a crawl more than once, or with its indexes.

use std::io::{Cursor, Write};

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::support::{Folder, Ran, gzip, linking, run};

type Files = Vec<(&'static str, Vec<u8>)>;

const ONCE: [&str; 2] = ["a.example 1", "b.example 1"];

fn zip(files: &Files, method: CompressionMethod) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn warc(host: &str) -> Vec<u8> {
    gzip(&linking(&format!("{host}.example/"), "2024-03-15", "t.example"))
}

fn wacz(archive: Vec<u8>) -> Vec<u8> {
    zip(&vec![("archive/data.warc.gz", archive), ("datapackage.json", "{}".into())], CompressionMethod::STORE)
}

fn cdxj(host: &str, year: u32, more: &str) -> Vec<u8> {
    format!("example,{host})/ {year}0315120000 {{\"url\":\"https://{host}.example/\"{more}}}\n").into()
}

/// Counts the files as a folder and as a ZIP file.
#[track_caller]
fn count(files: Files, expected: &[&str]) -> [Ran; 2] {
    let folder = Folder::new().with("c.zip", zip(&files, CompressionMethod::DEFLATE));
    files.iter().for_each(|(name, bytes)| folder.write(&format!("c/{name}"), bytes));
    let runs = ["c", "c.zip"].map(|input| folder.run(&format!("urls --count all {input}")));
    for ran in &runs {
        assert_eq!(ran.rows(), expected, "{}", ran.err);
    }
    runs
}

#[test]
fn a_browsertrix_collection_counts_once() {
    let pages = "{\"format\":\"json-pages-1.0\"}\n{\"url\":\"https://a.example/#top\",\"ts\":\"2024-03-15T12:00:01Z\"}\n";
    let style = cdxj("s", 2024, ",\"mime\":\"text/css\"");
    let files = vec![
        ("archive/0.warc.gz", warc("a")),
        ("archive/1.warc.gz", warc("b")),
        ("c.wacz", wacz([warc("a"), warc("b")].concat())),
        ("c_0.warc.gz", [warc("b"), warc("a")].concat()),
        ("logs/1.log", "{\"message\":\"Starting\",\"page\":\"https://a.example/\"}\n".into()),
        ("pages/pages.jsonl", pages.into()),
        ("warc-cdx/0.cdx", gzip(&[cdxj("a", 2024, ""), style].concat())),
    ];
    for ran in count(files, &ONCE) {
        ran.says("c_0.warc.gz: passed over, since").says("0.cdx: passed over, as an index");
        assert!(!ran.err.contains("neither an archive"), "{}", ran.err);
    }
}

#[test]
fn a_heritrix_job_counts_once() {
    let log =
        "2024-03-15T12:00:02.000Z 200 9 https://b.example/ L https://a.example/ text/html #001 - - - -\n";
    let cdx = " CDX N b a m s g\nexample,a)/ 20240315120000 https://a.example/ text/html 200 0.warc.gz\n";
    let files = vec![
        ("1/index.cdx", cdx.into()),
        ("1/logs/crawl.log", log.into()),
        ("1/reports/hosts-report.txt", "a.example\nb.example\n".into()),
        ("1/seeds.txt", "https://a.example/\n".into()),
        ("1/warcs/0.warc.gz", [warc("a"), warc("b")].concat()),
    ];
    count(files, &ONCE)[0].says("seeds.txt: passed over, as a crawler's");
}

#[cfg(unix)]
#[test]
fn a_link_to_the_latest_launch_adds_nothing() {
    let folder = Folder::new().with("job/1/a", warc("a")).with("job/.kept/b", warc("b"));
    std::os::unix::fs::symlink("1", folder.path("job/latest")).unwrap();
    std::os::unix::fs::symlink(".kept/b", folder.path("job/b")).unwrap();
    assert_eq!(folder.run("urls --count all job").says("latest: passed over").rows(), ONCE);
}

#[test]
fn nothing_is_dropped_that_is_not_elsewhere() {
    let beside = |name, bytes| vec![("archive/data.warc.gz", warc("a")), (name, bytes)];
    count(beside("c.wacz", wacz(warc("b"))), &ONCE);
    count(beside("urls.txt", "a.example\n".into()), &["a.example 2"]);
    count(beside("indexes/i.cdxj", cdxj("b", 2024, "")), &ONCE);
    count(beside("indexes/i.cdxj", cdxj("b", 2024, ",\"filename\":\"lost.warc.gz\"")), &ONCE);
    count(beside("indexes/i.cdxj", cdxj("a", 2010, "")), &["a.example 2"]);
    let more = beside("indexes/i.cdxj", [cdxj("a", 2024, ""), cdxj("b", 2024, "")].concat());
    count(more, &["a.example 2", "b.example 1"])[1].says("may count twice");
    let folder = Folder::new().with("a", warc("a")).with("i", cdxj("a", 2024, ""));
    assert_eq!(folder.run("urls --count all a i").rows(), ["a.example 2"]);
}

#[test]
fn waczs_may_hold_waczs() {
    let package =
        |inner| vec![("1.wacz", inner), ("2.wacz", wacz(warc("b"))), ("datapackage.json", "{}".into())];
    for method in [CompressionMethod::STORE, CompressionMethod::DEFLATE] {
        let nested = zip(&package(wacz(warc("a"))), method);
        assert_eq!(run("urls --count all", &nested).rows(), ONCE);
        count(vec![("all.wacz", nested.clone())], &ONCE);
        let deep = (0..3).fold(nested, |inner, _| zip(&package(inner), method));
        run("urls", deep).exits(1).says("nested over 3 deep");
        run("urls", zip(&package(wacz(warc("a"))[..40].to_vec()), method)).exits(1).says("(1.wacz)");
    }
}
