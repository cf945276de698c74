//! Takes captures that arrive or leave, and deals their links for each analysis.

use super::dealer::{Dealer, Dealt};
use super::homogeneity::ScoreSheet;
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
    dealers: Vec<Dealer<'a>>,
    sheets: Vec<ScoreSheet<'a>>,
    /// Under `--recrawl latest`, captures wait here until those of each page can be compared.
    history: Option<History<'a>>,
    /// 1 while captures arrive, and -1 while they leave.
    pub sign: i64,
}

impl<'a> Intake<'a> {
    pub fn for_each_worker(analyses: &'a [Analysis], workspace: &'a Workspace) -> Vec<Intake<'a>> {
        let has_history = analyses.iter().any(|analysis| analysis.rules.keeps_only_latest());
        workspace.for_each_worker(|| Intake {
            dealers: Dealer::all(analyses, workspace),
            sheets: ScoreSheet::all(analyses, workspace),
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
        let judged = intakes[0].dealers.iter().map(|dealer| dealer.first).enumerate();
        let judged: Vec<(usize, &Analysis)> =
            judged.filter(|(_, first)| first.rules.keeps_only_latest()).collect();
        let judges: Vec<Judge<'_>> = judged
            .iter()
            .map(|(_, analysis)| Judge { rules: &analysis.rules, reads_links: analysis.method.reads_links() })
            .collect();
        recrawl::settle(old_history, history, &judges, &mut intakes, workspace, |intake, judge, verdict| {
            let dealer = &mut intake.dealers[judged[judge].0];
            dealer.tally(Counter::Superseded, verdict.superseded);
            dealer.deal(verdict.capture, verdict.counted)
        })?;
        let (dealers, sheets): (Vec<_>, Vec<_>) =
            intakes.into_iter().map(|intake| (intake.dealers, intake.sheets)).unzip();
        let mut dealt = Dealt::all(dealers.into_iter().flatten().collect(), sums)?;
        ScoreSheet::hand_in(sheets.into_iter().flatten().collect(), &mut dealt).map(|()| dealt)
    }
}

impl CaptureSink for Intake<'_> {
    fn accept(&mut self, _file: usize, capture: &Capture) -> Result<()> {
        if let Some(history) = &mut self.history {
            history.push(capture, self.sign)?;
        }
        self.sheets.iter_mut().try_for_each(|sheet| sheet.push(capture, self.sign))?;
        let mut direct = self.dealers.iter_mut().filter(|dealer| !dealer.first.rules.keeps_only_latest());
        direct.try_for_each(|dealer| dealer.deal(capture, self.sign))
    }
}

/// What readers must find.
pub(crate) fn kinds_needed(analyses: &[Analysis]) -> Kinds {
    let needs = |analysis: &Analysis, kind| analysis.rules.needs(kind, analysis.method.reads_links());
    let kinds =
        LinkKind::ALL.into_iter().filter(|&kind| analyses.iter().any(|analysis| needs(analysis, kind)));
    Kinds::from_iter(kinds).with_text(analyses.iter().any(|analysis| analysis.comparison.is_some()))
}
