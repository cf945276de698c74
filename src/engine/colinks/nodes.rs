//! `--nodes`: the segments of each period that have most connectors.

use foldhash::HashSet;

use super::split_last;
use crate::Result;
use crate::engine::{Relation, Relations};
use crate::output::rank_prefix;
use crate::runs::{Counts, Merge, Run};
use crate::workspace::Workspace;

/// The nodes that are kept before and after an update; all of them without `--nodes`.
pub(super) struct Nodes(Option<[HashSet<Vec<u8>>; 2]>);

impl Nodes {
    /// From the change in degrees. Also returns the change in ranks.
    pub fn new(
        degrees: &[Run],
        old: &Relations,
        most: Option<usize>,
        workspace: &Workspace,
    ) -> Result<(Nodes, Vec<Run>)> {
        let Some(most) = most else { return Ok((Nodes(None), Vec::new())) };
        let (mut changes, mut old_degrees) = (Merge::new(degrees), Merge::new(&old[Relation::Degrees]));
        let mut ranks = workspace.sorter();
        while let Some((node, [change, _])) = changes.next()? {
            let [before, _] = old_degrees.get(node)?;
            for (degree, sign) in
                [(before, -1), (before + change, 1)].into_iter().filter(|(degree, _)| *degree > 0)
            {
                ranks.push([sign, 0], |key| write_rank(node, degree, key))?;
            }
        }
        let (old_ranks, ranks) = (&old[Relation::Ranks], ranks.finish()?);
        let before = leaders(Merge::new(old_ranks), most)?;
        let after = leaders(Merge::new(old_ranks.iter().chain(&ranks)), most)?;
        Ok((Nodes(Some([before, after])), ranks))
    }

    /// 1 if the node is kept and 0 if not, before and after.
    pub fn admission(&self, node: &[u8]) -> Counts {
        self.0.as_ref().map_or([1; 2], |kept| [0, 1].map(|when| kept[when].contains(node).into()))
    }

    /// Those that start or stop being kept.
    pub fn changed(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.0.iter().flat_map(|[before, after]| before.symmetric_difference(after))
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
        let (period, rest) = key.split_at(1 + usize::from(key[0]));
        if period != current {
            (current, taken) = (period.to_vec(), 0);
        }
        leaders.insert([&period[1..], &rest[size_of::<u64>()..]].concat());
        taken += 1;
        if taken == most {
            ranks.seek(&[&current[..], &rank_prefix(0)].concat())?;
        }
    }
    Ok(leaders)
}
