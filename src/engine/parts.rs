//! Links that wait for their part's turn, packed as bytes.
//!
//! Every stage is keyed, so parts are independent, and only those that are running hold dataflow state.

use foldhash::HashSet;

use crate::dataflow::Item;
use crate::runs::varint;

pub(super) const PARTS: usize = 256;

/// One item in this many is remembered, to estimate how many distinct ones are waiting.
const SAMPLING: u64 = 256;

/// Fewer waiting records than this are not worth merging.
const FEW_RECORDS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub row: &'a [u8],
    pub item: Item,
    pub copies: i64,
}

/// Records back to back. A row's name is left out where it is the same as the one before.
#[derive(Default)]
struct Packed {
    bytes: Vec<u8>,
    last_row: std::ops::Range<usize>,
}

impl Packed {
    #[inline]
    fn push(&mut self, record: Record<'_>) {
        if self.bytes[self.last_row.clone()] == *record.row {
            self.bytes.push(0);
        } else {
            varint::push(&mut self.bytes, record.row.len() as u64);
            self.last_row = self.bytes.len()..self.bytes.len() + record.row.len();
            self.bytes.extend_from_slice(record.row);
        }
        self.bytes.extend_from_slice(&item_bytes(record.item));
        varint::push_signed(&mut self.bytes, record.copies);
    }
}

pub(super) fn item_bytes((high, low): Item) -> [u8; 16] {
    (u128::from(high) << 64 | u128::from(low)).to_be_bytes()
}

fn unpack(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let mut row: &[u8] = &[];
    std::iter::from_fn(move || {
        if let length @ 1.. = varint::take(&mut bytes) {
            row = varint::take_bytes(&mut bytes, length as usize);
        }
        let (item, rest) = bytes.split_first_chunk()?;
        bytes = rest;
        let item = u128::from_be_bytes(*item);
        Some(Record {
            row,
            item: ((item >> 64) as u64, item as u64),
            copies: varint::take_signed(&mut bytes),
        })
    })
}

/// One worker's share of every part.
pub(super) struct Waiting {
    parts: Vec<Packed>,
    records: usize,
    after_merging: usize,
    sample: HashSet<u64>,
}

impl Default for Waiting {
    fn default() -> Waiting {
        let parts = std::iter::repeat_with(Packed::default).take(PARTS).collect();
        Waiting { parts, records: 0, after_merging: 0, sample: HashSet::default() }
    }
}

impl Waiting {
    #[inline]
    pub fn push(&mut self, part: usize, record: Record<'_>) {
        self.parts[part].push(record);
        self.records += 1;
        if record.item.1.is_multiple_of(SAMPLING) {
            self.sample.insert(record.item.0);
        }
    }

    /// Merges duplicates once they are most of what waits, so that memory follows the distinct links.
    pub fn tidy(&mut self) {
        let distinct = self.after_merging.max(self.sample.len() * SAMPLING as usize);
        if self.records < FEW_RECORDS + 3 * distinct {
            return;
        }
        self.records = 0;
        for part in &mut self.parts {
            let bytes = std::mem::take(part).bytes;
            let mut records: Vec<Record<'_>> = unpack(&bytes).collect();
            records.sort_unstable_by_key(|record| record.item);
            for equal in records.chunk_by(|one, other| one.item == other.item) {
                part.push(Record { copies: equal.iter().map(|record| record.copies).sum(), ..equal[0] });
                self.records += 1;
            }
        }
        self.after_merging = self.records;
    }
}

/// Every worker's share of one part.
#[derive(Default)]
pub(super) struct Part {
    shares: Vec<Vec<u8>>,
}

impl Part {
    pub fn gather(workers: impl Iterator<Item = Waiting>) -> Vec<Part> {
        let mut parts: Vec<Part> = std::iter::repeat_with(Part::default).take(PARTS).collect();
        for waiting in workers {
            parts.iter_mut().zip(waiting.parts).for_each(|(part, share)| part.shares.push(share.bytes));
        }
        parts.retain(|part| part.records().next().is_some());
        parts
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.shares.iter().flat_map(|share| unpack(share))
    }
}
