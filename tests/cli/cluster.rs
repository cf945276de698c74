//! Real processes that count together on loopback.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::support::{Folder, Ran, random_links, wait_until};

struct Cluster {
    folder: Folder,
    hosts: Vec<String>,
}

/// Below the ports that the system hands out, so that no other socket takes one meanwhile.
fn free_address() -> String {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let first = 12_000 + (std::process::id() % 100) as u16 * 64;
    let addresses = std::iter::repeat_with(|| format!("127.0.0.1:{}", first + TAKEN.fetch_add(1, Relaxed)));
    addresses.into_iter().find(|address| TcpListener::bind(address).is_ok()).unwrap()
}

impl Cluster {
    fn new() -> Cluster {
        let hosts: Vec<String> = (0..3).map(|_| free_address()).collect();
        let folder = Folder::new().with("hosts", hosts.join("\n"));
        (0..4).for_each(|seed| folder.write(&format!("in/{seed}"), random_links(seed, 3000 << seed)));
        Cluster { folder, hosts }
    }

    fn start(&self, process: usize, arguments: &str, secret: &str) -> Child {
        let mut command = self.folder.command(&format!("{arguments} --hosts hosts --process {process}"));
        command.env("LINKFOLD_SECRET", secret).spawn().unwrap()
    }

    fn run(&self, arguments: [&str; 3], secrets: [&str; 3]) -> [Ran; 3] {
        finish([0, 1, 2].map(|process| self.start(process, arguments[process], secrets[process])))
    }

    fn name(&self, process: usize) -> String {
        format!("process {process} ({})", self.hosts[process])
    }

    /// All fail, and the others name the last.
    #[track_caller]
    fn blames_last(&self, [first, second, last]: [Ran; 3], words: &str) {
        for ran in [first, second] {
            assert_eq!(ran.exits(1).says(&format!("{} {words}", self.name(2))).out, "");
        }
        last.exits(1);
    }
}

fn finish<const N: usize>(children: [Child; N]) -> [Ran; N] {
    children.map(|child| child.wait_with_output().unwrap().into())
}

#[test]
fn three_processes_give_the_bytes_of_one() {
    let cluster = Cluster::new();
    for job in [
        "urls in --level page",
        "links in --count page-page",
        "links in --to site --top 7",
        "links in --total --min-count 3",
        "colinks in --count page-site --measure cosine,association,fractional",
        "colinks in --nodes 20 --direction out --max-degree 130",
        "colinks in --with s4.example",
        "links in/0 --from page --to page --memory 32M",
        "links FIXTURES/wetlands.warc FIXTURES/wetlands-autumn.warc --recrawl latest --per year",
        "homogeneity FIXTURES/wetlands.warc FIXTURES/wetlands-autumn.warc --generations 2 --min-words 1",
    ] {
        let (alone, [first, second, third]) = (cluster.folder.run(job), cluster.run([job; 3], ["s"; 3]));
        assert!(alone.exits(0).out.len() > 2);
        assert_eq!((&first.exits(0).out, &first.err), (&alone.out, &alone.err), "{job}");
        assert_eq!(
            [second, third].map(|ran| (ran.status, ran.out + &ran.err)),
            [0; 2].map(|_| (0, String::new()))
        );
    }
}

#[test]
fn a_pipeline_is_written_by_the_first_process() {
    let cluster = Cluster::new();
    cluster.folder.write("p.toml", "[analysis.a]\nkind = 'links'\n[analysis.b]\nkind = 'colinks'");
    cluster.folder.run("run p.toml in -o alone").exits(0);
    cluster.run(["run p.toml in -o shared"; 3], [""; 3]).iter().for_each(|ran| _ = ran.exits(0));
    assert_eq!(cluster.folder.files("shared"), cluster.folder.files("alone"));
}

#[test]
fn every_process_ends_when_one_differs() {
    let (cluster, job) = (Cluster::new(), "links in --workers 1");
    cluster.blames_last(cluster.run([job; 3], ["a", "a", "b"]), "has a different LINKFOLD_SECRET");
    for (other, words) in [
        ("links in --workers 1 --fold-www", "has a different job"),
        ("links in --workers 2", "has --workers 2"),
        ("links in/0 --workers 1", "finds other input files"),
        ("links absent --workers 1", "failed: absent"),
    ] {
        cluster.blames_last(cluster.run([job, job, other], [""; 3]), words);
    }
}

#[test]
fn strangers_are_ignored() {
    let cluster = Cluster::new();
    let first = cluster.start(0, "links in", "s");
    wait_until(|| TcpStream::connect(&cluster.hosts[0]).is_ok());
    let _silent = TcpStream::connect(&cluster.hosts[0]).unwrap();
    TcpStream::connect(&cluster.hosts[0])
        .unwrap()
        .write_all(b"GET / HTTP/1.1\r\nHost: here\r\n\r\n")
        .unwrap();
    let [first, ..] = finish([first, cluster.start(1, "links in", "s"), cluster.start(2, "links in", "s")]);
    assert_eq!(first.rows(), cluster.folder.run("links in").rows());
}

#[test]
fn a_peer_that_never_comes_is_named() {
    let cluster = Cluster::new();
    for ran in
        finish([0, 1].map(|process| cluster.start(process, "links in --peer-timeout 1 -o out.tsv", "")))
    {
        ran.exits(1).says(&format!("{} did not come", cluster.name(2)));
    }
    assert!(!cluster.folder.path("out.tsv").exists());
}

#[cfg(unix)]
#[test]
fn a_peer_that_is_killed_is_named() {
    let cluster = Cluster::new();
    let pipe = cluster.folder.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let [first, second, mut third] =
        [0, 1, 2].map(|at| cluster.start(at, "links in/0 in/0 pipe -o out.tsv", ""));
    // This returns once the third process is reading its share.
    let _writer = std::fs::File::create(pipe).unwrap();
    third.kill().unwrap();
    for ran in &finish([first, second, third])[..2] {
        ran.exits(1).says(&format!("{} was lost", cluster.name(2)));
    }
    assert!(!cluster.folder.path("out.tsv").exists());
}

#[test]
fn a_faulty_list_of_hosts_is_refused_before_connecting() {
    for (hosts, words) in [
        ("192.0.2.1:7000\n192.0.2.2:7000", "LINKFOLD_SECRET"),
        ("0.0.0.0:7000", "must be one address"),
        ("127.0.0.1", "host:port"),
        ("127.0.0.1:7000\n127.0.0.1:7000", "listed twice"),
        ("127.0.0.1:7000\n192.0.2.2:7000", "cannot reach"),
        ("", "there are 0 hosts"),
    ] {
        let folder = Folder::new().with("hosts", hosts);
        let mut command = folder.command("urls in --hosts hosts --process 0 --peer-timeout 0");
        Ran::from(command.env_remove("LINKFOLD_SECRET").output().unwrap()).exits(2).says(words);
    }
}

#[test]
fn a_command_that_is_typed_under_srun_pty_runs_alone() {
    let folder = Cluster::new().folder;
    let mut command = folder.command("colinks in --peer-timeout 1");
    command.envs([("SLURM_STEP_NUM_TASKS", "2"), ("SLURM_STEP_TASKS_PER_NODE", "2"), ("SLURM_JOB_ID", "1")]);
    command.envs([("SLURM_STEP_NODELIST", "127.0.0.1"), ("SLURM_NODEID", "0"), ("SLURM_LOCALID", "0")]);
    let [alone] = finish([command.env("SLURM_PTY_PORT", "40000").spawn().unwrap()]);
    assert_eq!(alone.rows(), folder.run("colinks in").rows());
}

#[test]
fn tasks_of_slurm_find_each_other() {
    let cluster = Cluster::new();
    let task = |local: &str| {
        let mut command = cluster.folder.command("colinks in");
        command.envs([
            ("SLURM_STEP_NUM_TASKS", "2"),
            ("SLURM_STEP_TASKS_PER_NODE", "2"),
            ("SLURM_JOB_ID", "1"),
        ]);
        command.envs([("SLURM_STEP_NODELIST", "127.0.0.1"), ("SLURM_NODEID", "0"), ("SLURM_LOCALID", local)]);
        command.env("LINKFOLD_PORT", "11990").spawn().unwrap()
    };
    let [first, second] = finish(["0", "1"].map(task));
    assert_eq!(first.rows(), cluster.folder.run("colinks in").rows());
    assert_eq!(second.exits(0).out, "");
}
