//! `diff`: the same count of two sides, joined on its keys.

use std::sync::Arc;

use super::{Part, partners};
use crate::common::{Result, Workspace, amount, grouped};
use crate::method::{Analysis, Diff, Order, page_hash};
use crate::output::{Cell, Listing, RowView, Table, falling_count};
use crate::questions::{Job, plan};
use crate::segment::Level;
use crate::summary::Summary;

const SIDES: [&str; 2] = ["before", "after"];

/// The count of each side, and then the pages of each.
pub(super) fn counts(job: &mut Job, analysis: &Analysis, options: &Diff) -> Result<Vec<Analysis>> {
    let mut sides =
        options.sides.iter().map(|names| side(job, analysis, names)).collect::<Result<Vec<_>>>()?;
    let pages = Vec::from_iter(sides.iter().map(|side| plan::pages(side, Level::Page, Order::ByName)));
    if options.keeps_only_common {
        let (tables, mut common) = (job.count_first(&pages)?, Vec::new());
        join([&tables[0], &tables[1]], |row, counts| {
            common.extend(row.keys().filter(|_| !counts.contains(&0)).map(page_hash));
            Ok(())
        })?;
        common.sort_unstable();
        let common = Arc::from(common);
        sides.iter_mut().for_each(|side| side.rules = side.rules.with_pages(&common).into());
    }
    sides.into_iter().map(|side| partners::narrowed(job, side)).chain(pages.into_iter().map(Ok)).collect()
}

/// A name is a crawl if the input has such a one, and otherwise a period.
fn side(job: &Job, analysis: &Analysis, names: &[String]) -> Result<Analysis> {
    let rules = match (names.iter().find(|name| !job.sources.has_crawl(name)), names) {
        (None, _) => analysis.rules.with_crawls(names),
        (Some(_), [name]) => {
            analysis.rules.within_period(name)?.ok_or_else(|| job.sources.lack_of_crawl(name))?
        }
        (Some(name), _) => return Err(job.sources.lack_of_crawl(name)),
    };
    Ok(Analysis { rules: rules.into(), ..analysis.in_order(Order::ByName) })
}

/// Visits each row that either table has, with its count in both.
fn join(tables: [&Table; 2], mut visit: impl FnMut(RowView<'_>, [u64; 2]) -> Result<()>) -> Result<()> {
    let keys = tables[0].columns.keys;
    let [mut before, mut after] = tables.map(|table| table.groups(keys));
    loop {
        let rows = [before.peek()?, after.peek()?];
        let Some(first) = rows.into_iter().flatten().min_by_key(|row| row.start(keys)) else { return Ok(()) };
        let rows =
            rows.map(|row| row.filter(|row| row.start(keys) == first.start(keys)).map(|row| row.count));
        visit(first, rows.map(Option::unwrap_or_default))?;
        for (side, _) in [&mut before, &mut after].into_iter().zip(rows).filter(|(_, count)| count.is_some())
        {
            side.advance()?;
        }
    }
}

pub(super) fn finish(
    analysis: &Analysis,
    options: &Diff,
    parts: Vec<Part>,
    summary: &mut Summary,
    workspace: &Workspace,
) -> Result<Table> {
    let (mut listing, mut common) = (Listing::new(&analysis.rows, workspace), 0);
    join([&parts[0].table, &parts[1].table], |row, [before, after]| {
        let (size, numbers) =
            (before.abs_diff(after), [before as i64, after as i64, after as i64 - before as i64]);
        let cells = row.keys().map(Cell::from).chain(numbers.map(Cell::from));
        if size > 0 { listing.push(falling_count(size), size, cells) } else { Ok(()) }
    })?;
    join([&parts[2].table, &parts[3].table], |_, counts| {
        common += u64::from(!counts.contains(&0));
        Ok(())
    })?;
    let (table, pages) = (listing.finish(analysis.columns())?, [2, 3].map(|at| parts[at].table.all_rows));
    for (Part { count, section, .. }, name) in parts.into_iter().zip(SIDES) {
        let side =
            Analysis { name: format!("{} ({name})", analysis.name), rules: count.rules, ..analysis.clone() };
        summary.push_derived(section, &side, None)?;
    }
    summary.weigh_sides();
    summary.note(format!(
        "Source pages: {} before, {} after, {} in both. The sides differ in {}.",
        grouped(pages[0]),
        grouped(pages[1]),
        grouped(common),
        amount(table.all_rows, "row")
    ));
    if pages != [common; 2] && !options.keeps_only_common {
        summary.warn_of_result(format!(
            "only one side has {}, whose links may not have changed; --common leaves those out",
            amount(pages[0] + pages[1] - 2 * common, "page")
        ));
    }
    Ok(table)
}
