//! Scores each capture, and sends the scores to the part that has the links to its page.

use std::ops::Range;
use std::sync::Arc;

use timely::dataflow::ProbeHandle;

use super::family::{PageValue, PageValues, UNIT, VALUES};
use crate::capture::{Capture, Role};
use crate::common::{Result, Tally, sortable, varint};
use crate::dataflow::mapping::{CaptureStream, MapOperator, Mapper};
use crate::dataflow::relations::Scores;
use crate::dataflow::relations::{Connector, Copies};
use crate::dataflow::runtime::parts::{Packer, Part, Record};
use crate::dataflow::runtime::{Round, Worker};
use crate::dataflow::sides::{ByWay, Way};
use crate::method::{Analysis, Comparison, Rules};
use crate::relation::{Encode, Reader, Relation, Schema};
use crate::segment::Segments;
use crate::text::Scorer;

/// No real score comes near this, and sums of millions of them then fit in 63 bits.
const LARGEST_SCORE: f64 = 1e5;

#[derive(Clone, Copy)]
pub(crate) struct ScoredCapture<'a> {
    pub page: Connector<'a>,
    time: u64,
    values: PageValues,
}

impl Encode for ScoredCapture<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        self.page.encode(out);
        out.push(0);
        out.extend_from_slice(&self.time.to_be_bytes());
        for (index, value) in (0..).zip(self.values).filter_map(|(index, value)| Some((index, value?))) {
            out.push(index);
            varint::push_signed(out, value);
        }
    }
}

impl Schema for Scores {
    type Key<'a> = ScoredCapture<'a>;
    type Value = Copies;

    fn decode(key: &[u8]) -> ScoredCapture<'_> {
        let (cells, rest) = key[1..].split_at(memchr::memchr(0, &key[1..]).unwrap_or(0));
        let (time, mut rest) = rest[1..].split_first_chunk().unwrap_or((&[0; 8], &[]));
        let mut values = [None; VALUES];
        while let Some(&index) = rest.split_off_first() {
            values[usize::from(index)] = Some(varint::take_signed(&mut rest));
        }
        ScoredCapture { page: Connector { part: key[0], cells }, time: u64::from_be_bytes(*time), values }
    }
}

/// The values of a page's latest capture.
pub(super) fn latest(scores: &mut Reader<'_, Scores>, page: Connector<'_>) -> Result<PageValues> {
    let mut values = [None; VALUES];
    scores.within(page)?;
    while let Some((capture, _)) = scores.next()? {
        values = capture.values;
    }
    values[PageValue::Linked.index()] = Some(0);
    Ok(values)
}

/// An operator for each analysis that compares scores.
pub(in crate::dataflow) struct Operators<'w>(Vec<Option<MapOperator<'w, PageScorer>>>);

/// The change in the scores of this worker's pages, and the tallies of the captures that it scored.
#[derive(Default)]
pub(in crate::dataflow) struct ScoreChange {
    pub relation: Relation<Scores>,
    pub tallies: ByWay<Tally>,
}

impl<'w> Operators<'w> {
    pub fn new(worker: &'w Worker, analyses: &[Analysis]) -> Operators<'w> {
        let operator = |analysis: &Analysis| {
            let (comparison, (page, period, tallies)) = (analysis.comparison.clone()?, Default::default());
            let (rules, scorer) = (Arc::clone(&analysis.rules), Scorer::new(&comparison.text));
            Some(MapOperator::new(
                worker,
                PageScorer { rules, comparison, scorer, page, period, tallies },
                1,
                4 * analyses.len(),
            ))
        };
        Operators(analyses.iter().map(operator).collect())
    }

    pub fn connect(&self, captures: &CaptureStream<'_>, probe: &ProbeHandle<Round>) {
        self.0.iter().flatten().for_each(|operator| operator.connect(captures, probe));
    }

    pub fn take(&mut self, analysis: usize) -> Result<ScoreChange> {
        let Some(operator) = self.0[analysis].take() else { return Ok(ScoreChange::default()) };
        let relation = operator.take_outputs().swap_remove(0).into_relation(operator.worker(), Copies)?;
        Ok(ScoreChange { relation, tallies: operator.mapper().tallies.clone() })
    }
}

struct PageScorer {
    rules: Arc<Rules>,
    comparison: Arc<Comparison>,
    scorer: Scorer,
    page: Segments,
    period: String,
    tallies: ByWay<Tally>,
}

impl Mapper for PageScorer {
    fn tallies(&mut self) -> Vec<&mut u64> {
        self.tallies.iter_mut().flat_map(Tally::amounts_mut).collect()
    }

    /// Source filters do not apply, since a page that they leave out can still be a child.
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        copies: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        if links.start > 0
            || capture.role == Role::LinkRows
            || !self.rules.takes(capture)
            || self.rules.check_period(&capture.crawl, capture.time, &mut self.period).is_err()
            || self.rules.segmenter.cut_page(&capture.url, &mut self.page).is_err()
        {
            return Ok(());
        }
        let scored = self.scorer.score(capture, &mut self.tallies[Way::of(copies)]);
        if scored.is_none() && capture.role == Role::Listed {
            return Ok(());
        }
        let is_gone = self.rules.keeps_only_latest() && matches!(capture.status, Some(404 | 410));
        // A capture without text shows only that the page was captured, and replaces no score.
        let time = if scored.is_some() || is_gone { sortable(capture.time) } else { 0 };
        let mut values: PageValues = [None; VALUES];
        values[PageValue::Captured.index()] = Some(scored.as_ref().map_or(0, |page| page.bytes as i64));
        for &metric in &self.comparison.metrics {
            let score = scored.as_ref().and_then(|page| page.score(metric));
            values[PageValue::Score(metric).index()] =
                score.map(|score| (score.clamp(-LARGEST_SCORE, LARGEST_SCORE) * UNIT).round() as i64);
        }
        let (cells, mut key) = (self.page.page_name(&self.period) + "\t", Vec::new());
        let part = Part::of(cells.as_bytes(), outputs[0].parts());
        ScoredCapture { page: Connector { part: part.byte(), cells: cells.as_bytes() }, time, values }
            .encode(&mut key);
        outputs[0].push(part, Record::of_key(&key, copies));
        Ok(())
    }
}
