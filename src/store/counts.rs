//! Runs captures that arrive and leave through the dataflow, against the state that a commit stored.

use foldhash::HashSet;

use super::folder::{CAPTURES, COUNTS, Folder};
use super::manifest::{Counts, Manifest, StoredFile, StoredRun, Tracked};
use crate::common::{Error, Result, SharedFile, Workspace};
use crate::dataflow::{self, CaptureChange, RelationName, Relations, State};
use crate::input::{InputOptions, Origin, Source};
use crate::method::Analysis;
use crate::relation::{Relation, Run};

impl Manifest {
    pub fn analyses(&self) -> Result<Vec<Analysis>> {
        let mut analyses = self.pipeline.parse()?.analyses().to_vec();
        for analysis in &mut analyses {
            analysis.rules = analysis.rules.or_recrawl(self.recrawl);
            analysis.fix_method(self.for_hosts);
        }
        Ok(analyses)
    }
}

impl Folder {
    pub fn source(&self, file: &StoredFile) -> Source {
        let origin = Origin::Stored(self.file(CAPTURES, &file.captures), file.checksum);
        Source::new(file.report.name.clone(), file.size, origin)
    }

    pub fn relation<'a, S>(&self, runs: impl IntoIterator<Item = &'a StoredRun>) -> Result<Relation<S>> {
        let open =
            |run: &StoredRun| Run::open(&SharedFile::stored(&self.file(COUNTS, &run.file))?, run.index);
        runs.into_iter().map(open).collect()
    }

    /// Opens those relations that are `wanted`.
    pub fn relations(&self, tracked: &Tracked, wanted: impl Fn(RelationName) -> bool) -> Result<Relations> {
        let mut relations = Relations::default();
        for (&relation, runs) in tracked.relations.iter().filter(|(relation, _)| wanted(**relation)) {
            relations.add(relation, &self.relation(runs)?);
        }
        Ok(relations)
    }
}

/// The change from nothing to the crawls that `manifest` counts.
pub(super) fn recount(folder: &Folder, manifest: &Manifest, workspace: &Workspace) -> Result<State> {
    let analyses = manifest.analyses()?;
    let arriving = &Vec::from_iter(manifest.counted_files().map(|file| folder.source(file)));
    let captures = CaptureChange { arriving, leaving: &[], options: &InputOptions::default() };
    dataflow::relations_after(&analyses, &State::empty(&analyses), &captures, workspace)
}

/// The change from the crawls that `old` counts to those that `new` does. They have the same pipeline.
pub(super) fn advance(folder: &Folder, [old, new]: [&Manifest; 2], workspace: &Workspace) -> Result<State> {
    let only_in = |one: &Manifest, other: &Manifest| {
        let others: HashSet<&String> = other.counted_files().map(|file| &file.captures).collect();
        let files = one.counted_files().filter(|file| !others.contains(&file.captures));
        Vec::from_iter(files.map(|file| folder.source(file)))
    };
    let analyses = new.analyses()?;
    if old.counts.analyses.len() != analyses.len() {
        return Err(Error::corrupt(folder.path.display(), "its counts are not those of its pipeline"));
    }
    let open = |(tracked, analysis): (&Tracked, &Analysis)| {
        let result = RelationName::of_result(analysis);
        Ok((folder.relations(tracked, |relation| relation != result)?, tracked.sums.clone()))
    };
    let state = State {
        history: folder.relation(&old.counts.history)?,
        analyses: old.counts.analyses.iter().zip(&analyses).map(open).collect::<Result<_>>()?,
    };
    let captures = CaptureChange {
        arriving: &only_in(new, old),
        leaving: &only_in(old, new),
        options: &InputOptions::default(),
    };
    dataflow::relations_after(&analyses, &state, &captures, workspace)
}

/// Each analysis, and the number of rows whose count the commit of these counts changed.
pub(super) fn changed_rows(
    folder: &Folder,
    analyses: &[Analysis],
    counts: &Counts,
    workspace: &Workspace,
) -> Result<Vec<(String, u64)>> {
    let rows = |(analysis, tracked): (&Analysis, &Tracked)| {
        let result = RelationName::of_result(analysis);
        let state =
            folder.relations(tracked, |relation| relation == result && analysis.comparison.is_some())?;
        let rows = dataflow::changed_rows(
            analysis,
            [&state.get(result), &folder.relation(&tracked.changes)?],
            workspace,
        )?;
        Ok((analysis.name.clone(), rows))
    };
    analyses.iter().zip(&counts.analyses).map(rows).collect()
}
