//! `backlinks` and `outlinks`: a count of each row's links, beside counts of them by day and by entry of the list.

use std::sync::Arc;

use super::Part;
use crate::common::{Result, Workspace, amount};
use crate::method::{Analysis, Examples, Method, Neighbours, Order, Tag};
use crate::output::{Cell, Listing, RowView, Table, falling_count};
use crate::questions::remaining::{RemainingLink, with_examples};
use crate::summary::Summary;

pub(super) fn counts(analysis: &Analysis, options: &Neighbours) -> Vec<Analysis> {
    let tagged = |tag| {
        analysis.with_method(Method { tag: Some(tag), order: Order::ByName, ..analysis.method.clone() })
    };
    let excepted = options
        .except
        .iter()
        .map(|rules| Analysis { rules: Arc::clone(rules), ..analysis.in_order(Order::ByName) });
    [with_examples(analysis, Examples::UrlsOfEachRow), tagged(Tag::Day), tagged(Tag::Entry(options.end))]
        .into_iter()
        .chain(excepted)
        .collect()
}

pub(super) fn finish(
    analysis: &Analysis,
    options: &Neighbours,
    mut parts: Vec<Part>,
    summary: &mut Summary,
    workspace: &Workspace,
) -> Result<Table> {
    let Part { table: links, mut section, .. } = parts.remove(0);
    let (columns, mut listing, mut excepted) =
        (analysis.columns(), Listing::new(&analysis.rows, workspace), 0);
    let mut beside = Vec::from_iter(parts.iter().map(|part| part.table.groups(columns.keys)));
    links.for_each(|row| {
        let mut tags = beside.iter_mut().map(|groups| {
            groups.take(row.start(columns.keys), |row: RowView<'_>| row.keys().last().map(str::to_owned))
        });
        let mut next = || tags.next().transpose().map(Option::unwrap_or_default);
        let (days, entries) = (next()?, next()?.len() as u64);
        if !next()?.is_empty() {
            excepted += 1;
        } else if entries >= options.least_entries {
            let seen =
                [days.first(), days.last()].map(|day| day.and_then(Option::as_deref).unwrap_or_default());
            let texts = seen.into_iter().chain(RemainingLink::new(row, analysis).example).map(Cell::from);
            let cells =
                row.keys().take(columns.keys).map(Cell::from).chain([row.count, entries].map(Cell::from));
            listing.push(falling_count(row.count), row.count, cells.chain(texts))?;
        }
        Ok(())
    })?;
    let table = listing.finish(columns)?;
    parts.iter().skip(2).for_each(|part| section.warn_as(&part.section));
    summary.push_derived(section, analysis, Some(&table))?;
    if options.except.is_some() {
        summary.note(format!("--except left out {}.", amount(excepted, "row")));
    }
    if table.all_rows == 0 && links.all_rows > excepted {
        summary.warn_of_result(format!(
            "the result is empty: no row has {} entries of --of",
            options.least_entries
        ));
    }
    Ok(table)
}
