//! Colinks: folds links into edges between connectors and segments, then pairs the edges of each connector.

mod connectors;
mod graph;
mod join;
mod measures;
mod nodes;

use connectors::Survey;
use graph::Graph;
use measures::Measures;
use nodes::Nodes;

use super::fold;
use super::parts::Part;
use super::ranking::{Ranker, push_number};
use crate::analysis::Colinks;
use crate::runs::{Run, RunWriter};
use crate::summary::Outcome;
use crate::tally::Counter;
use crate::{Error, Measure, Result, workers};

/// About a minute's work for two cores, and tens of gigabytes if every row is kept.
const PAIR_BUDGET: u64 = 1_000_000_000;

pub(super) fn count(
    options: &Colinks,
    parts: Vec<Part>,
    drop_duplicates: bool,
    rankers: &mut [Ranker],
    outcome: &mut Outcome,
) -> Result<()> {
    let workers = rankers.len();
    let edges = fold_edges(parts, drop_duplicates, workers)?;
    let survey = Survey::new(&edges, options, workers)?;
    outcome.connectors = Some(survey.totals.connectors as u64);
    outcome.selected.tally.add(Counter::BigConnectors, survey.totals.too_big as u64);
    let nodes = Nodes::new(&survey.degrees, options.nodes)?;
    let graph = Graph::new(&edges, options, &nodes)?;
    drop(edges);
    check_budget(graph.pairs, options)?;
    let measures = Measures::new(options, &survey.sums, |name| graph.has(name))?;
    join::pairs(&graph, options.measures.contains(&Measure::Fractional), rankers, |ranker, pairs| {
        pairs.iter().try_for_each(|pair| {
            let (a, b) = (graph.name(pair.a), graph.name(pair.b));
            let numbers = |line: &mut Vec<u8>| {
                push_number(line, pair.weight.present);
                measures.write([a, b], pair.weight.links, pair.fractional, line);
            };
            ranker.push(pair.weight.links, |line| write_pair(a, b, line), numbers)
        })
    })
}

/// For each part, a run of `connector segment` with the links between them before and after the update.
fn fold_edges(parts: Vec<Part>, drop_duplicates: bool, workers: usize) -> Result<Vec<Run>> {
    let mut runs: Vec<Vec<Run>> = (0..workers).map(|_| Vec::new()).collect();
    workers::share(&mut runs, parts, |runs, part| {
        let mut rows = fold::rows(&part, drop_duplicates);
        rows.sort_unstable();
        let mut run = RunWriter::default();
        rows.into_iter().try_for_each(|(name, links)| run.push(name, [0, links]))?;
        runs.push(run.finish()?);
        Ok(())
    })?;
    Ok(runs.into_iter().flatten().collect())
}

fn check_budget(pairs: i128, options: &Colinks) -> Result<()> {
    if pairs > PAIR_BUDGET.into() && !options.force && options.with.is_none() {
        return Err(Error::PairBudget { pairs: pairs as u128, budget: PAIR_BUDGET });
    }
    Ok(())
}

/// Splits a name before its last cell: `[period] segment` or `[period] connector segment`. Tabs stay on the left.
fn split_last(name: &[u8]) -> (&[u8], &[u8]) {
    name.split_at(memchr::memrchr(b'\t', name).map_or(0, |tab| tab + 1))
}

/// Appends `[period] a b`, from two nodes of one period.
fn write_pair(a: &[u8], b: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(a);
    out.push(b'\t');
    out.extend_from_slice(split_last(b).1);
}
