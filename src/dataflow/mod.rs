//! The method, as differential operators. They know nothing of files, names or levels.
//!
//! The engine maps links to segments and deals them into parts. Each part then runs through these
//! operators on a timely worker: [`fold`] drops duplicates and reduces to the reported rows, and
//! [`pairs`] joins those on their connector and counts. Both take removals as well as additions, and
//! both give the change in the result; a batch count is the change from nothing.

mod batcher;
mod part;
#[cfg(test)]
mod tests;
mod weight;

use batcher::{arrange, arrange_by_key, consolidate};
use differential_dataflow::difference::{Multiply, Semigroup};
use differential_dataflow::operators::ThresholdTotal;
use differential_dataflow::operators::join::join_traces;
use differential_dataflow::{AsCollection, ExchangeData, VecCollection};
pub(crate) use part::{Update, feed, run};
use timely::container::{CapacityContainerBuilder, PushInto};
pub(crate) use weight::Weight;

/// Records from before an update are at [`BEFORE`], and the update itself is at [`NOW`].
pub(crate) type Time = u32;
pub(crate) const BEFORE: Time = 0;
pub(crate) const NOW: Time = 1;

pub(crate) type Collection<'scope, D, R = i64> = VecCollection<'scope, Time, D, R>;

/// Stands for a row, a segment or a connector within one part.
pub(crate) type Id = u32;

/// A link cut to X-Y, as a 128-bit hash that also covers its row. Equal items are duplicates.
pub(crate) type Item = (u64, u64);

/// `--recrawl latest`: of each page's captures, given with their times, those that share the newest.
pub(crate) fn newest(captures: Collection<'_, (Id, (i64, Id))>) -> Collection<'_, Id> {
    let kept = captures.reduce(|_page, captures, kept| {
        let present = captures.iter().rev().filter(|(_, copies)| *copies > 0);
        let latest = present.clone().next().map(|((time, _), _)| *time);
        let tied = present.take_while(|((time, _), _)| Some(*time) == latest);
        kept.extend(tied.map(|&(&(_, capture), copies)| (capture, copies)));
    });
    kept.map(|(_, capture)| capture)
}

/// How many links each row stands for, as its multiplicity.
pub(crate) fn fold(links: Collection<'_, (Id, Item)>, drop_duplicates: bool) -> Collection<'_, Id> {
    // Distinct at X-Y. Differential's own `distinct` would take a negative count for a link.
    let remaining = if drop_duplicates {
        arrange(links).threshold_total(|_, &copies| i64::from(copies > 0))
    } else {
        links
    };
    // Reduce to X'-Y', and count.
    consolidate(remaining.map(|(row, _)| row))
}

/// One side of the join: `(connector, segment)`, weighted by the links between them.
pub(crate) struct Side<'scope, R: 'static> {
    pub whole: Collection<'scope, (Id, Id), R>,
    pub change: Collection<'scope, (Id, Id), R>,
}

/// The change in the sum of m(c, a) * m(c, b), for each `a` and `b` that `pair` accepts.
///
/// With `a.whole` from before the update and `b.whole` from after it, the change is Δa * b + a * Δb.
/// So old links are never joined with old.
pub(crate) fn pairs<'scope, R>(
    a: Side<'scope, R>,
    b: Side<'scope, R>,
    pair: impl Fn(Id, Id) -> Option<(Id, Id)> + Copy + 'static,
) -> Collection<'scope, (Id, Id), R>
where
    R: ExchangeData + Semigroup + Multiply<Output = R>,
{
    // Join on the connector, which multiplies the weights.
    let join = |left: Collection<'scope, (Id, Id), R>, right: Collection<'scope, (Id, Id), R>| {
        let (left, right) = (arrange_by_key(left), arrange_by_key(right));
        // As `join_core`, which would also sort each chunk of pairs, to little gain.
        let pairs = join_traces::<_, _, _, _, CapacityContainerBuilder<Vec<_>>>(
            left,
            right,
            "Join",
            move |_, &a, &b, time, m_a: &R, m_b, out| {
                if let Some(pair) = pair(a, b) {
                    out.push_into((pair, time, m_a.clone().multiply(m_b)));
                }
            },
        );
        pairs.as_collection()
    };
    // Count.
    consolidate(join(a.change, b.whole).concat(join(a.whole, b.change)))
}

/// One step of a search from many roots: each `(page, root)` that a link leads to from the frontier, unless it was seen.
pub(crate) fn descend<'scope>(
    frontier: Collection<'scope, (Id, Id)>,
    links: Collection<'scope, (Id, Id)>,
    seen: Collection<'scope, (Id, Id)>,
) -> Collection<'scope, (Id, Id)> {
    let reached =
        frontier.arrange_by_key().join_core(links.arrange_by_key(), |_, &root, &child| Some((child, root)));
    let present = |_: &(Id, Id), &paths: &i64| i64::from(paths > 0);
    reached.threshold_total(present).concat(seen.negate()).threshold_total(present)
}
