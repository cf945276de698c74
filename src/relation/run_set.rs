//! Collects runs, and merges them so that there are never too many to read at once.

use super::merge::Merge;
use super::run::RunWriter;
use super::{BlockStyle, Run};
use crate::common::{Result, Spool};

/// Each run that is being read holds a block in memory.
const MOST_RUNS: usize = if cfg!(test) { 4 } else { 64 };

pub(super) struct RunSet {
    spool: Spool,
    /// Each run, with how often its entries have been merged.
    runs: Vec<(u32, Run)>,
}

impl RunSet {
    pub fn new(spool: &Spool) -> RunSet {
        RunSet { spool: spool.clone(), runs: Vec::new() }
    }

    pub fn push(&mut self, run: Run) -> Result<()> {
        self.runs.extend((!run.blocks().is_empty()).then_some((0, run)));
        while let Some(start) = self.runs.len().checked_sub(MOST_RUNS) {
            let merges = self.runs[start].0;
            if merges != self.runs[self.runs.len() - 1].0 {
                break;
            }
            let runs = Vec::from_iter(self.runs.drain(start..).map(|(_, run)| run));
            let (mut entries, mut merged) =
                (Merge::new(&runs), RunWriter::new(&self.spool, BlockStyle::ForScans));
            while let Some((key, numbers)) = entries.next()? {
                merged.push(key, numbers)?;
            }
            self.runs.push((merges + 1, merged.finish()?));
        }
        Ok(())
    }

    pub fn into_runs(self) -> impl Iterator<Item = Run> {
        self.runs.into_iter().map(|(_, run)| run)
    }
}
