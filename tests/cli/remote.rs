//! Input from a web server that is busy, unreliable or wrong.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use crate::server::{Request, Server, send, send_cut};
use crate::support::{Folder, Ran, gzip, random_links, run};

const DATE: &str = "Last-Modified: Fri, 15 Mar 2024 12:00:00 GMT";

fn links(seed: u64) -> Vec<u8> {
    gzip(random_links(seed, 2000).as_bytes())
}

fn range_start(request: &Request) -> Option<usize> {
    request.header("range").map(|range| range[6..range.len() - 1].parse().unwrap())
}

fn send_range(request: &Request, socket: &mut TcpStream, version: &str, file: &[u8], most: usize) {
    let start = range_start(request);
    let head = match start {
        Some(start) => format!("206 Partial\nContent-Range: bytes {start}-{}/{}", file.len() - 1, file.len()),
        None => "200 OK".to_owned(),
    };
    send_cut(socket, &format!("{head}\n{version}"), &file[start.unwrap_or(0)..], most);
}

#[track_caller]
fn equals_local(server: &Server) {
    assert_eq!(Folder::new().run(&format!("links {}/a", server.url)).rows(), run("links", links(1)).rows());
}

/// In milliseconds.
fn gaps(requests: &[Request]) -> Vec<u128> {
    requests.windows(2).map(|two| (two[1].time - two[0].time).as_millis()).collect()
}

#[test]
fn a_busy_server_is_given_the_pause_that_it_asks_for() {
    let dates = "Date: Fri, 15 Mar 2024 12:00:00 GMT\nRetry-After: Fri, 15 Mar 2024 12:00:02 GMT";
    let server = Server::new(move |request, socket| match request.number {
        0 => send(socket, "429 Slow Down\nRetry-After: 2", ""),
        2 => send(socket, &format!("503 Busy\n{dates}"), "<html>Busy</html>"),
        _ => send(socket, "200 OK", links(1)),
    });
    equals_local(&server);
    let gaps = gaps(&server.requests());
    assert!(gaps[0] >= 2000 && gaps[2] >= 2000, "{gaps:?}");
}

#[test]
fn a_403_is_waited_out_aloud_at_one_retry_a_second_over_all_workers() {
    let server = Server::new(|request, socket| match request.number {
        0..2 => send(socket, "403 Forbidden", "<html>Slow down</html>"),
        _ => send(socket, "200 OK", links(1)),
    });
    let folder = Folder::new().with("list", "a\nb");
    let ran = folder.run(&format!("links --paths list --prefix {} --workers 2 --quiet", server.url));
    assert_eq!(
        ran.says("waiting:").says("403").says("too fast").says("--retry-time").rows(),
        run("links", links(1)).rows()
    );
    let requests = server.requests();
    assert!(requests[3].time - requests[0].time >= Duration::from_secs(2));
}

#[test]
fn retries_end_with_the_retry_time() {
    for (head, requests, words) in [
        ("403 Forbidden", 2, "gave up after 1 s"),
        ("503 Busy", 2, "gave up after 1 s"),
        ("503 Busy\nRetry-After: 18446744073709551615", 1, "it asks for a pause"),
    ] {
        let server = Server::new(move |_, socket| send(socket, head, ""));
        Folder::new().run(&format!("urls {}/a --retry-time 1", server.url)).exits(1).says(words);
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn a_403_that_is_meant_ends_soon() {
    let server = Server::new(|request, socket| match request.path.as_str() {
        "/s3" => send(socket, "403 Forbidden", "<Error><Code>AccessDenied</Code></Error>"),
        _ => send(socket, "403 Forbidden", ""),
    });
    Folder::new().run(&format!("urls {}/s3", server.url)).exits(1).says("private or absent");
    assert_eq!(server.requests().len(), 1);
    Folder::new().run(&format!("urls {}/a", server.url)).exits(1).says("for up to 15 s").says("gave up");
}

#[test]
fn a_trickle_is_resumed_and_an_endless_one_given_up() {
    let server = Server::new(|request, socket| {
        if request.path == "/once" && request.header("range").is_some() {
            return send_range(request, socket, DATE, &links(1), usize::MAX);
        }
        let (file, start) = (links(1), range_start(request));
        send_range(request, socket, DATE, &file, 0);
        for byte in &file[start.unwrap_or(0)..][..300] {
            std::thread::sleep(Duration::from_millis(100));
            if socket.write_all(&[*byte]).is_err() {
                break;
            }
        }
    });
    let fetch = |path: &str| Folder::new().run(&format!("links {}/{path} --retry-time 1", server.url));
    assert_eq!(fetch("once").says("only trickles").rows(), run("links", links(1)).rows());
    fetch("always").exits(1).says("only trickles").says("gave up");
}

#[test]
fn broken_connections_are_resumed_by_range_for_as_long_as_they_make_headway() {
    for version in ["ETag: \"1\"", DATE] {
        let file = links(1);
        let server = Server::new(move |request, socket| {
            send_range(request, socket, version, &file, file.len() / 4 + 1)
        });
        let ran = Folder::new().run(&format!("links {}/a --retry-time 1", server.url));
        assert_eq!(ran.rows(), run("links", links(1)).rows());
        assert_eq!(server.requests().iter().filter(|request| request.header("range").is_some()).count(), 3);
    }
}

#[test]
fn a_server_without_ranges_is_read_again_from_the_start() {
    equals_local(&Server::new(|request, socket| {
        send_cut(socket, "200 OK", &links(1), 5000 * (request.number + 1))
    }));
}

#[test]
fn an_object_that_changes_is_an_error() {
    let [old, new] = ["ab", "ba"].map(|name| format!("{name}.example\tc.example\n").repeat(100).into_bytes());
    for versions in [["ETag: \"1\"", "ETag: \"2\""], [DATE, "X: y"], ["X: y", "X: y"]] {
        let files = [old.clone(), new.clone()];
        let server = Server::new(move |request, socket| {
            let now = usize::from(request.number > 1);
            send_range(request, socket, versions[now], &files[now], 1000);
        });
        let ran = Folder::new().run(&format!("links {}/a", server.url));
        assert_eq!(ran.exits(1).says("/a: it changed while it was being read").out, "");
    }
}

#[test]
fn an_error_page_is_no_input() {
    let server = Server::new(|request, socket| match request.path.as_str() {
        "/gone" => send(socket, "404 Not Found", "<html>Gone</html>"),
        _ => send(socket, "200 OK", "<!DOCTYPE html>\nSee\nhttps://status.example/\n"),
    });
    Folder::new().run(&format!("urls {}/gone", server.url)).exits(1).says("/gone: the server answers 404");
    assert_eq!(server.requests().len(), 1);
    Folder::new().run(&format!("urls {}/a.gz", server.url)).exits(1).says("/a.gz: this is a web page");
}

#[test]
fn a_signature_is_sent_but_never_shown() {
    let server = Server::new(|_, socket| send(socket, "403 Forbidden", ""));
    let ran = Folder::new().run(&format!("urls {}/a?X-Amz-Signature=hush", server.url));
    assert!(!ran.exits(1).says("403").err.contains("hush"));
    assert!(server.requests()[0].path.contains("hush"));
}

#[test]
fn a_list_of_paths_takes_a_prefix_and_shards() {
    let server = Server::new(|request, socket| match request.path.strip_prefix("/crawl/") {
        Some(seed) => send(socket, "200 OK", links(seed.parse().unwrap())),
        None => send(socket, "200 OK", gzip(b"crawl/1\ncrawl/2\r\n\n/crawl/3\n")),
    });
    let folder =
        Folder::new().with("1", links(1)).with("2", links(2)).with("3", links(3)).with("list", "1\n2\n3");
    let remote = format!("--paths {0}/wat.paths.gz --prefix {0}/", server.url);
    let whole = folder.run("links 1 2 3").rows();
    assert_eq!(folder.run(&format!("links {remote}")).rows(), whole);
    assert_eq!(folder.run("links --paths list").rows(), whole);
    let shard = folder.run(&format!("links {remote} --shard 0/2"));
    assert_eq!(shard.says("only shard 0/2").rows(), folder.run("links 1 3").rows());
    for shard in 0..4 {
        folder.run(&format!("extract --captures {remote} --shard {shard}/4 -o part-{shard}")).exits(0);
    }
    assert_eq!(folder.run("links part-0 part-1 part-2 part-3").rows(), whole);
    folder.run("links 1 --shard 2/2").exits(2).says("from 0");
}

#[test]
fn lists_may_be_several_and_may_name_files_without_data() {
    let folder = Folder::new()
        .with("index", "cdx-00000.gz\ncluster.idx\nmetadata.yaml")
        .with("cdx-00000.gz", gzip(b"example,a)/ 20240315120000 {\"url\": \"https://a.example/\"}\n"))
        .with("cluster.idx", "example,a)/ 20240315120000\tcdx-00000.gz\t0\t188224\t1\n")
        .with("metadata.yaml", "title: 'An index'\n")
        .with("vertices", "v")
        .with("edges", "e")
        .with("v", "0\tcom.example\n1\torg.example\n")
        .with("e", "0\t1\n")
        .with("archives", "a.warc.gz")
        .with("a.warc.gz", "<html>Busy</html>");
    let root = folder.path("");
    let server = Server::new(move |request, socket| {
        send(socket, "200 OK", std::fs::read(root.join(&request.path[1..])).unwrap())
    });
    let run = |command: &str| folder.run(&format!("{command} --prefix {}", server.url));
    assert_eq!(run("urls --paths index").says("cluster.idx").says("metadata.yaml").rows(), ["a.example 1"]);
    assert_eq!(run("links --paths vertices --paths edges").rows(), ["example.com example.org 1"]);
    run("urls --paths index --paths archives").exits(1).says("a.warc.gz: this is");
}

/// With a profile that holds test credentials and the server's address.
fn run_on_s3(server: &Server, command: &str, is_public: bool) -> Ran {
    let folder = Folder::new()
        .with(".aws/config", format!("[profile lab]\nregion = eu-north-1\nendpoint_url = {}", server.url))
        .with(".aws/credentials", "[lab]\naws_access_key_id = test\naws_secret_access_key = test-secret");
    let mut command = folder.command(command);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
        command.env_remove(name);
    }
    command
        .env("HOME", folder.path(""))
        .env("AWS_PROFILE", "lab")
        .env("AWS_SKIP_SIGNATURE", is_public.to_string());
    command.env("AWS_ENDPOINT_URL", &server.url);
    command.env("AWS_EC2_METADATA_DISABLED", "true").env("AWS_METADATA_ENDPOINT", &server.url);
    command.output().unwrap().into()
}

#[test]
fn s3_is_read_with_a_profile_and_a_busy_listing_is_waited_out() {
    let server = Server::new(|request, socket| match request.number {
        0 => send(socket, "503 Slow Down", ""),
        1 => send(
            socket,
            "200 OK",
            "<ListBucketResult><Contents><Key>crawl/a</Key><Size>9</Size>\
             <LastModified>2024-03-15T12:00:00Z</LastModified></Contents></ListBucketResult>",
        ),
        _ => send(socket, "200 OK", links(1)),
    });
    let ran = run_on_s3(&server, "links s3://bucket/crawl/", false);
    assert_eq!(ran.says("waiting: s3://bucket/crawl/").rows(), run("links", links(1)).rows());
    let path = &server.requests()[2].path;
    assert!(path.contains("X-Amz-Credential=test") && path.contains("eu-north-1"), "{path}");
}

#[test]
fn common_crawls_bucket_is_said_to_need_credentials() {
    let server = Server::new(|_, socket| send(socket, "403 Forbidden", ""));
    for key in ["a.warc.gz", "crawl-data/"] {
        let ran = run_on_s3(&server, &format!("links s3://commoncrawl/{key}"), true);
        ran.exits(1).says("needs the credentials of an AWS account").says("https://data.commoncrawl.org/");
    }
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_store_knows_a_remote_file_by_its_size_and_time() {
    let server = Server::new(|request, socket| send_range(request, socket, DATE, &links(1), usize::MAX));
    let folder = Folder::new().with("p.toml", "[analysis.all]\nkind = 'links'");
    folder.run("init store --pipeline p.toml").exits(0);
    let add = format!("add store {}/a --crawl one", server.url);
    folder.run(&add).exits(0);
    let asked = server.requests().len();
    folder.run(&add).exits(0).says("Already in this crawl");
    assert_eq!(server.requests().len(), asked + 1);
    assert_eq!(folder.run("show store all").rows(), run("links", links(1)).rows());
}
