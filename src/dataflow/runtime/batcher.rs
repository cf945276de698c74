//! Forms differential's batches by radix sort. Its own batcher merges sorted chunks, which took most of a count.

use std::marker::PhantomData;

use differential_dataflow::ExchangeData;
use differential_dataflow::batcher::merge::Sealer;
use differential_dataflow::batcher::{Batcher, Extract};

use differential_dataflow::difference::Semigroup;
use differential_dataflow::operators::arrange::{Arranged, TraceAgent};

use differential_dataflow::trace::implementations::{KeyBuilder, KeySpine};
use timely::progress::frontier::{Antichain, AntichainRef};

use super::local::{self, Collection, Delta, Epoch, Id};

/// Duplicates are merged once this many updates have come beyond twice those that the last merge left.
const FRESH: usize = if cfg!(test) { 4 } else { 1 << 17 };

pub(crate) trait RadixKey: ExchangeData + std::hash::Hash {
    /// A number that never falls as the key rises.
    fn prefix(&self) -> u32;
}

impl RadixKey for Id {
    fn prefix(&self) -> u32 {
        *self
    }
}

impl RadixKey for (Id, Id) {
    fn prefix(&self) -> u32 {
        self.0
    }
}

impl RadixKey for (Id, (u64, u64)) {
    fn prefix(&self) -> u32 {
        (u64::from(self.0) << 12 | self.1.0 >> 52).try_into().unwrap_or(u32::MAX)
    }
}

impl<K: RadixKey> RadixKey for (K, ()) {
    fn prefix(&self) -> u32 {
        self.0.prefix()
    }
}

/// Differential's `arrange_by_self`.
pub(crate) fn arrange<K: RadixKey, R: ExchangeData + Semigroup>(
    collection: Collection<'_, K, R>,
) -> Arranged<'_, TraceAgent<KeySpine<K, Epoch, R>>> {
    local::map(collection, |key| (key, ()))
        .arrange_named("Arrange", |_, _| RadixBatcher::<_, _, KeyBuilder<K, Epoch, R>>::new())
}

/// Differential's `consolidate`.
pub(crate) fn consolidate<K: RadixKey, R: ExchangeData + Semigroup>(
    collection: Collection<'_, K, R>,
) -> Collection<'_, K, R> {
    arrange(collection).as_collection(|key, ()| key.clone())
}

/// `S` makes a batch of sorted updates.
struct RadixBatcher<K, R, S> {
    updates: Vec<Delta<K, R>>,
    merged: usize,
    lower: Antichain<Epoch>,
    sealer: PhantomData<S>,
}

impl<K: RadixKey, R: Semigroup, S> RadixBatcher<K, R, S> {
    fn new() -> Self {
        RadixBatcher { updates: Vec::new(), merged: 0, lower: Antichain::new(), sealer: PhantomData }
    }

    fn merge(&mut self) {
        let prefix = |(key, ..): &Delta<K, R>| key.prefix();
        let order = |one: &Delta<K, R>, other: &Delta<K, R>| (&one.0, one.1).cmp(&(&other.0, other.1));
        if !self.updates.is_sorted_by_key(prefix) {
            // An update is several times the size of its prefix, so it is moved only once.
            let mut order = Vec::from_iter(self.updates.iter().map(prefix).zip(0u32..));
            radsort::sort_by_key(&mut order, |&(prefix, _)| prefix);
            self.updates = order.iter().map(|&(_, at)| self.updates[at as usize].clone()).collect();
        }
        if !self.updates.is_sorted_by(|one, other| order(one, other).is_le()) {
            let ties = self.updates.chunk_by_mut(|one, other| prefix(one) == prefix(other));
            ties.for_each(|tied| tied.sort_unstable_by(order));
        }
        self.updates.dedup_by(|next, kept| {
            let is_same = order(next, kept).is_eq();
            if is_same {
                kept.2.plus_equals(&next.2);
            }
            is_same
        });
        self.updates.retain(|(.., sum)| !sum.is_zero());
        self.merged = self.updates.len();
    }
}

impl<K: RadixKey, R: Semigroup, S: Sealer<Vec<Delta<K, R>>>> Batcher<Vec<Delta<K, R>>>
    for RadixBatcher<K, R, S>
{
    fn insert(&mut self, updates: &mut Vec<Delta<K, R>>) {
        if self.updates.is_empty() {
            return std::mem::swap(&mut self.updates, updates);
        }
        // A key often follows itself, as the row of each link that an arrangement gives.
        for (key, time, weight) in updates.drain(..) {
            match self.updates.last_mut() {
                Some(last) if last.0 == key && last.1 == time => last.2.plus_equals(&weight),
                _ => self.updates.push((key, time, weight)),
            }
        }
        if self.updates.len() >= 2 * self.merged + FRESH {
            self.merge();
        }
    }
}

impl<K: RadixKey, R: Semigroup, S: Sealer<Vec<Delta<K, R>>>> Extract for RadixBatcher<K, R, S> {
    type Time = Epoch;
    type Output = S::Output;

    fn extract<'a>(
        &'a mut self,
        upper: AntichainRef<'_, Epoch>,
    ) -> (Option<S::Output>, AntichainRef<'a, Epoch>) {
        self.merge();
        let later = match upper.is_empty() {
            true => Vec::new(),
            false => self.updates.extract_if(.., |(_, time, _)| upper.less_equal(time)).collect(),
        };
        let batch = S::seal(&mut vec![std::mem::replace(&mut self.updates, later)]);
        self.lower = self.updates.iter().map(|&(_, time, _)| time).collect();
        (batch, self.lower.borrow())
    }
}
