//! Reads several runs as one.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::run::Cursor;
use super::{Counts, Run};
use crate::Result;

/// Yields each key once, in order, with the sum of its counts, unless that is zero.
///
/// It reads only the blocks that it needs, and is quickest when the keys that are sought rise.
pub(crate) struct Merge<'a> {
    heap: BinaryHeap<Lowest<'a>>,
    /// Cursors that are at their end, or not yet started.
    idle: Vec<Lowest<'a>>,
    /// No entry after this key has been passed.
    key: Vec<u8>,
    is_started: bool,
    prefix: Vec<u8>,
}

impl<'a> Merge<'a> {
    pub fn new(runs: impl IntoIterator<Item = &'a Run>) -> Merge<'a> {
        let idle = runs.into_iter().map(|run| Lowest(Box::new(Cursor::new(run)))).collect();
        Merge { heap: BinaryHeap::new(), idle, key: Vec::new(), is_started: false, prefix: Vec::new() }
    }

    /// Goes on from the first key that is not before `key`.
    pub fn seek(&mut self, key: &[u8]) -> Result<()> {
        if std::mem::replace(&mut self.is_started, true) && *key > *self.key {
            while let Some(mut lowest) = self.heap.peek_mut().filter(|lowest| *lowest.0.key < *key) {
                if !lowest.0.seek(key)? {
                    self.idle.push(PeekMut::pop(lowest));
                }
            }
        } else {
            self.idle.extend(self.heap.drain());
            for mut cursor in std::mem::take(&mut self.idle) {
                if cursor.0.seek(key)? { self.heap.push(cursor) } else { self.idle.push(cursor) }
            }
        }
        key.clone_into(&mut self.key);
        self.prefix.clear();
        Ok(())
    }

    /// Until the next seek, yields only the keys that start with `prefix`.
    pub fn within(&mut self, prefix: &[u8]) -> Result<()> {
        self.seek(prefix)?;
        self.prefix.extend_from_slice(prefix);
        Ok(())
    }

    pub fn get(&mut self, key: &[u8]) -> Result<Counts> {
        self.within(key)?;
        Ok(self.next()?.filter(|(found, _)| *found == key).map_or([0; 2], |(_, counts)| counts))
    }

    pub fn next(&mut self) -> Result<Option<(&[u8], Counts)>> {
        if !self.is_started {
            self.seek(&[])?;
        }
        let is_wanted = |first: &&Lowest<'_>| self.prefix.is_empty() || first.0.key.starts_with(&self.prefix);
        while let Some(first) = self.heap.peek().filter(is_wanted) {
            self.key.clone_from(&first.0.key);
            let mut sum: Counts = [0; 2];
            while let Some(mut lowest) = self.heap.peek_mut().filter(|lowest| lowest.0.key == self.key) {
                // The engine bounds each whole sum, but not those on the way to it.
                sum = [0, 1].map(|index| sum[index].wrapping_add(lowest.0.counts[index]));
                if !lowest.0.advance()? {
                    self.idle.push(PeekMut::pop(lowest));
                }
            }
            if sum != [0; 2] {
                return Ok(Some((&self.key, sum)));
            }
        }
        Ok(None)
    }
}

struct Lowest<'a>(Box<Cursor<'a>>);

impl Ord for Lowest<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.key.cmp(&self.0.key)
    }
}

impl PartialOrd for Lowest<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Lowest<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for Lowest<'_> {}
