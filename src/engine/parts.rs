//! Links that wait for their part's turn, packed as bytes.
//!
//! Every stage is keyed, so parts are independent, and only those that are running hold dataflow state.

use foldhash::HashSet;

use crate::Result;
use crate::dataflow::Item;
use crate::runs::{Blob, Spool, varint};

pub(super) const PARTS: usize = 256;

/// One item in this many is remembered, to estimate how many distinct ones are waiting.
const SAMPLING: u64 = 256;

/// Fewer waiting records than this are not worth merging.
const FEW_RECORDS: usize = if cfg!(test) { 1 << 3 } else { 1 << 18 };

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
    records: usize,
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
        self.records += 1;
    }
}

pub(super) fn item_bytes((high, low): Item) -> [u8; 16] {
    (u128::from(high) << 64 | u128::from(low)).to_be_bytes()
}

pub(super) fn unpack(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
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

/// Packed records, in chunks.
#[derive(Default)]
pub(super) struct Part {
    pub chunks: Vec<(Blob, usize)>,
}

impl Part {
    pub fn records(&self) -> usize {
        self.chunks.iter().map(|(_, records)| records).sum()
    }

    /// The memory that it takes when loaded, if each record needs this much besides its bytes.
    pub fn size(&self, for_each_record: usize) -> usize {
        self.chunks.iter().map(|(bytes, records)| bytes.len() + records * for_each_record).sum()
    }

    /// All its bytes, for [`unpack`].
    pub fn load(self) -> Result<Vec<u8>> {
        let (mut bytes, mut buffer) = (Vec::with_capacity(self.size(0)), Vec::new());
        for (chunk, _) in self.chunks {
            bytes.extend_from_slice(chunk.load(&mut buffer)?);
        }
        Ok(bytes)
    }
}

/// One worker's share of every part.
pub(super) struct Waiting {
    spool: Spool,
    /// For its buffers, and for merging duplicates.
    memory: usize,
    parts: Vec<(Part, Packed)>,
    /// The parts whose buffer is large enough for a chunk.
    full: Vec<usize>,
    records: usize,
    after_merging: usize,
    sample: HashSet<u64>,
}

impl Waiting {
    pub fn new(spool: Spool, memory: usize) -> Waiting {
        let parts = std::iter::repeat_with(Default::default).take(PARTS).collect();
        let (full, sample) = Default::default();
        Waiting { spool, memory, parts, full, records: 0, after_merging: 0, sample }
    }

    /// A buffer's capacity doubles, so a chunk ends a little short of a power of two.
    fn chunk_size(&self) -> usize {
        (1 << (self.memory / 2 / PARTS).clamp(64, 64 << 10).ilog2()) * 7 / 8
    }

    /// Call [`Waiting::tidy`] now and then.
    #[inline]
    pub fn push(&mut self, part: usize, record: Record<'_>) {
        let (chunk_size, packed) = (self.chunk_size(), &mut self.parts[part].1);
        let had_room = packed.bytes.len() < chunk_size;
        packed.push(record);
        if had_room && packed.bytes.len() >= chunk_size {
            self.full.push(part);
        }
        self.records += 1;
        if record.item.1.is_multiple_of(SAMPLING) && self.sample.len() < self.memory / 128 {
            self.sample.insert(record.item.0);
        }
    }

    /// Spools full buffers. Merges duplicates once they are most of what waits, so that the space that is
    /// needed follows the distinct links.
    pub fn tidy(&mut self) -> Result<()> {
        while let Some(part) = self.full.pop() {
            self.seal(part)?;
        }
        let distinct = self.after_merging.max(self.sample.len() * SAMPLING as usize);
        if self.records < FEW_RECORDS + 3 * distinct || self.sample.len() >= self.memory / 128 {
            return Ok(());
        }
        for part in 0..PARTS {
            self.seal(part)?;
            if self.parts[part].0.size(size_of::<Record<'_>>()) <= self.memory / 2 {
                self.merge_duplicates(part)?;
            }
        }
        self.records = self.parts.iter().map(|(part, packed)| part.records() + packed.records).sum();
        self.after_merging = self.records;
        Ok(())
    }

    fn merge_duplicates(&mut self, part: usize) -> Result<()> {
        let bytes = std::mem::take(&mut self.parts[part].0).load()?;
        let mut records: Vec<Record<'_>> = unpack(&bytes).collect();
        records.sort_unstable_by_key(|record| record.item);
        for equal in records.chunk_by(|one, other| one.item == other.item) {
            self.parts[part]
                .1
                .push(Record { copies: equal.iter().map(|record| record.copies).sum(), ..equal[0] });
            if self.parts[part].1.bytes.len() >= self.chunk_size() {
                self.seal(part)?;
            }
        }
        Ok(())
    }

    fn seal(&mut self, part: usize) -> Result<()> {
        let chunk_size = self.chunk_size();
        let (part, packed) = &mut self.parts[part];
        if packed.records > 0 {
            part.chunks.push((self.spool.keep(&packed.bytes)?, std::mem::take(&mut packed.records)));
            packed.bytes.clear();
            packed.bytes.shrink_to(chunk_size * 8 / 7);
            packed.last_row = 0..0;
        }
        Ok(())
    }

    /// Every worker's share of each part, by the part's number.
    pub fn gather(workers: impl IntoIterator<Item = Waiting>) -> Result<Vec<Part>> {
        let mut parts: Vec<Part> = std::iter::repeat_with(Part::default).take(PARTS).collect();
        for mut waiting in workers {
            (0..PARTS).try_for_each(|part| waiting.seal(part))?;
            parts
                .iter_mut()
                .zip(waiting.parts)
                .for_each(|(part, (share, _))| part.chunks.extend(share.chunks));
        }
        Ok(parts)
    }
}
