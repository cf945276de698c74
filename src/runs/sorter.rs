//! Turns entries in any order into runs.

use super::{Blocks, Counts, Pile, Run, RunWriter, Spool};
use crate::Result;

pub(crate) struct Sorter<'a> {
    spool: &'a Spool,
    buffer_size: usize,
    keys: Vec<u8>,
    entries: Vec<Entry>,
    runs: Pile,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The key's first eight bytes.
    prefix: u64,
    start: u32,
    end: u32,
    counts: Counts,
}

impl Entry {
    fn key<'a>(&self, keys: &'a [u8]) -> &'a [u8] {
        &keys[self.start as usize..self.end as usize]
    }
}

impl<'a> Sorter<'a> {
    pub fn new(spool: &'a Spool, buffer_size: usize) -> Sorter<'a> {
        Sorter { spool, buffer_size, keys: Vec::new(), entries: Vec::new(), runs: Pile::default() }
    }

    /// Adds an entry whose key `write` appends to the buffer that it is given.
    pub fn push(&mut self, counts: Counts, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let start = self.keys.len();
        write(&mut self.keys);
        let mut prefix = [0; 8];
        prefix.iter_mut().zip(&self.keys[start..]).for_each(|(slot, &byte)| *slot = byte);
        let (start, end) = (start as u32, self.keys.len() as u32);
        self.entries.push(Entry { prefix: u64::from_be_bytes(prefix), start, end, counts });
        if self.keys.len() + self.entries.len() * size_of::<Entry>() >= self.buffer_size {
            self.seal()
        } else {
            Ok(())
        }
    }

    /// How many entries are not yet in a run.
    pub fn buffered(&self) -> usize {
        self.entries.len()
    }

    /// Keeps the first `count` of the buffered entries, and returns the last key kept.
    pub fn keep_first(&mut self, count: usize) -> Option<&[u8]> {
        self.sort();
        self.entries.truncate(count);
        let mut keys = Vec::new();
        for entry in &mut self.entries {
            let start = keys.len() as u32;
            keys.extend_from_slice(entry.key(&self.keys));
            (entry.start, entry.end) = (start, keys.len() as u32);
        }
        self.keys = keys;
        self.entries.last().map(|entry| entry.key(&self.keys))
    }

    pub fn finish(mut self) -> Result<Vec<Run>> {
        self.seal()?;
        Ok(self.runs.into_runs())
    }

    fn sort(&mut self) {
        // Rows arrive in order of name, so a stable sort by count leaves the second sort little to do.
        self.entries.sort_by_key(|entry| entry.prefix);
        for tied in self.entries.chunk_by_mut(|one, other| one.prefix == other.prefix) {
            tied.sort_by_key(|entry| entry.key(&self.keys));
        }
    }

    fn seal(&mut self) -> Result<()> {
        self.sort();
        let mut run = RunWriter::new(self.spool, Blocks::ForScans);
        for equal in self.entries.chunk_by(|one, other| one.key(&self.keys) == other.key(&self.keys)) {
            let sum = [0, 1].map(|index| equal.iter().map(|entry| entry.counts[index]).sum());
            run.push(equal[0].key(&self.keys), sum)?;
        }
        self.runs.push(run.finish()?, self.spool)?;
        self.keys.clear();
        self.entries.clear();
        Ok(())
    }
}
