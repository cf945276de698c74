//! Maps each link to its row and its item, and deals it into a part.

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::parts::{PARTS, Part, Record, Waiting};
use crate::analysis::{LinkSink, Method, Selected, Selector, Shape};
use crate::capture::Capture;
use crate::{Analysis, Direction, Error, Result, Segments};

/// One worker's state for one analysis.
pub(super) struct Dealer<'a> {
    selector: Selector<'a>,
    keys: Keys<'a>,
}

impl<'a> Dealer<'a> {
    pub fn new(analysis: &'a Analysis) -> Dealer<'a> {
        let method = &analysis.method;
        let direction =
            if let Shape::Colinks(colinks) = &method.shape { Some(colinks.direction) } else { None };
        let (key, after_target, waiting) = Default::default();
        let keys = Keys {
            method,
            direction,
            key,
            before_target: 0,
            after_target,
            sign: 1,
            total_weight: 0,
            waiting,
        };
        Dealer { selector: Selector::new(&analysis.rules, method.reads_links()), keys }
    }

    /// Adds a capture's links if `sign` is 1, and removes them if it is -1.
    pub fn deal(&mut self, capture: &Capture, sign: i64) -> Result<()> {
        self.keys.sign = sign;
        self.selector.select(capture, &mut self.keys);
        if self.keys.total_weight > i64::MAX as u128 {
            return Err(Error::Overflow);
        }
        self.keys.waiting.tidy();
        Ok(())
    }
}

/// Builds `[period] source target` (or `[period] connector segment`), then the counted segments, and hashes it.
struct Keys<'a> {
    method: &'a Method,
    direction: Option<Direction>,
    key: Vec<u8>,
    /// How much of `key` stays while the source does.
    before_target: usize,
    /// The rest of the row's name, and the hash of the source as counted.
    after_target: Vec<u8>,
    sign: i64,
    total_weight: u128,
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
        let counted = self.method.counted[0].map_or(0, |level| xxh3_128(source.get(level).as_bytes()));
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
        if let Some(level) = self.method.counted[1] {
            key.extend_from_slice(target.get(level).as_bytes());
        }
        // With --sites the levels may not nest, so the item covers the row as well as the counted segments.
        let item = xxh3_128(key);
        let weight = if self.method.drops_duplicates() { 1 } else { weight };
        self.total_weight += u128::from(weight);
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
pub(super) struct Dealt {
    pub parts: Vec<Part>,
    pub selected: Selected,
}

impl Dealt {
    pub fn new(dealers: Vec<Dealer<'_>>) -> Result<Dealt> {
        // No sum in the dataflow can pass this one.
        if dealers.iter().map(|dealer| dealer.keys.total_weight).sum::<u128>() > i64::MAX as u128 {
            return Err(Error::Overflow);
        }
        let mut selected = dealers[0].selector.selected.clone();
        dealers[1..].iter().for_each(|dealer| selected.absorb(&dealer.selector.selected));
        Ok(Dealt { parts: Part::gather(dealers.into_iter().map(|dealer| dealer.keys.waiting)), selected })
    }
}
