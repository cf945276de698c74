//! Reads several runs as one.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::run::Cursor;
use super::{Counts, Run};
use crate::{Error, Result};

/// Yields each key once, in order, with the sum of its counts, unless that is zero.
pub(crate) struct Merge<'a> {
    heap: BinaryHeap<Lowest<'a>>,
    key: Vec<u8>,
}

impl<'a> Merge<'a> {
    pub fn new(runs: impl IntoIterator<Item = &'a Run>) -> Result<Merge<'a>> {
        let mut heap = BinaryHeap::new();
        for run in runs {
            let mut cursor = Cursor::new(run);
            if cursor.advance()? {
                heap.push(Lowest(Box::new(cursor)));
            }
        }
        Ok(Merge { heap, key: Vec::new() })
    }

    pub fn next(&mut self) -> Result<Option<(&[u8], Counts)>> {
        while let Some(first) = self.heap.peek() {
            self.key.clone_from(&first.0.key);
            let mut sum: Counts = [0; 2];
            while let Some(mut lowest) = self.heap.peek_mut().filter(|lowest| lowest.0.key == self.key) {
                for (sum, count) in sum.iter_mut().zip(lowest.0.counts) {
                    *sum = sum.checked_add(count).ok_or(Error::Overflow)?;
                }
                if !lowest.0.advance()? {
                    PeekMut::pop(lowest);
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
