//! Ranks the rows of a stored result, or of the last change to it.

use super::ranking::{Ranker, push_number};
use super::{Relation, Relations, colinks, homogeneity};
use crate::analysis::Shape;
use crate::output::Kind;
use crate::runs::{Counts, Merge, Run, ranges};
use crate::summary::Outcome;
use crate::workspace::Workspace;
use crate::{Analysis, Result, RowOptions, Table};

pub(crate) fn show(
    analysis: &Analysis,
    state: &Relations,
    outcome: &mut Outcome,
    workspace: &Workspace,
) -> Result<Table> {
    if let Some(comparison) = &analysis.comparison {
        let later = homogeneity::later_generations(comparison, state, workspace)?;
        let generations = [&state[Relation::Families]].into_iter().chain(&later).map(Vec::as_slice);
        return comparison.table(
            analysis,
            &Vec::from_iter(generations),
            &mut outcome.selected.tally,
            workspace,
        );
    }
    let options = analysis.ranking();
    let mut rankers = workspace.for_each_worker(|| Ranker::new(&options, workspace));
    let rows: Vec<&Run> = state[Relation::Rows].iter().collect();
    if let Shape::Colinks(options) = &analysis.method.shape {
        colinks::show(options, &rows, &state[Relation::Pairs], &mut rankers, workspace)?;
    } else {
        workspace.share(&mut rankers, ranges(&rows), |ranker, range| {
            range.for_each(|key, [_, count]| ranker.push_named(&key[1..], count))
        })?;
    }
    Ranker::finish(rankers)?.result(analysis, outcome, workspace)
}

/// The keys, `before` and `after` of each row whose count `changes` changed, ranked by `after`.
pub(crate) fn show_changes(
    analysis: &Analysis,
    options: &RowOptions,
    [result, changes]: [&[Run]; 2],
    workspace: &Workspace,
) -> Result<Table> {
    if let Some(comparison) = &analysis.comparison {
        return comparison.changes(analysis.rules.period.is_some(), options, [result, changes], workspace);
    }
    let is_pairs = Relation::of_result(analysis) == Relation::Pairs;
    let count = |counts: Counts| counts[usize::from(!is_pairs)];
    let only_top = RowOptions { top: options.top, ..RowOptions::default() };
    let mut rankers = workspace.for_each_worker(|| Ranker::new(&only_top, workspace));
    let changes: Vec<&Run> = changes.iter().collect();
    workspace.share(&mut rankers, ranges(&changes), |ranker, range| {
        let mut result = Merge::new(result);
        range.for_each(|key, change| {
            let after = count(result.get(key)?);
            let before = after - count(change);
            if before == after || (before.max(after) as u64) < options.min_count.unwrap_or(0) {
                return Ok(());
            }
            let start = |line: &mut Vec<u8>| {
                line.extend_from_slice(&key[usize::from(!is_pairs)..]);
                push_number(line, before);
            };
            ranker.push(after, start, |_| {})
        })
    })?;
    Ranker::finish(rankers)?.table(
        analysis.columns().only_keys().with(Kind::Whole, &["before", "after"]),
        &only_top,
        workspace,
    )
}

/// How many rows [`show_changes`] lists.
pub(crate) fn changed_rows(
    analysis: &Analysis,
    [result, changes]: [&[Run]; 2],
    workspace: &Workspace,
) -> Result<u64> {
    if analysis.comparison.is_some() {
        return Ok(show_changes(analysis, &RowOptions::default(), [result, changes], workspace)?.all_rows);
    }
    let (changes, at) =
        (Vec::from_iter(changes), usize::from(Relation::of_result(analysis) != Relation::Pairs));
    let mut rows = workspace.for_each_worker(|| 0);
    workspace.share(&mut rows, ranges(&changes), |rows, range| {
        range.for_each(|_, change| {
            *rows += u64::from(change[at] != 0);
            Ok(())
        })
    })?;
    Ok(rows.iter().sum())
}
