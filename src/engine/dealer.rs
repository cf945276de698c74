//! Maps each link to its row and its item, and deals it into a part.

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::parts::{PARTS, Part, Record, Waiting};
use super::state::Sums;
use crate::analysis::{LinkSink, Method, Selector, Shape};
use crate::capture::{Capture, Role};
use crate::tally::Counter;
use crate::workspace::Workspace;
use crate::{Analysis, Direction, Error, Level, Result, Segments};

/// Indexes of what is kept apart for additions and for removals.
const ADDED: usize = 0;
const REMOVED: usize = 1;

fn way(copies: i64) -> usize {
    if copies < 0 { REMOVED } else { ADDED }
}

/// One worker's state for one analysis.
pub(super) struct Dealer<'a> {
    selectors: [Selector<'a>; 2],
    keys: Keys<'a>,
    /// What is counted of a page, and of a host. Which of them holds for the result shows when all has been read.
    counted: [Option<[Option<Level>; 2]>; 2],
}

impl<'a> Dealer<'a> {
    pub fn new(analysis: &'a Analysis, workspace: &Workspace, analyses: usize) -> Dealer<'a> {
        let method = &analysis.method;
        let for_hosts = if method.needs_pages() {
            method.for_hosts().map(|method| method.counted)
        } else {
            Some(method.counted)
        };
        let keys = Keys {
            method,
            counted: method.counted,
            direction: if let Shape::Colinks(colinks) = &method.shape {
                Some(colinks.direction)
            } else {
                None
            },
            key: Vec::new(),
            before_target: 0,
            after_target: Vec::new(),
            sign: 1,
            weights: [0; 2],
            waiting: Waiting::new(workspace.spool.clone(), workspace.working_for_each() / analyses),
        };
        Dealer {
            selectors: [(); 2].map(|()| Selector::new(&analysis.rules, method.reads_links())),
            keys,
            counted: [Some(method.counted), for_hosts],
        }
    }

    /// Adds a capture's links this many times, or removes them if `copies` is negative.
    pub fn deal(&mut self, capture: &Capture, copies: i64) -> Result<()> {
        self.keys.sign = copies.signum();
        let method = self.keys.method;
        let has_links = || capture.links().len() > 0;
        if method.needs_pages()
            && copies != 0
            && (has_links() || (!method.reads_links() && matches!(capture.role, Role::Page | Role::Listed)))
        {
            self.keys.counted =
                self.counted[usize::from(capture.is_host)].ok_or_else(|| method.refusal_of_hosts())?;
            if method.is_default {
                let selected = &mut self.selectors[ADDED].selected;
                selected.tally.add(if capture.is_host { Counter::FromHosts } else { Counter::FromPages }, 1);
                selected.is_from_hosts(method)?;
            }
        }
        for _ in 0..copies.abs() {
            self.selectors[way(copies)].select(capture, &mut self.keys);
            if self.keys.weights[way(copies)] > i64::MAX.into() {
                return Err(Error::Overflow);
            }
            self.keys.waiting.tidy()?;
        }
        Ok(())
    }

    pub fn tally(&mut self, counter: Counter, change: i64) {
        self.selectors[way(change)].selected.tally.add(counter, change.unsigned_abs());
    }
}

/// Builds `[period] source target` (or `[period] connector segment`), then the counted segments, and hashes it.
struct Keys<'a> {
    method: &'a Method,
    counted: [Option<Level>; 2],
    direction: Option<Direction>,
    key: Vec<u8>,
    /// How much of `key` stays while the source does.
    before_target: usize,
    /// The rest of the row's name, and the hash of the source as counted.
    after_target: Vec<u8>,
    sign: i64,
    weights: [i128; 2],
    waiting: Waiting,
}

const HASH_LENGTH: usize = size_of::<u128>();

fn push_cell(key: &mut Vec<u8>, cell: &str) {
    key.extend_from_slice(cell.as_bytes());
    key.push(b'\t');
}

impl LinkSink for Keys<'_> {
    fn source(&mut self, period: &str, source: &Segments) {
        self.key.clear();
        self.after_target.clear();
        if !period.is_empty() {
            push_cell(&mut self.key, period);
        }
        if let Some(level) = self.method.reported[0] {
            let is_last = self.direction == Some(Direction::Out);
            push_cell(if is_last { &mut self.after_target } else { &mut self.key }, source.get(level));
        }
        self.before_target = self.key.len();
        let counted = self.counted[0].map_or(0, |level| xxh3_128(source.get(level).as_bytes()));
        self.after_target.extend_from_slice(&counted.to_le_bytes());
    }

    fn link(&mut self, target: &Segments, weight: u64) {
        let key = &mut self.key;
        key.truncate(self.before_target);
        if let Some(level) = self.method.reported[1] {
            push_cell(key, target.get(level));
        }
        let connector_end =
            if self.direction == Some(Direction::In) { self.before_target } else { key.len() };
        key.extend_from_slice(&self.after_target);
        let name_end = key.len() - HASH_LENGTH - 1;
        if let Some(level) = self.counted[1] {
            key.extend_from_slice(target.get(level).as_bytes());
        }
        // With --sites the levels may not nest, so the item covers the row as well as the counted segments.
        let item = xxh3_128(key);
        let weight = if self.counted == [None, None] { weight } else { 1 };
        self.weights[way(self.sign)] += i128::from(weight);
        let copies = self.sign.wrapping_mul(weight as i64);
        let record = Record { row: &key[..name_end], item: ((item >> 64) as u64, item as u64), copies };
        self.waiting.push(part_of(&key[..connector_end]), record);
    }
}

/// The part of a row or, for colinks, of all the rows of a connector. `name` ends with its tab.
fn part_of(name: &[u8]) -> usize {
    xxh3_64(name) as usize % PARTS
}

/// What all the workers dealt for one analysis.
pub(crate) struct Dealt {
    pub(super) parts: Vec<Part>,
    /// With the weight and the tallies as they are after the update.
    pub(super) sums: Sums,
}

impl Dealt {
    /// `sums` are from before the update.
    pub(super) fn new(dealers: Vec<Dealer<'_>>, mut sums: Sums) -> Result<Dealt> {
        let [added, removed] =
            [ADDED, REMOVED].map(|way| dealers.iter().map(|dealer| dealer.keys.weights[way]).sum::<i128>());
        // No sum of links in the dataflow can pass these.
        let fits = |sum: i128| i64::try_from(sum).map_err(|_| Error::Overflow);
        sums.weight = fits(added).and(fits(i128::from(sums.weight) + added - removed))?;
        dealers.iter().for_each(|dealer| sums.selected.absorb(&dealer.selectors[ADDED].selected));
        dealers.iter().for_each(|dealer| sums.selected.retract(&dealer.selectors[REMOVED].selected));
        let parts = Waiting::gather(dealers.into_iter().map(|dealer| dealer.keys.waiting))?;
        Ok(Dealt { parts, sums })
    }
}
