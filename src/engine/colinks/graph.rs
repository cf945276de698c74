//! The edges that make pairs, with dense ids that follow the order of the nodes' names.
//!
//! Pairs add up over connectors, so edges that do not fit in memory together make several graphs.

use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::connectors::{self, AFTER, BEFORE, Connector};
use super::join::PAIR_SIZE;
use super::nodes::Nodes;
use super::split_last;
use crate::analysis::Colinks;
use crate::dataflow::Id;
use crate::runs::{Counts, Run};
use crate::workspace::Workspace;
use crate::{Result, Shard};

/// The memory that an edge takes in a graph and in the join, besides its node's name.
const EDGE_SIZE: usize = 160;

/// With `--with`, all the edges of a connector may be in the dataflow at once.
fn edge_size(options: &Colinks) -> usize {
    EDGE_SIZE + if options.with.is_some() { PAIR_SIZE } else { 0 }
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub connector: Id,
    pub node: Id,
    pub links: Counts,
}

pub(super) struct Span {
    pub edges: Range<usize>,
    /// How many of the edges change.
    pub changed: usize,
    /// d(c).
    pub links: i64,
}

#[derive(Default)]
pub(super) struct Graph {
    names: Vec<Box<[u8]>>,
    /// By connector, then by node unless there is an anchor.
    pub edges: Vec<Edge>,
    pub connectors: Vec<Span>,
    /// With `--with`, the only segment that can be the first of a pair.
    pub anchor: Option<String>,
}

impl Graph {
    /// For each node, whether this process makes pairs that start with it.
    pub fn leaders(&self, share: Shard) -> Vec<bool> {
        let is_anchor =
            |name| self.anchor.as_ref().is_none_or(|anchor| split_last(name).1 == anchor.as_bytes());
        self.names.iter().map(|name| is_anchor(name) && share.holds(xxh3_64(name) as u32 as usize)).collect()
    }

    pub fn name(&self, node: Id) -> &[u8] {
        &self.names[node as usize]
    }
}

/// The edges, and what decides which of them are kept.
pub(super) struct Edges<'a> {
    pub runs: &'a [&'a Run],
    pub options: &'a Colinks,
    pub nodes: &'a Nodes,
}

/// What is kept of one connector.
#[derive(Default)]
struct Kept {
    degree: Counts,
    changed: usize,
    memory: usize,
    anchor: Option<(Vec<u8>, Counts)>,
}

impl Edges<'_> {
    /// The change in the number of pairs to make, and whether their edges fit in one graph.
    pub fn plan(&self, workspace: &Workspace) -> Result<(i128, bool)> {
        let mut sums = workspace.for_each_worker(|| (0, 0));
        workspace.share(&mut sums, 0..=u8::MAX, |(pairs, memory), part| {
            connectors::for_each(self.runs, &[part], |connector| {
                let Some(kept) = self.kept(connector)? else { return Ok(()) };
                let [before, after] =
                    kept.degree.map(|degree| i128::from(degree) * i128::from(degree - 1) / 2);
                *pairs += if self.options.with.is_none() { after - before } else { 0 };
                *memory += kept.memory;
                Ok(())
            })
        })?;
        let memory: usize = sums.iter().map(|(_, memory)| memory).sum();
        Ok((sums.iter().map(|(pairs, _)| pairs).sum(), memory < workspace.working))
    }

    pub fn for_each_graph(
        &self,
        workspace: &Workspace,
        mut visit: impl FnMut(Graph) -> Result<()>,
    ) -> Result<()> {
        let mut builder = Builder::default();
        connectors::for_each(self.runs, &[], |connector| {
            let Some(kept) = self.kept(connector)? else { return Ok(()) };
            let start = |builder: &mut Builder| {
                let (at, links) = (builder.graph.edges.len(), connector.links[AFTER]);
                builder.graph.connectors.push(Span { edges: at..at, changed: kept.changed, links });
                kept.anchor.iter().for_each(|(node, links)| builder.push(node, *links, self.options));
            };
            if builder.memory + kept.memory > workspace.working && builder.memory > 0 {
                visit(builder.take(self.options))?;
            }
            start(&mut builder);
            self.for_each_kept(connector, |node, links| {
                match &kept.anchor {
                    Some((anchor, _)) if anchor == node => return Ok(()),
                    // Each of its pairs holds the anchor, so even one connector can be split.
                    Some(_) if builder.memory > workspace.working => {
                        visit(builder.take(self.options))?;
                        start(&mut builder);
                    }
                    _ => {}
                }
                builder.push(node, links, self.options);
                Ok(())
            })
        })?;
        visit(builder.take(self.options))
    }

    /// `None` if none of the connector's pairs can change.
    fn kept(&self, connector: &Connector<'_>) -> Result<Option<Kept>> {
        let mut kept = Kept::default();
        self.for_each_kept(connector, |node, links| {
            kept.degree = [BEFORE, AFTER].map(|when| kept.degree[when] + i64::from(links[when] > 0));
            kept.changed += usize::from(links[BEFORE] != links[AFTER]);
            kept.memory += edge_size(self.options) + node.len();
            if self.options.with.as_ref().is_some_and(|with| with.as_bytes() == split_last(node).1) {
                kept.anchor = Some((node.to_vec(), links));
            }
            Ok(())
        })?;
        let has_pairs = kept.degree.iter().any(|&degree| degree > 1);
        Ok((has_pairs && kept.changed > 0 && kept.anchor.is_some() == self.options.with.is_some())
            .then_some(kept))
    }

    fn for_each_kept(
        &self,
        connector: &Connector<'_>,
        mut visit: impl FnMut(&[u8], Counts) -> Result<()>,
    ) -> Result<()> {
        let admitted = connector.admission(self.options);
        connector.for_each_edge(|node, links| {
            let kept = self.nodes.admission(node);
            let links = [BEFORE, AFTER].map(|when| links[when] * admitted[when] * kept[when]);
            if links == [0; 2] { Ok(()) } else { visit(node, links) }
        })
    }
}

#[derive(Default)]
struct Builder {
    graph: Graph,
    ids: HashMap<Box<[u8]>, Id>,
    memory: usize,
}

impl Builder {
    /// Adds an edge to the last connector.
    fn push(&mut self, name: &[u8], links: Counts, options: &Colinks) {
        let (next, connector) = (self.ids.len() as Id, self.graph.connectors.len() - 1);
        let node =
            self.ids.get(name).copied().unwrap_or_else(|| *self.ids.entry(name.into()).or_insert(next));
        self.graph.edges.push(Edge { connector: connector as Id, node, links });
        self.graph.connectors[connector].edges.end += 1;
        self.memory += edge_size(options) + name.len();
    }

    fn take(&mut self, options: &Colinks) -> Graph {
        let Builder { mut graph, ids, .. } = std::mem::take(self);
        let mut names: Vec<(Box<[u8]>, Id)> = ids.into_iter().collect();
        names.sort_unstable();
        let mut ranks = vec![0; names.len()];
        (0..).zip(&names).for_each(|(rank, &(_, id))| ranks[id as usize] = rank);
        graph.edges.iter_mut().for_each(|edge| edge.node = ranks[edge.node as usize]);
        Graph {
            names: names.into_iter().map(|(name, _)| name).collect(),
            anchor: options.with.clone(),
            ..graph
        }
    }
}
