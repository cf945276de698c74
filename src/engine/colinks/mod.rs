//! Colinks: pairs the edges of each connector. The edges are the rows that `fold` gives.

mod connectors;
mod graph;
mod join;
mod measures;
mod nodes;
mod pairs;
mod survey;
mod touched;

use graph::Edges;
use measures::Measures;
use nodes::Nodes;
use pairs::PairRanker;
pub(super) use survey::Totals;
use survey::{Purpose, Survey};

use super::ranking::Ranker;
use super::{Relation, Relations};
use crate::analysis::Colinks;
use crate::runs::Run;
use crate::workspace::Workspace;
use crate::{Error, Measure, Result};

/// About a minute's work for two cores, and tens of gigabytes if every row is kept.
const PAIR_BUDGET: u64 = 1_000_000_000;

/// Makes and ranks the pairs of these edges.
pub(super) fn count(
    options: &Colinks,
    edges: &[&Run],
    rankers: &mut [Ranker<'_>],
    workspace: &Workspace,
) -> Result<Totals> {
    let mut totals = Totals::default();
    let Survey { degrees, sums, .. } = Survey::new(edges, options, Purpose::Show, &mut totals, workspace)?;
    let (nodes, _) = Nodes::new(&degrees, &Relations::default(), options.nodes, workspace)?;
    let edges = Edges { runs: edges, options, nodes: &nodes };
    let is_one_graph = plan(&edges, &mut totals, workspace)?;
    let measures = Measures::new(options, &sums, workspace)?;
    drop((degrees, sums));
    let mut rankers = PairRanker::all(rankers, &measures, workspace);
    let with_fractional = options.measures.contains(&Measure::Fractional);
    if is_one_graph {
        edges.for_each_graph(workspace, |graph| {
            pairs::rank_graph(&graph, with_fractional, &mut rankers, workspace)
        })?;
    } else {
        let [pairs, fractional] = pairs::runs(&edges, with_fractional, workspace)?;
        pairs::rank_runs([&pairs, &fractional], &mut rankers, workspace)?;
    }
    Ok(totals)
}

/// The change in the pairs, and in what `--nodes` needs, that follows from a change in the edges.
pub(super) fn update(
    options: &Colinks,
    changes: &Run,
    old: &Relations,
    totals: &mut Totals,
    workspace: &Workspace,
) -> Result<Relations> {
    let touched = touched::by_edges(changes, old, workspace)?;
    let survey = Survey::new(&[changes, &touched], options, Purpose::Update, totals, workspace)?;
    let (nodes, ranks) = Nodes::new(&survey.degrees, old, options.nodes, workspace)?;
    let others = touched::by_nodes(&nodes, changes, old, workspace)?;
    let edges = Edges { runs: &[changes, &touched, &others], options, nodes: &nodes };
    plan(&edges, totals, workspace)?;
    let mut changes = Relations::default();
    [changes[Relation::Pairs], _] = pairs::runs(&edges, false, workspace)?;
    changes[Relation::Degrees] = survey.degrees;
    changes[Relation::Backlinks] = survey.backlinks;
    changes[Relation::Ranks] = ranks;
    Ok(changes)
}

/// Ranks stored pairs. Their measures come from the stored edges, and `fractional` is recounted from them.
pub(super) fn show(
    options: &Colinks,
    edges: &[&Run],
    pairs: &[Run],
    rankers: &mut [Ranker<'_>],
    workspace: &Workspace,
) -> Result<()> {
    if options.measures.contains(&Measure::Fractional) {
        return count(options, edges, rankers, workspace).map(drop);
    }
    let edges = if options.measures.is_empty() { &[] } else { edges };
    let survey = Survey::new(edges, options, Purpose::Show, &mut Totals::default(), workspace)?;
    let measures = Measures::new(options, &survey.sums, workspace)?;
    pairs::rank_runs([pairs, &[]], &mut PairRanker::all(rankers, &measures, workspace), workspace)
}

/// Counts the pairs before any is made, and returns whether their edges fit in one graph.
fn plan(edges: &Edges<'_>, totals: &mut Totals, workspace: &Workspace) -> Result<bool> {
    let (change, is_one_graph) = edges.plan(workspace)?;
    totals.pairs += change;
    if totals.pairs > PAIR_BUDGET.into() && !edges.options.force {
        return Err(Error::PairBudget { pairs: totals.pairs as u128, budget: PAIR_BUDGET });
    }
    Ok(is_one_graph)
}

/// Splits a name before its last cell: `[period] segment` or `[period] connector segment`. Tabs stay on the left.
fn split_last(name: &[u8]) -> (&[u8], &[u8]) {
    name.split_at(memchr::memrchr(b'\t', name).map_or(0, |tab| tab + 1))
}
