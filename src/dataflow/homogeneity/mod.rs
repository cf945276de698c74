//! Homogeneity: joins the scores of pages with the links that lead to them, and sums them for each parent.
//!
//! The links are edges whose connector is the child, and a page's scores are in the same part as the links to it.
//! `scores` maps captures to those, `join` gives each parent's `family`, `generations` follows links further, and
//! `table` makes the rows.

mod family;
mod generations;
mod graph;
mod join;
mod scores;
mod stats;
mod table;

use family::Family;
pub(super) use generations::generations;
pub(crate) use graph::PageGraph;
use join::Join;
pub(super) use scores::Operators;
#[cfg(feature = "web")]
pub(crate) use table::for_each_parent;
pub(super) use table::{changes, table};

use super::relations::{Edge, EdgeLinks, Edges, OwnedConnector, Relations};
use super::relations::{Families, Scores};
use super::runtime::Worker;
use crate::common::Result;
use crate::relation::{Relation, Writer};

/// Adds to `change` the change in the families that follows from that in its links and in the scores.
pub(super) fn update(
    worker: &Worker,
    stored: &Relations,
    scores: Relation<Scores>,
    change: &mut Relations,
) -> Result<()> {
    let (links, all_scores) = (change.edges(), stored.scores.plus(&scores));
    let all_links = stored.edges().plus(&links);
    let (mut stored_scores, mut all_scores) = (stored.scores.reader(), all_scores.reader());
    let (mut changed_links, mut all_links, mut join) =
        (links.reader(), all_links.reader(), Join::new(&worker.workspace));
    changed_children(worker, &links, &scores)?.for_each(|Edge { connector: child, .. }, _| {
        worker.check()?;
        let [before, after] =
            [scores::latest(&mut stored_scores, child)?, scores::latest(&mut all_scores, child)?];
        let (name, period) = (&child.cells[..child.cells.len() - 1], child.period());
        join.own(name, &before, &after)?;
        join.child(before, after);
        // Stored links are looked up only if their child's scores change.
        for (is_change, links) in [(true, &mut changed_links), (false, &mut all_links)]
            .into_iter()
            .take(1 + usize::from(before != after))
        {
            links.within(child)?.for_each(|Edge { segment: parent, .. }, links| {
                match *parent == name[period.len()..] {
                    true => Ok(()),
                    false => join.link([period, parent], links.after, is_change),
                }
            })?;
        }
        Ok(())
    })?;
    (change.families, change.scores) = (join.finish()?, scores);
    Ok(())
}

/// The pages whose scores or whose inlinks change, each as the start of its edges.
fn changed_children(
    worker: &Worker,
    links: &Relation<Edges>,
    scores: &Relation<Scores>,
) -> Result<Relation<Edges>> {
    let (mut children, mut last) = (Writer::<Edges>::new(&worker.workspace), OwnedConnector::default());
    let mut push = |connector: super::relations::Connector<'_>| {
        if connector != last.get() {
            last.set(connector);
            children.push(Edge { connector, segment: &[] }, EdgeLinks { before: 0, after: 1 })?;
        }
        Ok(())
    };
    links.for_each(|edge, _| push(edge.connector))?;
    scores.for_each(|scored, _| push(scored.page))?;
    children.finish()
}
