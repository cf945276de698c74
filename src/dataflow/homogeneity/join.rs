//! Joins children's values with the links to them, a batch at a time.

use super::Families;
use super::family::{FamilyValue, PageValues, VALUES, ValueSum};
use crate::common::{NameTable, Result, Workspace};
use crate::dataflow::runtime::consolidate;
use crate::dataflow::runtime::local::{self, Collection, Delta, Id, NOW};
use crate::relation::{Relation, Sorter};

/// Sums add up over any split of the links, and this many stay in a core's cache.
const LINKS_IN_BATCH: usize = if cfg!(test) { 5 } else { 1 << 14 };

/// The change in each `(parent, value)`, from `(child, value)` and `(child, parent)`.
///
/// With the values from before the update and the links from after it, the change is Δvalues * links + values * Δlinks.
/// So stored values are never joined with stored links.
fn sums_of_children<'scope>(
    [values, changed_values]: [Collection<'scope, (Id, Id), ValueSum>; 2],
    [links, changed_links]: [Collection<'scope, (Id, Id)>; 2],
) -> Collection<'scope, (Id, Id), ValueSum> {
    let join = |values: Collection<'scope, (Id, Id), ValueSum>, links| {
        values.join_map(links, |_, &value, &parent| (parent, value))
    };
    consolidate(join(changed_values, links).concat(join(values, changed_links)))
}

pub(super) struct Join {
    families: Sorter<Families>,
    /// The current child's values before and after, and its id if they are in this batch.
    child: ([PageValues; 2], Option<Id>),
    batch: JoinBatch,
    name: Vec<u8>,
}

#[derive(Default)]
struct JoinBatch {
    children: Id,
    parents: NameTable,
    /// `(child, value)`: as before the update, and the change.
    values: [Vec<Delta<(Id, Id), ValueSum>>; 2],
    /// `(child, parent)`: as after the update, and the change.
    links: [Vec<Delta<(Id, Id)>>; 2],
}

impl Join {
    pub fn new(workspace: &Workspace) -> Join {
        Join {
            families: Sorter::new(workspace),
            child: ([[None; VALUES]; 2], None),
            batch: JoinBatch::default(),
            name: Vec::new(),
        }
    }

    /// Notes the change in a page's own values.
    pub fn own(&mut self, page: &[u8], before: &PageValues, after: &PageValues) -> Result<()> {
        (0..VALUES).filter(|&value| before[value] != after[value]).try_for_each(|value| {
            self.families.push(
                FamilyValue { page, value, is_of_children: false },
                ValueSum::change(before[value], after[value]),
            )
        })
    }

    /// The child of the links that follow.
    pub fn child(&mut self, before: PageValues, after: PageValues) {
        self.child = ([before, after], None);
    }

    /// A link as it is after the update, or the change in it. The parent's name comes in two pieces.
    pub fn link(&mut self, parent: [&[u8]; 2], copies: i64, is_change: bool) -> Result<()> {
        let (batch, ([before, after], child)) = (&mut self.batch, &mut self.child);
        let child = *child.get_or_insert_with(|| {
            batch.children += 1;
            for value in 0..VALUES {
                let weights =
                    [ValueSum::change(None, before[value]), ValueSum::change(before[value], after[value])];
                for (deltas, weight) in batch.values.iter_mut().zip(weights) {
                    deltas.extend((weight != ValueSum::default()).then_some((
                        (batch.children, value as Id),
                        NOW,
                        weight,
                    )));
                }
            }
            batch.children
        });
        self.name.clear();
        parent.iter().for_each(|piece| self.name.extend_from_slice(piece));
        batch.links[usize::from(is_change)].push(((child, batch.parents.id(&self.name)), NOW, copies));
        if batch.links[0].len() + batch.links[1].len() >= LINKS_IN_BATCH { self.run() } else { Ok(()) }
    }

    fn run(&mut self) -> Result<()> {
        let JoinBatch { parents, values, links, .. } = std::mem::take(&mut self.batch);
        self.child.1 = None;
        let sums = local::run(|scope| {
            sums_of_children(
                values.map(|deltas| local::collection(scope, deltas)),
                links.map(|deltas| local::collection(scope, deltas)),
            )
        });
        sums.into_iter().try_for_each(|((parent, value), sum)| {
            self.families.push(
                FamilyValue { page: parents.name(parent), value: value as usize, is_of_children: true },
                sum,
            )
        })
    }

    pub fn finish(mut self) -> Result<Relation<Families>> {
        self.run()?;
        self.families.finish()
    }
}
