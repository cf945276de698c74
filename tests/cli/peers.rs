//! Starts the three processes of a cluster on loopback.

use std::net::TcpListener;
use std::process::Child;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::support::{Folder, Ran, random_links};

pub const SECRET: &str = "a secret of this test";

pub struct Cluster {
    pub folder: Folder,
    pub hosts: Vec<String>,
}

/// Below the ports that the system hands out, so that no other socket takes one meanwhile.
fn free_address() -> String {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let first = 12_000 + (std::process::id() % 60) as u16 * 128;
    let addresses = std::iter::repeat_with(|| format!("127.0.0.1:{}", first + TAKEN.fetch_add(1, Relaxed)));
    addresses.into_iter().find(|address| TcpListener::bind(address).is_ok()).unwrap()
}

impl Cluster {
    pub fn new() -> Cluster {
        let hosts: Vec<String> = (0..3).map(|_| free_address()).collect();
        let folder = Folder::new().with("hosts", hosts.join("\n"));
        (0..4).for_each(|seed| folder.write(&format!("in/{seed}"), random_links(seed, 3000 << seed)));
        Cluster { folder, hosts }
    }

    pub fn start(&self, process: usize, arguments: &str, secret: &str) -> Child {
        let mut command = self.folder.command(&format!("{arguments} --hosts hosts --process {process}"));
        command.env("LINKFOLD_SECRET", secret).spawn().unwrap()
    }

    pub fn run(&self, arguments: [&str; 3], secrets: [&str; 3]) -> [Ran; 3] {
        finish([0, 1, 2].map(|process| self.start(process, arguments[process], secrets[process])))
    }

    pub fn name(&self, process: usize) -> String {
        format!("process {process} ({})", self.hosts[process])
    }

    /// All fail, and the others name the last.
    #[track_caller]
    pub fn blames_last(&self, [first, second, last]: [Ran; 3], words: &str) {
        for ran in [first, second] {
            assert_eq!(ran.exits(1).says(&format!("{} {words}", self.name(2))).out, "");
        }
        last.exits(1);
    }
}

pub fn finish<const N: usize>(children: [Child; N]) -> [Ran; N] {
    children.map(|child| child.wait_with_output().unwrap().into())
}
