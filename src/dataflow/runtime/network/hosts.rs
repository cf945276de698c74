//! The address of each process.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;

use crate::common::{Result, entries, refuse};
use crate::input::read_text;

pub(crate) struct Hosts {
    /// As they were written.
    pub names: Vec<String>,
    pub addresses: Vec<SocketAddr>,
    pub own: usize,
}

impl Hosts {
    pub fn read(file: &Path, own: usize) -> Result<Hosts> {
        Hosts::new(entries(&read_text(file)?).map(|(_, line)| line.to_lowercase()).collect(), own)
    }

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
