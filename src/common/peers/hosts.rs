//! The address of each process.

use std::net::{SocketAddr, ToSocketAddrs};

use crate::common::{Result, refuse};

#[derive(Clone)]
pub(crate) struct Hosts {
    /// As they were written.
    pub names: Vec<String>,
    pub addresses: Vec<SocketAddr>,
    pub own: usize,
}

impl Hosts {
    pub fn new(names: Vec<String>, own: usize) -> Result<Hosts> {
        if own >= names.len() {
            refuse!("--process is {own}, but there are {} hosts, and the first is process 0", names.len());
        }
        let addresses = names.iter().map(|name| resolve(name)).collect::<Result<Vec<_>>>()?;
        for (at, address) in addresses.iter().enumerate() {
            if addresses[..at].contains(address) {
                refuse!("the host {} is listed twice; give each process a port of its own", names[at]);
            }
            if address.ip().is_loopback() && !addresses.iter().all(|other| other.ip().is_loopback()) {
                let name = &names[at];
                refuse!(
                    "the host {name} is {address} here, which other machines cannot reach; list its IP address"
                );
            }
        }
        Ok(Hosts { names, addresses, own })
    }

    pub fn are_loopback(&self) -> bool {
        self.addresses.iter().all(|address| address.ip().is_loopback())
    }

    /// How many processes are on this one's machine.
    pub fn neighbours(&self) -> usize {
        let host = |process: usize| self.names[process].rsplit_once(':').map(|(host, _)| host);
        (0..self.names.len()).filter(|&process| host(process) == host(self.own)).count()
    }

    pub fn describe(&self, process: usize) -> String {
        format!("process {process} ({})", self.names[process])
    }
}

/// Of a name's addresses, the one that every process will choose.
fn resolve(name: &str) -> Result<SocketAddr> {
    let found = match name.to_socket_addrs() {
        Ok(found) => found,
        Err(error) => refuse!("the host {name:?} is not a known host:port ({error})"),
    };
    let usable = found.filter(|address| !address.ip().is_unspecified() && address.port() != 0);
    match usable.min_by_key(|address| (address.ip().is_loopback(), *address)) {
        Some(address) => Ok(address),
        None => refuse!("the host {name} must be one address and one port, at which the others can reach it"),
    }
}
