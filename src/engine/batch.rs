//! A count from nothing, of which only the result is kept.

use super::dealer::Dealt;
use super::fold::{Folder, numbered};
use super::intake::{Intake, kinds_needed};
use super::ranking::Ranker;
use super::{Relation, Relations, Sums, colinks, sharing, show, update};
use crate::analysis::Shape;
use crate::cluster::Peers;
use crate::input::{self, FileReport};
use crate::job::Job;
use crate::runs::Blocks;
use crate::summary::Outcome;
use crate::workspace::Workspace;
use crate::{Analysis, Input, Resources, Result, Summary, Table};

/// The results of a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Counted {
    /// One for each analysis, in their order.
    pub tables: Vec<Table>,
    /// What was read, and what was left out.
    pub summary: Summary,
}

/// Runs the analyses in one pass over the input.
pub fn count(analyses: &[Analysis], input: &Input, resources: &Resources) -> Result<Counted> {
    Job::new(input, resources)?.count(analyses, &mut Peers::default())
}

pub(crate) fn count_in(analyses: &[Analysis], job: &Job, peers: &mut Peers) -> Result<Counted> {
    let ((dealt, mut summary), mut tables) = (deal(analyses, job, peers)?, Vec::new());
    for (analysis, dealt) in analyses.iter().zip(dealt) {
        let (dealt, mut fixed) = (sharing::parts(dealt, peers, &job.workspace)?, analysis.clone());
        fixed.fix_method(analysis.method.is_from_hosts(&dealt.sums.selected.tally)?);
        let (table, outcome) = finish(&fixed, dealt, &job.workspace, peers)?;
        if analysis.comparison.is_some() {
            summary.require_text(&outcome.selected.tally)?;
        }
        summary.push(&fixed, &table, outcome);
        tables.push(table);
    }
    Ok(Counted { tables, summary })
}

/// All that a store would keep of one analysis.
pub(crate) fn relations(analysis: &Analysis, job: &Job) -> Result<(Relations, Outcome, Summary)> {
    let (mut dealt, summary) = deal(std::slice::from_ref(analysis), job, &mut Peers::default())?;
    let (relations, sums) = update(analysis, dealt.remove(0), &Relations::default(), &job.workspace)?;
    Ok((relations, sums.outcome(analysis), summary))
}

fn deal(analyses: &[Analysis], job: &Job, peers: &mut Peers) -> Result<(Vec<Dealt>, Summary)> {
    let (workspace, (indexes, own)): (_, (Vec<_>, Vec<_>)) =
        (&job.workspace, job.own_files().into_iter().unzip());
    let mut intakes = Intake::for_each_worker(analyses, workspace);
    let reports = input::read(&own, &job.options, kinds_needed(analyses), workspace, &mut intakes)?;
    let mut files: Vec<(usize, FileReport)> =
        peers.gather(Vec::from_iter(indexes.into_iter().zip(reports)))?.concat();
    files.sort_by_key(|&(index, _)| index);
    let files = files.into_iter().map(|(_, report)| report).collect();
    let needs_links = |analysis: &Analysis| analysis.method.reads_links();
    let wants_text = analyses.iter().any(|analysis| analysis.comparison.is_some());
    let mut summary = Summary::new(files, &job.options, analyses.iter().any(needs_links) && !wants_text);
    if let Some(shard) = job.sources.shard {
        summary.warn(&format!(
            "only shard {shard} was counted, and counts that drop duplicates do not add up over shards"
        ));
    }
    if analyses.iter().all(needs_links) {
        summary.require_links()?;
    }
    workspace.progress.start_counting();
    let history = sharing::by_part(Intake::take_history(&mut intakes)?, peers, workspace)?;
    let dealt =
        Intake::finish(intakes, analyses.iter().map(Sums::empty).collect(), [&[], &history], workspace)?;
    Ok((dealt, summary))
}

/// Runs every part of one analysis, and ranks the rows.
pub(super) fn finish(
    analysis: &Analysis,
    dealt: Dealt,
    workspace: &Workspace,
    peers: &mut Peers,
) -> Result<(Table, Outcome)> {
    if let Some(comparison) = &analysis.comparison {
        let (mut relations, sums) = update(analysis, dealt, &Relations::default(), workspace)?;
        let needed = [Relation::Families, Relation::Rows].into_iter().take(comparison.generations);
        for relation in needed.filter(|_| workspace.share_of_work.count > 1) {
            let own = workspace.rewrite(
                &Vec::from_iter(&relations[relation]),
                &workspace.spool,
                Blocks::ForScans,
            )?;
            relations[relation] = sharing::everything(own, peers)?;
        }
        let mut outcome = sums.outcome(analysis);
        return Ok((show(analysis, &relations, &mut outcome, workspace)?, outcome));
    }
    let (Dealt { parts, mut sums, .. }, options) = (dealt, analysis.ranking());
    let mut rankers = workspace.for_each_worker(|| Ranker::new(&options, workspace));
    let folder = Folder { drop_duplicates: analysis.method.drops_duplicates(), old_items: None, workspace };
    if let Shape::Colinks(options) = &analysis.method.shape {
        let edges = sharing::everything(folder.runs(parts)?.0, peers)?;
        sums.colinks = colinks::count(options, &Vec::from_iter(&edges), &mut rankers, workspace)?;
    } else {
        workspace.share(&mut rankers, numbered(parts), |ranker, (number, part)| {
            folder.part(number, part, false, &mut |name, count| ranker.push_named(name, count)).map(drop)
        })?;
    }
    let (ranked, mut outcome) = (
        sharing::rows(Ranker::finish(rankers)?, options.held().top, peers, workspace)?,
        sums.outcome(analysis),
    );
    Ok((ranked.result(analysis, &mut outcome, workspace)?, outcome))
}
