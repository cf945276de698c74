//! One run, as blocks of entries. Each key is written as its difference from the key before.

use super::{Blob, Counts, Spool, varint};
use crate::{Error, Result};

/// The size of a run's blocks, and whether they are compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blocks {
    ForScans,
    ForLookups,
    Compressed,
}

/// The first byte of a block.
const PLAIN: u8 = 0;
const ZSTD: u8 = 1;

#[derive(Debug, Default)]
pub(crate) struct Run {
    pub(super) blocks: Vec<Block>,
}

#[derive(Debug)]
pub(super) struct Block {
    /// As much of its first key as tells it from the keys before.
    pub first_key: Box<[u8]>,
    pub entries: u64,
    pub bytes: Blob,
}

impl Run {
    /// Makes one run of several whose keys lie in separate ranges, in any order.
    pub fn concat(runs: impl IntoIterator<Item = Run>) -> Run {
        let mut blocks: Vec<Block> = runs.into_iter().flat_map(|run| run.blocks).collect();
        blocks.sort_by(|one, other| one.first_key.cmp(&other.first_key));
        Run { blocks }
    }

    /// Its blocks, each with what another process needs to make the run again.
    pub fn labelled_blocks(&self) -> impl Iterator<Item = (Vec<u8>, &Blob)> {
        self.blocks
            .iter()
            .map(|block| ([&block.entries.to_be_bytes()[..], &block.first_key].concat(), &block.bytes))
    }

    pub fn from_labelled_blocks(blocks: Vec<(Vec<u8>, Blob)>) -> Run {
        let block = |(label, bytes): (Vec<u8>, Blob)| {
            let (entries, first_key) = label.split_first_chunk()?;
            Some(Block { first_key: first_key.into(), entries: u64::from_be_bytes(*entries), bytes })
        };
        Run { blocks: blocks.into_iter().filter_map(block).collect() }
    }

    pub fn entries(&self) -> u64 {
        self.blocks.iter().map(|block| block.entries).sum()
    }
}

pub(crate) struct RunWriter<'a> {
    spool: &'a Spool,
    kind: Blocks,
    run: Run,
    block: Vec<u8>,
    entries: u64,
    first_key: Box<[u8]>,
    last_key: Vec<u8>,
}

impl<'a> RunWriter<'a> {
    pub fn new(spool: &'a Spool, kind: Blocks) -> RunWriter<'a> {
        let (run, first_key, last_key) = Default::default();
        RunWriter { spool, kind, run, block: vec![PLAIN], entries: 0, first_key, last_key }
    }

    /// Keys must rise.
    pub fn push(&mut self, key: &[u8], counts: Counts) -> Result<()> {
        let mut shared = self.last_key.iter().zip(key).take_while(|(last, next)| last == next).count();
        if self.entries == 0 {
            self.first_key = if self.run.blocks.is_empty() { key } else { &key[..=shared] }.into();
            shared = 0;
        }
        self.entries += 1;
        varint::push(&mut self.block, shared as u64);
        varint::push(&mut self.block, (key.len() - shared) as u64);
        self.block.extend_from_slice(&key[shared..]);
        for count in counts {
            varint::push_signed(&mut self.block, count);
        }
        self.last_key.truncate(shared);
        self.last_key.extend_from_slice(&key[shared..]);
        let size = if self.kind == Blocks::ForLookups { 4 << 10 } else { 60 << 10 };
        if self.block.len() >= size { self.seal() } else { Ok(()) }
    }

    fn seal(&mut self) -> Result<()> {
        if self.entries == 0 {
            return Ok(());
        }
        let packed = (self.kind == Blocks::Compressed).then(|| zstd::bulk::compress(&self.block[1..], 1));
        let bytes = match packed {
            Some(Ok(packed)) => self.spool.keep(&[&[ZSTD], &packed[..]].concat()),
            _ => self.spool.keep(&self.block),
        }?;
        let (first_key, entries) = (std::mem::take(&mut self.first_key), std::mem::take(&mut self.entries));
        self.run.blocks.push(Block { first_key, entries, bytes });
        self.block.truncate(1);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Run> {
        self.seal()?;
        Ok(self.run)
    }
}

pub(super) struct Cursor<'a> {
    blocks: &'a [Block],
    /// The block that is in `bytes`.
    loaded: Option<usize>,
    bytes: Vec<u8>,
    at: usize,
    pub key: Vec<u8>,
    pub counts: Counts,
}

impl<'a> Cursor<'a> {
    pub fn new(run: &'a Run) -> Cursor<'a> {
        Cursor {
            blocks: &run.blocks,
            loaded: None,
            bytes: Vec::new(),
            at: 0,
            key: Vec::new(),
            counts: [0; 2],
        }
    }

    /// Goes to the next entry, or returns false.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if self.at == self.bytes.len() && !self.load(self.loaded.map_or(0, |index| index + 1))? {
            return Ok(false);
        }
        let mut bytes = &self.bytes[self.at..];
        self.key.truncate(varint::take(&mut bytes) as usize);
        let length = varint::take(&mut bytes) as usize;
        self.key.extend_from_slice(varint::take_bytes(&mut bytes, length));
        self.counts = [varint::take_signed(&mut bytes), varint::take_signed(&mut bytes)];
        self.at = self.bytes.len() - bytes.len();
        Ok(true)
    }

    /// Goes to the first entry that is not before `key`, or returns false.
    pub fn seek(&mut self, key: &[u8]) -> Result<bool> {
        let index = self.blocks.partition_point(|block| *block.first_key <= *key).saturating_sub(1);
        if (self.loaded != Some(index) || *self.key >= *key) && !self.load(index)? {
            return Ok(false);
        }
        while self.advance()? {
            if *self.key >= *key {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn load(&mut self, index: usize) -> Result<bool> {
        let Some(block) = self.blocks.get(index) else { return Ok(false) };
        if self.loaded != Some(index) {
            self.loaded = None;
            let mut buffer = Vec::new();
            let bytes = block.bytes.load(&mut buffer)?;
            self.bytes.clear();
            match bytes.split_first() {
                Some((&ZSTD, packed)) => zstd::stream::copy_decode(packed, &mut self.bytes)
                    .map_err(|error| Error::corrupt("a block of counts", error.to_string()))?,
                _ => self.bytes.extend_from_slice(bytes.get(1..).unwrap_or_default()),
            }
        }
        (self.loaded, self.at) = (Some(index), 0);
        Ok(true)
    }
}
