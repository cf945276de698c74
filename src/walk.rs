//! Goes through the links that some rules keep, for commands that list them and count nothing.

use crate::analysis::{LinkSink, Rules, Selected, Selector};
use crate::capture::{Capture, Kinds};
use crate::input::{self, CaptureSink};
use crate::job::Job;
use crate::recrawl::{self, History, Judge};
use crate::tally::Counter;
use crate::{LinkKind, Result, Summary};

/// One worker's share.
pub(crate) trait Visitor: LinkSink + Send {
    /// Whether captures are to hold their text. None is then passed over for a newer one.
    const READS_TEXT: bool = false;

    /// Takes a capture, of which `select` gives it the links that are kept.
    fn visit(&mut self, capture: &Capture, select: impl FnOnce(&mut Self)) -> Result<()>;
}

pub(crate) struct Walked<V> {
    pub visitors: Vec<V>,
    pub selected: Selected,
    pub summary: Summary,
}

/// The rules must have been settled.
pub(crate) fn walk<V: Visitor>(
    job: &Job,
    rules: &Rules,
    reads_links: bool,
    mut visitor: impl FnMut() -> V,
) -> Result<Walked<V>> {
    let workspace = &job.workspace;
    let kinds = Kinds::from_iter(LinkKind::ALL.into_iter().filter(|&kind| rules.needs(kind, reads_links)));
    let mut walkers = workspace.for_each_worker(|| {
        let history = (rules.keeps_only_latest() && !V::READS_TEXT).then(|| History::new(kinds, workspace));
        Walker { selector: Selector::new(rules, reads_links), visitor: visitor(), history }
    });
    let files = input::read(
        &job.sources.files,
        &job.options,
        kinds.with_text(V::READS_TEXT),
        workspace,
        &mut walkers,
    )?;
    let summary = Summary::new(files, &job.options, reads_links);
    if reads_links {
        summary.require_links()?;
    }
    workspace.progress.start_counting();
    let history = History::gather(walkers.iter_mut().filter_map(|walker| walker.history.take()))?;
    recrawl::settle(
        &[],
        &history,
        &[Judge { rules, reads_links }],
        &mut walkers,
        workspace,
        |walker, _, verdict| {
            walker.selector.selected.tally.add(Counter::Superseded, verdict.superseded.unsigned_abs());
            (0..verdict.counted).try_for_each(|_| walker.accept(0, verdict.capture))
        },
    )?;
    let mut selected = Selected::new(rules);
    walkers.iter().for_each(|walker| selected.absorb(&walker.selector.selected));
    Ok(Walked { visitors: walkers.into_iter().map(|walker| walker.visitor).collect(), selected, summary })
}

struct Walker<'a, V> {
    selector: Selector<'a>,
    visitor: V,
    /// Under `--recrawl latest`, captures wait here until all have been read.
    history: Option<History<'a>>,
}

impl<V: Visitor> CaptureSink for Walker<'_, V> {
    fn accept(&mut self, _file: usize, capture: &Capture) -> Result<()> {
        match &mut self.history {
            Some(history) => history.push(capture, 1),
            None => self.visitor.visit(capture, |visitor| self.selector.select(capture, visitor)),
        }
    }
}
