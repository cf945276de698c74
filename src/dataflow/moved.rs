//! Finds the stored captures whose links a change in the states of pages moves, keeps or drops.

use std::sync::Arc;

use super::history::{self, History};
use super::index::Lookup;
use super::runtime::Worker;
use super::{State, newest};
use crate::capture::Capture;
use crate::common::{NameTable, Result};
use crate::method::Rules;
use crate::relation::{Relation, Sorter, Untyped, Writer};
use crate::segment::{Level, Segmenter, Segments};

/// The pages that the rules treat otherwise than before, and where in the index they and the links to them are.
pub(super) struct MovedPages {
    pages: NameTable,
    lookup: Lookup,
}

impl MovedPages {
    /// `None` unless this is a change to a store, and the rules have states.
    pub fn find(worker: &Worker, rules: &Rules, stored: &State) -> Result<Option<Arc<MovedPages>>> {
        let Some((now, earlier)) = rules.states.as_ref().zip(rules.earlier_states.as_ref()) else {
            return Ok(None);
        };
        let find = || {
            let pages = now.moved_since(earlier, &rules.given.target_status);
            let names = (0..pages.len() as u32).map(|id| pages.text(id));
            let lookup = Lookup::of_links_to(
                names,
                &stored.index,
                rules.given.segments.unwrapping(),
                &worker.workspace,
            )?;
            Ok(MovedPages { pages, lookup })
        };
        worker.once(find).map(Some)
    }

    /// Gives `take` this worker's share of the counted captures that are of a moved page or link to one.
    pub fn for_each_counted(
        &self,
        worker: &Worker,
        history: &Relation<History>,
        rules: &Rules,
        reads_links: bool,
        mut take: impl FnMut(&mut Capture, i64) -> Result<()>,
    ) -> Result<()> {
        if !rules.keeps_only_latest() {
            return self.for_each(worker, rules, take);
        }
        // Which of a page's captures count is known only from its whole history.
        let (mut pages, mut page) = (Sorter::<Untyped>::new(&worker.workspace), Segments::default());
        let (plain, mut key) = (Segmenter::as_written(), Vec::new());
        self.for_each(worker, rules, |capture, _| {
            let Ok(()) = plain.cut_page(&capture.url, &mut page) else { return Ok(()) };
            history::start_key(page.get(Level::Page), worker.parts, &mut key);
            pages.push(&key, [1, 0])
        })?;
        let (mut reader, mut found) = (history.reader(), Writer::new(&worker.workspace));
        pages
            .finish()?
            .for_each(|page, _| reader.within(page)?.for_each(|key, copies| found.push(key, copies)))?;
        newest::changes(worker, &Relation::default(), &found.finish()?, rules, reads_links, &mut take)
            .map(drop)
    }

    fn for_each(
        &self,
        worker: &Worker,
        rules: &Rules,
        mut take: impl FnMut(&mut Capture, i64) -> Result<()>,
    ) -> Result<()> {
        let (unfolded, mut source, mut target) =
            (rules.segmenter.unfolded(), Segments::default(), Segments::default());
        let has_moved = |url: &Segments| self.pages.find(url.get(Level::Page).as_bytes()).is_some();
        self.lookup.for_each(worker, |capture, copies| {
            let Ok(()) = unfolded.cut_page(&capture.url, &mut source) else { return Ok(()) };
            let base = capture.base_of_links(&source);
            let is_touched = has_moved(&source)
                || capture.links().any(|link| {
                    unfolded.cut_link(link.href, base.as_ref(), &source, &mut target).is_ok()
                        && has_moved(&target)
                });
            if is_touched { take(capture, copies) } else { Ok(()) }
        })
    }
}
