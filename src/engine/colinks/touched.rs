//! Looks up the old edges of the connectors that an update touches, and no others.
//!
//! A stored edge, and a change to one, has its links at `AFTER`. An old edge is returned with them at `BEFORE`
//! too, so that its sum with its change holds the links before and after.

use super::connectors::key_of;
use super::nodes::Nodes;
use crate::Result;
use crate::engine::{Relation, Relations};
use crate::runs::{Merge, Run, RunWriter};
use crate::workspace::Workspace;

/// Of the connectors whose edges change.
pub(super) fn by_edges(changes: &Run, old: &Relations, workspace: &Workspace) -> Result<Run> {
    let parts = workspace.map((0..=u8::MAX).filter(|_| !old[Relation::Rows].is_empty()), |part| {
        let (mut changes, mut old) = (Merge::new([changes]), Merge::new(&old[Relation::Rows]));
        let (mut found, mut connector) = (workspace.run_writer(), Vec::new());
        changes.within(&[part])?;
        while let Some((edge, _)) = changes.next()? {
            if key_of(edge) != connector {
                key_of(edge).clone_into(&mut connector);
                copy_edges(&connector, &mut old, &mut found)?;
            }
        }
        found.finish()
    });
    parts.map(Run::concat)
}

/// Of the other connectors that have a node which starts or stops being kept.
pub(super) fn by_nodes(nodes: &Nodes, changes: &Run, old: &Relations, workspace: &Workspace) -> Result<Run> {
    let (mut backlinks, mut connectors) = (Merge::new(&old[Relation::Backlinks]), workspace.sorter());
    for node in nodes.changed() {
        backlinks.within(&[node, &b"\t"[..]].concat())?;
        while let Some((key, _)) = backlinks.next()? {
            connectors.push([1, 0], |connector| connector.extend(&key[node.len() + 1..]))?;
        }
    }
    let (connectors, mut found) = (connectors.finish()?, workspace.run_writer());
    let (mut connectors, mut changes) = (Merge::new(&connectors), Merge::new([changes]));
    let mut old = Merge::new(&old[Relation::Rows]);
    while let Some((connector, _)) = connectors.next()? {
        changes.within(connector)?;
        if changes.next()?.is_none() {
            copy_edges(connector, &mut old, &mut found)?;
        }
    }
    found.finish()
}

fn copy_edges(connector: &[u8], old: &mut Merge<'_>, found: &mut RunWriter<'_>) -> Result<()> {
    old.within(connector)?;
    while let Some((edge, [_, links])) = old.next()? {
        found.push(edge, [links; 2])?;
    }
    Ok(())
}
