//! Input from a web server that is busy, unreliable or wrong.

use std::net::TcpStream;

use crate::server::{Request, Server, send, send_cut};
use crate::support::{Folder, gzip, random_links, run};

const DATE: &str = "Last-Modified: Fri, 15 Mar 2024 12:00:00 GMT";

fn links(seed: u64) -> Vec<u8> {
    gzip(random_links(seed, 2000).as_bytes())
}

fn send_range(request: &Request, socket: &mut TcpStream, version: &str, file: &[u8], most: usize) {
    let start = request.header("range").map(|range| range[6..range.len() - 1].parse::<usize>().unwrap());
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

#[test]
fn a_busy_server_is_given_the_pause_that_it_asks_for() {
    let server = Server::new(|request, socket| match request.number {
        0 => send(socket, "429 Slow Down\nRetry-After: 1", ""),
        1 | 3 => send(socket, "503 Busy", "<html>Busy</html>"),
        _ => send(socket, "200 OK", links(1)),
    });
    equals_local(&server);
    let requests = server.requests();
    assert!((requests[1].time - requests[0].time).as_secs() >= 1);
}

#[test]
fn any_number_of_broken_connections_is_resumed_by_range() {
    for version in ["ETag: \"1\"", DATE] {
        let file = links(1);
        let server =
            Server::new(move |request, socket| send_range(request, socket, version, &file, file.len() / 16));
        equals_local(&server);
        assert!(server.requests().iter().filter(|request| request.header("range").is_some()).count() >= 15);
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
