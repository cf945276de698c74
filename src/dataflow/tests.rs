//! Rounds of random insertions and removals, against a plain recount.

use std::collections::BTreeMap;

use super::*;

fn apply<K: Ord>(result: &mut BTreeMap<K, Weight>, changes: impl IntoIterator<Item = (K, Weight)>) {
    for (key, change) in changes {
        result.entry(key).or_default().plus_equals(&change);
    }
    result.retain(|_, sum| *sum != Weight::default());
}

/// Changes some counts, never to below zero, and returns the changes.
fn mutate(random: &mut fastrand::Rng, counts: &mut BTreeMap<(Id, Id), i64>) -> Vec<((Id, Id), i64)> {
    let mut change = |_| {
        let key = (random.u32(..5), random.u32(..6));
        let count = counts.entry(key).or_default();
        let change = random.i64(-*count..=2);
        *count += change;
        (key, change)
    };
    (0..8).map(&mut change).collect()
}

#[test]
fn fold_follows_a_recount() {
    for drop_duplicates in [true, false] {
        let mut random = fastrand::Rng::with_seed(6);
        let (mut copies, mut result) = (BTreeMap::new(), BTreeMap::new());
        for _ in 0..200 {
            let update = |time| {
                move |((row, item), change): ((Id, Id), i64)| ((row, (u64::from(item), 0)), time, change)
            };
            let mut updates: Vec<_> = copies.clone().into_iter().map(update(BEFORE)).collect();
            updates.extend(mutate(&mut random, &mut copies).into_iter().map(update(NOW)));
            let changes = run(|scope| fold(feed(scope, updates), drop_duplicates));
            apply(&mut result, changes.into_iter().map(|(row, links)| (row, Weight { links, present: 0 })));

            let mut expected = BTreeMap::new();
            let links = |copies: i64| if drop_duplicates { copies.min(1) } else { copies };
            apply(
                &mut expected,
                copies.iter().map(|(&(row, _), &copies)| (row, Weight { links: links(copies), present: 0 })),
            );
            assert_eq!(result, expected);
        }
    }
}

#[test]
fn a_negative_count_is_no_link() {
    assert_eq!(run(|scope| fold(feed(scope, vec![((0, (0, 0)), NOW, -1)]), true)), []);
}

#[test]
fn pairs_follow_a_recount() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut edges, mut result) = (BTreeMap::new(), BTreeMap::new());
    for _ in 0..200 {
        let before = edges.clone();
        mutate(&mut random, &mut edges);
        let weighted = |weight: fn(i64, i64) -> Weight| {
            let edges = edges
                .iter()
                .map(|(edge, &after)| (*edge, NOW, weight(*before.get(edge).unwrap_or(&0), after)));
            edges.collect::<Vec<_>>()
        };
        let changes = run(|scope| {
            let side =
                |whole| Side { whole: feed(scope, whole), change: feed(scope, weighted(Weight::change)) };
            let (a, b) = (
                weighted(|before, _| Weight::change(0, before)),
                weighted(|_, after| Weight::change(0, after)),
            );
            pairs(side(a), side(b), |a, b| (a < b).then_some((a, b)))
        });
        apply(&mut result, changes);

        let mut expected = BTreeMap::new();
        for (&(connector, a), &m) in &edges {
            let later = edges.iter().filter(|&(&(other, b), &n)| other == connector && a < b && m * n > 0);
            apply(&mut expected, later.map(|(&(_, b), &n)| ((a, b), Weight { links: m * n, present: 1 })));
        }
        assert_eq!(result, expected);
    }
}
