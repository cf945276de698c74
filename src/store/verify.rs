//! Checks every stored byte, and the counts against a recount.

use super::{Store, counts, stage};
use crate::engine::Relation;
use crate::runs::{Merge, Run};
use crate::{Error, Resources, Result};

impl Store {
    /// Fails with [`Error::Corrupt`] if a checksum fails, or if a recount differs from what is kept.
    ///
    /// Counts that were made by other rules are never shown, so only their checksums are checked.
    pub fn verify(&self, resources: &Resources) -> Result<()> {
        let (folder, stored, workspace) = (&self.folder, &self.manifest.counts, self.workspace(resources)?);
        workspace.map(Vec::from_iter(self.manifest.files()), |file| stage::check(folder, file))?;
        workspace.map(Vec::from_iter(stored.runs()), |run| folder.runs([run])?[0].check())?;
        if !stored.are_current() {
            return Ok(());
        }
        let differs = |what: &str| {
            Error::corrupt(
                folder.path.display(),
                format!("{what} differs from a recount; `track` repairs it"),
            )
        };
        let recount = counts::recount(folder, &self.manifest, &workspace)?;
        if !are_equal(&folder.runs(&stored.history)?, &recount.history)? {
            return Err(differs("the history of pages"));
        }
        for (tracked, (expected, sums)) in stored.analyses.iter().zip(recount.analyses) {
            let kept = folder.relations(tracked, |_| true)?;
            let equal =
                workspace.map(Relation::ALL, |relation| are_equal(&kept[relation], &expected[relation]))?;
            if equal.contains(&false) || tracked.sums != sums {
                return Err(differs(&format!("the analysis {}", tracked.name)));
            }
        }
        Ok(())
    }
}

fn are_equal(one: &[Run], other: &[Run]) -> Result<bool> {
    let (mut one, mut other) = (Merge::new(one), Merge::new(other));
    loop {
        match (one.next()?, other.next()?) {
            (None, None) => return Ok(true),
            (left, right) if left != right => return Ok(false),
            _ => {}
        }
    }
}
