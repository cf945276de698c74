//! Connects every process to every other, and checks that they belong together before any data moves.
//!
//! Each side sends a greeting with a random challenge, and then its job with a keyed hash of the job and both
//! greetings. So the secret never travels, and a recorded answer is of no use again.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::SECRET;
use super::hosts::Hosts;
use crate::common::{Error, Progress, Result};

const MAGIC: &[u8; 16] = b"linkfold cluster";
const POLL: Duration = Duration::from_millis(10);
/// For one greeting; and after a mismatch, for the rest to come and learn of it.
const PATIENCE: Duration = Duration::from_secs(5);

/// What all processes must agree on. The hosts and the options are hashes.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct JobDescription {
    pub version: String,
    pub workers: usize,
    pub hosts: String,
    pub options: String,
}

impl JobDescription {
    fn difference(&self, theirs: &JobDescription) -> Option<String> {
        if theirs.version != self.version {
            Some(format!("is linkfold {}, and this one is {}", theirs.version, self.version))
        } else if theirs.hosts != self.hosts {
            Some("has a different list of hosts".to_owned())
        } else if theirs.options != self.options {
            Some("has a different job; give every process the same arguments".to_owned())
        } else if theirs.workers != self.workers {
            Some(format!("has --workers {}, and this one has {}", theirs.workers, self.workers))
        } else {
            None
        }
    }
}

struct Greeter {
    own: usize,
    job: JobDescription,
    key: [u8; 32],
}

struct Greeted {
    process: usize,
    socket: TcpStream,
    mismatch: Option<String>,
}

impl Greeter {
    /// Fails if the other side is no linkfold.
    fn greet(&self, mut socket: TcpStream) -> io::Result<Greeted> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut challenge = [0; 32];
        getrandom::fill(&mut challenge).map_err(io::Error::other)?;
        let own = [&MAGIC[..], &(self.own as u32).to_be_bytes(), &challenge].concat();
        socket.write_all(&own)?;
        if read::<16>(&mut socket)? != *MAGIC {
            return Err(ErrorKind::InvalidData.into());
        }
        let process = read::<4>(&mut socket)?;
        let theirs = [&MAGIC[..], &process, &read::<32>(&mut socket)?].concat();
        // A socket can connect to itself while its port is still free.
        if theirs == own {
            return Err(ErrorKind::InvalidData.into());
        }

        let proof = |parts: [&[u8]; 3]| blake3::keyed_hash(&self.key, &parts.concat());
        let job = serde_json::to_vec(&self.job)?;
        let length = (job.len() as u16).to_be_bytes();
        socket.write_all(&[&length[..], &job, proof([&own, &theirs, &job]).as_bytes()].concat())?;
        let mut job = vec![0; u16::from_be_bytes(read(&mut socket)?).into()];
        socket.read_exact(&mut job)?;
        let mismatch = match proof([&theirs, &own, &job]) == read::<32>(&mut socket)? {
            true => self.job.difference(&serde_json::from_slice(&job)?),
            false => Some(format!("has a different {SECRET}")),
        };
        socket.set_read_timeout(None)?;
        Ok(Greeted { process: u32::from_be_bytes(process) as usize, socket, mismatch })
    }
}

fn read<const N: usize>(socket: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    socket.read_exact(&mut bytes).map(|()| bytes)
}

/// A socket to each other process. Each calls those before it, and is called by those after it.
pub(super) fn connect(
    hosts: &Hosts,
    job: &JobDescription,
    secret: &str,
    timeout: Duration,
    progress: &Progress,
) -> Result<Vec<Option<TcpStream>>> {
    let own = hosts.own;
    let listener = TcpListener::bind(hosts.addresses[own])
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| Error::Cluster(format!("{} cannot listen: {error}", hosts.describe(own))))?;
    let key = blake3::derive_key("linkfold cluster secret", secret.as_bytes());
    let greeter = Arc::new(Greeter { own, job: job.clone(), key });
    let (report, reports) = mpsc::channel();
    for &address in &hosts.addresses[..own] {
        // It gives up when the greeter goes.
        let (greeter, report) = (Arc::downgrade(&greeter), report.clone());
        std::thread::spawn(move || {
            while greeter.strong_count() > 0 {
                let socket = TcpStream::connect_timeout(&address, PATIENCE).ok();
                match socket.and_then(|socket| greeter.upgrade()?.greet(socket).ok()) {
                    Some(greeted) => return drop(report.send(greeted)),
                    None => std::thread::sleep(2 * POLL),
                }
            }
        });
    }

    let mut sockets: Vec<Option<TcpStream>> = hosts.names.iter().map(|_| None).collect();
    let (mut deadline, mut misfit, mut gone) = (Instant::now() + timeout, None, None);
    loop {
        progress.check()?;
        while let Ok((socket, _)) = listener.accept() {
            // On a thread of its own, a stranger who says nothing holds nobody up.
            let (greeter, report) = (Arc::clone(&greeter), report.clone());
            let _ = std::thread::Builder::new()
                .spawn(move || greeter.greet(socket).map(|met| drop(report.send(met))));
        }
        let mut problem = None;
        if let Ok(Greeted { process, socket, mismatch }) = reports.recv_timeout(POLL) {
            problem = mismatch.map(|mismatch| (process, mismatch));
            match sockets.get_mut(process) {
                Some(slot @ None) if process != own => *slot = Some(socket),
                _ => problem = problem.or(Some((process, "was started twice".to_owned()))),
            }
        }
        let missing: Vec<usize> =
            (0..sockets.len()).filter(|&at| at != own && sockets[at].is_none()).collect();
        misfit = misfit.or(problem);
        gone = gone.or_else(|| sockets.iter().position(|socket| socket.as_ref().is_some_and(has_ended)));
        // A process may have gone because of a misfit that this one meets later.
        let fault = misfit.clone().or(gone.map(|process| (process, "has gone".to_owned())));
        let fault = fault.map(|(process, problem)| match process < sockets.len() {
            true => format!("{} {problem}", hosts.describe(process)),
            false => format!("process {process} {problem}"),
        });
        if fault.is_some() {
            deadline = deadline.min(Instant::now() + PATIENCE);
        }
        if missing.is_empty() || Instant::now() >= deadline {
            let names: Vec<String> = missing.iter().map(|&process| hosts.describe(process)).collect();
            let late =
                format!("{} did not come (--peer-timeout is {} s)", names.join(", "), timeout.as_secs());
            return match (fault, missing.is_empty()) {
                (None, true) => Ok(sockets),
                (Some(fault), true) => Err(Error::Cluster(fault)),
                (None, false) => Err(Error::Cluster(late)),
                (Some(fault), false) => {
                    Err(Error::Cluster(format!("{fault}; {} did not come", names.join(", "))))
                }
            };
        }
    }
}

fn has_ended(socket: &TcpStream) -> bool {
    match socket.set_nonblocking(true).and_then(|()| socket.peek(&mut [0])) {
        Ok(length) => length == 0,
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    }
}
