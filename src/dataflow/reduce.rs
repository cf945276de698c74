//! Adds up the weights of equal keys. Rows, degrees and the other sums of a count are all made by this step.

use differential_dataflow::ExchangeData;
use differential_dataflow::difference::Semigroup;

use super::runtime::consolidate;
use super::runtime::local::{self, Collection, Delta, Id, NOW};
use crate::common::{NameTable, Result, Workspace};
use crate::relation::{Encode, Relation, Schema, Sorter};

/// Each key once, with the sum of its weights.
pub(super) fn sum<R: ExchangeData + Semigroup>(keys: Collection<'_, Id, R>) -> Collection<'_, Id, R> {
    consolidate(keys)
}

/// Sums values by key into a relation, whatever their order and number.
pub(super) struct Reducer<S: Schema> {
    key: Vec<u8>,
    names: NameTable,
    deltas: Vec<Delta<Id, S::Value>>,
    bytes: usize,
    most_bytes: usize,
    sums: Sorter<S>,
}

impl<S: Schema<Value: ExchangeData + Semigroup>> Reducer<S> {
    pub fn new(workspace: &Workspace) -> Reducer<S> {
        let (key, names, deltas) = Default::default();
        let most_bytes = (workspace.working_for_each() / 8).min(32 << 20);
        Reducer { key, names, deltas, bytes: 0, most_bytes, sums: Sorter::new(workspace) }
    }

    pub fn push(&mut self, key: S::Key<'_>, value: S::Value) -> Result<()> {
        /// The memory that a value takes on its way through differential, at most.
        const VALUE_SIZE: usize = 128;
        self.key.clear();
        key.encode(&mut self.key);
        self.deltas.push((self.names.id(&self.key), NOW, value));
        self.bytes += self.key.len() + VALUE_SIZE;
        if self.bytes >= self.most_bytes { self.run() } else { Ok(()) }
    }

    /// Sums add up over any split of their values, so each batch is reduced apart.
    fn run(&mut self) -> Result<()> {
        let (names, deltas) = (std::mem::take(&mut self.names), std::mem::take(&mut self.deltas));
        self.bytes = 0;
        let sums = if deltas.is_empty() {
            Vec::new()
        } else {
            local::run(|scope| sum(local::collection(scope, deltas)))
        };
        sums.into_iter().try_for_each(|(id, sum)| self.sums.push(S::decode(names.name(id)), sum))
    }

    pub fn finish(mut self) -> Result<Relation<S>> {
        self.run()?;
        self.sums.finish()
    }
}
