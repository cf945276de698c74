//! Runs children's values and the links to them through `dataflow::pairs`, a batch at a time.

use foldhash::HashMap;

use super::family::{VALUES, Values, write_key};
use crate::Result;
use crate::dataflow::{self, Id, NOW, Side, Update, Weight};
use crate::runs::{Run, Sorter};
use crate::workspace::Workspace;

/// Sums add up over any split of the links, and this many stay in a core's cache.
const LINKS_IN_BATCH: usize = if cfg!(test) { 5 } else { 1 << 14 };

type Updates = Vec<Update<(Id, Id), Weight>>;

pub(super) struct Join<'a> {
    families: Sorter<'a>,
    /// The current child's values before and after, and its id if they are in this batch.
    child: ([Values; 2], Option<Id>),
    batch: Batch,
    name: Vec<u8>,
}

#[derive(Default)]
struct Batch {
    children: Id,
    parents: HashMap<Vec<u8>, Id>,
    /// `(child, value)`: as before the update, and the change.
    values: [Updates; 2],
    /// `(child, parent)`: as after the update, and the change.
    links: [Updates; 2],
}

fn change(before: Option<i64>, after: Option<i64>) -> Weight {
    Weight {
        links: after.unwrap_or(0) - before.unwrap_or(0),
        present: i64::from(after.is_some()) - i64::from(before.is_some()),
    }
}

impl<'a> Join<'a> {
    pub fn new(workspace: &'a Workspace) -> Join<'a> {
        Join {
            families: workspace.sorter(),
            child: ([[None; VALUES]; 2], None),
            batch: Batch::default(),
            name: Vec::new(),
        }
    }

    /// Notes the change in a page's own values.
    pub fn own(&mut self, name: &[u8], before: &Values, after: &Values) -> Result<()> {
        (0..VALUES).filter(|&value| before[value] != after[value]).try_for_each(|value| {
            let Weight { links, present } = change(before[value], after[value]);
            self.families.push([present, links], |key| write_key(name, value, false, key))
        })
    }

    /// The child of the links that follow.
    pub fn child(&mut self, before: Values, after: Values) {
        self.child = ([before, after], None);
    }

    /// A link as it is after the update, or the change in it. The parent's name comes in two pieces.
    pub fn link(&mut self, parent: [&[u8]; 2], copies: i64, is_change: bool) -> Result<()> {
        let (batch, ([before, after], child)) = (&mut self.batch, &mut self.child);
        let child = *child.get_or_insert_with(|| {
            batch.children += 1;
            for value in 0..VALUES {
                for (updates, weight) in batch
                    .values
                    .iter_mut()
                    .zip([change(None, before[value]), change(before[value], after[value])])
                {
                    updates.extend((weight != Weight::default()).then_some((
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
        let next = batch.parents.len() as Id;
        let parent = batch
            .parents
            .get(&self.name)
            .copied()
            .unwrap_or_else(|| *batch.parents.entry(self.name.clone()).or_insert(next));
        batch.links[usize::from(is_change)].push((
            (child, parent),
            NOW,
            Weight { links: copies, present: copies },
        ));
        if batch.links[0].len() + batch.links[1].len() >= LINKS_IN_BATCH { self.run() } else { Ok(()) }
    }

    fn run(&mut self) -> Result<()> {
        let Batch { parents, values, links, .. } = std::mem::take(&mut self.batch);
        self.child.1 = None;
        let sums = dataflow::run(|scope| {
            let side = |[whole, change]: [Updates; 2]| Side {
                whole: dataflow::feed(scope, whole),
                change: dataflow::feed(scope, change),
            };
            dataflow::pairs(side(values), side(links), |value, parent| Some((parent, value)))
        });
        let mut names = vec![&[][..]; parents.len()];
        parents.iter().for_each(|(name, &id)| names[id as usize] = name);
        sums.into_iter().try_for_each(|((parent, value), sum)| {
            self.families.push([sum.present, sum.links], |key| {
                write_key(names[parent as usize], value as usize, true, key)
            })
        })
    }

    pub fn finish(mut self) -> Result<Vec<Run>> {
        self.run()?;
        self.families.finish()
    }
}
