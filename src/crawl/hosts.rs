//! A queue for each host, of which one request runs at a time, with a pause after each.

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use url::Url;

/// A page to fetch, or the robots.txt that governs it.
pub(super) struct Task {
    pub url: Url,
    pub is_for_robots: bool,
}

#[derive(Default)]
pub(super) struct HostSchedule {
    hosts: HashMap<String, Host>,
    /// Those that have a queue and no request running, by when they may be asked.
    idle: BTreeSet<(Instant, String)>,
}

struct Host {
    queue: VecDeque<Url>,
    ready: Instant,
    is_busy: bool,
}

fn name(url: &Url) -> String {
    url.host_str().unwrap_or_default().to_owned()
}

impl HostSchedule {
    pub fn push(&mut self, url: Url, is_next: bool) {
        let name = name(&url);
        let host = self.hosts.entry(name.clone()).or_insert(Host {
            queue: VecDeque::new(),
            ready: Instant::now(),
            is_busy: false,
        });
        if is_next {
            host.queue.push_front(url)
        } else {
            host.queue.push_back(url)
        }
        if !host.is_busy {
            self.idle.insert((host.ready, name));
        }
    }

    /// The next address of a host that may be asked now. The host is then busy until it is released.
    pub fn take(&mut self) -> Option<Url> {
        self.pause().filter(Duration::is_zero)?;
        let host = self.hosts.get_mut(&self.idle.pop_first()?.1)?;
        host.is_busy = true;
        host.queue.pop_front()
    }

    pub fn release(&mut self, url: &Url, pause: Duration) {
        let name = name(url);
        if let Some(host) = self.hosts.get_mut(&name) {
            (host.is_busy, host.ready) = (false, Instant::now() + pause);
            if !host.queue.is_empty() {
                self.idle.insert((host.ready, name));
            }
        }
    }

    /// Until the next host may be asked.
    pub fn pause(&self) -> Option<Duration> {
        self.idle.first().map(|(ready, _)| ready.saturating_duration_since(Instant::now()))
    }
}
