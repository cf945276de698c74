//! Homogeneity: joins the scores of pages with the links that lead to them, and sums them for each parent.
//!
//! The links are the rows that `fold` gives, keyed `[period] child parent`. Scores lie in the same parts.

mod family;
mod generations;
mod graph;
mod join;
mod scores;

pub(crate) use family::{Family, Value};
pub(super) use generations::later_generations;
pub(crate) use graph::PageGraph;
use join::Join;
pub(super) use scores::ScoreSheet;

use super::{Relation, Relations};
use crate::Result;
use crate::runs::{Merge, Run};
use crate::workspace::Workspace;

/// The change in the families that follows from a change in the links and in the scores.
pub(super) fn update(
    links: &Run,
    scores: &[Run],
    old: &Relations,
    workspace: &Workspace,
) -> Result<Vec<Run>> {
    let (old_links, old_scores) = (&old[Relation::Rows], &old[Relation::Scores]);
    let mut joins = workspace.for_each_worker(|| Join::new(workspace));
    workspace.share(&mut joins, 0..=u8::MAX, |join, part| {
        let mut changed = Merge::new(scores.iter().chain([links]));
        let mut scores = [Merge::new(old_scores), Merge::new(old_scores.iter().chain(scores))];
        let mut links = [Merge::new([links]), Merge::new(old_links.iter().chain([links]))];
        let mut child = vec![part];
        while next_child(&mut changed, &mut child)? {
            let [before, after] =
                [scores::latest(&mut scores[0], &child)?, scores::latest(&mut scores[1], &child)?];
            let name = &child[1..child.len() - 1];
            join.own(name, &before, &after)?;
            join.child(before, after);
            let period = &name[..memchr::memrchr(b'\t', name).map_or(0, |tab| tab + 1)];
            // Old links are looked up only if their child's scores change.
            for (is_change, links) in
                [true, false].into_iter().zip(&mut links).take(1 + usize::from(before != after))
            {
                links.within(&child)?;
                while let Some((key, [_, copies])) = links.next()? {
                    let parent = &key[child.len()..];
                    if *parent != name[period.len()..] {
                        join.link([period, parent], copies, is_change)?;
                    }
                }
            }
        }
        Ok(())
    })?;
    Ok(workspace.map(joins, Join::finish)?.into_iter().flatten().collect())
}

/// Moves `child` on to the next one in its part, as the start of its keys up to their last tab.
fn next_child(changed: &mut Merge<'_>, child: &mut Vec<u8>) -> Result<bool> {
    // The byte after a tab is in no key, so this passes all of the last child's.
    if let [_, .., last] = &mut child[..] {
        *last += 1;
    }
    changed.seek(child)?;
    let Some((key, _)) = changed.next()?.filter(|(key, _)| key[0] == child[0]) else { return Ok(false) };
    let text = &key[..memchr::memchr(0, &key[1..]).map_or(key.len(), |zero| zero + 1)];
    text[..memchr::memrchr(b'\t', text).map_or(text.len(), |tab| tab + 1)].clone_into(child);
    Ok(true)
}
