//! All pages and the links between them, in memory, for questions that follow paths.

use foldhash::HashMap;

use super::family::{Family, UNIT, Value, Values};
use crate::dataflow::Id;
use crate::engine::{Relation, Relations};
use crate::runs::Merge;
use crate::{Metric, Result};

/// Pages that were never captured have no links and no scores, and are not in it.
pub(crate) struct PageGraph {
    /// In order of name.
    pub pages: Vec<Page>,
}

pub(crate) struct Page {
    /// `[period] page`.
    pub(super) name: String,
    pub(super) values: Values,
    /// `None` for a page that is known only from a list of links.
    pub bytes: Option<i64>,
    /// In order, without the page itself.
    pub children: Vec<Id>,
}

impl Page {
    pub fn score(&self, metric: Metric) -> Option<f64> {
        self.values[Value::Score(metric).index()].map(|score| score as f64 / UNIT)
    }
}

impl PageGraph {
    pub fn new(relations: &Relations) -> Result<PageGraph> {
        let mut pages = Vec::new();
        Family::for_each(&relations[Relation::Families], |name, family| {
            let values = family.own();
            pages.push(Page {
                name: name.to_owned(),
                values,
                bytes: values[Value::Captured.index()],
                children: Vec::new(),
            });
            Ok(())
        })?;
        let ids: HashMap<Vec<u8>, Id> =
            pages.iter().map(|page| page.name.clone().into_bytes()).zip(0..).collect();
        let mut links = Merge::new(&relations[Relation::Rows]);
        while let Some((key, _)) = links.next()? {
            let mut tabs = memchr::memrchr_iter(b'\t', &key[1..]).map(|tab| tab + 2);
            let (parent_start, child_start) = (tabs.next().unwrap_or(key.len()), tabs.next().unwrap_or(1));
            let parent = [&key[1..child_start], &key[parent_start..]].concat();
            if let Some((&parent, &child)) =
                ids.get(&parent).zip(ids.get(&key[1..parent_start - 1])).filter(|(one, other)| one != other)
            {
                pages[parent as usize].children.push(child);
            }
        }
        pages.iter_mut().for_each(|page| page.children.sort_unstable());
        Ok(PageGraph { pages })
    }

    pub fn page(&self, id: Id) -> &Page {
        &self.pages[id as usize]
    }

    pub fn find(&self, name: &str) -> Option<Id> {
        self.pages.binary_search_by(|page| page.name.as_str().cmp(name)).ok().map(|at| at as Id)
    }
}
