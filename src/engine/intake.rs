//! Takes captures that arrive or leave, and deals their links for each analysis.

use super::dealer::{Dealer, Dealt};
use super::state::Sums;
use crate::capture::{Capture, Kinds};
use crate::input::CaptureSink;
use crate::recrawl::{self, History, Judge};
use crate::runs::Run;
use crate::tally::Counter;
use crate::workspace::Workspace;
use crate::{Analysis, LinkKind, Result};

/// One worker's share.
pub(crate) struct Intake<'a> {
    analyses: &'a [Analysis],
    dealers: Vec<Dealer<'a>>,
    /// Under `--recrawl latest`, captures wait here until those of each page can be compared.
    history: Option<History<'a>>,
    /// 1 while captures arrive, and -1 while they leave.
    pub sign: i64,
}

impl<'a> Intake<'a> {
    pub fn for_each_worker(analyses: &'a [Analysis], workspace: &'a Workspace) -> Vec<Intake<'a>> {
        let has_history = analyses.iter().any(|analysis| analysis.rules.keeps_only_latest());
        workspace.for_each_worker(|| Intake {
            analyses,
            dealers: analyses
                .iter()
                .map(|analysis| Dealer::new(analysis, workspace, analyses.len()))
                .collect(),
            history: has_history.then(|| History::new(kinds_needed(analyses), workspace)),
            sign: 1,
        })
    }

    /// The change in the history of pages, which is to be given to [`Intake::finish`].
    pub fn take_history(intakes: &mut [Intake<'_>]) -> Result<Vec<Run>> {
        History::gather(intakes.iter_mut().filter_map(|intake| intake.history.take()))
    }

    /// What was dealt for each analysis, given its sums and the history from before the update.
    pub fn finish(
        mut intakes: Vec<Intake<'_>>,
        sums: Vec<Sums>,
        [old_history, history]: [&[Run]; 2],
        workspace: &Workspace,
    ) -> Result<Vec<Dealt>> {
        let judged: Vec<(usize, &Analysis)> = intakes[0]
            .analyses
            .iter()
            .enumerate()
            .filter(|(_, analysis)| analysis.rules.keeps_only_latest())
            .collect();
        let judges: Vec<Judge<'_>> = judged
            .iter()
            .map(|(_, analysis)| Judge { rules: &analysis.rules, reads_links: analysis.method.reads_links() })
            .collect();
        recrawl::settle(old_history, history, &judges, &mut intakes, workspace, |intake, judge, verdict| {
            let dealer = &mut intake.dealers[judged[judge].0];
            dealer.tally(Counter::Superseded, verdict.superseded);
            dealer.deal(verdict.capture, verdict.counted)
        })?;
        let mut by_worker: Vec<_> = intakes.into_iter().map(|intake| intake.dealers.into_iter()).collect();
        let dealt = |sums| Dealt::new(by_worker.iter_mut().filter_map(Iterator::next).collect(), sums);
        sums.into_iter().map(dealt).collect()
    }
}

impl CaptureSink for Intake<'_> {
    fn accept(&mut self, _file: usize, capture: &Capture) -> Result<()> {
        if let Some(history) = &mut self.history {
            history.push(capture, self.sign)?;
        }
        let direct = self.dealers.iter_mut().zip(self.analyses);
        let mut direct = direct.filter(|(_, analysis)| !analysis.rules.keeps_only_latest());
        direct.try_for_each(|(dealer, _)| dealer.deal(capture, self.sign))
    }
}

/// The kinds of link that readers must find.
pub(crate) fn kinds_needed(analyses: &[Analysis]) -> Kinds {
    let needs = |analysis: &Analysis, kind| analysis.rules.needs(kind, analysis.method.reads_links());
    LinkKind::ALL.into_iter().filter(|&kind| analyses.iter().any(|analysis| needs(analysis, kind))).collect()
}
