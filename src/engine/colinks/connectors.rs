//! Goes through the edges one connector at a time.
//!
//! An edge's key is its part, then `[period] connector segment`. A *node* is a segment with its period.

use super::split_last;
use crate::Result;
use crate::analysis::Colinks;
use crate::runs::{Counts, Merge, Run};

/// Indexes of [`Counts`] where they hold the links of an edge.
pub(super) const BEFORE: usize = 0;
pub(super) const AFTER: usize = 1;

/// The edges of a larger connector are read again when they are needed.
const MOST_BYTES_HELD: usize = if cfg!(test) { 64 } else { 1 << 20 };

pub(super) struct Connector<'a> {
    /// What the keys of its edges start with.
    pub key: Vec<u8>,
    /// How many segments it has, before and after.
    pub degree: Counts,
    /// d(c), before and after.
    pub links: Counts,
    all_edges: &'a [&'a Run],
    nodes: Vec<u8>,
    /// Where each node ends in `nodes`, and its links.
    edges: Vec<(usize, Counts)>,
}

impl Connector<'_> {
    /// Visits each node, in order, with its links before and after.
    pub fn for_each_edge(&self, mut visit: impl FnMut(&[u8], Counts) -> Result<()>) -> Result<()> {
        if self.nodes.len() < MOST_BYTES_HELD {
            let mut start = 0;
            let node = |&(end, links)| visit(&self.nodes[std::mem::replace(&mut start, end)..end], links);
            return self.edges.iter().try_for_each(node);
        }
        let (mut edges, mut node) = (Merge::new(self.all_edges.iter().copied()), Vec::new());
        edges.within(&self.key)?;
        while let Some((key, links)) = edges.next()? {
            node.clear();
            push_node(key, self.key.len(), &mut node);
            visit(&node, links)?;
        }
        Ok(())
    }

    /// 1 if `--max-degree` lets it count and 0 if not, before and after.
    pub fn admission(&self, options: &Colinks) -> Counts {
        self.degree.map(|degree| options.max_degree.is_none_or(|most| degree as usize <= most).into())
    }
}

fn push_node(edge: &[u8], segment_start: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(split_last(&edge[1..segment_start - 1]).0);
    out.extend_from_slice(&edge[segment_start..]);
}

/// The start of an edge's key, which names its connector.
pub(super) fn key_of(edge: &[u8]) -> &[u8] {
    &edge[..1 + split_last(&edge[1..]).0.len()]
}

/// Visits the connectors whose keys start with `prefix`: those of one part, or all.
pub(super) fn for_each(
    all_edges: &[&Run],
    prefix: &[u8],
    mut visit: impl FnMut(&Connector<'_>) -> Result<()>,
) -> Result<()> {
    let (key, nodes, edges) = Default::default();
    let mut connector = Connector { key, degree: [0; 2], links: [0; 2], all_edges, nodes, edges };
    let mut edges = Merge::new(all_edges.iter().copied());
    edges.within(prefix)?;
    while let Some((edge, links)) = edges.next()? {
        if connector.key.is_empty() || !edge.starts_with(&connector.key) {
            if !connector.key.is_empty() {
                visit(&connector)?;
            }
            key_of(edge).clone_into(&mut connector.key);
            (connector.degree, connector.links) = ([0; 2], [0; 2]);
            connector.nodes.clear();
            connector.edges.clear();
        }
        for when in [BEFORE, AFTER] {
            connector.degree[when] += i64::from(links[when] > 0);
            connector.links[when] += links[when];
        }
        if connector.nodes.len() < MOST_BYTES_HELD {
            push_node(edge, connector.key.len(), &mut connector.nodes);
            connector.edges.push((connector.nodes.len(), links));
        }
    }
    if connector.key.is_empty() { Ok(()) } else { visit(&connector) }
}
