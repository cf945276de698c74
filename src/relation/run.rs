//! One run, as blocks of entries. Each key is written as its difference from the key before.

use std::cell::RefCell;
use std::sync::Arc;

use zstd::bulk::{Compressor, Decompressor};

use super::Numbers;
use crate::common::{Blob, Error, Result, Spool, varint};

/// The size of a run's blocks, and whether they are compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockStyle {
    ForScans,
    ForLookups,
    Compressed,
    CompressedForLookups,
}

impl BlockStyle {
    fn size(self) -> usize {
        match self {
            BlockStyle::ForLookups => 4 << 10,
            BlockStyle::CompressedForLookups => 32 << 10,
            BlockStyle::ForScans | BlockStyle::Compressed => 60 << 10,
        }
    }
}

/// The first byte of a block.
const PLAIN: u8 = 0;
const ZSTD: u8 = 1;

/// Clones share their blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Run(Arc<[Block]>);

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Block {
    /// As much of its first key as tells it from the keys before.
    pub first_key: Box<[u8]>,
    pub entries: u64,
    pub bytes: Blob,
}

impl Run {
    /// The blocks may come in any order, but their keys must lie in separate ranges.
    pub fn from_blocks(mut blocks: Vec<Block>) -> Run {
        blocks.sort_by(|one, other| one.first_key.cmp(&other.first_key));
        Run(blocks.into())
    }

    /// Makes one run of several whose keys lie in separate ranges.
    pub fn concat(runs: impl IntoIterator<Item = Run>) -> Run {
        Run::from_blocks(runs.into_iter().flat_map(|run| run.0.to_vec()).collect())
    }

    pub fn blocks(&self) -> &[Block] {
        &self.0
    }

    pub fn entries(&self) -> u64 {
        self.0.iter().map(|block| block.entries).sum()
    }

    /// The size of the blocks that start with this prefix, which is about that of all the keys that do.
    pub fn bytes_within(&self, prefix: &[u8]) -> usize {
        let later = &self.0[self.0.partition_point(|block| *block.first_key < *prefix)..];
        later
            .iter()
            .take_while(|block| block.first_key.starts_with(prefix))
            .map(|block| block.bytes.len())
            .sum()
    }
}

pub(super) struct RunWriter {
    spool: Spool,
    block_size: usize,
    compressor: Option<Compressor<'static>>,
    blocks: Vec<Block>,
    block: Vec<u8>,
    entries: u64,
    first_key: Box<[u8]>,
    last_key: Vec<u8>,
}

impl RunWriter {
    pub fn new(spool: &Spool, style: BlockStyle) -> RunWriter {
        let (blocks, first_key, last_key) = Default::default();
        let is_compressed = matches!(style, BlockStyle::Compressed | BlockStyle::CompressedForLookups);
        let compressor = is_compressed.then(|| Compressor::new(1).ok()).flatten();
        RunWriter {
            spool: spool.clone(),
            block_size: style.size(),
            compressor,
            blocks,
            block: vec![PLAIN],
            entries: 0,
            first_key,
            last_key,
        }
    }

    /// Keys must rise.
    pub fn push(&mut self, key: &[u8], numbers: Numbers) -> Result<()> {
        self.try_push(key, numbers).map(|has_risen| assert!(has_risen, "the keys of a run must rise"))
    }

    /// Returns false, and writes nothing, if the key does not rise.
    #[inline(always)]
    pub fn try_push(&mut self, key: &[u8], numbers: Numbers) -> Result<bool> {
        let mut shared = shared_length(&self.last_key, key);
        let is_first = self.entries == 0 && self.blocks.is_empty();
        if !is_first && key.get(shared) <= self.last_key.get(shared) {
            return Ok(false);
        }
        if self.entries == 0 {
            self.first_key = if is_first { key } else { &key[..=shared] }.into();
            shared = 0;
        }
        self.entries += 1;
        varint::push(&mut self.block, shared as u64);
        varint::push(&mut self.block, (key.len() - shared) as u64);
        self.block.extend_from_slice(&key[shared..]);
        for number in numbers {
            varint::push_signed(&mut self.block, number);
        }
        self.last_key.truncate(shared);
        self.last_key.extend_from_slice(&key[shared..]);
        if self.block.len() >= self.block_size {
            self.end_block()?;
        }
        Ok(true)
    }

    #[inline(never)]
    fn end_block(&mut self) -> Result<()> {
        if self.entries == 0 {
            return Ok(());
        }
        let packed = self.compressor.as_mut().map(|compressor| compressor.compress(&self.block[1..]));
        let bytes = match packed {
            Some(Ok(packed)) => self.spool.keep([&[ZSTD], &packed[..]].concat()),
            _ => self.spool.keep(&self.block[..]),
        }?;
        let (first_key, entries) = (std::mem::take(&mut self.first_key), std::mem::take(&mut self.entries));
        self.blocks.push(Block { first_key, entries, bytes });
        self.block.truncate(1);
        Ok(())
    }

    /// Ends the run. What is pushed next starts another.
    pub fn finish(&mut self) -> Result<Run> {
        self.end_block()?;
        Ok(Run(std::mem::take(&mut self.blocks).into()))
    }
}

/// How many bytes two keys start with alike.
#[inline]
fn shared_length(one: &[u8], other: &[u8]) -> usize {
    let mut length = 0;
    for (one, other) in one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0) {
        match u64::from_le_bytes(*one) ^ u64::from_le_bytes(*other) {
            0 => length += 8,
            difference => return length + difference.trailing_zeros() as usize / 8,
        }
    }
    length + one[length..].iter().zip(&other[length..]).take_while(|(one, other)| one == other).count()
}

fn decompress(packed: &[u8], out: &mut Vec<u8>) -> std::io::Result<()> {
    thread_local!(static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default());
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
    out.reserve(size.unwrap_or(0) as usize);
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress_to_buffer(packed, out).map(drop))
}

/// A place in a run.
pub(super) struct Cursor<'a> {
    blocks: &'a [Block],
    /// The block that is in `bytes`.
    loaded: Option<usize>,
    bytes: Vec<u8>,
    at: usize,
    pub key: Vec<u8>,
    pub numbers: Numbers,
}

impl<'a> Cursor<'a> {
    pub fn new(run: &'a Run) -> Cursor<'a> {
        Cursor { blocks: &run.0, loaded: None, bytes: Vec::new(), at: 0, key: Vec::new(), numbers: [0; 2] }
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
        self.numbers = [varint::take_signed(&mut bytes), varint::take_signed(&mut bytes)];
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
                Some((&ZSTD, packed)) => decompress(packed, &mut self.bytes)
                    .map_err(|error| Error::corrupt("a block of counts", error.to_string()))?,
                _ => self.bytes.extend_from_slice(bytes.get(1..).unwrap_or_default()),
            }
        }
        (self.loaded, self.at) = (Some(index), 0);
        Ok(true)
    }
}
