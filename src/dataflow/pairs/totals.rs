//! Sums over the edges, for the whole count and for each node, which are needed before any pair is made.

use super::measures::{NodeSum, SumsOfNodes};
use super::{OwnEdges, connectors};
use crate::common::{Error, Result};
use crate::dataflow::reduce::Reducer;
use crate::dataflow::relations::{Copies, Degree, Degrees, EdgeLinks, NodeConnector, NodeConnectors};
use crate::dataflow::runtime::Worker;
use crate::method::Colinks;
use crate::relation::{Relation, Sorter};

/// Sums over all connectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct PairTotals {
    pub connectors: i128,
    /// Connectors that `--max-degree` leaves out.
    pub too_big: i128,
    /// The sum of d(c)^2, which no count, q or k can pass.
    pub bound: i128,
    /// Pairs of edges that share a connector and are kept.
    pub pairs: i128,
}

/// Which of the [`NodeSums`] are wanted, besides the degrees that `--nodes` needs.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub node_connectors: bool,
    pub sums: bool,
}

/// What one worker's connectors add to each node.
pub(super) struct NodeSums {
    pub degrees: Relation<Degrees>,
    pub node_connectors: Relation<NodeConnectors>,
    pub sums: Relation<SumsOfNodes>,
}

impl PairTotals {
    /// Adds the change that the edges of all workers make, and fails if a count could then overflow.
    pub(super) fn add_change(
        &mut self,
        worker: &Worker,
        edges: &OwnEdges,
        options: &Colinks,
        wanted: Wanted,
    ) -> Result<NodeSums> {
        let (mut degrees, mut sums) =
            (Reducer::<Degrees>::new(&worker.workspace), Reducer::<SumsOfNodes>::new(&worker.workspace));
        let (mut own, mut node_connectors) =
            (PairTotals::default(), Sorter::<NodeConnectors>::new(&worker.workspace));
        connectors::for_each(worker, edges, options, |connector| {
            let (admitted, squares) = (
                connector.is_admitted().map(i128::from),
                connector.links.map(|links| i128::from(links).pow(2)),
            );
            own.connectors += connector.degree.map(|degree| i128::from(degree > 0)).change();
            own.too_big -= admitted.change();
            own.bound += admitted.after * squares.after - admitted.before * squares.before;
            if wanted.sums && own.bound > i64::MAX.into() {
                return Err(Error::Overflow);
            } else if !wanted.sums && options.nodes.is_none() {
                return Ok(());
            }
            connector.for_each_node(|node, EdgeLinks { before, after }| {
                let degree = i64::from(after > 0) - i64::from(before > 0);
                if options.nodes.is_some() && degree != 0 && connector.may_pair(node) {
                    degrees.push(node, Degree(degree))?;
                    if wanted.node_connectors {
                        let key =
                            NodeConnector { node: &node.name(), connector: Some(connector.connector()) };
                        node_connectors.push(key, Copies(degree))?;
                    }
                }
                if wanted.sums && after > 0 {
                    sums.push(node, NodeSum { q: after.pow(2), k: after * (connector.links.after - after) })?;
                }
                Ok(())
            })
        })?;
        for change in worker.all(own)? {
            self.connectors += change.connectors;
            self.too_big += change.too_big;
            self.bound += change.bound;
        }
        if self.bound > i64::MAX.into() {
            return Err(Error::Overflow);
        }
        Ok(NodeSums {
            degrees: degrees.finish()?,
            node_connectors: node_connectors.finish()?,
            sums: sums.finish()?,
        })
    }
}
