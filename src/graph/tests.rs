//! The measures against plain programs and known answers. `scripts/checks/nodes.py` holds them to igraph.

use std::collections::{BTreeSet, VecDeque};

use super::{Clustering, Graph, NodeId};
use crate::common::Workspace;

fn workspace(workers: usize) -> Workspace {
    Workspace::sized(workers, 1 << 30, std::env::temp_dir())
}

fn random_graph(seed: u64, nodes: u32, edges: u32) -> Graph {
    let mut random = fastrand::Rng::with_seed(seed);
    let edges = BTreeSet::from_iter((0..edges).map(|_| [random.u32(..nodes), random.u32(..nodes)]));
    Graph::new(nodes as usize, edges.into_iter().filter(|[from, to]| from != to).collect(), Vec::new())
}

fn harmonic_by_search(graph: &Graph, node: usize) -> f64 {
    let (mut seen, mut queue, mut sum) = (vec![false; graph.nodes()], VecDeque::from([(node, 0.0)]), 0.0);
    seen[node] = true;
    while let Some((next, distance)) = queue.pop_front() {
        for &other in graph.incoming.of(next) {
            if !std::mem::replace(&mut seen[other as usize], true) {
                sum += 1.0 / (distance + 1.0);
                queue.push_back((other as usize, distance + 1.0));
            }
        }
    }
    sum
}

#[test]
fn harmonic_equals_a_search_from_each_node() {
    for (seed, (nodes, edges)) in (0..).zip([(1, 0), (30, 25), (40, 200), (700, 1400)]) {
        let graph = random_graph(seed, nodes, edges);
        for (node, found) in graph.harmonic(&workspace(2)).unwrap().into_iter().enumerate() {
            assert!((found - harmonic_by_search(&graph, node)).abs() < 1e-9, "node {node} of {nodes}");
        }
    }
}

#[test]
fn the_estimate_of_harmonic_is_within_its_error() {
    let graph = random_graph(5, 1500, 4000);
    let found = graph.estimated_harmonic(16, &workspace(2)).unwrap();
    let errors = found
        .iter()
        .enumerate()
        .map(|(node, found)| (found + 1.0) / (harmonic_by_search(&graph, node) + 1.0) - 1.0);
    assert!((errors.map(|error| error * error).sum::<f64>() / 1500.0).sqrt() < 2.0 * 1.06 / 32.0);
}

#[test]
fn pagerank_solves_its_equation_with_any_number_of_workers() {
    let graph = random_graph(1, 60, 120);
    let ranks = graph.pagerank(0.85, &workspace(1)).unwrap();
    assert_eq!(ranks, graph.pagerank(0.85, &workspace(3)).unwrap());
    let stuck: f64 = (0..60).filter(|&node| graph.outgoing.of(node).is_empty()).map(|node| ranks[node]).sum();
    for (node, rank) in ranks.iter().enumerate() {
        let share = |&other: &NodeId| ranks[other as usize] / graph.outgoing.of(other as usize).len() as f64;
        let walked: f64 = graph.incoming.of(node).iter().map(share).sum();
        assert!((rank - (0.15 + 0.85 * stuck) / 60.0 - 0.85 * walked).abs() < 1e-9);
    }
}

/// The largest eigenvector of [[2, 1], [1, 1]] is in the golden ratio.
#[test]
fn hits_of_two_hubs() {
    let hits = Graph::new(4, vec![[0, 2], [0, 3], [1, 2]], Vec::new()).hits(&workspace(1)).unwrap();
    let rounded = |scores: &[f64]| Vec::from_iter(scores.iter().map(|score| (score * 1e6).round()));
    assert_eq!(rounded(&hits.authorities), [0.0, 0.0, 1e6, 618_034.0]);
    assert_eq!(rounded(&hits.hubs), [1e6, 618_034.0, 0.0, 0.0]);
}

#[test]
fn two_triangles_on_a_bridge_are_two_clusters_and_one_component() {
    let graph = Graph::new(7, vec![[1, 2], [2, 3], [3, 1], [3, 4], [4, 5], [5, 6], [6, 4]], Vec::new());
    let (clusters, modularity) =
        graph.clusters(Clustering { resolution: 1.0, seed: 0 }, &workspace(2)).unwrap();
    assert_eq!(clusters, [3, 1, 1, 1, 2, 2, 2]);
    assert!((modularity - 5.0 / 14.0).abs() < 1e-12);
    assert_eq!(graph.components(), [2, 1, 1, 1, 1, 1, 1]);
}
