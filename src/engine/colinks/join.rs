//! Splits the pairs into parts by their first node, and runs each part through `dataflow::pairs`.
//!
//! Splitting by connector would not do: one connector can make millions of pairs, and one pair can
//! come from every connector.

use differential_dataflow::ExchangeData;
use differential_dataflow::consolidation::consolidate;
use differential_dataflow::difference::{Multiply, Semigroup};

use super::connectors::{AFTER, BEFORE};
use super::graph::{Edge, Graph};
use crate::Result;
use crate::dataflow::{self, Id, NOW, Side, Update, Weight};
use crate::workspace::Workspace;

/// A part is closed once it has this many pairs to make, so that it stays in a core's cache.
const PART_SIZE: usize = 1 << 16;

/// The memory that a pair takes in the dataflow, at most.
pub(super) const PAIR_SIZE: usize = 512;

/// `fractional` is summed in units of 2^-64, so that the order of the sum does not matter.
pub(super) const ONE: i128 = 1 << 64;

pub(super) struct Pair {
    pub a: Id,
    pub b: Id,
    pub weight: Weight,
    pub fractional: i128,
}

/// Gives `take` the changed pairs of each part, in order of name. Parts do not overlap in that order.
pub(super) fn pairs<S: Send>(
    graph: &Graph,
    with_fractional: bool,
    states: &mut [S],
    workspace: &Workspace,
    take: impl Fn(&mut S, &[Pair]) -> Result<()> + Sync,
) -> Result<()> {
    let can_lead = graph.leaders(workspace.share_of_work);
    let mut leads: Vec<usize> =
        (0..graph.edges.len()).filter(|&at| can_lead[graph.edges[at].node as usize]).collect();
    leads.sort_by_key(|&at| graph.edges[at].node);
    let most = workspace.working_for_each() / PAIR_SIZE;
    workspace.share(states, split(graph, &leads, PART_SIZE.min(most)), |state, leads| {
        let mut leads = leads.to_vec();
        leads.sort_unstable();
        let weigh = |_, before, after| Weight::change(before, after);
        let weights = in_pieces(graph, &leads, most, |leads| run(graph, leads, weigh, Weight::change));
        let mut pairs: Vec<Pair> =
            weights.into_iter().map(|((a, b), weight)| Pair { a, b, weight, fractional: 0 }).collect();
        if with_fractional {
            let links = |before: i64, after: i64| i128::from(after - before);
            let share = |connector: Id| ONE / i128::from(graph.connectors[connector as usize].links - 1);
            let weigh = |connector, before, after| links(before, after) * share(connector);
            let sums = in_pieces(graph, &leads, most, |leads| run(graph, leads, weigh, links));
            pairs.iter_mut().zip(sums).for_each(|(pair, (_, sum))| pair.fractional = sum);
        }
        take(state, &pairs)
    })
}

/// `leads` are the edges that can start a pair, by node. All those of one node stay together.
fn split<'a>(graph: &Graph, leads: &'a [usize], part_size: usize) -> Vec<&'a [usize]> {
    let (mut parts, mut start, mut size) = (Vec::new(), 0, 0);
    for (index, &at) in leads.iter().enumerate() {
        let edge = graph.edges[at];
        let is_new_node = index > 0 && graph.edges[leads[index - 1]].node != edge.node;
        if size >= part_size && is_new_node {
            parts.push(&leads[std::mem::replace(&mut start, index)..index]);
            size = 0;
        }
        let is_changed = edge.links[BEFORE] != edge.links[AFTER];
        let changed_partners = graph.connectors[edge.connector as usize].changed;
        size += 1 + partners(graph, at).len().min(if is_changed { usize::MAX } else { changed_partners });
    }
    parts.push(&leads[start..]);
    parts
}

/// Runs about `most` pairs at a time and adds them up, since one node can be in every connector.
fn in_pieces<R: Semigroup>(
    graph: &Graph,
    leads: &[usize],
    most: usize,
    run: impl Fn(&[usize]) -> Vec<((Id, Id), R)>,
) -> Vec<((Id, Id), R)> {
    let (mut pairs, mut start, mut size) = (Vec::new(), 0, 0);
    for (index, &at) in leads.iter().enumerate() {
        if size > most {
            pairs.extend(run(&leads[std::mem::replace(&mut start, index)..index]));
            size = 0;
        }
        size += partners(graph, at).len();
    }
    if start == 0 {
        return run(leads);
    }
    pairs.extend(run(&leads[start..]));
    consolidate(&mut pairs);
    pairs
}

/// The edges that the one at `at` may pair with.
fn partners(graph: &Graph, at: usize) -> &[Edge] {
    let all = &graph.connectors[graph.edges[at].connector as usize].edges;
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
