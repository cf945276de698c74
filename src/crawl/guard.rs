//! Keeps the crawler from addresses that are not on the public internet, unless a seed is on that host.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use foldhash::HashSet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

/// The special-purpose blocks of IPv4, with multicast and the reserved rest.
const SPECIAL: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

pub(super) const REFUSAL: &str = "its address is private";

fn is_public(address: IpAddr) -> bool {
    let embedded =
        |high: u16, low: u16| is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address.to_canonical() {
        IpAddr::V4(address) => !SPECIAL
            .iter()
            .any(|&(block, bits)| (address.to_bits() ^ u32::from_be_bytes(block)) >> (32 - bits) == 0),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 lead to an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
            [0x2001, ..0x200 | 0xdb8, ..] => false,
            [first, ..] => (0x2000..0x3fff).contains(&first),
        },
    }
}

/// It is also the client's resolver, so the addresses that are checked are the ones that are connected to.
#[derive(Clone)]
pub(super) struct Guard {
    seed_hosts: Arc<HashSet<String>>,
}

impl Guard {
    pub fn new(seeds: &[Url]) -> Guard {
        Guard { seed_hosts: Arc::new(seeds.iter().filter_map(Url::host_str).map(str::to_owned).collect()) }
    }

    fn permits(&self, host: &str, address: IpAddr) -> bool {
        is_public(address) || self.seed_hosts.contains(host)
    }

    /// An address that is written as a number never reaches the resolver.
    pub fn permits_literal(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        match url.host() {
            Some(Host::Ipv4(address)) => self.permits(host, address.into()),
            Some(Host::Ipv6(address)) => self.permits(host, address.into()),
            _ => true,
        }
    }

    fn admit(&self, host: &str, found: impl Iterator<Item = SocketAddr>) -> std::io::Result<Vec<SocketAddr>> {
        let permitted = Vec::from_iter(found.filter(|found| self.permits(host, found.ip())));
        if permitted.is_empty() { Err(std::io::Error::other(REFUSAL)) } else { Ok(permitted) }
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let (guard, host) = (self.clone(), name.as_str().to_owned());
        let look_up = move || guard.admit(&host, (host.as_str(), 0).to_socket_addrs()?);
        Box::pin(
            async move { Ok(Box::new(tokio::task::spawn_blocking(look_up).await??.into_iter()) as Addrs) },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard() -> Guard {
        Guard::new(&["http://intranet.example/", "http://10.0.0.7/"].map(|seed| seed.parse().unwrap()))
    }

    #[test]
    fn private_addresses_are_refused_however_they_are_written() {
        let permits = |host: &str| guard().permits_literal(&format!("http://{host}/").parse().unwrap());
        let private = "127.0.0.1 0x7f.1 2130706433 0.0.0.0 10.0.0.8 172.31.0.1 192.168.1.1 169.254.0.9 100.64.0.1 255.255.255.255 \
 [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:7f00:1::] [2001::1] [ff02::1]";
        private.split_whitespace().for_each(|host| assert!(!permits(host), "{host}"));
        "10.0.0.7 172.32.0.1 100.128.0.1 [2a00::1] [64:ff9b::ac20:1]"
            .split(' ')
            .for_each(|host| assert!(permits(host), "{host}"));
    }

    #[test]
    fn a_name_keeps_only_its_public_addresses_unless_it_is_a_seed() {
        let [private, public] =
            ["192.168.0.2:0", "172.32.0.1:0"].map(|address| address.parse::<SocketAddr>().unwrap());
        assert_eq!(guard().admit("a.example", [private, public].into_iter()).unwrap(), [public]);
        assert_eq!(guard().admit("a.example", [private].into_iter()).unwrap_err().to_string(), REFUSAL);
        assert_eq!(guard().admit("intranet.example", [private].into_iter()).unwrap(), [private]);
    }

    #[test]
    fn the_resolver_refuses_a_name_for_this_machine() {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let found = runtime.block_on(guard().resolve("localhost".parse().unwrap()));
        assert_eq!(found.err().unwrap().to_string(), REFUSAL);
    }
}
