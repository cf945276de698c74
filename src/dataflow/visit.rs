//! The first steps alone, for questions that list the links which some rules keep, and count nothing.

use std::sync::Arc;

use super::read::{self, Sink};
use super::{CaptureChange, history, newest, runtime};
use crate::capture::{Capture, Kinds, LinkKind};
use crate::common::{Counter, Result, Workspace};
use crate::input::{InputOptions, Source};
use crate::method::{LinkSink, Rules, Selected, Selector};
use crate::relation::Relation;
use crate::summary::Summary;

/// Takes one worker's share of the captures.
pub(crate) trait Visitor: LinkSink + Send {
    /// Whether captures are to hold their text. None is then passed over for a newer one.
    const READS_TEXT: bool = false;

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
    (rules, reads_links): (&Arc<Rules>, bool),
    (arriving, options): (&[Source], &InputOptions),
    workspace: &Workspace,
    visitor: impl Fn() -> V + Sync,
) -> Result<Visited<V>> {
    let kinds = Kinds::from_iter(LinkKind::ALL.into_iter().filter(|&kind| rules.needs(kind, reads_links)));
    let shares = runtime::run(workspace, None, |worker| {
        let (mut visitor, mut selector) = (visitor(), Selector::new(rules, reads_links));
        let mut take =
            |capture: &mut Capture| visitor.visit(capture, |visitor| selector.select(capture, visitor));
        let (reports, superseded) = match history::operator(worker, [(&**rules, reads_links)].into_iter()) {
            Some(operator) if !V::READS_TEXT => {
                let captures = CaptureChange { arriving, leaving: &[], options };
                let reports = read::captures(worker, &captures, kinds, |captures, probe| {
                    operator.connect(&captures, probe)
                })?;
                let each = |capture: &mut Capture, copies| (0..copies).try_for_each(|_| take(capture));
                (
                    reports,
                    newest::changes(
                        worker,
                        &Relation::default(),
                        &operator.into_relation()?,
                        (rules, reads_links),
                        each,
                    )?,
                )
            }
            _ => {
                let files = read::open(worker, arriving)?;
                let mut sink = Sink(|capture: &mut Capture| worker.check().and_then(|()| take(capture)));
                files.1.read(options, kinds.with_text(V::READS_TEXT), workspace, &mut sink)?;
                worker.all(())?;
                (read::reports(worker, &files)?, 0)
            }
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
