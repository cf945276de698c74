//! Decides which links of each response are followed, and which address is fetched next.

use std::time::Duration;

use foldhash::HashMap;
use url::{Origin, Url};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Crawled;
use super::fetch::Fetched;
use super::guard::REFUSAL;
use super::hosts::{HostSchedule, Task};
use super::options::MOST_REDIRECTS;
use super::options::{Settings, fetchable};
use super::robots::Robots;
use crate::capture::{Capture, Kinds, LinkKind, Role};
use crate::common::Tally;
use crate::input;
use crate::segment::Base;
use crate::text::{Metric, Scorer};

/// About a gigabyte of addresses.
const MOST_WAITING: u64 = 5_000_000;
/// Servers refuse longer ones, and traps make them.
const LONGEST_URL: usize = 4096;

#[derive(Clone, Copy, Default)]
struct Known {
    /// The links from a seed, and the redirects since the last of them.
    depth: u32,
    redirects: u32,
    is_waiting: bool,
}

pub(super) struct Frontier<'a> {
    settings: &'a Settings,
    pub hosts: HostSchedule,
    known: HashMap<u128, Known>,
    robots: HashMap<Origin, Robots>,
    scorer: Option<Scorer>,
    pub account: Crawled,
}

fn key(url: &Url) -> u128 {
    xxh3_128(url.as_str().as_bytes())
}

impl<'a> Frontier<'a> {
    pub fn new(settings: &'a Settings) -> Frontier<'a> {
        let (given, (hosts, known, robots, account)) = (&settings.given, Default::default());
        let scorer = given.below.or(given.above).map(|_| Scorer::new(&given.text));
        let mut frontier = Frontier { settings, hosts, known, robots, scorer, account };
        settings.seeds.iter().for_each(|seed| frontier.offer(seed.clone(), Known::default(), false));
        frontier
    }

    fn offer(&mut self, url: Url, place: Known, is_next: bool) {
        let refusal = match self.known.get_mut(&key(&url)) {
            Some(known) => return known.depth = known.depth.min(place.depth),
            None if !self.settings.is_within(self.settings.scope(), &url) => "links out of scope",
            None if place.depth > self.settings.given.max_depth.unwrap_or(20) => "links past --max-depth",
            None if place.redirects > MOST_REDIRECTS => "redirects after five in a row",
            None if url.as_str().len() > LONGEST_URL => "links longer than 4 KiB",
            None if self.account.waiting >= MOST_WAITING => "links that came while five million were waiting",
            None => {
                self.known.insert(key(&url), Known { is_waiting: true, ..place });
                self.account.waiting += 1;
                return self.hosts.push(url, is_next);
            }
        };
        self.account.leave_out(refusal);
    }

    /// Takes an address off the list of those that wait.
    fn settle(&mut self, url: &Url) -> Known {
        let known = self.known.entry(key(url)).or_default();
        self.account.waiting -= u64::from(std::mem::take(&mut known.is_waiting));
        *known
    }

    /// Takes in a WARC record.
    pub fn absorb(&mut self, record: &[u8]) {
        let (mut capture, given) = (Capture::default(), &self.settings.given);
        let kinds = Kinds::from_iter(LinkKind::CRAWLED).with_text(self.scorer.is_some());
        let Some(url) =
            input::read_record(record, kinds, &mut capture).then(|| Url::parse(&capture.url).ok()).flatten()
        else {
            return;
        };
        let Known { depth, redirects, .. } = self.settle(&url);
        self.account.responses += 1;
        self.account.pages += u64::from(capture.role == Role::Page);
        self.account.bytes += capture.size;
        let score = self.scorer.as_mut().and_then(|scorer| {
            scorer.score(&capture, &mut Tally::default())?.score(given.metric.unwrap_or(Metric::Entropy))
        });
        if depth > 0
            && score.is_some_and(|score| {
                given.below.is_some_and(|below| score < below)
                    || given.above.is_some_and(|above| score > above)
            })
        {
            return self.account.leave_out("pages whose links --below or --above pruned");
        }
        let base = Base::new(&capture.url, &capture.base);
        let mut links = Vec::from_iter(capture.links().filter_map(|link| {
            Some((fetchable(base.resolve(link.href)?)?, link.kind == LinkKind::Redirect))
        }));
        if let Some(share) = given.share.filter(|_| capture.role == Role::Page) {
            links.sort();
            links.dedup();
            fastrand::Rng::with_seed(xxh3_64(url.as_str().as_bytes()) ^ given.seed.unwrap_or(0))
                .shuffle(&mut links);
            links.truncate((links.len() as f64 * share).ceil() as usize);
        }
        if given.depth_first {
            links.reverse();
        }
        for (target, is_redirect) in links {
            let (depth, redirects) = if is_redirect { (depth, redirects + 1) } else { (depth + 1, 0) };
            self.offer(
                target,
                Known { depth, redirects, is_waiting: true },
                is_redirect || given.depth_first,
            );
        }
    }

    pub fn next(&mut self) -> Option<Task> {
        loop {
            let url = self.hosts.take()?;
            // A resumed crawl has the responses of some that are queued.
            if self.known[&key(&url)].is_waiting {
                match self
                    .robots
                    .get(&url.origin())
                    .filter(|robots| robots.is_fresh())
                    .map(|robots| robots.allows(&url))
                {
                    None => return Some(Task { url, is_for_robots: true }),
                    Some(Ok(true)) => return Some(Task { url, is_for_robots: false }),
                    Some(Ok(false)) => self.account.leave_out("addresses that robots.txt disallows"),
                    Some(Err(REFUSAL)) => self.account.leave_out("private, loopback or link-local addresses"),
                    Some(Err(problem)) => self.account.fail(&url, problem),
                }
                self.settle(&url);
            }
            self.hosts.release(&url, Duration::ZERO);
        }
    }

    pub fn finish(&mut self, Task { url, .. }: Task, fetched: Fetched) {
        let mut pause = self.settings.delay;
        match fetched {
            Fetched::Robots(robots) => {
                self.robots.insert(url.origin(), robots);
                self.hosts.push(url.clone(), true);
            }
            Fetched::Page { exchange, back_off } => {
                pause = pause.max(back_off);
                exchange.truncated.into_iter().for_each(|_| {
                    self.account.leave_out("ends of responses that were too long, too slow or broken")
                });
            }
            Fetched::Failed(problem) => {
                self.settle(&url);
                self.account.fail(&url, &problem);
            }
        }
        self.hosts
            .release(&url, self.robots.get(&url.origin()).map_or(pause, |robots| robots.delay().max(pause)));
    }
}
