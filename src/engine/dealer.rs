//! Maps each link to its row and its item, and deals it into a part.

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::parts::{PARTS, Part, Record, Waiting};
use super::state::Sums;
use crate::analysis::{Ends, Granularity, LinkSink, Method, Selector};
use crate::capture::{Capture, UNREAD_WEIGHT};
use crate::runs::Run;
use crate::tally::Counter;
use crate::workspace::Workspace;
use crate::{Analysis, Direction, Error, Level, Result, Segments};

/// Indexes of what is kept apart for additions and for removals.
const ADDED: usize = 0;
const REMOVED: usize = 1;

fn way(copies: i64) -> usize {
    if copies < 0 { REMOVED } else { ADDED }
}

/// One worker's state for the analyses that keep the same links, which are then cut and filtered only once.
pub(super) struct Dealer<'a> {
    pub first: &'a Analysis,
    selectors: [Selector<'a>; 2],
    members: Vec<Keys<'a>>,
}

impl<'a> Dealer<'a> {
    pub fn all(analyses: &'a [Analysis], workspace: &Workspace) -> Vec<Dealer<'a>> {
        let mut dealers: Vec<Dealer<'a>> = Vec::new();
        for (index, analysis @ Analysis { method, rules, .. }) in analyses.iter().enumerate() {
            let keys = Keys {
                index,
                method,
                granularity: Granularity::new(method),
                counted: None,
                direction: method.direction(),
                key: Vec::new(),
                before_target: 0,
                after_target: Vec::new(),
                sign: 1,
                weights: [0; 2],
                unweighed: [0; 2],
                waiting: Waiting::new(workspace.spool.clone(), workspace.working_for_each() / analyses.len()),
            };
            let is_alike = |dealer: &&mut Dealer<'a>| {
                dealer.first.rules.is_same(rules) && dealer.first.method.reads_links() == method.reads_links()
            };
            match dealers.iter_mut().find(is_alike) {
                Some(dealer) => dealer.members.push(keys),
                None => {
                    let selectors = [(); 2].map(|()| Selector::new(rules, method.reads_links()));
                    dealers.push(Dealer { first: analysis, selectors, members: vec![keys] });
                }
            }
        }
        dealers
    }

    /// Adds a capture's links this many times, or removes them if `copies` is negative.
    pub fn deal(&mut self, capture: &Capture, copies: i64) -> Result<()> {
        for _ in 0..copies.abs() {
            for keys in &mut self.members {
                (keys.sign, keys.counted) = (copies.signum(), keys.granularity.counted(capture)?);
            }
            if self.members.iter().all(|keys| keys.counted.is_none()) {
                return Ok(());
            }
            self.selectors[way(copies)].select(capture, &mut self.members);
            for keys in &mut self.members {
                if keys.weights[way(copies)] > i64::MAX.into() {
                    return Err(Error::Overflow);
                }
                keys.waiting.tidy()?;
            }
        }
        Ok(())
    }

    pub fn tally(&mut self, counter: Counter, change: i64) {
        self.selectors[way(change)].selected.tally.add(counter, change.unsigned_abs());
    }
}

/// Builds `[period] source target` (or `[period] connector segment`), then the counted segments, and hashes it.
struct Keys<'a> {
    /// Among the analyses.
    index: usize,
    method: &'a Method,
    granularity: Granularity<'a>,
    /// `None` while a capture is passed over.
    counted: Option<Ends<Option<Level>>>,
    direction: Option<Direction>,
    key: Vec<u8>,
    /// How much of `key` stays while the source does.
    before_target: usize,
    /// The rest of the row's name, and the hash of the source as counted.
    after_target: Vec<u8>,
    sign: i64,
    weights: [i128; 2],
    /// The links that were left out, since their weight counts and could not be read.
    unweighed: [u64; 2],
    waiting: Waiting,
}

const HASH_LENGTH: usize = size_of::<u128>();

fn push_cell(key: &mut Vec<u8>, cell: &str) {
    key.extend_from_slice(cell.as_bytes());
    key.push(b'\t');
}

impl LinkSink for Vec<Keys<'_>> {
    fn source(&mut self, period: &str, source: &Segments) {
        self.iter_mut().for_each(|keys| keys.source(period, source));
    }

    fn link(&mut self, target: &Segments, weight: u64) {
        self.iter_mut().for_each(|keys| keys.link(target, weight));
    }
}

impl Keys<'_> {
    fn source(&mut self, period: &str, source: &Segments) {
        let Some(counted) = self.counted else { return };
        self.key.clear();
        self.after_target.clear();
        if !period.is_empty() {
            push_cell(&mut self.key, period);
        }
        if let Some(level) = self.method.reported[0] {
            let is_last = self.direction == Some(Direction::Out);
            push_cell(if is_last { &mut self.after_target } else { &mut self.key }, source.get(level));
        }
        if let Some(level) = self.method.detail[0] {
            push_cell(&mut self.after_target, source.get(level));
        }
        self.before_target = self.key.len();
        let counted = counted[0].map_or(0, |level| xxh3_128(source.get(level).as_bytes()));
        self.after_target.extend_from_slice(&counted.to_le_bytes());
    }

    fn link(&mut self, target: &Segments, weight: u64) {
        let (Some(counted), key) = (self.counted, &mut self.key) else { return };
        key.truncate(self.before_target);
        for level in [self.method.reported[1], self.method.detail[1]].into_iter().flatten() {
            push_cell(key, target.get(level));
        }
        let connector_end =
            if self.direction == Some(Direction::In) { self.before_target } else { key.len() };
        key.extend_from_slice(&self.after_target);
        let name_end = key.len() - HASH_LENGTH - 1;
        if let Some(level) = counted[1] {
            key.extend_from_slice(target.get(level).as_bytes());
        }
        // With --sites the levels may not nest, so the item covers the row as well as the counted segments.
        let item = xxh3_128(key);
        let weight = if counted == [None, None] { weight } else { 1 };
        if weight == UNREAD_WEIGHT {
            self.unweighed[way(self.sign)] += 1;
            return;
        }
        self.weights[way(self.sign)] += i128::from(weight);
        let copies = self.sign.wrapping_mul(weight as i64);
        let record = Record { row: &key[..name_end], item: ((item >> 64) as u64, item as u64), copies };
        self.waiting.push(part_of(&key[..connector_end]), record);
    }
}

/// The part of a row or, for colinks, of all the rows of a connector. `name` ends with its tab.
pub(super) fn part_of(name: &[u8]) -> usize {
    xxh3_64(name) as usize % PARTS
}

/// What all the workers dealt for one analysis.
pub(crate) struct Dealt {
    pub(super) parts: Vec<Part>,
    /// For homogeneity, the change in the scores of captures.
    pub(super) scores: Vec<Run>,
    /// With the weight and the tallies as they are after the update.
    pub(super) sums: Sums,
}

impl Dealt {
    /// One for each analysis, from all the workers' dealers and the sums from before the update.
    pub(super) fn all(dealers: Vec<Dealer<'_>>, mut sums: Vec<Sums>) -> Result<Vec<Dealt>> {
        let mut shares: Vec<Vec<Keys<'_>>> = sums.iter().map(|_| Vec::new()).collect();
        for (dealer, keys) in
            dealers.iter().flat_map(|dealer| dealer.members.iter().map(move |keys| (dealer, keys)))
        {
            sums[keys.index].selected.absorb(&dealer.selectors[ADDED].selected);
            sums[keys.index].selected.tally.absorb(&keys.granularity.met);
            sums[keys.index].selected.leave_out_unweighed(keys.unweighed[ADDED], keys.unweighed[REMOVED]);
        }
        for dealer in dealers {
            for keys in dealer.members {
                sums[keys.index].selected.retract(&dealer.selectors[REMOVED].selected);
                shares[keys.index].push(keys);
            }
        }
        shares.into_iter().zip(sums).map(|(shares, sums)| Dealt::new(shares, sums)).collect()
    }

    fn new(shares: Vec<Keys<'_>>, mut sums: Sums) -> Result<Dealt> {
        let [added, removed] =
            [ADDED, REMOVED].map(|way| shares.iter().map(|keys| keys.weights[way]).sum::<i128>());
        // No sum of links in the dataflow can pass these.
        let fits = |sum: i128| i64::try_from(sum).map_err(|_| Error::Overflow);
        sums.weight = fits(added).and(fits(i128::from(sums.weight) + added - removed))?;
        Ok(Dealt {
            parts: Waiting::gather(shares.into_iter().map(|keys| keys.waiting))?,
            scores: Vec::new(),
            sums,
        })
    }
}
