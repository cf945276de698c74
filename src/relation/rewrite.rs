//! Merges the runs of a relation into one.

use std::sync::Mutex;

use super::run::RunWriter;
use super::{BlockStyle, Relation, Run, Schema, TopEntries, Untyped};
use crate::common::{Result, Spool, Workspace, lock};

impl<S: Schema> Relation<S> {
    /// The same entries as one run in `spool`, written by all the workspace's threads. They are also offered to `top_entries`.
    pub fn rewrite(
        &self,
        spool: &Spool,
        style: BlockStyle,
        top_entries: Option<&mut TopEntries>,
        workspace: &Workspace,
    ) -> Result<Run> {
        let (untyped, top_entries) = (self.cast::<Untyped>(), top_entries.map(Mutex::new));
        let pieces = workspace.map(untyped.ranges(), |range| {
            let (mut piece, mut own) = (
                RunWriter::new(spool, style),
                top_entries.as_ref().map(|top_entries| lock(top_entries).for_more()),
            );
            range.reader()?.for_each(|key, numbers| {
                own.iter_mut().for_each(|own| own.offer(key, numbers));
                piece.push(key, numbers)
            })?;
            top_entries.iter().zip(own).for_each(|(top_entries, own)| lock(top_entries).absorb(own));
            piece.finish()
        });
        pieces.map(Run::concat)
    }
}
