//! Connects the processes of a cluster, and hands the sockets to timely.
//!
//! `hosts` says who takes part, `handshake` connects and checks them, and `socket` reports a lost one.

mod handshake;
mod hosts;
mod socket;

use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use handshake::JobDescription;
pub(crate) use hosts::Hosts;
pub(super) use socket::NetworkStatus;
use socket::Socket;
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};

use crate::common::{Error, Progress, Result};

/// The variable that holds the secret which all processes share.
pub(crate) const SECRET: &str = "LINKFOLD_SECRET";

/// A checked connection to each other process.
pub(crate) struct Connections {
    sockets: Vec<Option<TcpStream>>,
    own: usize,
    names: Vec<String>,
}

impl Connections {
    pub fn open(
        hosts: &Hosts,
        job: &JobDescription,
        secret: &str,
        timeout: Duration,
        progress: &Progress,
    ) -> Result<Connections> {
        let sockets = handshake::connect(hosts, job, secret, timeout, progress)?;
        let names = (0..sockets.len()).map(|process| hosts.describe(process)).collect();
        Ok(Connections { sockets, own: hosts.own, names })
    }

    /// What messages call each process.
    pub fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    /// Starts timely's threads, and returns an allocator for each of this process's workers.
    pub(super) fn start(self, workers: usize, hooks: Hooks) -> Result<(Vec<AllocatorBuilder>, OpenSockets)> {
        let status = Arc::new(NetworkStatus::new(self.names[self.own].clone()));
        let start = || {
            let mut sockets = Vec::new();
            for (socket, name) in self.sockets.iter().zip(&self.names) {
                sockets.push(socket.as_ref().map(|socket| Socket::new(socket, name, &status)).transpose()?);
            }
            let local = ProcessBuilder::new_typed_vector(workers, hooks.refill.clone(), None);
            initialize_networking_from_sockets(local, sockets, self.own, workers, hooks)
        };
        let (allocators, threads) =
            start().map_err(|error| Error::Cluster(format!("cannot connect: {error}")))?;
        // The guard would panic on joining a thread that a socket has ended. They all end with the network.
        std::mem::forget(threads);
        let network = OpenSockets { status, sockets: self.sockets.into_iter().flatten().collect() };
        Ok((allocators.into_iter().map(AllocatorBuilder::Tcp).collect(), network))
    }
}

/// The connections while timely uses them. It must outlive the workers.
pub(super) struct OpenSockets {
    status: Arc<NetworkStatus>,
    sockets: Vec<TcpStream>,
}

impl OpenSockets {
    pub fn status(&self) -> Arc<NetworkStatus> {
        Arc::clone(&self.status)
    }
}

impl Drop for OpenSockets {
    fn drop(&mut self) {
        self.status.close();
        self.sockets.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }
}
