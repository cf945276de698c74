//! A count from nothing, of which only the result is kept.

use super::dealer::Dealt;
use super::fold::{Folder, numbered};
use super::intake::{Intake, kinds_needed};
use super::ranking::Ranker;
use super::{Sums, colinks, sharing};
use crate::analysis::Shape;
use crate::cluster::Peers;
use crate::input::{self, FileReport, Source};
use crate::sources::Sources;
use crate::workspace::Workspace;
use crate::{Analysis, Input, InputOptions, Resources, Result, Summary, Table};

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
    let (workspace, sources) = (Workspace::new(resources)?, Sources::find(input, &resources.progress)?);
    count_in(&sources.apply_to(analyses), &sources, &input.options, &workspace, &mut Peers::default())
}

pub(crate) fn count_in(
    analyses: &[Analysis],
    sources: &Sources,
    options: &InputOptions,
    workspace: &Workspace,
    peers: &mut Peers,
) -> Result<Counted> {
    let mut intakes = Intake::for_each_worker(analyses, workspace);
    let own =
        workspace.share_of_work.by_size(&Vec::from_iter(sources.files.iter().map(|source| source.size)));
    let own_sources: Vec<Source> = own.iter().map(|&index| sources.files[index].clone()).collect();
    let reports = input::read(&own_sources, options, kinds_needed(analyses), workspace, &mut intakes)?;
    let mut files: Vec<(usize, FileReport)> =
        peers.gather(Vec::from_iter(own.into_iter().zip(reports)))?.concat();
    files.sort_by_key(|&(index, _)| index);
    let files = files.into_iter().map(|(_, report)| report).collect();
    let reads_links = |analysis: &Analysis| analysis.method.reads_links();
    let mut summary = Summary::new(files, options, analyses.iter().any(reads_links));
    if let Some(shard) = sources.shard {
        summary.warn(&format!(
            "only shard {shard} was counted, and counts that drop duplicates do not add up over shards"
        ));
    }
    if analyses.iter().all(reads_links) {
        summary.require_links()?;
    }
    workspace.progress.start_counting();
    let history = sharing::history(Intake::take_history(&mut intakes)?, peers, workspace)?;
    let dealt =
        Intake::finish(intakes, analyses.iter().map(Sums::empty).collect(), [&[], &history], workspace)?;
    drop(history);
    let mut tables = Vec::new();
    for (analysis, dealt) in analyses.iter().zip(dealt) {
        let (dealt, mut fixed) = (sharing::parts(dealt, peers, workspace)?, analysis.clone());
        fixed.fix_method(dealt.sums.selected.is_from_hosts(&analysis.method)?);
        let analysis = &fixed;
        let (table, sums) = finish(analysis, dealt, workspace, peers)?;
        summary.push(analysis, &table, sums.outcome(analysis));
        tables.push(table);
    }
    Ok(Counted { tables, summary })
}

/// Runs every part of one analysis, and ranks the rows.
pub(super) fn finish(
    analysis: &Analysis,
    dealt: Dealt,
    workspace: &Workspace,
    peers: &mut Peers,
) -> Result<(Table, Sums)> {
    let Dealt { parts, mut sums } = dealt;
    let mut rankers = workspace.for_each_worker(|| Ranker::new(&analysis.rows, workspace));
    let folder = Folder { drop_duplicates: analysis.method.drops_duplicates(), old_items: None, workspace };
    if let Shape::Colinks(options) = &analysis.method.shape {
        let edges = sharing::edges(folder.runs(parts)?.0, peers)?;
        sums.colinks = colinks::count(options, &Vec::from_iter(&edges), &mut rankers, workspace)?;
    } else {
        workspace.share(&mut rankers, numbered(parts), |ranker, (number, part)| {
            folder.part(number, part, false, &mut |name, count| ranker.push_named(name, count)).map(drop)
        })?;
    }
    let ranked = sharing::rows(Ranker::finish(rankers)?, analysis.rows.top, peers, workspace)?;
    Ok((ranked.table(analysis.columns(), &analysis.rows)?, sums))
}
