//! The operator that joins edges on their connector and counts the pairs, in one step.
//!
//! It is Gustavson's sparse product. For each node it walks the node's connectors, and adds each one's later nodes into
//! a dense array, so a pair becomes a record only once it is counted. `tests` holds it equal to differential's join.

use std::sync::Arc;

use differential_dataflow::difference::Semigroup;
use differential_dataflow::{AsCollection, Data};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::Scope;
use timely::dataflow::operators::generic::source;

use super::graph::{Graph, List};
use super::lists::process_of;
use super::measures::Fraction;
use crate::common::Result;
use crate::dataflow::relations::{Node, PairCounts};
use crate::dataflow::runtime::Worker;
use crate::dataflow::runtime::local::{self, Collection, Delta, Epoch, Id, NOW};

/// The operator yields after this many pairs, so that they are still in a core's cache when they are taken.
const PAIRS_IN_BATCH: usize = 1 << 13;
/// The workers of a process take the nodes in turns of about this many appearances.
const TURN: usize = if cfg!(test) { 2 } else { 1 << 9 };

/// Fewer ids than this are sorted faster by comparing them.
const FEW_TO_SORT: usize = 256;

/// What is summed for each pair.
pub(super) trait PairWeight: Data + Copy + Default + Semigroup {
    const HAS_FRACTION: bool;

    /// What a node with these links in a list gives each of its partners there, for each of the partner's links.
    fn of_first(links: i64, list: &List) -> Self;
    /// That weight, for a partner with these links, and 1 if it has any. A negative `sign` takes it away.
    fn times(self, links: i64, sign: i64) -> Self;
    fn counts(self) -> PairCounts;
    fn fraction(self) -> Fraction;
}

impl PairWeight for PairCounts {
    const HAS_FRACTION: bool = false;

    #[inline]
    fn of_first(links: i64, _: &List) -> PairCounts {
        PairCounts { count: links, connectors: i64::from(links > 0) }
    }

    #[inline]
    fn times(self, links: i64, sign: i64) -> PairCounts {
        PairCounts {
            count: sign * self.count * links,
            connectors: sign * self.connectors * i64::from(links > 0),
        }
    }

    fn counts(self) -> PairCounts {
        self
    }

    fn fraction(self) -> Fraction {
        Fraction::default()
    }
}

/// The weight for `--measure fractional`, which is only ever counted from nothing.
pub(super) type WithFraction = (PairCounts, i128);

impl PairWeight for WithFraction {
    const HAS_FRACTION: bool = true;

    fn of_first(links: i64, list: &List) -> WithFraction {
        (PairCounts::of_first(links, list), i128::from(links) * (Fraction::ONE / i128::from(list.links - 1)))
    }

    fn times(self, links: i64, sign: i64) -> WithFraction {
        (self.0.times(links, sign), self.1 * i128::from(links * sign))
    }

    fn counts(self) -> PairCounts {
        self.0
    }

    fn fraction(self) -> Fraction {
        Fraction(self.1)
    }
}

/// Gives `take` the change in each pair that starts with one of this worker's nodes.
pub(super) fn for_each_batch<W: PairWeight>(
    worker: &Worker,
    graph: &Arc<Graph>,
    in_order: bool,
    mut take: impl FnMut(&[Delta<(Id, Id), W>]) -> Result<()>,
) -> Result<()> {
    let (process, thread, mut appearances) = (worker.process(), worker.thread(), 0);
    // Processes may split the lists into graphs in different ways, so they go by names and not by ids.
    let is_own = |&node: &Id| {
        let is_first =
            graph.with.as_ref().is_none_or(|with| Node::decode(graph.name(node)).segment == with.as_bytes());
        if !is_first || (process.count > 1 && process_of(graph.name(node), process.count) != process.index) {
            return false;
        }
        appearances += graph.appearances(node).len();
        thread.holds(appearances / TURN)
    };
    let firsts = (0..graph.node_count() as Id).filter(is_own).collect();
    local::stream(
        |scope| pairs(scope, Arc::clone(graph), firsts, in_order),
        |batch| worker.poll().and_then(|()| take(batch)),
    )
}

/// The change in the weight of each pair that starts with one of `firsts`. With `in_order`, pairs rise as `firsts` do.
pub(super) fn pairs<W: PairWeight>(
    scope: Scope<'_, Epoch>,
    graph: Arc<Graph>,
    firsts: Vec<Id>,
    in_order: bool,
) -> Collection<'_, (Id, Id), W> {
    let pairs =
        source::<_, CapacityContainerBuilder<Vec<_>>, _, _>(scope, "Pairs", |capability, operator| {
            let (activator, mut capability) =
                (scope.activator_for(operator.address), Some(capability.delayed(&NOW)));
            let mut row =
                DenseRow { cells: vec![W::default(); graph.node_count()], touched: Vec::new(), length: 0 };
            let mut firsts = firsts.into_iter();
            move |output| {
                let Some(now) = &capability else { return };
                let mut batch = Vec::with_capacity(2 * PAIRS_IN_BATCH);
                while batch.len() < PAIRS_IN_BATCH
                    && let Some(first) = firsts.next()
                {
                    row.add_partners(&graph, first);
                    row.take_pairs(first, in_order, &mut batch);
                }
                output.session(now).give_container(&mut batch);
                if firsts.len() > 0 { activator.activate() } else { capability = None }
            }
        });
    pairs.as_collection()
}

/// The weights of one node's pairs, by the id of its partner. Between nodes, all are zero.
struct DenseRow<W> {
    cells: Vec<W>,
    /// Its first `length` ids are those whose cells have left zero.
    touched: Vec<Id>,
    length: usize,
}

impl<W: PairWeight> DenseRow<W> {
    /// No branch depends on a cell, so the processor can fetch many of them at once.
    #[inline(always)]
    fn add(&mut self, most: usize, weights: impl Iterator<Item = (Id, W)>) {
        if self.touched.len() < self.length + most {
            self.touched.resize(self.length + most, 0);
        }
        let (cells, touched, mut length) = (&mut self.cells[..], &mut self.touched[..], self.length);
        for (partner, weight) in weights {
            let cell = &mut cells[partner as usize];
            touched[length] = partner;
            length += usize::from(cell.is_zero());
            cell.plus_equals(&weight);
        }
        self.length = length;
    }

    fn add_partners(&mut self, graph: &Graph, first: Id) {
        for &(list, edge) in graph.appearances(first) {
            let list = &graph.lists[list as usize];
            // Under --with, the one node is paired with those before it too.
            let partners = if graph.with.is_some() { list.edges.start } else { edge + 1 }..list.edges.end;
            let after = W::of_first(graph.after[edge as usize], list);
            if graph.before.is_empty() {
                let partners = partners.start as usize..partners.end as usize;
                let weights = graph.after[partners.clone()].iter().map(|&links| after.times(links, 1));
                self.add(partners.len(), graph.nodes[partners].iter().copied().zip(weights));
                continue;
            }
            let before = W::of_first(graph.before[edge as usize], list);
            let change = |partner: u32| {
                let mut change = after.times(graph.after[partner as usize], 1);
                change.plus_equals(&before.times(graph.before[partner as usize], -1));
                (!change.is_zero()).then(|| (graph.nodes[partner as usize], change))
            };
            if graph.before[edge as usize] != graph.after[edge as usize] {
                self.add(partners.len(), partners.filter_map(change));
            } else {
                // Old edges are never joined with old ones.
                let changed = &graph.changed[list.changed.start as usize..list.changed.end as usize];
                let later = &changed[changed.partition_point(|&other| other < partners.start)..];
                self.add(later.len(), later.iter().copied().filter_map(change));
            }
        }
    }

    fn take_pairs(&mut self, first: Id, in_order: bool, batch: &mut Vec<Delta<(Id, Id), W>>) {
        let touched = &mut self.touched[..std::mem::take(&mut self.length)];
        if in_order {
            if touched.len() < FEW_TO_SORT { touched.sort_unstable() } else { radsort::sort(touched) }
        }
        for &partner in &*touched {
            let weight = std::mem::take(&mut self.cells[partner as usize]);
            if partner != first && !weight.is_zero() {
                batch.push(((first.min(partner), first.max(partner)), NOW, weight));
            }
        }
    }
}
