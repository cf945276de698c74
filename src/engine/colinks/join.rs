//! Splits the pairs into parts by their first node, and runs each part through `dataflow::pairs`.
//!
//! Splitting by connector would not do: one connector can make millions of pairs, and one pair can
//! come from every connector.

use differential_dataflow::ExchangeData;
use differential_dataflow::difference::{Multiply, Semigroup};

use super::connectors::{AFTER, BEFORE};
use super::graph::{Edge, Graph};
use crate::dataflow::{self, Id, NOW, Side, Update, Weight};
use crate::{Result, workers};

/// A part is closed once it has this many pairs to make.
const PART_SIZE: usize = 1 << 18;

/// `fractional` is summed in units of 2^-64, so that the order of the sum does not matter.
const ONE: i128 = 1 << 64;

pub(super) struct Pair {
    pub a: Id,
    pub b: Id,
    pub weight: Weight,
    pub fractional: f64,
}

/// Gives `take` the changed pairs of each part, in order of name. Parts do not overlap in that order.
pub(super) fn pairs<S: Send>(
    graph: &Graph,
    with_fractional: bool,
    states: &mut [S],
    take: impl Fn(&mut S, &[Pair]) -> Result<()> + Sync,
) -> Result<()> {
    let mut leads: Vec<usize> =
        (0..graph.edges.len()).filter(|&at| graph.can_lead(graph.name(graph.edges[at].node))).collect();
    leads.sort_by_key(|&at| graph.edges[at].node);
    workers::share(states, split(graph, &leads), |state, leads| {
        let mut leads = leads.to_vec();
        leads.sort_unstable();
        let weights = run(graph, &leads, |_, before, after| Weight::change(before, after), Weight::change);
        let mut pairs: Vec<Pair> =
            weights.into_iter().map(|((a, b), weight)| Pair { a, b, weight, fractional: 0.0 }).collect();
        if with_fractional {
            let links = |before: i64, after: i64| i128::from(after - before);
            let share = |connector: Id| ONE / i128::from(graph.connectors[connector as usize].1 - 1);
            let sums =
                run(graph, &leads, |connector, before, after| links(before, after) * share(connector), links);
            pairs.iter_mut().zip(sums).for_each(|(pair, (_, sum))| pair.fractional = sum as f64 / ONE as f64);
        }
        take(state, &pairs)
    })
}

/// `leads` are the edges that can start a pair, by node. All those of one node stay together.
fn split<'a>(graph: &Graph, leads: &'a [usize]) -> Vec<&'a [usize]> {
    let (mut parts, mut start, mut size) = (Vec::new(), 0, 0);
    for (index, &at) in leads.iter().enumerate() {
        let edge = graph.edges[at];
        let is_new_node = index > 0 && graph.edges[leads[index - 1]].node != edge.node;
        if size >= PART_SIZE && is_new_node {
            parts.push(&leads[std::mem::replace(&mut start, index)..index]);
            size = 0;
        }
        let is_changed = edge.links[BEFORE] != edge.links[AFTER];
        size += 1 + if is_changed { partners(graph, at).len() } else { 0 };
    }
    parts.push(&leads[start..]);
    parts
}

/// The edges that the one at `at` may pair with.
fn partners(graph: &Graph, at: usize) -> &[Edge] {
    let (all, _) = &graph.connectors[graph.edges[at].connector as usize];
    &graph.edges[if graph.anchor.is_some() { all.start } else { at + 1 }..all.end]
}

/// `leads` are by connector. The two functions weigh a change in an edge's links, for each side of the join.
fn run<R>(
    graph: &Graph,
    leads: &[usize],
    weigh_lead: impl Fn(Id, i64, i64) -> R,
    weigh_partner: impl Fn(i64, i64) -> R,
) -> Vec<((Id, Id), R)>
where
    R: ExchangeData + Semigroup + Multiply<Output = R>,
{
    let [mut a_before, mut a_change, mut b_after, mut b_change]: [Vec<Update<(Id, Id), R>>; 4] =
        Default::default();
    let add = |updates: &mut Vec<_>, edge: &Edge, weight: R| {
        if !weight.is_zero() {
            updates.push(((edge.connector, edge.node), NOW, weight));
        }
    };
    for leads in leads.chunk_by(|&one, &other| graph.edges[one].connector == graph.edges[other].connector) {
        let (had_before, had_change) = (a_before.len(), a_change.len());
        for edge in leads.iter().map(|&at| &graph.edges[at]) {
            add(&mut a_before, edge, weigh_lead(edge.connector, 0, edge.links[BEFORE]));
            add(&mut a_change, edge, weigh_lead(edge.connector, edge.links[BEFORE], edge.links[AFTER]));
        }
        let partners = partners(graph, leads[0]);
        if a_change.len() > had_change {
            partners.iter().for_each(|edge| add(&mut b_after, edge, weigh_partner(0, edge.links[AFTER])));
        }
        if a_before.len() > had_before {
            partners.iter().for_each(|edge| {
                add(&mut b_change, edge, weigh_partner(edge.links[BEFORE], edge.links[AFTER]))
            });
        }
    }
    let either_order = graph.anchor.is_some();
    let mut pairs = dataflow::run(|scope| {
        let side = |whole, change| Side {
            whole: dataflow::feed(scope, whole),
            change: dataflow::feed(scope, change),
        };
        let pair = move |a: Id, b: Id| (a < b || (either_order && a != b)).then_some((a.min(b), a.max(b)));
        dataflow::pairs(side(a_before, a_change), side(b_after, b_change), pair)
    });
    pairs.sort_by_key(|&(pair, _)| pair);
    pairs
}
