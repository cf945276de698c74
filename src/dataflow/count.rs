//! The ways into [`update`]: a count from nothing, and a change to what a store keeps.

use std::sync::Mutex;

use super::homogeneity::{self, Families};
use super::runtime::{self, Connections, Worker};
use super::{CaptureChange, Goal, RelationName, Relations, State, Updated, prior, update};
use crate::common::{Error, Result, Workspace, lock};
use crate::input::{FileReport, InputOptions, Source};
use crate::method::{Analysis, Order};
use crate::output::Table;
use crate::relation::Relation;
use crate::summary::{Outcome, Summary};

/// The results of a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Counted {
    /// One for each analysis, in their order.
    pub tables: Vec<Table>,
    /// What was read, and what was left out.
    pub summary: Summary,
}

/// Counts the captures of some files. In a cluster, only the first process gets the result.
pub(crate) fn count(
    analyses: &[Analysis],
    captures: &CaptureChange<'_>,
    workspace: &Workspace,
    connections: Option<Connections>,
) -> Result<Option<Counted>> {
    let names = connections.as_ref().map(Connections::names);
    runtime::run_to_first(workspace, connections, |worker| {
        names.iter().try_for_each(|names| check_same_files(worker, captures.arriving, names))?;
        let analyses = &prior::settle(worker, analyses, captures)?;
        let Updated { change, ranked, reports } =
            update(worker, analyses, &State::empty(analyses), captures, Goal::Rank)?;
        let mut counted =
            worker.is_first().then(|| start(analyses, reports, captures.options)).transpose()?;
        counted
            .iter_mut()
            .zip(captures.lookup)
            .for_each(|(counted, lookup)| counted.summary.tally_as_read(&lookup.tally));
        for ((analysis, (relations, sums)), ranked) in analyses.iter().zip(change.analyses).zip(ranked) {
            let generations = homogeneity::generations(worker, analysis, &relations)?;
            let Some(Counted { tables, summary }) = &mut counted else { continue };
            let mut outcome = sums.outcome(analysis);
            let analysis = &analysis.settled_by(&outcome.selected.tally)?;
            tables.push(match ranked {
                Some(ranked) => ranked.result(analysis, &mut outcome, workspace)?,
                None => {
                    summary.require_text(&outcome.selected.tally)?;
                    homogeneity::table(analysis, &generations, &mut outcome.selected.tally, workspace)?
                }
            });
            summary.push(analysis, &tables[tables.len() - 1], outcome);
        }
        Ok(counted)
    })
}

/// The account of what was read, with no tables yet.
fn start(analyses: &[Analysis], reports: Vec<FileReport>, options: &InputOptions) -> Result<Counted> {
    let needs_links = |analysis: &Analysis| analysis.method.reads_links();
    let wants_text = analyses.iter().any(|analysis| analysis.comparison.is_some());
    let summary = Summary::new(reports, options, analyses.iter().any(needs_links) && !wants_text);
    if analyses.iter().all(|analysis| needs_links(analysis) || analysis.method.order != Order::ByCount)
        && analyses.iter().any(needs_links)
    {
        summary.require_links()?;
    }
    Ok(Counted { tables: Vec::new(), summary })
}

/// Files are shared out by their place in the list, so every process must have found the same.
fn check_same_files(worker: &Worker, files: &[Source], processes: &[String]) -> Result<()> {
    let list = serde_json::json!(Vec::from_iter(files.iter().map(|source| (&source.name, source.size))));
    let found = worker.all(blake3::hash(list.to_string().as_bytes()).to_string())?;
    match found.iter().position(|theirs| *theirs != found[0]) {
        None => Ok(()),
        Some(other) => Err(Error::Cluster(format!(
            "{} finds other input files, or other sizes, than process 0",
            processes[other / worker.thread().count]
        ))),
    }
}

/// Tells the other processes why this one cannot count, and returns the same error.
pub(crate) fn share_failure(error: Error, workspace: &Workspace, connections: Connections) -> Error {
    let error = Mutex::new(Some(error));
    let outcome = runtime::run(workspace, Some(connections), |_| lock(&error).take().map_or(Ok(()), Err));
    outcome.err().unwrap_or(Error::Stopped)
}

/// The change in the stored relations that follows from a change in the captures, with the new sums.
///
/// If any rules need a prior pass, the change must be one from nothing.
pub(crate) fn relations_after(
    analyses: &[Analysis],
    stored: &State,
    captures: &CaptureChange<'_>,
    workspace: &Workspace,
) -> Result<State> {
    let mut shares = runtime::run(workspace, None, |worker| {
        Ok(update(worker, &prior::settle(worker, analyses, captures)?, stored, captures, Goal::Store)?.change)
    })?;
    let mut whole = shares.remove(0);
    for share in shares {
        whole.lone_revisits += share.lone_revisits;
        whole.history = whole.history.plus(&share.history);
        whole.index = [0, 1].map(|end| whole.index[end].plus(&share.index[end]));
        for ((whole, _), (share, _)) in whole.analyses.iter_mut().zip(share.analyses) {
            RelationName::ALL.iter().for_each(|&name| whole.add(name, &share.get(name)));
        }
    }
    Ok(whole)
}

/// The edges and the families of a homogeneity analysis, for questions that look further than its table.
pub(crate) fn families(
    analysis: &Analysis,
    (arriving, options): (&[Source], &InputOptions),
    workspace: &Workspace,
) -> Result<(Relations, Outcome, Summary)> {
    let (analyses, captures) = (std::slice::from_ref(analysis), CaptureChange::of((arriving, options)));
    let mut shares = runtime::run(workspace, None, |worker| {
        update(worker, analyses, &State::empty(analyses), &captures, Goal::Rank)
    })?;
    let relations = || shares.iter().map(|share| &share.change.analyses[0].0);
    let families: Relation<Families> = relations().map(|share| share.families.clone()).collect();
    let relations = Relations {
        families,
        rows: relations().map(|share| share.rows.clone()).collect(),
        ..Relations::default()
    };
    let Updated { mut change, reports, .. } = shares.swap_remove(0);
    Ok((
        relations,
        change.analyses.swap_remove(0).1.outcome(analysis),
        start(analyses, reports, options)?.summary,
    ))
}
