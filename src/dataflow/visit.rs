//! The first steps alone, for questions that list the links which some rules keep, and count nothing.

use std::sync::Arc;

use super::mapping::{CaptureInput, OwnFiles};
use super::read::{self, Sink};
use super::revisits::{self, Revisits};
use super::{CaptureChange, history, newest, runtime};
use crate::capture::{Capture, Extra};
use crate::common::{Counter, Result, Workspace};
use crate::input::{InputOptions, Source};
use crate::method::{LinkSink, Rules, Selected, Selector};
use crate::relation::Relation;
use crate::summary::Summary;

/// Takes one worker's share of the captures.
pub(crate) trait Visitor: LinkSink + Send {
    /// Whether captures are to hold their text. None is then passed over for a newer one.
    const READS_TEXT: bool = false;

    /// Whether links are to have their anchor text and their `rel`.
    fn reads_anchors(&self) -> bool {
        false
    }

    /// Takes a capture. Calling `select` gives the visitor the links that are kept.
    fn visit(&mut self, capture: &Capture, select: impl FnOnce(&mut Self)) -> Result<()>;
}

pub(crate) struct Visited<V> {
    pub visitors: Vec<V>,
    pub selected: Selected,
    pub summary: Summary,
}

/// Goes through the captures of some files, with a visitor for each worker.
pub(crate) fn visit<V: Visitor>(
    rules: &Arc<Rules>,
    reads_links: bool,
    (arriving, options): (&[Source], &InputOptions),
    workspace: &Workspace,
    visitor: impl Fn() -> V + Sync,
) -> Result<Visited<V>> {
    let kinds = rules
        .kinds_needed(reads_links)
        .with(Extra::Anchors, visitor().reads_anchors())
        .with_text(V::READS_TEXT);
    let change = &CaptureChange::of((arriving, options));
    let shares = runtime::run(workspace, |worker| {
        let (mut visitor, mut selector) = (visitor(), Selector::new(rules, reads_links));
        let mut take = |capture: &mut Capture, copies| {
            (0..copies).try_for_each(|_| visitor.visit(capture, |visitor| selector.select(capture, visitor)))
        };
        let (reports, superseded) = if rules.keeps_only_latest() && !V::READS_TEXT {
            let operator = history::operator(worker, kinds);
            let reports =
                read::captures(worker, change, kinds, |captures, probe| operator.connect(&captures, probe))?;
            (
                reports,
                newest::changes(
                    worker,
                    &Relation::default(),
                    &operator.into_relation()?,
                    rules,
                    reads_links,
                    take,
                )?,
            )
        } else {
            let (files, revisits) = (OwnFiles::open(worker, arriving, None)?, Revisits::new(worker, kinds));
            let mut held = CaptureInput::new(worker, |captures, probe| revisits.connect(&captures, probe));
            let mut sink = Sink(|capture: &mut Capture| match capture.awaits_original() {
                true => held.push(capture, 1),
                false => worker.check().and_then(|()| take(capture, 1)),
            });
            files.unread.read(options, kinds, workspace, &mut sink)?;
            held.finish()?;
            let reports = read::reports(worker, &files, arriving, kinds)?;
            revisits
                .find_originals(&change.searched())?
                .into_iter()
                .try_for_each(|found| revisits::resolve(worker, &found, &mut take))?;
            (reports, 0)
        };
        selector.selected.tally.add(Counter::Superseded, superseded.unsigned_abs());
        Ok((visitor, selector.selected, reports))
    })?;
    let (mut visitors, mut selected, mut reports) = (Vec::new(), Selected::new(rules), Vec::new());
    for (visitor, own, found) in shares {
        visitors.push(visitor);
        selected.absorb(&own);
        reports.extend(found);
    }
    let summary = Summary::new(reports, options, reads_links);
    if reads_links {
        summary.require_links()?;
    }
    Ok(Visited { visitors, selected, summary })
}
