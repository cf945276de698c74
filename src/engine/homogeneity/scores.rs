//! The scores of each capture. A key is its part, `[period] page`, a tab, a zero byte, its time and its values.

use super::family::{UNIT, VALUES, Value, Values};
use crate::capture::{Capture, Role};
use crate::engine::dealer::{Dealt, part_of};
use crate::quality::{Comparison, Scorer};
use crate::runs::{Merge, Sorter, varint};
use crate::tally::Tally;
use crate::time::sortable;
use crate::workspace::Workspace;
use crate::{Analysis, Result, Segments};

/// No real score comes near this, and sums of millions of them then fit in 63 bits.
const LARGEST_SCORE: f64 = 1e5;

/// One worker's change to the scores of one analysis.
pub(in crate::engine) struct ScoreSheet<'a> {
    index: usize,
    analysis: &'a Analysis,
    comparison: &'a Comparison,
    scorer: Scorer,
    page: Segments,
    period: String,
    /// Of captures that arrive, and of those that leave.
    tallies: [Tally; 2],
    sorter: Sorter<'a>,
}

impl<'a> ScoreSheet<'a> {
    pub fn all(analyses: &'a [Analysis], workspace: &'a Workspace) -> Vec<ScoreSheet<'a>> {
        let sheet = |(index, analysis): (usize, &'a Analysis)| {
            let (comparison, (page, period, tallies)) = (analysis.comparison.as_deref()?, Default::default());
            Some(ScoreSheet {
                index,
                analysis,
                comparison,
                scorer: Scorer::new(&comparison.text),
                page,
                period,
                tallies,
                sorter: workspace.sorter(),
            })
        };
        analyses.iter().enumerate().filter_map(sheet).collect()
    }

    /// Source filters do not apply, since a page that they leave out can still be a child.
    pub fn push(&mut self, capture: &Capture, sign: i64) -> Result<()> {
        let rules = &self.analysis.rules;
        if capture.role == Role::LinkRows
            || rules.check_date(capture.time, &mut self.period).is_err()
            || rules.segmenter.cut_into(&capture.url, None, &mut self.page).is_err()
        {
            return Ok(());
        }
        let scored = self.scorer.score(capture, &mut self.tallies[usize::from(sign < 0)]);
        if scored.is_none() && capture.role == Role::Listed {
            return Ok(());
        }
        let is_gone = rules.keeps_only_latest() && matches!(capture.status, Some(404 | 410));
        // A capture without text shows only that the page was captured, and replaces no score.
        let time = if scored.is_some() || is_gone { sortable(capture.time) } else { 0 };
        let mut values: Values = [None; VALUES];
        values[Value::Captured.index()] = Some(scored.as_ref().map_or(0, |page| page.bytes as i64));
        for &metric in &self.comparison.metrics {
            let score = scored.as_ref().and_then(|page| page.score(metric));
            values[Value::Score(metric).index()] =
                score.map(|score| (score.clamp(-LARGEST_SCORE, LARGEST_SCORE) * UNIT).round() as i64);
        }
        let name = self.page.page_name(&self.period) + "\t";
        self.sorter.push([sign, 0], |key| {
            key.push(part_of(name.as_bytes()) as u8);
            key.extend(name.bytes().chain([0]).chain(time.to_be_bytes()));
            for (index, value) in (0..).zip(values).filter_map(|(index, value)| Some((index, value?))) {
                key.push(index);
                varint::push_signed(key, value);
            }
        })
    }

    pub fn hand_in(sheets: Vec<ScoreSheet<'_>>, dealt: &mut [Dealt]) -> Result<()> {
        sheets.iter().for_each(|sheet| dealt[sheet.index].sums.selected.tally.absorb(&sheet.tallies[0]));
        for sheet in sheets {
            dealt[sheet.index].sums.selected.tally.retract(&sheet.tallies[1]);
            dealt[sheet.index].scores.extend(sheet.sorter.finish()?);
        }
        Ok(())
    }
}

/// The values of a page's latest capture. `page` is the start of its keys, up to their tab.
pub(super) fn latest(scores: &mut Merge<'_>, page: &[u8]) -> Result<Values> {
    let mut values = [None; VALUES];
    scores.within(page)?;
    while let Some((key, _)) = scores.next()? {
        let mut rest = &key[page.len() + 1 + size_of::<u64>()..];
        values = [None; VALUES];
        while let Some(&index) = rest.split_off_first() {
            values[usize::from(index)] = Some(varint::take_signed(&mut rest));
        }
    }
    values[Value::Linked.index()] = Some(0);
    Ok(values)
}
