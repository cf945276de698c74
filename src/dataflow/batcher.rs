//! Forms differential's batches by radix sort. Its own batcher merges sorted chunks, which took most of a count.

use differential_dataflow::ExchangeData;
use differential_dataflow::batcher::{Batcher, Extract};
use differential_dataflow::consolidation::consolidate_updates;
use differential_dataflow::difference::Semigroup;
use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::Builder;
use differential_dataflow::trace::implementations::{KeyBuilder, KeySpine};
use timely::progress::frontier::{Antichain, AntichainRef};

use super::{Collection, Id, Item, Time, Update};

/// Duplicates are merged once this many updates have come beyond twice those that the last merge left.
const FRESH: usize = if cfg!(test) { 4 } else { 1 << 17 };

pub(super) trait Key: ExchangeData + std::hash::Hash {
    /// A number that never falls as the key rises.
    fn prefix(&self) -> u64;
}

impl Key for Id {
    fn prefix(&self) -> u64 {
        u64::from(*self)
    }
}

impl Key for (Id, Id) {
    fn prefix(&self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.1)
    }
}

impl Key for (Id, Item) {
    fn prefix(&self) -> u64 {
        u64::from(self.0) << 16 | self.1.0 >> 48
    }
}

/// Differential's `arrange_by_self`.
pub(super) fn arrange<K: Key, R: ExchangeData + Semigroup>(
    collection: Collection<'_, K, R>,
) -> Arranged<'_, TraceAgent<KeySpine<K, Time, R>>> {
    let batcher = |_, _| RadixBatcher { updates: Vec::new(), merged: 0, lower: Antichain::new() };
    collection.map(|key| (key, ())).arrange_named("Arrange", batcher)
}

/// Differential's `consolidate`.
pub(super) fn consolidate<K: Key, R: ExchangeData + Semigroup>(
    collection: Collection<'_, K, R>,
) -> Collection<'_, K, R> {
    arrange(collection).as_collection(|key, ()| key.clone())
}

struct RadixBatcher<K, R> {
    updates: Vec<Update<(K, ()), R>>,
    merged: usize,
    lower: Antichain<Time>,
}

impl<K: Key, R: Semigroup> RadixBatcher<K, R> {
    fn merge(&mut self) {
        let prefix = |((key, ()), ..): &Update<(K, ()), R>| key.prefix();
        let order =
            |one: &Update<(K, ()), R>, other: &Update<(K, ()), R>| (&one.0, one.1).cmp(&(&other.0, other.1));
        if !self.updates.is_sorted_by_key(prefix) {
            radsort::sort_by_key(&mut self.updates, prefix);
        }
        if !self.updates.is_sorted_by(|one, other| order(one, other).is_le()) {
            let ties = self.updates.chunk_by_mut(|one, other| prefix(one) == prefix(other));
            ties.for_each(|tied| tied.sort_unstable_by(order));
        }
        // This sorts too, but takes only one pass over what is in order.
        consolidate_updates(&mut self.updates);
        self.merged = self.updates.len();
    }
}

impl<K: Key, R: ExchangeData + Semigroup> Batcher<Vec<Update<(K, ()), R>>> for RadixBatcher<K, R> {
    fn insert(&mut self, updates: &mut Vec<Update<(K, ()), R>>) {
        self.updates.append(updates);
        if self.updates.len() >= 2 * self.merged + FRESH {
            self.merge();
        }
    }
}

impl<K: Key, R: ExchangeData + Semigroup> Extract for RadixBatcher<K, R> {
    type Time = Time;
    type Output = <KeyBuilder<K, Time, R> as Builder>::Output;

    fn extract<'a>(
        &'a mut self,
        upper: AntichainRef<'_, Time>,
    ) -> (Option<Self::Output>, AntichainRef<'a, Time>) {
        self.merge();
        let later = self.updates.extract_if(.., |(_, time, _)| upper.less_equal(time)).collect();
        let mut batch = KeyBuilder::<K, Time, R>::default();
        batch.push(&mut std::mem::replace(&mut self.updates, later));
        self.lower = self.updates.iter().map(|&(_, time, _)| time).collect();
        (batch.done(), self.lower.borrow())
    }
}
