//! Colinks: pairs the segments of each connector, and counts the pairs.
//!
//! The edges of a connector are all on one worker. `stored` adds the old edges that a change touches, `totals` sums
//! over them, `top_nodes` applies `--nodes`, and `lists` writes what is left of each connector. One connector can make
//! millions of pairs and one pair can come from every connector, so the lists are shared, and each worker makes the
//! pairs that start with its own nodes: `graph` numbers the nodes, and `product` joins and counts.

mod connectors;
mod graph;
mod lists;
mod measures;
mod product;
mod stored;
#[cfg(test)]
mod tests;
mod top_nodes;
mod totals;

use std::sync::Arc;

use graph::Graph;
use lists::Lists;
use measures::{Fractions, MeasureCells, PairMeasures};
use product::{PairWeight, WithFraction};
use top_nodes::TopNodes;
pub(super) use totals::PairTotals;
use totals::{NodeSums, Wanted};

use super::rank::Ranker;
use super::relations::{Edges, Node, Pair, PairCounts, Pairs, Relations, Rows};
use super::runtime::Worker;
use crate::common::{Error, Result};
use crate::method::{Colinks, Measure};
use crate::relation::{Relation, Writer};

/// Tens of gigabytes, if every row is kept.
const PAIR_BUDGET: u64 = 1_000_000_000;
/// This many names fit in the fastest cache of a core.
const NAMES_FETCHED_TOGETHER: usize = 128;

/// Adds to `change` what follows from the change in its edges. With a ranker, the pairs go there instead.
///
/// With a store's count of each node's connectors, a cosine needs only the edges that make its pair.
pub(super) fn update(
    worker: &Worker,
    options: &Colinks,
    stored_degrees: Option<Relation<Rows>>,
    stored: &Relations,
    change: &mut Relations,
    totals: &mut PairTotals,
    ranker: Option<&mut Ranker>,
) -> Result<()> {
    let changed = change.edges();
    let edges = changed.plus(&stored::edges_of_changed_connectors(worker, &changed, stored)?);
    let wanted = Wanted {
        node_connectors: ranker.is_none(),
        sums: ranker.is_some() && !options.measures.is_empty() && stored_degrees.is_none(),
    };
    let NodeSums { degrees, node_connectors, sums } = totals.add_change(worker, &edges, options, wanted)?;
    let top = TopNodes::find(worker, &degrees, stored, options.nodes)?;
    let edges = edges.plus(&stored::edges_of_changed_nodes(worker, &top, &changed, stored)?);
    let (lists, pairs) = lists::write(worker, &edges, options, &top)?;
    totals.pairs += worker.all(pairs)?.iter().sum::<i128>();
    if totals.pairs > PAIR_BUDGET.into() && !options.force {
        return Err(Error::PairBudget { pairs: totals.pairs as u128, budget: PAIR_BUDGET });
    }
    let lists = worker.share_by_process(&lists)?;
    let measures = match stored_degrees {
        Some(degrees) => PairMeasures::of_degrees(options, degrees).into(),
        None => PairMeasures::share(worker, options, &sums)?,
    };
    let mut ranking = ranker.map(|ranker| Ranking { ranker, measures: MeasureCells::new(&measures, worker) });
    let unranked = match ranking.is_some() && options.measures.contains(&Measure::Fractional) {
        true => make::<WithFraction>(worker, options, &lists, ranking.as_mut()),
        false => make::<PairCounts>(worker, options, &lists, ranking.as_mut()),
    }?;
    match &mut ranking {
        Some(ranking) => ranking.push_all(
            worker,
            &worker.share_in_process(&unranked.0)?,
            &worker.share_in_process(&unranked.1)?,
        ),
        None => {
            (change.pairs, change.degrees, change.node_connectors) = (unranked.0, degrees, node_connectors);
            change.ranks = if worker.gathers() { top.change_in_ranks.clone() } else { Relation::default() };
            Ok(())
        }
    }
}

/// Ranks stored pairs. Their measures come from the stored edges, and `fractional` is recounted from those.
pub(super) fn show(
    worker: &Worker,
    options: &Colinks,
    stored: &Relations,
    ranker: &mut Ranker,
) -> Result<()> {
    let edges =
        if options.measures.is_empty() { Relation::default() } else { stored::own_edges(worker, stored)? };
    if options.measures.contains(&Measure::Fractional) {
        let mut change = Relations { rows: edges.cast(), ..Relations::default() };
        return update(
            worker,
            options,
            None,
            &Relations::default(),
            &mut change,
            &mut PairTotals::default(),
            Some(ranker),
        );
    }
    let all_nodes = &Colinks { nodes: None, ..options.clone() };
    let sums = PairTotals::default()
        .add_change(worker, &edges, all_nodes, Wanted { node_connectors: false, sums: true })?
        .sums;
    let measures = PairMeasures::share(worker, options, &sums)?;
    Ranking { ranker, measures: MeasureCells::new(&measures, worker) }.push_all(
        worker,
        &stored.pairs,
        &Relation::default(),
    )
}

/// Makes this worker's pairs, and returns those that it could not give to `ranking`.
///
/// Lists that do not fit in memory together make several graphs, whose pairs must be added up before they are ranked.
fn make<W: PairWeight>(
    worker: &Worker,
    options: &Colinks,
    lists: &Relation<Lists>,
    mut ranking: Option<&mut Ranking<'_>>,
) -> Result<(Relation<Pairs>, Relation<Fractions>)> {
    let (mut pairs, mut fractions) =
        (Writer::<Pairs>::new(&worker.workspace), Writer::<Fractions>::new(&worker.workspace));
    let mut next = Some(0);
    while let Some(first_list) = next {
        let graph: Arc<Graph> = worker.once(|| Graph::read(lists, first_list, options, &worker.workspace))?;
        next = graph.next_list;
        let mut ranking = ranking.as_deref_mut().filter(|_| first_list == 0 && next.is_none());
        let in_order = ranking.as_ref().is_none_or(|ranking| ranking.ranker.keeps_most_rows());
        ranking.iter_mut().for_each(|ranking| ranking.ranker.expect_order());
        product::for_each_batch::<W>(worker, &graph, in_order, |batch| {
            for few in batch.chunks(NAMES_FETCHED_TOGETHER) {
                if in_order {
                    graph.fetch_names(few.iter().map(|&((_, b), ..)| b));
                }
                for &(ids, _, weight) in few {
                    if let Some(ranking) = &mut ranking {
                        ranking.push(weight.counts(), weight.fraction(), || graph.pair(ids))?;
                        continue;
                    } else if W::HAS_FRACTION {
                        fractions.push(graph.pair(ids), weight.fraction())?;
                    }
                    pairs.push(graph.pair(ids), weight.counts())?;
                }
            }
            Ok(())
        })?;
    }
    Ok((pairs.finish()?, fractions.finish()?))
}

/// One worker's way from pairs to ranked rows.
struct Ranking<'a> {
    ranker: &'a mut Ranker,
    measures: MeasureCells<'a>,
}

impl Ranking<'_> {
    /// Most pairs are only counted, so their names are looked up only if they may be shown.
    #[inline]
    fn push<'p>(
        &mut self,
        counts: PairCounts,
        fraction: measures::Fraction,
        pair: impl FnOnce() -> Pair<'p>,
    ) -> Result<()> {
        self.ranker.push(counts.count, |row| {
            let pair = pair();
            row.push_keys(Node { group: pair.group, segment: pair.a })
                .push_keys(pair.b)
                .push(counts.count)
                .push(counts.connectors);
            self.measures.push(pair, counts.count, fraction, row)
        })
    }

    /// Takes this worker's share of pairs that every worker of its process has.
    fn push_all(
        &mut self,
        worker: &Worker,
        pairs: &Relation<Pairs>,
        fractions: &Relation<Fractions>,
    ) -> Result<()> {
        let mut reader = (!fractions.is_empty()).then(|| fractions.reader());
        self.ranker.expect_order();
        for range in worker.share_of(pairs.ranges()) {
            worker.poll()?;
            range.reader()?.for_each(|pair, counts| {
                let fraction = reader.as_mut().map(|reader| reader.get(pair)).transpose()?;
                self.push(counts, fraction.unwrap_or_default(), || pair)
            })?;
        }
        Ok(())
    }
}

/// The edges that a worker has of some connectors, each with its links before and after.
type OwnEdges = Relation<Edges>;
