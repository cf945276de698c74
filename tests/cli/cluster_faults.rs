//! Peers that are killed, stopped or slow, and traffic that is watched, changed or cut off.

use std::fs::File;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::peers::{Cluster, SECRET, finish};
use crate::support::{Ran, signal};

/// Starts a job in which the last process reads a pipe, and returns once it has opened that.
fn start_with_pipe(cluster: &Cluster, flags: &str) -> ([Child; 3], File) {
    let pipe = cluster.folder.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let job = format!("links in/0 in/0 pipe -o out.tsv {flags}");
    ([0, 1, 2].map(|at| cluster.start(at, &job, SECRET)), File::create(pipe).unwrap())
}

#[test]
fn a_peer_that_is_killed_is_named() {
    let cluster = Cluster::new();
    let ([first, second, mut third], _writer) = start_with_pipe(&cluster, "");
    third.kill().unwrap();
    for ran in &finish([first, second, third])[..2] {
        ran.exits(1).says(&format!("{} was lost", cluster.name(2)));
    }
    assert!(!cluster.folder.path("out.tsv").exists());
}

#[test]
fn a_peer_that_is_stopped_ends_even_one_that_waits_for_input() {
    let cluster = Cluster::new();
    let ([first, second, third], _writer) = start_with_pipe(&cluster, "--peer-timeout 5");
    signal(&second, "STOP");
    for ran in finish([first, third]) {
        ran.exits(1).says(&format!("{} was lost: it was silent", cluster.name(1)));
    }
    signal(&second, "CONT");
    finish([second])[0].exits(1);
}

#[test]
fn a_peer_that_is_only_busy_is_waited_for() {
    let cluster = Cluster::new();
    let (processes, mut writer) = start_with_pipe(&cluster, "--peer-timeout 5");
    std::thread::sleep(Duration::from_secs(7));
    writer.write_all(b"late.example\tlater.example\n").unwrap();
    drop(writer);
    finish(processes).iter().for_each(|ran| _ = ran.exits(0));
    assert!(cluster.folder.read("out.tsv").contains("late.example\tlater.example\t1"));
}

/// Runs a job whose last process reaches the first through a relay, and returns what it has sent that way.
///
/// `pass` gets the offset of some of those bytes, may change them, and says whether the relay goes on.
fn relayed(cluster: &Cluster, secret: &str, pass: fn(usize, &mut [u8]) -> bool) -> ([Ran; 3], Vec<u8>) {
    let (listener, first) = (TcpListener::bind("127.0.0.1:0").unwrap(), cluster.hosts[0].clone());
    let hosts = cluster.hosts.join("\n").replace(&first, &listener.local_addr().unwrap().to_string());
    cluster.folder.write("relayed", hosts);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let all = Arc::clone(&seen);
    std::thread::spawn(move || {
        let mut both =
            listener.incoming().flatten().filter_map(|near| Some((near, TcpStream::connect(&first).ok()?)));
        let (near, far) = &both.next().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                drop((std::io::copy(&mut &*far, &mut &*near), near.shutdown(Shutdown::Write)))
            });
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = (&*near).read(&mut bytes) {
                let (bytes, mut all) = (&mut bytes[..length], all.lock().unwrap());
                if pass(all.len(), bytes) {
                    let _ = (&*far).write_all(bytes);
                }
                all.extend_from_slice(bytes);
            }
            let _ = far.shutdown(Shutdown::Write);
        });
    });
    let job = "links in --from page --to page --peer-timeout 5";
    let mut last = cluster.folder.command(&format!("{job} --hosts relayed --process 2"));
    let last = last.env("LINKFOLD_SECRET", secret).spawn().unwrap();
    let ran = finish([cluster.start(0, job, secret), cluster.start(1, job, secret), last]);
    (ran, seen.lock().unwrap().clone())
}

#[test]
fn no_url_can_be_read_on_the_way() {
    for secret in ["", SECRET] {
        let cluster = Cluster::new();
        let ([first, ..], seen) = relayed(&cluster, secret, |_, _| true);
        assert_eq!(first.rows(), cluster.folder.run("links in --from page --to page").rows());
        assert!(seen.len() > 100_000);
        assert_eq!(memchr::memmem::find(&seen, b".example/"), None);
    }
}

#[test]
fn a_changed_byte_fails_the_job() {
    fn flip<const AT: usize>(offset: usize, bytes: &mut [u8]) -> bool {
        AT.checked_sub(offset).and_then(|at| bytes.get_mut(at)).into_iter().for_each(|byte| *byte ^= 1);
        true
    }
    for flip in [flip::<40>, flip::<1000>, flip::<50_000>] {
        let cluster = Cluster::new();
        let (all, _) = relayed(&cluster, SECRET, flip);
        assert_eq!(all[0].says(&cluster.name(2)).out, "");
        all.iter().for_each(|ran| _ = ran.exits(1));
    }
}

#[test]
fn a_peer_that_is_cut_off_is_named() {
    let cluster = Cluster::new();
    let (all, _) = relayed(&cluster, SECRET, |offset, _| offset < 20_000);
    all[0].says(&format!("{} was lost: it was silent", cluster.name(2)));
    all.iter().for_each(|ran| _ = ran.exits(1));
}
