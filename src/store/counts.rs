//! Runs captures that arrive and leave through the engine, against the state that a commit stored.

use foldhash::HashSet;

use super::folder::{CAPTURES, COUNTS, Folder};
use super::manifest::{Counts, Manifest, StoredFile, StoredRun, Tracked};
use crate::engine::{self, Intake, Relation, Relations, Sums, kinds_needed};
use crate::input::{self, Origin, Source};
use crate::runs::{Run, SharedFile};
use crate::workspace::Workspace;
use crate::{Analysis, Error, InputOptions, Result};

/// The state of all analyses, or a change in it with the sums that follow.
pub(super) struct State {
    pub history: Vec<Run>,
    pub analyses: Vec<(Relations, Sums)>,
}

impl Manifest {
    pub fn analyses(&self) -> Result<Vec<Analysis>> {
        let mut analyses = self.pipeline.parse()?.analyses().to_vec();
        for analysis in &mut analyses {
            analysis.rules.default_to(self.recrawl);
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

    pub fn runs<'a>(&self, runs: impl IntoIterator<Item = &'a StoredRun>) -> Result<Vec<Run>> {
        let open =
            |run: &StoredRun| Run::open(&SharedFile::stored(&self.file(COUNTS, &run.file))?, run.index);
        runs.into_iter().map(open).collect()
    }

    /// Opens those relations that are `wanted`.
    pub fn relations(&self, tracked: &Tracked, wanted: impl Fn(Relation) -> bool) -> Result<Relations> {
        let mut relations = Relations::default();
        for (&relation, runs) in tracked.relations.iter().filter(|(relation, _)| wanted(**relation)) {
            relations[relation] = self.runs(runs)?;
        }
        Ok(relations)
    }
}

/// The change from nothing to the crawls that `manifest` counts.
pub(super) fn recount(folder: &Folder, manifest: &Manifest, workspace: &Workspace) -> Result<State> {
    let analyses = manifest.analyses()?;
    let empty = analyses.iter().map(|analysis| (Relations::default(), Sums::empty(analysis))).collect();
    let arriving = manifest.counted_files().map(|file| folder.source(file)).collect();
    change(&analyses, State { history: Vec::new(), analyses: empty }, [arriving, Vec::new()], workspace)
}

/// The change from the crawls that `old` counts to those that `new` does. They have the same pipeline.
pub(super) fn advance(folder: &Folder, [old, new]: [&Manifest; 2], workspace: &Workspace) -> Result<State> {
    let only_in = |one: &Manifest, other: &Manifest| {
        let others: HashSet<&String> = other.counted_files().map(|file| &file.captures).collect();
        let files = one.counted_files().filter(|file| !others.contains(&file.captures));
        files.map(|file| folder.source(file)).collect()
    };
    let analyses = new.analyses()?;
    if old.counts.analyses.len() != analyses.len() {
        return Err(Error::corrupt(folder.path.display(), "its counts are not those of its pipeline"));
    }
    let open = |(tracked, analysis): (&Tracked, &Analysis)| {
        let result = Relation::of_result(analysis);
        Ok((folder.relations(tracked, |relation| relation != result)?, tracked.sums.clone()))
    };
    let state = State {
        history: folder.runs(&old.counts.history)?,
        analyses: old.counts.analyses.iter().zip(&analyses).map(open).collect::<Result<_>>()?,
    };
    change(&analyses, state, [only_in(new, old), only_in(old, new)], workspace)
}

fn change(
    analyses: &[Analysis],
    old: State,
    sources: [Vec<Source>; 2],
    workspace: &Workspace,
) -> Result<State> {
    let mut intakes = Intake::for_each_worker(analyses, workspace);
    for (sources, sign) in sources.iter().zip([1, -1]) {
        intakes.iter_mut().for_each(|intake| intake.sign = sign);
        input::read(sources, &InputOptions::default(), kinds_needed(analyses), workspace, &mut intakes)?;
    }
    workspace.progress.start_counting();
    let history = Intake::take_history(&mut intakes)?;
    let (relations, sums): (Vec<Relations>, Vec<Sums>) = old.analyses.into_iter().unzip();
    let dealt = Intake::finish(intakes, sums, [&old.history, &history], workspace)?;
    let each = analyses.iter().zip(dealt).zip(relations);
    let changes = each.map(|((analysis, dealt), old)| engine::update(analysis, dealt, &old, workspace));
    Ok(State { history, analyses: changes.collect::<Result<_>>()? })
}

/// Each analysis, and the number of rows whose count the commit of these counts changed.
pub(super) fn changed_rows(
    folder: &Folder,
    analyses: &[Analysis],
    counts: &Counts,
    workspace: &Workspace,
) -> Result<Vec<(String, u64)>> {
    let rows = |(analysis, tracked): (&Analysis, &Tracked)| {
        let result = Relation::of_result(analysis);
        let state = folder.relations(tracked, |relation| relation == result)?;
        let rows =
            engine::changed_rows(analysis, [&state[result], &folder.runs(&tracked.changes)?], workspace)?;
        Ok((analysis.name.clone(), rows))
    };
    analyses.iter().zip(&counts.analyses).map(rows).collect()
}
