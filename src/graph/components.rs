//! Weakly connected components, by union and find.

use super::{Graph, NodeId, numbered_by_size};

impl Graph {
    /// The component of each node, numbered from 1 by size.
    pub fn components(&self) -> Vec<u64> {
        let mut parents = Vec::from_iter(0..self.nodes() as NodeId);
        for node in 0..self.nodes() {
            for &neighbour in self.outgoing.of(node) {
                let [one, other] = [node as NodeId, neighbour].map(|end| root(&mut parents, end));
                parents[one.max(other) as usize] = one.min(other);
            }
        }
        numbered_by_size(&Vec::from_iter((0..self.nodes() as NodeId).map(|node| root(&mut parents, node))))
    }
}

/// Halves the path on its way.
fn root(parents: &mut [NodeId], mut node: NodeId) -> NodeId {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}
