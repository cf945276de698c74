//! Collects runs, and merges them so that there are never too many to read at once.

use super::{Blocks, Merge, Run, RunWriter, Spool};
use crate::Result;

/// Each run that is being read holds a block in memory.
const MOST_RUNS: usize = if cfg!(test) { 4 } else { 128 };

/// Each run, with how often its entries have been merged.
#[derive(Default)]
pub(crate) struct Pile(Vec<(u32, Run)>);

impl Pile {
    pub fn push(&mut self, run: Run, spool: &Spool) -> Result<()> {
        self.0.extend((!run.blocks.is_empty()).then_some((0, run)));
        while let Some(start) = self.0.len().checked_sub(MOST_RUNS) {
            let level = self.0[start].0;
            if level != self.0[self.0.len() - 1].0 {
                break;
            }
            let runs = self.0.split_off(start);
            let mut merge = Merge::new(runs.iter().map(|(_, run)| run));
            let mut merged = RunWriter::new(spool, Blocks::ForScans);
            while let Some((key, counts)) = merge.next()? {
                merged.push(key, counts)?;
            }
            self.0.push((level + 1, merged.finish()?));
        }
        Ok(())
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.0.into_iter().map(|(_, run)| run).collect()
    }
}
