//! `similar`: one segment's colinks, by their cosine.

use super::Part;
use crate::common::{Result, Workspace};
use crate::method::{Analysis, Shape};
use crate::output::{Cell, Listing, RowOptions, Table, falling_value};
use crate::summary::Summary;

/// One connector makes a pair of any two segments that it links to, so a count of 1 says little.
const LEAST_COUNT: u64 = 2;

pub(super) fn count(analysis: &Analysis) -> Analysis {
    let rows =
        RowOptions { min_count: analysis.rows.min_count.or(Some(LEAST_COUNT)), ..RowOptions::default() };
    analysis.with_method(analysis.method.clone()).with_rows(rows)
}

pub(super) fn finish(
    analysis: &Analysis,
    pairs: Part,
    summary: &mut Summary,
    workspace: &Workspace,
) -> Result<Table> {
    let own =
        if let Shape::Colinks(colinks) = &analysis.method.shape { colinks.with.as_deref() } else { None };
    let (mut listing, keys) = (Listing::new(&analysis.rows, workspace), pairs.table.columns.keys);
    pairs.table.for_each(|row| {
        let mut cells = Vec::from_iter(row.cells());
        cells.remove(if row.keys().nth(keys - 2) == own { keys - 2 } else { keys - 1 });
        // The cosine moves in front of the count and the connectors.
        cells[keys - 1..keys + 2].rotate_right(1);
        let cosine = if let Cell::Decimal(cosine) = cells[keys - 1] { cosine } else { None };
        listing.push(falling_value(cosine), row.count, cells)
    })?;
    let table = listing.finish(analysis.columns())?;
    summary.push_derived(pairs.section, analysis, Some(&table))?;
    if analysis.rows.min_count.is_none() {
        summary
            .note(format!("Pairs with a count below {LEAST_COUNT} are left out; --min-count 1 keeps them."));
    }
    Ok(table)
}
