//! What must not reach other people, and what must not be lost.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::server::{Server, send};
use crate::support::{Folder, Ran, linking, run};

pub fn is_private(path: &Path) -> bool {
    path.metadata().unwrap().permissions().mode() & 0o077 == 0
}

#[test]
fn no_password_or_signature_of_an_address_is_shown_stored_or_passed_on() {
    let server = Server::new(|request, socket| match request.path.split('?').next().unwrap() {
        "/moved.warc" => send(socket, "302 Found\nLocation: /one.warc", ""),
        "/one.warc" => send(socket, "200 OK", linking("a.example/", "2024-01-01", "b.example")),
        "/cut.warc" => send(socket, "200 OK", &linking("a.example/", "2024-01-01", "b.example")[..150]),
        _ => send(socket, "404 Not Found", ""),
    });
    let folder = Folder::new().with("two.warc", linking("a.example/", "2025-01-01", "c.example"));
    folder.run("init s").exits(0);
    for name in ["one", "moved", "cut", "absent"] {
        let address =
            server.url.replace("//", "//me:hush1@") + &format!("/{name}.warc?X-Amz-Signature=hush2");
        folder.write("paths", &address);
        folder.write("seeds", &address);
        for command in [
            "links ADDRESS --per crawl --summary summary.json",
            "links --paths paths --per crawl",
            "links ADDRESS --checkpoint saved -o /dev/full",
            "diff ADDRESS two.warc",
            "inspect ADDRESS",
            "extract --captures ADDRESS -o captures.parquet",
            "report ADDRESS -o report.html",
            "add s ADDRESS",
            "status s --json",
            "urls two.warc --sites ADDRESS",
        ] {
            let ran = folder.run(&command.replace("ADDRESS", &address));
            assert!(!format!("{ran:?}").contains("hush"), "{command}: {ran:?}");
            for (file, bytes) in
                folder.files("").iter().filter(|(file, _)| !["paths", "seeds"].contains(&&file[..]))
            {
                assert_eq!(memchr::memmem::find(bytes, b"hush"), None, "{command}: {file}");
            }
        }
        let _ = std::fs::remove_dir_all(folder.path("saved"));
    }
    let requests = server.requests();
    assert!(requests[0].path.ends_with("hush2") && requests[0].header("authorization").is_some());
    assert!(requests.iter().all(|request| request.header("referer").is_none()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_checkpoint_is_private() {
    let folder = Folder::new().with("in", "a.fi\tb.fi\n");
    folder.run("links in --checkpoint saved -o /dev/full").exits(1);
    let files = folder.files("saved");
    assert!(!files.is_empty() && is_private(&folder.path("saved")));
    assert!(files.keys().all(|name| is_private(&folder.path("saved").join(name))), "{:?}", files.keys());
}

#[test]
fn standard_output_by_its_path_is_written_to_and_not_replaced() {
    for path in ["/dev/stdout", "/dev/fd/1", "link"] {
        let folder = Folder::new().with("in", "a.fi\tb.fi\n").with("log", "earlier\n");
        std::os::unix::fs::symlink("/dev/stdout", folder.path("link")).unwrap();
        let log = File::options().append(true).open(folder.path("log")).unwrap();
        Ran::from(folder.command(&format!("links in -o {path}")).stdout(log).output().unwrap()).exits(0);
        assert_eq!(folder.read("log"), "earlier\nsource\ttarget\tcount\na.fi\tb.fi\t1\n", "{path}");
    }
}

#[test]
fn the_name_of_a_database_is_refused() {
    for name in ["x.sqlite", "x.db", "x.DuckDB"] {
        run(&format!("links -o {name}"), "a.fi\tb.fi\n").exits(2).says("does not write");
    }
}

#[test]
fn a_default_profile_that_signs_in_by_sso_is_refused_by_name() {
    let server = Server::new(|_, socket| send(socket, "403 Forbidden", ""));
    let folder = Folder::new().with(".aws/config", "[default]\nsso_session = lab\nregion = eu-north-1\n");
    let mut command = folder.command("urls s3://bucket/key");
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
        command.env_remove(name);
    }
    command.env("HOME", folder.path("")).env("AWS_ENDPOINT_URL", &server.url);
    command.env("AWS_EC2_METADATA_DISABLED", "true").env("AWS_METADATA_ENDPOINT", &server.url);
    let ran = Ran::from(command.output().unwrap());
    assert_ne!(ran.says("default").says("sso_session").status, 0);
    assert!(server.requests().is_empty());
}

#[test]
fn crawled_text_and_long_lines_cannot_take_over_the_terminal() {
    let ran = run("links --sheet a\u{202e}b", "a.fi\tb.fi\n");
    assert!(!ran.err.contains('\u{202e}'), "{ran:?}");
    let folder = Folder::new().with("p.toml", format!("a = {}", "x".repeat(100_000))).with("in", "");
    assert!(folder.run("run p.toml in -o out").exits(2).says("line 1").err.len() < 1000);
}
