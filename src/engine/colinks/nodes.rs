//! `--nodes`: the segments of each period that have most connectors.

use foldhash::HashSet;

use super::split_last;
use crate::Result;
use crate::output::rank_prefix;
use crate::runs::{Counts, Merge, Run, Sorter};

/// The nodes that are kept before and after an update; all of them without `--nodes`.
pub(super) struct Nodes(Option<[HashSet<Vec<u8>>; 2]>);

impl Nodes {
    pub fn new(degrees: &[Run], most: Option<usize>) -> Result<Nodes> {
        let Some(most) = most else { return Ok(Nodes(None)) };
        let mut ranks = Sorter::default();
        let mut degrees = Merge::new(degrees)?;
        while let Some((node, [degree, _])) = degrees.next()? {
            ranks.push([1, 0], |key| write_rank(node, degree, key))?;
        }
        Ok(Nodes(Some([HashSet::default(), leaders(Merge::new(&ranks.finish()?)?, most)?])))
    }

    /// 1 if the node is kept and 0 if not, before and after.
    pub fn admission(&self, node: &[u8]) -> Counts {
        self.0.as_ref().map_or([1; 2], |kept| [0, 1].map(|when| kept[when].contains(node).into()))
    }
}

/// A key that sorts by period, then by falling degree, then by name.
fn write_rank(node: &[u8], degree: i64, key: &mut Vec<u8>) {
    let (period, segment) = split_last(node);
    key.push(period.len() as u8);
    key.extend_from_slice(period);
    key.extend_from_slice(&rank_prefix(degree as u64));
    key.extend_from_slice(segment);
}

fn leaders(mut ranks: Merge<'_>, most: usize) -> Result<HashSet<Vec<u8>>> {
    let (mut leaders, mut current, mut taken) = (HashSet::default(), Vec::new(), 0);
    while let Some((key, _)) = ranks.next()? {
        let (period, rest) = key[1..].split_at(key[0].into());
        if period != current {
            (current, taken) = (period.to_vec(), 0);
        }
        if taken < most {
            leaders.insert([period, &rest[size_of::<u64>()..]].concat());
            taken += 1;
        }
    }
    Ok(leaders)
}
