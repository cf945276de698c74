//! Runs against a plain map.

use std::collections::BTreeMap;

use super::*;

fn random_key(random: &mut fastrand::Rng) -> Vec<u8> {
    (0..random.usize(..9)).map(|_| random.u8(..4)).collect()
}

#[test]
fn sums_lookups_and_ranges_equal_those_of_a_map() {
    let mut random = fastrand::Rng::with_seed(8);
    let spool = Spool::temporary(50_000, &std::env::temp_dir());
    let (mut sorter, mut expected) = (Sorter::new(&spool, 100_000), BTreeMap::<Vec<u8>, i64>::new());
    for _ in 0..60_000 {
        let (key, change) = (random_key(&mut random), random.i64(-1..=1));
        sorter.push([change, 0], |keys| keys.extend(&key)).unwrap();
        *expected.entry(key).or_default() += change;
    }
    expected.retain(|_, sum| *sum != 0);
    let mut runs = sorter.finish().unwrap();
    for (run, kind) in runs.iter_mut().zip([Blocks::ForLookups, Blocks::Compressed]) {
        let (mut entries, mut rewritten) = (Merge::new([&*run]), RunWriter::new(&spool, kind));
        while let Some((key, counts)) = entries.next().unwrap() {
            rewritten.push(key, counts).unwrap();
        }
        *run = rewritten.finish().unwrap();
    }

    let (mut found, all) = (Vec::new(), runs.iter().collect::<Vec<_>>());
    assert!(ranges(&all).len() > 1);
    for range in ranges(&all) {
        let collect = |key: &[u8], [sum, _]: Counts| {
            found.push((key.to_vec(), sum));
            Ok(())
        };
        range.for_each(collect).unwrap();
    }
    assert!(found.into_iter().eq(expected.clone()));

    let mut merge = Merge::new(&runs);
    for round in 0..100 {
        let mut keys: Vec<_> = (0..20).map(|_| random_key(&mut random)).collect();
        if round % 2 == 0 {
            keys.sort();
        }
        for key in keys {
            if random.bool() {
                assert_eq!(merge.get(&key).unwrap()[0], expected.get(&key).copied().unwrap_or(0));
                continue;
            }
            merge.within(&key).unwrap();
            let mut within = expected.range(key.clone()..).take_while(|(found, _)| found.starts_with(&key));
            for _ in 0..5 {
                assert_eq!(merge.next().unwrap(), within.next().map(|(key, &sum)| (&key[..], [sum, 0])));
            }
        }
    }
}
