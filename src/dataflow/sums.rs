//! The sums that are kept beside an analysis's relations, for its summary and to keep its counts from overflowing.

use super::pairs::PairTotals;
use super::runtime::Worker;
use crate::common::{Counter, Error, Result, Tally};
use crate::method::{Analysis, Selected, Shape};
use crate::summary::Outcome;

/// Whether captures arrive or leave. It indexes what is tallied apart for each.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Arriving,
    Leaving,
}

impl Way {
    pub fn of(copies: i64) -> Way {
        if copies < 0 { Way::Leaving } else { Way::Arriving }
    }

    pub fn sign(self) -> i64 {
        if self == Way::Leaving { -1 } else { 1 }
    }
}

/// What one worker tallied of the captures that it read, for each [`Way`].
pub(super) struct TallyChange {
    pub selected: [Selected; 2],
    pub weights: [i128; 2],
}

impl TallyChange {
    pub fn absorb(&mut self, tallies: &[Tally; 2]) {
        self.selected.iter_mut().zip(tallies).for_each(|(selected, tally)| selected.tally.absorb(tally));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sums {
    /// Of all links that were kept.
    weight: i64,
    selected: Selected,
    pub(super) colinks: PairTotals,
}

impl Sums {
    pub fn empty(analysis: &Analysis) -> Sums {
        Sums { weight: 0, selected: Selected::new(&analysis.rules), colinks: PairTotals::default() }
    }

    /// The sums after every worker's change, of which only the first worker gets the tallies. Also returns the
    /// analysis with its default method settled, which depends on whether all the input was host-level.
    pub(super) fn after(
        &self,
        worker: &Worker,
        analysis: &Analysis,
        own: TallyChange,
    ) -> Result<(Sums, Analysis)> {
        let all = worker.all((own.weights, own.selected[Way::Arriving as usize].tally.clone()))?;
        let [arriving, leaving] = [0, 1].map(|way| all.iter().map(|(weights, _)| weights[way]).sum::<i128>());
        // No sum of links in the dataflow can pass these.
        let fits = |sum: i128| i64::try_from(sum).map_err(|_| Error::Overflow);
        let weight = fits(arriving).and(fits(i128::from(self.weight) + arriving - leaving))?;
        let (mut sums, changes) = (Sums { weight, ..self.clone() }, worker.gather(own.selected)?);
        changes.iter().for_each(|[arriving, _]| sums.selected.absorb(arriving));
        changes.iter().for_each(|[_, leaving]| sums.selected.retract(leaving));
        let mut met = Tally::default();
        all.iter().for_each(|(_, tally)| met.absorb(tally));
        Ok((sums, analysis.settled_by(&met)?))
    }

    pub fn outcome(self, analysis: &Analysis) -> Outcome {
        let Sums { mut selected, colinks, .. } = self;
        selected.tally.add(Counter::BigConnectors, colinks.too_big as u64);
        let has_pairs =
            matches!(analysis.method.shape, Shape::Colinks(_)) && analysis.method.examples.is_none();
        Outcome { selected, connectors: has_pairs.then_some(colinks.connectors as u64), warnings: Vec::new() }
    }
}
