//! Ranks the rows of a stored result, or of the last change to it.

use super::ranking::{Ranker, push_number};
use super::{Relation, Relations, colinks};
use crate::analysis::Shape;
use crate::output::Columns;
use crate::runs::{Counts, Merge, Run, ranges};
use crate::workspace::Workspace;
use crate::{Analysis, Result, RowOptions, Table};

pub(crate) fn show(analysis: &Analysis, state: &Relations, workspace: &Workspace) -> Result<Table> {
    let mut rankers = workspace.for_each_worker(|| Ranker::new(&analysis.rows, workspace));
    let rows: Vec<&Run> = state[Relation::Rows].iter().collect();
    if let Shape::Colinks(options) = &analysis.method.shape {
        colinks::show(options, &rows, &state[Relation::Pairs], &mut rankers, workspace)?;
    } else {
        workspace.share(&mut rankers, ranges(&rows), |ranker, range| {
            range.for_each(|key, [_, count]| ranker.push_named(&key[1..], count))
        })?;
    }
    Ranker::finish(rankers)?.table(analysis.columns(), &analysis.rows)
}

/// The keys, `before` and `after` of each row whose count `changes` changed, ranked by `after`.
pub(crate) fn show_changes(
    analysis: &Analysis,
    options: &RowOptions,
    [result, changes]: [&[Run]; 2],
    workspace: &Workspace,
) -> Result<Table> {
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
    let Columns { names, keys } = analysis.columns();
    Ranker::finish(rankers)?
        .table(Columns { names: [&names[..keys], &["before", "after"]].concat(), keys }, &only_top)
}
