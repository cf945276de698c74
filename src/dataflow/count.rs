//! The ways into [`update`]: a count from nothing, and a change to what a store keeps.

use super::homogeneity;
use super::relations::Families;
use super::runtime::{self, Team, Worker};
use super::{CaptureChange, Goal, RelationName, Relations, State, Updated, prior, read, replay, update};
use crate::common::{Error, Result, Workspace};
use crate::input::{FileReport, InputOptions, Source};
use crate::method::{Analysis, Order};
use crate::output::Table;
use crate::relation::Relation;
use crate::summary::{Outcome, Summary};

/// The results of a run.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Counted {
    /// One for each analysis, in their order.
    pub tables: Vec<Table>,
    /// What was read, and what was left out.
    pub summary: Summary,
}

/// Counts the captures of some files. In a cluster, only the team's recipients get the result.
pub(crate) fn count(
    analyses: &[Analysis],
    captures: &CaptureChange<'_>,
    workspace: &Workspace,
    team: &Team,
) -> Result<Option<Counted>> {
    let takes_turns = team.cluster.peers().is_none() && would_spill_together(analyses, captures, workspace);
    let mut results = team.run(workspace, |worker| {
        let analyses = &prior::settle(worker, analyses, None, captures)?.0;
        let start = |reports| {
            let mut counted =
                worker.gathers().then(|| start(analyses, reports, captures.options)).transpose()?;
            counted
                .iter_mut()
                .zip(captures.lookup)
                .for_each(|(counted, lookup)| counted.summary.tally_as_read(&lookup.tally));
            Ok(counted)
        };
        if !takes_turns {
            let mut updated = update(worker, analyses, &State::empty(analyses), captures, Goal::Rank)?;
            let mut counted = start(std::mem::take(&mut updated.reports))?;
            return add_tables(worker, analyses, updated, &mut counted).map(|()| counted);
        }
        let kinds = Analysis::kinds_of_all(analyses);
        let keeper = replay::operator(worker, kinds);
        let mut counted = start(read::captures(worker, captures, kinds, |captures, probe| {
            keeper.connect(&captures, probe)
        })?)?;
        let kept = keeper.mapper().finish()?;
        let captures = CaptureChange { replay: Some(&kept), ..CaptureChange::of((&[], captures.options)) };
        for one in analyses.chunks(1) {
            workspace.spool.start_new_file();
            add_tables(
                worker,
                one,
                update(worker, one, &State::empty(one), &captures, Goal::Rank)?,
                &mut counted,
            )?;
        }
        Ok(counted)
    })?;
    Ok(results.swap_remove(0))
}

/// Whether so many counts of so much input had better take turns. A checkpoint saves the records of all at once.
fn would_spill_together(analyses: &[Analysis], captures: &CaptureChange<'_>, workspace: &Workspace) -> bool {
    /// Up to this many counts take hardly more disk together than the captures and the largest of them.
    const FEW: usize = 3;
    /// About how many bytes of records a count makes of a byte of compressed input.
    const RECORDS_FOR_A_BYTE: u64 = 2;
    let input: u64 = captures.arriving.iter().map(|source| source.size).sum();
    analyses.len() > FEW
        && captures.checkpoint.is_none()
        && analyses.iter().all(|analysis| analysis.comparison.is_none())
        && input.saturating_mul(RECORDS_FOR_A_BYTE * analyses.len() as u64) > workspace.spool.room() as u64
}

/// Gives the worker that gathers the table and the account of each analysis.
fn add_tables(
    worker: &Worker,
    analyses: &[Analysis],
    updated: Updated,
    counted: &mut Option<Counted>,
) -> Result<()> {
    let workspace = &worker.workspace;
    for ((analysis, (relations, sums)), ranked) in
        analyses.iter().zip(updated.change.analyses).zip(updated.ranked)
    {
        let generations = homogeneity::generations(worker, analysis, &relations)?;
        let Some(Counted { tables, summary }) = counted else { continue };
        let mut outcome = sums.outcome(analysis);
        let analysis = &analysis.settled_by(&outcome.selected.tally)?;
        let first_rows =
            ranked.as_ref().map(|ranked| ranked.first_rows(analysis, workspace)).transpose()?.flatten();
        tables.push(match ranked {
            Some(ranked) => ranked.result(analysis, &mut outcome, workspace)?,
            None => {
                summary.require_text(&outcome.selected.tally)?;
                homogeneity::table(analysis, &generations, &mut outcome.selected.tally, workspace)?
            }
        });
        summary.push(analysis, first_rows.as_ref().unwrap_or(&tables[tables.len() - 1]), outcome);
    }
    Ok(())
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

/// Files are shared out by their place in the list, so every process must have found the same. `job` is a hash.
pub(crate) fn require_same_job(
    job: &str,
    files: &[Source],
    workspace: &Workspace,
    team: &Team,
) -> Result<()> {
    let Some(peers) = team.cluster.peers() else { return Ok(()) };
    let list = serde_json::json!(Vec::from_iter(files.iter().map(|source| (&source.name, source.size))));
    let own = [
        format!("{job} {}", team.recipients as u8),
        blake3::hash(list.to_string().as_bytes()).to_string(),
        team.parts(workspace).to_string(),
    ];
    let faults = [
        "has a different job; give every process the same arguments",
        "finds other input files, or other sizes, than process 0",
        "has another checkpoint than process 0",
    ];
    let found = team.run(workspace, |worker| worker.all(own.clone()))?.swap_remove(0);
    for (at, fault) in faults.iter().enumerate() {
        if let Some(other) = found.iter().position(|theirs| theirs[at] != found[0][at]) {
            return Err(Error::Cluster(format!(
                "{} {fault}",
                peers.hosts.describe(other / workspace.workers)
            )));
        }
    }
    Ok(())
}

/// The change in the stored relations that follows from a change in the captures, with the new sums.
pub(crate) fn relations_after(
    analyses: &[Analysis],
    stored: &State,
    captures: &CaptureChange<'_>,
    workspace: &Workspace,
) -> Result<State> {
    let mut shares = runtime::run(workspace, |worker| {
        let (analyses, observations) = prior::settle(worker, analyses, Some(stored), captures)?;
        let mut change = update(worker, &analyses, stored, captures, Goal::Store)?.change;
        change.analyses.iter_mut().zip(observations).for_each(|((change, _), own)| change.observations = own);
        Ok(change)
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
    let mut shares = runtime::run(workspace, |worker| {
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
