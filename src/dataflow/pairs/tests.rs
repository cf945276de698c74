//! The pair operator against differential's own join, under random insertions and removals.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::graph::Graph;
use super::product::pairs;
use crate::dataflow::relations::{EdgeLinks, PairCounts};
use crate::dataflow::runtime::local::{self, BEFORE, Id, NOW};

type Changes = BTreeMap<(u8, u8), PairCounts>;

fn by_operator(edges: &BTreeMap<(u8, u8), EdgeLinks>, with: Option<u8>) -> Changes {
    let (mut graph, mut last) = (Graph::default(), None);
    graph.with = with.map(|segment| char::from(segment).to_string());
    for (&(connector, segment), &links) in edges.iter().filter(|(_, links)| **links != EdgeLinks::default()) {
        if last.replace(connector) != Some(connector) {
            graph.start_list(0);
        }
        graph.push_edge(&[segment], links);
    }
    let graph = Arc::new(graph.finish());
    let segment = |node: Id| graph.name(node)[0];
    let firsts =
        (0..graph.node_count() as Id).filter(|&node| with.is_none_or(|with| with == segment(node))).collect();
    let changes = local::run(|scope| pairs::<PairCounts>(scope, Arc::clone(&graph), firsts, true));
    assert!(changes.is_sorted_by(|one, other| one.0 < other.0));
    changes.into_iter().map(|((a, b), counts)| ((segment(a), segment(b)), counts)).collect()
}

fn by_join(edges: &BTreeMap<(u8, u8), EdgeLinks>, with: Option<u8>) -> Changes {
    let sum = |weight: fn(i64) -> i64| {
        let deltas = edges.iter().flat_map(|(&edge, links)| {
            [(edge, BEFORE, weight(links.before)), (edge, NOW, weight(links.after) - weight(links.before))]
        });
        local::run(|scope| {
            let edges = local::collection(scope, deltas.collect());
            let is_wanted = move |&(a, b): &(u8, u8)| a < b && with.is_none_or(|with| a == with || b == with);
            edges.clone().join_map(edges, |_, &a, &b| (a, b)).filter(is_wanted).consolidate()
        })
    };
    let mut changes = Changes::new();
    sum(|links| links)
        .into_iter()
        .for_each(|(pair, change)| changes.entry(pair).or_default().count += change);
    sum(|links| links.min(1))
        .into_iter()
        .for_each(|(pair, change)| changes.entry(pair).or_default().connectors += change);
    changes
}

#[test]
fn the_pair_operator_equals_differentials_join() {
    let (mut random, mut pairs, mut removals) = (fastrand::Rng::with_seed(7), 0, 0);
    for _ in 0..20 {
        let mut edges: BTreeMap<(u8, u8), EdgeLinks> = BTreeMap::new();
        for _ in 0..15 {
            edges.values_mut().for_each(|links| links.before = links.after);
            for _ in 0..random.usize(1..20) {
                let links = edges.entry((random.u8(..6), random.u8(b'a'..b'j'))).or_default();
                links.after += random.i64(-links.after..=2);
            }
            for with in [None, Some(b'e')] {
                let changes = by_operator(&edges, with);
                assert_eq!(changes, by_join(&edges, with));
                pairs += changes.len();
                removals += changes.values().filter(|change| change.connectors < 0).count();
            }
        }
    }
    assert!(
        pairs > 3000 && removals > 500,
        "{pairs} pairs and {removals} removals are too few to show anything"
    );
}
