//! Joins children's values with the links to them, a batch at a time.

use crate::dataflow::sides::BeforeAndAfter;
use timely::dataflow::Scope;

use super::Families;
use super::family::{FamilyValue, PageValues, VALUES, ValueSum};
use crate::common::{NameTable, Result, Workspace};
use crate::dataflow::runtime::consolidate;
use crate::dataflow::runtime::local::{self, Collection, Delta, Epoch, Id, NOW};
use crate::relation::{Relation, Sorter};

/// Sums add up over any split of the links, and this many stay in a core's cache.
const LINKS_IN_BATCH: usize = if cfg!(test) { 5 } else { 1 << 14 };

/// The change in each `(parent, value)`, from `(child, value)` and `(child, parent)`.
///
/// With the values from before the update and the links from after it, the change is Δvalues * links + values * Δlinks.
/// So stored values are never joined with stored links.
fn sums_of_children(scope: Scope<'_, Epoch>, deltas: Deltas) -> Collection<'_, (Id, Id), ValueSum> {
    let (values, changed_values) =
        (local::collection(scope, deltas.values), local::collection(scope, deltas.changed_values));
    let (links, changed_links) =
        (local::collection(scope, deltas.links), local::collection(scope, deltas.changed_links));
    consolidate(join(changed_values, links).concat(join(values, changed_links)))
}

fn join<'scope>(
    values: Collection<'scope, (Id, Id), ValueSum>,
    links: Collection<'scope, (Id, Id)>,
) -> Collection<'scope, (Id, Id), ValueSum> {
    values.join_map(links, |_, &value, &parent| (parent, value))
}
pub(super) struct Join {
    families: Sorter<Families>,
    /// The current child's values, and its id if they are in this batch.
    child: BeforeAndAfter<PageValues>,
    child_id: Option<Id>,
    batch: JoinBatch,
    name: Vec<u8>,
}

#[derive(Default)]
struct JoinBatch {
    children: Id,
    parents: NameTable,
    deltas: Deltas,
}

#[derive(Default)]
struct Deltas {
    /// `(child, value)`, as before the update.
    values: Vec<Delta<(Id, Id), ValueSum>>,
    changed_values: Vec<Delta<(Id, Id), ValueSum>>,
    /// `(child, parent)`, as after the update.
    links: Vec<Delta<(Id, Id)>>,
    changed_links: Vec<Delta<(Id, Id)>>,
}

impl Join {
    pub fn new(workspace: &Workspace) -> Join {
        Join {
            families: Sorter::new(workspace),
            child: BeforeAndAfter::default(),
            child_id: None,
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
        (self.child, self.child_id) = (BeforeAndAfter { before, after }, None);
    }

    /// A link as it is after the update, or the change in it. The parent's name comes in two pieces.
    pub fn link(&mut self, parent: [&[u8]; 2], copies: i64, is_change: bool) -> Result<()> {
        let (JoinBatch { children, parents, deltas }, BeforeAndAfter { before, after }) =
            (&mut self.batch, &self.child);
        let child = *self.child_id.get_or_insert_with(|| {
            *children += 1;
            for value in 0..VALUES {
                let delta = |weight| {
                    (weight != ValueSum::default()).then_some(((*children, value as Id), NOW, weight))
                };
                deltas.values.extend(delta(ValueSum::change(None, before[value])));
                deltas.changed_values.extend(delta(ValueSum::change(before[value], after[value])));
            }
            *children
        });
        self.name.clear();
        parent.iter().for_each(|piece| self.name.extend_from_slice(piece));
        let links = if is_change { &mut deltas.changed_links } else { &mut deltas.links };
        links.push(((child, parents.id(&self.name)), NOW, copies));
        if deltas.links.len() + deltas.changed_links.len() >= LINKS_IN_BATCH { self.run() } else { Ok(()) }
    }

    fn run(&mut self) -> Result<()> {
        let JoinBatch { parents, deltas, .. } = std::mem::take(&mut self.batch);
        self.child_id = None;
        let sums = local::run(|scope| sums_of_children(scope, deltas));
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
