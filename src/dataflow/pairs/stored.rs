//! Looks up the stored edges of the connectors that an update touches, and of no others.
//!
//! An edge that is found gets its stored links as both `before` and `after`. A change to an edge has only `after`, so
//! the sum of the two holds the links before the update and after it.

use super::OwnEdges;
use super::top_nodes::TopNodes;
use crate::common::Result;
use crate::dataflow::relations::{
    Connector, Edge, EdgeLinks, Edges, NodeConnector, OwnedConnector, Relations,
};
use crate::dataflow::runtime::Worker;
use crate::dataflow::runtime::parts::Part;
use crate::relation::{Reader, Sorter, Writer};

/// Of the connectors that have an edge in `changed`.
pub(super) fn edges_of_changed_connectors(
    worker: &Worker,
    changed: &OwnEdges,
    stored: &Relations,
) -> Result<OwnEdges> {
    let (edges, mut found, mut last) =
        (stored.edges(), Writer::new(&worker.workspace), OwnedConnector::default());
    if !edges.is_empty() {
        let mut edges = edges.reader();
        changed.for_each(|Edge { connector, .. }, _| {
            if connector != last.get() {
                last.set(connector);
                copy_edges(connector, &mut edges, &mut found)?;
            }
            Ok(())
        })?;
    }
    found.finish()
}

/// Of this worker's other connectors that have a node which `--nodes` starts or stops keeping.
pub(super) fn edges_of_changed_nodes(
    worker: &Worker,
    top: &TopNodes,
    changed: &OwnEdges,
    stored: &Relations,
) -> Result<OwnEdges> {
    let (mut node_connectors, mut connectors) =
        (stored.node_connectors.reader(), Sorter::<Edges>::new(&worker.workspace));
    for node in top.changed().filter(|_| !stored.node_connectors.is_empty()) {
        node_connectors.within(NodeConnector { node, connector: None })?.for_each(|key, _| {
            let own = key
                .connector
                .filter(|connector| worker.owner_of(Part::of(connector.cells, worker.parts)) == worker.index);
            own.map_or(Ok(()), |connector| {
                connectors.push(Edge { connector, segment: &[] }, EdgeLinks { before: 0, after: 1 })
            })
        })?;
    }
    let (edges, mut found) = (stored.edges(), Writer::new(&worker.workspace));
    let (mut edges, mut changed) = (edges.reader(), changed.reader());
    connectors.finish()?.for_each(|Edge { connector, .. }, _| {
        match changed.within(connector)?.next()? {
            Some(_) => Ok(()),
            None => copy_edges(connector, &mut edges, &mut found),
        }
    })?;
    found.finish()
}

fn copy_edges(
    connector: Connector<'_>,
    stored: &mut Reader<'_, Edges>,
    found: &mut Writer<Edges>,
) -> Result<()> {
    stored
        .within(connector)?
        .for_each(|edge, EdgeLinks { after, .. }| found.push(edge, EdgeLinks { before: after, after }))
}

/// This worker's share of all stored edges, as a change from nothing.
pub(super) fn own_edges(worker: &Worker, stored: &Relations) -> Result<OwnEdges> {
    let (edges, mut own) = (stored.edges(), Writer::<Edges>::new(&worker.workspace));
    let mut edges = edges.reader();
    for part in worker.share_of(0..=u8::MAX) {
        worker.poll()?;
        edges.within(&[part][..])?.for_each(|edge, links| own.push(edge, links))?;
    }
    own.finish()
}
