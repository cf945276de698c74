//! Splits the keys of some runs into ranges of about equal size, for workers to share.

use super::{Counts, Merge, Run};
use crate::Result;

/// Each range costs a seek in every run, so it holds this many blocks for each.
const BLOCKS_IN_RANGE: usize = if cfg!(test) { 1 } else { 32 };

#[derive(Clone, Copy)]
pub(crate) struct KeyRange<'a> {
    runs: &'a [&'a Run],
    start: &'a [u8],
    end: Option<&'a [u8]>,
}

pub(crate) fn ranges<'a>(runs: &'a [&'a Run]) -> Vec<KeyRange<'a>> {
    let mut keys: Vec<&[u8]> =
        runs.iter().flat_map(|run| &run.blocks).map(|block| &*block.first_key).collect();
    keys.sort();
    let starts: Vec<&[u8]> = keys.into_iter().step_by(BLOCKS_IN_RANGE * runs.len().max(1)).collect();
    let range = |index: usize| KeyRange { runs, start: starts[index], end: starts.get(index + 1).copied() };
    (0..starts.len()).map(range).collect()
}

impl KeyRange<'_> {
    pub fn for_each(self, mut visit: impl FnMut(&[u8], Counts) -> Result<()>) -> Result<()> {
        let mut merge = Merge::new(self.runs.iter().copied());
        merge.seek(self.start)?;
        while let Some((key, counts)) = merge.next()?.filter(|(key, _)| self.end.is_none_or(|end| *key < end))
        {
            visit(key, counts)?;
        }
        Ok(())
    }
}
