//! Ranks the rows of a stored result, or of the last change to it.

use super::rank::Ranker;
use super::relations::{LinkCount, PairCounts, Rows};
use super::{RelationName, Relations, homogeneity, pairs, runtime};
use crate::common::{Result, Workspace};
use crate::method::{Analysis, Shape};
use crate::output::{Kind, RowOptions, Table};
use crate::relation::{Relation, Schema, Untyped, Value};
use crate::summary::Outcome;

pub(crate) fn show(
    analysis: &Analysis,
    stored: &Relations,
    outcome: &mut Outcome,
    workspace: &Workspace,
) -> Result<Table> {
    if analysis.comparison.is_some() {
        let mut generations = runtime::run(workspace, |worker| {
            let own = if worker.gathers() { stored.clone() } else { Relations::default() };
            homogeneity::generations(worker, analysis, &own)
        })?;
        return homogeneity::table(
            analysis,
            &generations.swap_remove(0),
            &mut outcome.selected.tally,
            workspace,
        );
    }
    let mut ranked = runtime::run(workspace, |worker| {
        let mut ranker = Ranker::new(analysis, worker);
        if let Shape::Colinks(options) = &analysis.method.shape {
            pairs::show(worker, options, stored, &mut ranker)?;
        } else {
            for range in worker.share_of(stored.rows.ranges()) {
                worker.poll()?;
                range.reader()?.for_each(|row, LinkCount(count)| ranker.push_row(row.cells, count))?;
            }
        }
        ranker.gather(worker)
    })?;
    ranked.swap_remove(0).result(analysis, outcome, workspace)
}

/// The key columns and the count of an entry of a result, be it a row or a pair.
fn keys_and_count(result: RelationName, key: &[u8], numbers: [i64; 2]) -> (&[u8], i64) {
    match result {
        RelationName::Pairs => (key, PairCounts::from_numbers(numbers).count),
        _ => (Rows::decode(key).cells, LinkCount::from_numbers(numbers).0),
    }
}

/// The keys, `before` and `after` of each row whose count `change` changed, ranked by `after`.
pub(crate) fn show_changes(
    analysis: &Analysis,
    options: &RowOptions,
    result: &Relation<Untyped>,
    change: &Relation<Untyped>,
    workspace: &Workspace,
) -> Result<Table> {
    if analysis.comparison.is_some() {
        return homogeneity::changes(analysis, options, &result.cast(), &change.cast(), workspace);
    }
    let (name, only_top) = (
        RelationName::of_result(analysis),
        RowOptions { top: options.top, sort: options.sort.clone(), ..RowOptions::default() },
    );
    let mut ranked = runtime::run(workspace, |worker| {
        let (mut ranker, mut result) = (Ranker::with_options(&only_top, worker), result.reader());
        for range in worker.share_of(change.ranges()) {
            worker.poll()?;
            range.reader()?.for_each(|key, change| {
                let (keys, after) = keys_and_count(name, key, result.get(key)?);
                let before = after - keys_and_count(name, key, change).1;
                if before == after || (before.max(after) as u64) < options.min_count.unwrap_or(0) {
                    return Ok(());
                }
                ranker.push(after, |row| {
                    row.push_keys(keys).push(before).push(after);
                    Ok(())
                })
            })?;
        }
        ranker.gather(worker)
    })?;
    let columns = analysis.columns().only_keys().with(Kind::Whole, &["before", "after"]);
    ranked.swap_remove(0).table(columns, &only_top, workspace)
}

/// How many rows [`show_changes`] lists.
pub(crate) fn changed_rows(
    analysis: &Analysis,
    result: &Relation<Untyped>,
    change: &Relation<Untyped>,
    workspace: &Workspace,
) -> Result<u64> {
    let name = RelationName::of_result(analysis);
    if analysis.comparison.is_some() {
        return Ok(show_changes(analysis, &RowOptions::default(), result, change, workspace)?.all_rows);
    } else if name == RelationName::Rows || analysis.method.counted == analysis.method.reported {
        // A change is one run. Only a pair whose edges can have several links may change and keep its count.
        return Ok(change.entries());
    }
    let rows = workspace.map(change.ranges(), |range| {
        let (mut entries, mut rows) = (range.reader()?, 0);
        while let Some((key, change)) = entries.next()? {
            rows += u64::from(keys_and_count(name, key, change).1 != 0);
        }
        Ok(rows)
    })?;
    Ok(rows.iter().sum())
}
