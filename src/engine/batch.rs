//! A count from nothing, of which only the result is kept.

use super::dealer::Dealt;
use super::fold::{Folder, numbered};
use super::intake::{Intake, kinds_needed};
use super::ranking::Ranker;
use super::{Sums, colinks};
use crate::analysis::Shape;
use crate::input::{self, Source};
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
    let (workspace, sources) = (Workspace::new(resources)?, Sources::find(input)?);
    let mut analyses = analyses.to_vec();
    analyses.iter_mut().for_each(|analysis| analysis.rules.default_to(sources.recrawl));
    count_in(&analyses, &sources.files, &input.options, &workspace)
}

pub(crate) fn count_in(
    analyses: &[Analysis],
    sources: &[Source],
    options: &InputOptions,
    workspace: &Workspace,
) -> Result<Counted> {
    let mut intakes = Intake::for_each_worker(analyses, workspace);
    let files = input::read(sources, options, kinds_needed(analyses), workspace, &mut intakes)?;
    let reads_links = |analysis: &Analysis| analysis.method.reads_links();
    let mut summary = Summary::new(files, options, analyses.iter().any(reads_links));
    if analyses.iter().all(reads_links) {
        summary.require_links()?;
    }
    workspace.progress.start_counting();
    let history = Intake::take_history(&mut intakes)?;
    let dealt =
        Intake::finish(intakes, analyses.iter().map(Sums::empty).collect(), [&[], &history], workspace)?;
    drop(history);
    let mut tables = Vec::new();
    for (analysis, dealt) in analyses.iter().zip(dealt) {
        let (table, sums) = finish(analysis, dealt, workspace)?;
        summary.push(analysis, &table, sums.outcome(analysis));
        tables.push(table);
    }
    Ok(Counted { tables, summary })
}

/// Runs every part of one analysis, and ranks the rows.
pub(super) fn finish(analysis: &Analysis, dealt: Dealt, workspace: &Workspace) -> Result<(Table, Sums)> {
    let Dealt { parts, mut sums } = dealt;
    let mut rankers = workspace.for_each_worker(|| Ranker::new(&analysis.rows, workspace));
    let folder = Folder { drop_duplicates: analysis.method.drops_duplicates(), old_items: None, workspace };
    if let Shape::Colinks(options) = &analysis.method.shape {
        let (edges, _) = folder.runs(parts)?;
        sums.colinks = colinks::count(options, &[&edges], &mut rankers, workspace)?;
    } else {
        workspace.share(&mut rankers, numbered(parts), |ranker, (number, part)| {
            folder.part(number, part, false, &mut |name, count| ranker.push_named(name, count)).map(drop)
        })?;
    }
    Ok((Ranker::table(rankers, analysis.columns(), &analysis.rows)?, sums))
}
