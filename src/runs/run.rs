//! One run, as blocks of entries. Each key is written as its difference from the key before.

use super::{Counts, varint};
use crate::Result;

const BLOCK_SIZE: usize = 64 << 10;

#[derive(Debug, Default)]
pub(crate) struct Run {
    blocks: Vec<Vec<u8>>,
}

#[derive(Default)]
pub(crate) struct RunWriter {
    run: Run,
    block: Vec<u8>,
    last_key: Vec<u8>,
}

impl RunWriter {
    /// Keys must rise.
    pub fn push(&mut self, key: &[u8], counts: Counts) -> Result<()> {
        let shared = self.last_key.iter().zip(key).take_while(|(last, next)| last == next).count();
        varint::push(&mut self.block, shared as u64);
        varint::push(&mut self.block, (key.len() - shared) as u64);
        self.block.extend_from_slice(&key[shared..]);
        for count in counts {
            varint::push_signed(&mut self.block, count);
        }
        self.last_key.truncate(shared);
        self.last_key.extend_from_slice(&key[shared..]);
        if self.block.len() >= BLOCK_SIZE { self.seal() } else { Ok(()) }
    }

    fn seal(&mut self) -> Result<()> {
        if !self.block.is_empty() {
            self.run.blocks.push(self.block.clone());
        }
        self.block.clear();
        self.last_key.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Run> {
        self.seal()?;
        Ok(self.run)
    }
}

pub(super) struct Cursor<'a> {
    blocks: std::slice::Iter<'a, Vec<u8>>,
    rest: &'a [u8],
    pub key: Vec<u8>,
    pub counts: Counts,
}

impl<'a> Cursor<'a> {
    pub fn new(run: &'a Run) -> Cursor<'a> {
        Cursor { blocks: run.blocks.iter(), rest: &[], key: Vec::new(), counts: [0; 2] }
    }

    pub fn advance(&mut self) -> Result<bool> {
        if self.rest.is_empty() {
            let Some(block) = self.blocks.next() else { return Ok(false) };
            self.rest = block;
        }
        let bytes = &mut self.rest;
        self.key.truncate(varint::take(bytes) as usize);
        let length = varint::take(bytes) as usize;
        self.key.extend_from_slice(varint::take_bytes(bytes, length));
        self.counts = [varint::take_signed(bytes), varint::take_signed(bytes)];
        Ok(true)
    }
}
