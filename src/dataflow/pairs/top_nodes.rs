//! `--nodes`: the segments of each period that have most connectors.

use std::sync::Arc;

use foldhash::HashSet;

use crate::common::Result;
use crate::dataflow::relations::{Copies, Degree, Degrees, EdgeLinks, Node, RankedNode, Ranks, Relations};
use crate::dataflow::runtime::Worker;
use crate::dataflow::sides::BeforeAndAfter;
use crate::relation::{Encode, Relation, Sorter};

#[derive(Default)]
pub(super) struct TopNodes {
    /// The names of the nodes that are kept . Without `--nodes`, all are.
    kept: Option<BeforeAndAfter<HashSet<Vec<u8>>>>,
    pub change_in_ranks: Relation<Ranks>,
}

impl TopNodes {
    /// From the change in degrees that each worker's connectors make.
    pub fn find(
        worker: &Worker,
        degrees: &Relation<Degrees>,
        stored: &Relations,
        most: Option<usize>,
    ) -> Result<Arc<TopNodes>> {
        let Some(most) = most else { return Ok(Arc::default()) };
        let degrees = worker.share(degrees)?;
        worker.once(|| {
            let (mut stored_degrees, mut ranks) =
                (stored.degrees.reader(), Sorter::<Ranks>::new(&worker.workspace));
            degrees.for_each(|node, Degree(change)| {
                let Degree(before) = stored_degrees.get(node)?;
                let mut both =
                    [(before, -1), (before + change, 1)].into_iter().filter(|&(degree, _)| degree > 0);
                both.try_for_each(|(degree, copies)| {
                    ranks.push(RankedNode { node, degree: degree as u64 }, Copies(copies))
                })
            })?;
            let change_in_ranks = ranks.finish()?;
            let kept = BeforeAndAfter {
                before: first(&stored.ranks, most)?,
                after: first(&stored.ranks.plus(&change_in_ranks), most)?,
            };
            Ok(TopNodes { kept: Some(kept), change_in_ranks })
        })
    }

    /// An edge's links, or zero while its node is not kept. `buffer` is for the node's name.
    #[inline]
    pub fn kept_links(&self, node: Node<'_>, links: EdgeLinks, buffer: &mut Vec<u8>) -> EdgeLinks {
        let Some(kept) = &self.kept else { return links };
        buffer.clear();
        node.encode(buffer);
        let (was_kept, is_kept) =
            (i64::from(kept.before.contains(buffer)), i64::from(kept.after.contains(buffer)));
        EdgeLinks { before: links.before * was_kept, after: links.after * is_kept }
    }

    /// The names of those that start or stop being kept.
    pub fn changed(&self) -> impl Iterator<Item = &[u8]> {
        self.kept.iter().flat_map(|kept| kept.before.symmetric_difference(&kept.after)).map(Vec::as_slice)
    }
}

/// The names of the first nodes of each group.
fn first(ranks: &Relation<Ranks>, most: usize) -> Result<HashSet<Vec<u8>>> {
    let (mut ranks, mut names, mut group, mut taken) = (ranks.reader(), HashSet::default(), Vec::new(), 0);
    while let Some((RankedNode { node, .. }, _)) = ranks.next()? {
        if node.group != group {
            (group, taken) = (node.group.to_vec(), 0);
        }
        names.insert(node.name());
        taken += 1;
        if taken == most {
            // No node has a degree of zero, so this passes over the rest of the group.
            ranks.seek(RankedNode { node: Node { group: &group, segment: &[] }, degree: 0 })?;
        }
    }
    Ok(names)
}
