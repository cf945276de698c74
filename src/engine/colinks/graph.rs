//! The edges that make pairs, with dense ids that follow the order of the nodes' names.

use std::ops::Range;

use foldhash::HashMap;

use super::connectors::{self, AFTER, BEFORE, Connector};
use super::nodes::Nodes;
use super::split_last;
use crate::Result;
use crate::analysis::Colinks;
use crate::dataflow::Id;
use crate::runs::{Counts, Run};

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub connector: Id,
    pub node: Id,
    pub links: Counts,
}

#[derive(Default)]
pub(super) struct Graph {
    names: Vec<Box<[u8]>>,
    /// By connector, then by node.
    pub edges: Vec<Edge>,
    /// Each connector's edges, and its d(c).
    pub connectors: Vec<(Range<usize>, i64)>,
    /// With `--with`, the only segment that can be the first of a pair.
    pub anchor: Option<String>,
    /// The change in the number of pairs of edges that share a connector.
    pub pairs: i128,
}

impl Graph {
    pub fn new(edges: &[Run], options: &Colinks, nodes: &Nodes) -> Result<Graph> {
        let mut graph = Graph { anchor: options.with.clone(), ..Graph::default() };
        let mut ids = HashMap::default();
        for run in edges {
            connectors::for_each(run, |connector| {
                graph.add(connector, options, nodes, &mut ids);
                Ok(())
            })?;
        }
        let mut names: Vec<(Box<[u8]>, Id)> = ids.into_iter().collect();
        names.sort_unstable();
        let mut ranks = vec![0; names.len()];
        (0..).zip(&names).for_each(|(rank, &(_, id))| ranks[id as usize] = rank);
        graph.edges.iter_mut().for_each(|edge| edge.node = ranks[edge.node as usize]);
        graph.names = names.into_iter().map(|(name, _)| name).collect();
        Ok(graph)
    }

    fn add(
        &mut self,
        connector: &Connector,
        options: &Colinks,
        nodes: &Nodes,
        ids: &mut HashMap<Box<[u8]>, Id>,
    ) {
        let admitted = connector.admission(options);
        let kept = connector.edges().map(|(node, links)| {
            let kept = nodes.admission(node);
            (node, [BEFORE, AFTER].map(|when| links[when] * admitted[when] * kept[when]))
        });
        let kept: Vec<(&[u8], Counts)> = kept.filter(|(_, links)| *links != [0; 2]).collect();
        let is_changed = kept.iter().any(|(_, links)| links[BEFORE] != links[AFTER]);
        if kept.len() < 2 || !is_changed || !kept.iter().any(|(node, _)| self.can_lead(node)) {
            return;
        }
        let degrees =
            [BEFORE, AFTER].map(|when| kept.iter().filter(|(_, links)| links[when] > 0).count() as i128);
        let [before, after] = degrees.map(|degree| degree * (degree - 1) / 2);
        self.pairs += after - before;
        let (start, id) = (self.edges.len(), self.connectors.len() as Id);
        for (name, links) in kept {
            let next = ids.len() as Id;
            let node = ids.get(name).copied().unwrap_or_else(|| *ids.entry(name.into()).or_insert(next));
            self.edges.push(Edge { connector: id, node, links });
        }
        self.connectors.push((start..self.edges.len(), connector.links(AFTER)));
    }

    pub fn can_lead(&self, node: &[u8]) -> bool {
        self.anchor.as_ref().is_none_or(|anchor| split_last(node).1 == anchor.as_bytes())
    }

    pub fn name(&self, node: Id) -> &[u8] {
        &self.names[node as usize]
    }

    pub fn has(&self, name: &[u8]) -> bool {
        self.names.binary_search_by(|known| (**known).cmp(name)).is_ok()
    }
}
