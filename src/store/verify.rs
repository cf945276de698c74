//! Checks every stored byte, and the counts against a recount.

use super::{Store, counts, stage};
use crate::common::{Error, Resources, Result};
use crate::dataflow::RelationName;
use crate::relation::{Relation, Run, Untyped};

impl Store {
    /// Fails with [`Error::Corrupt`] if a checksum fails, or if a recount differs from what is kept.
    ///
    /// Counts that were made by other rules are never shown, so only their checksums are checked.
    pub fn verify(&self, resources: &Resources) -> Result<()> {
        let (folder, stored, workspace) = (&self.folder, &self.manifest.counts, self.workspace(resources)?);
        workspace.map(Vec::from_iter(self.manifest.files()), |file| stage::check(folder, file))?;
        workspace.map(Vec::from_iter(stored.runs()), |run| {
            folder.top_entries(run)?;
            folder.relation::<Untyped>([run])?.runs().iter().try_for_each(Run::check)
        })?;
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
        if !are_equal(&folder.relation(&stored.history)?, &recount.history.cast())? {
            return Err(differs("the history of pages"));
        }
        let equal = workspace.map([0, 1], |end| {
            are_equal(&folder.relation(&stored.index[end])?, &recount.index[end].cast())
        })?;
        if equal.contains(&false) {
            return Err(differs("the index"));
        }
        for (tracked, (expected, sums)) in stored.maintained().zip(recount.analyses) {
            let kept = folder.relations(tracked, |_| true)?;
            let equal =
                workspace.map(RelationName::ALL, |&name| are_equal(&kept.get(name), &expected.get(name)))?;
            if equal.contains(&false) || tracked.sums != sums {
                return Err(differs(&format!("the analysis {}", tracked.name)));
            }
        }
        Ok(())
    }
}

fn are_equal(one: &Relation<Untyped>, other: &Relation<Untyped>) -> Result<bool> {
    let (mut one, mut other) = (one.reader(), other.reader());
    loop {
        match (one.next()?, other.next()?) {
            (None, None) => return Ok(true),
            (left, right) if left != right => return Ok(false),
            _ => {}
        }
    }
}
