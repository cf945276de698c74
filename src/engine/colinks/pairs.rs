//! Where pairs go from the join: straight to be ranked, or into runs that are summed and ranked later.

use super::graph::{Edges, Graph};
use super::join::{self, Pair};
use super::measures::{Measures, Meter};
use super::split_last;
use crate::Result;
use crate::engine::ranking::{Ranker, push_number};
use crate::runs::{Counts, Merge, Pile, Run, ranges};
use crate::workspace::Workspace;

/// A run's counts have 64 bits, so `fractional` is split at this bit, which leaves both halves room to add up.
const LOW_BITS: u32 = 44;

/// One worker's share of ranking pairs.
pub(super) struct PairRanker<'a, 'b> {
    ranker: &'a mut Ranker<'b>,
    meter: Meter<'a>,
    numbers: Vec<u8>,
}

impl<'a, 'b> PairRanker<'a, 'b> {
    pub fn all(
        rankers: &'a mut [Ranker<'b>],
        measures: &'a Measures<'a>,
        workspace: &Workspace,
    ) -> Vec<Self> {
        let new = |ranker| PairRanker { ranker, meter: measures.meter(workspace), numbers: Vec::new() };
        rankers.iter_mut().map(new).collect()
    }

    #[inline]
    fn push<'n>(
        &mut self,
        [count, connectors]: Counts,
        fractional: i128,
        nodes: impl FnOnce() -> [&'n [u8]; 2],
    ) -> Result<()> {
        if !self.ranker.wants(count) {
            return self.ranker.push(count, |_| {}, |_| {});
        }
        let nodes = nodes();
        self.numbers.clear();
        push_number(&mut self.numbers, connectors);
        self.meter.write(nodes, count, fractional, &mut self.numbers)?;
        self.ranker.push(count, |line| write_pair(nodes, line), |line| line.extend_from_slice(&self.numbers))
    }
}

fn counts(pair: &Pair) -> Counts {
    [pair.weight.links, pair.weight.present]
}

/// Appends `[period] a b`, from two nodes of one period.
fn write_pair([a, b]: [&[u8]; 2], out: &mut Vec<u8>) {
    out.extend_from_slice(a);
    out.push(b'\t');
    out.extend_from_slice(split_last(b).1);
}

/// Ranks the pairs of a graph that holds all the edges.
pub(super) fn rank_graph(
    graph: &Graph,
    with_fractional: bool,
    rankers: &mut [PairRanker<'_, '_>],
    workspace: &Workspace,
) -> Result<()> {
    join::pairs(graph, with_fractional, rankers, workspace, |ranker, pairs| {
        let nodes = |pair: &Pair| [graph.name(pair.a), graph.name(pair.b)];
        pairs.iter().try_for_each(|pair| ranker.push(counts(pair), pair.fractional, || nodes(pair)))
    })
}

/// The change in each pair's count and connectors and, if asked for, in its `fractional`.
pub(super) fn runs(edges: &Edges<'_>, with_fractional: bool, workspace: &Workspace) -> Result<[Vec<Run>; 2]> {
    let mut piles = [Pile::default(), Pile::default()];
    edges.for_each_graph(workspace, |graph| {
        let mut pieces = workspace.for_each_worker(|| [Vec::new(), Vec::new()]);
        join::pairs(&graph, with_fractional, &mut pieces, workspace, |pieces, pairs| {
            let (mut whole, mut fractional, mut key) =
                (workspace.run_writer(), workspace.run_writer(), Vec::new());
            for pair in pairs {
                key.clear();
                write_pair([graph.name(pair.a), graph.name(pair.b)], &mut key);
                whole.push(&key, counts(pair))?;
                if with_fractional {
                    let halves = [pair.fractional >> LOW_BITS, pair.fractional & ((1 << LOW_BITS) - 1)];
                    fractional.push(&key, halves.map(|half| half as i64))?;
                }
            }
            pieces[0].push(whole.finish()?);
            pieces[1].push(fractional.finish()?);
            Ok(())
        })?;
        piles.iter_mut().enumerate().try_for_each(|(index, pile)| {
            pile.push(
                Run::concat(pieces.iter_mut().flat_map(|pieces| pieces[index].drain(..))),
                &workspace.spool,
            )
        })
    })?;
    Ok(piles.map(Pile::into_runs))
}

pub(super) fn rank_runs(
    [pairs, fractional]: [&[Run]; 2],
    rankers: &mut [PairRanker<'_, '_>],
    workspace: &Workspace,
) -> Result<()> {
    let pairs = Vec::from_iter(pairs);
    workspace.share(rankers, ranges(&pairs), |ranker, range| {
        let (mut halves, mut second) = (Merge::new(fractional), Vec::new());
        range.for_each(|key, counts| {
            let [high, low] = if fractional.is_empty() { [0; 2] } else { halves.get(key)?.map(i128::from) };
            let second = &mut second;
            ranker.push(counts, (high << LOW_BITS) + low, move || {
                let (first, b) = split_last(key);
                let first = &first[..first.len() - 1];
                split_last(first).0.clone_into(second);
                second.extend_from_slice(b);
                [first, second]
            })
        })
    })
}
