//! Crawls over links that have been captured, by one strategy or another.

use std::collections::{BinaryHeap, VecDeque};

use crate::dataflow::{Id, PageGraph};

pub(super) struct Replay<'a> {
    pub graph: &'a PageGraph,
    pub seeds: &'a [Id],
}

impl Replay<'_> {
    /// The captured pages that a crawl fetches, in order. It follows the links of its seeds, whatever their scores.
    pub fn breadth_first(&self, follows: impl Fn(Id) -> bool) -> Vec<Id> {
        let (mut fetched, mut is_seen) = self.start();
        let mut queue = VecDeque::from(fetched.clone());
        while let Some(page) = queue.pop_front() {
            let found = fetched.len();
            self.expand(page, &mut fetched, &mut is_seen);
            queue.extend(fetched[found..].iter().filter(|&&child| follows(child)));
        }
        fetched
    }

    /// As if pages had random scores, and the threshold were eased until the crawl had this size.
    pub fn at_random(&self, size: usize, random: &mut fastrand::Rng) -> Vec<Id> {
        let (mut fetched, mut is_seen) = self.start();
        let mut queue = BinaryHeap::from_iter(fetched.iter().map(|&seed| (u64::MAX, seed)));
        while let Some((_, page)) = queue.pop().filter(|_| fetched.len() < size) {
            let found = fetched.len();
            self.expand(page, &mut fetched, &mut is_seen);
            random.shuffle(&mut fetched[found..]);
            queue.extend(fetched[found..].iter().map(|&child| (random.u64(..u64::MAX), child)));
        }
        fetched.truncate(size);
        fetched
    }

    fn start(&self) -> (Vec<Id>, Vec<bool>) {
        let mut is_seen = vec![false; self.graph.pages.len()];
        let seeds =
            self.seeds.iter().copied().filter(|&seed| !std::mem::replace(&mut is_seen[seed as usize], true));
        (seeds.collect(), is_seen)
    }

    fn expand(&self, page: Id, fetched: &mut Vec<Id>, is_seen: &mut [bool]) {
        let captured =
            self.graph.page(page).children.iter().filter(|&&child| self.graph.page(child).bytes.is_some());
        fetched.extend(captured.filter(|&&child| !std::mem::replace(&mut is_seen[child as usize], true)));
    }
}
