//! The sums that are kept beside an analysis's relations, for its summary and to keep its counts from overflowing.

use super::pairs::PairTotals;
use super::runtime::Worker;
use super::sides::ByWay;
use crate::common::{Counter, Error, Result, Tally};
use crate::method::{Analysis, Selected, Shape};
use crate::summary::Outcome;

/// What one worker tallied of the captures that it read.
pub(super) struct TallyChange {
    pub selected: ByWay<Selected>,
    pub weights: ByWay<i128>,
}

impl TallyChange {
    pub fn absorb(&mut self, tallies: &ByWay<Tally>) {
        self.selected.arriving.tally.absorb(&tallies.arriving);
        self.selected.leaving.tally.absorb(&tallies.leaving);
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
        let all = worker.all((own.weights, own.selected.arriving.tally.clone()))?;
        let ByWay { arriving, leaving } =
            ByWay::from_fn(|way| all.iter().map(|(weights, _)| weights[way]).sum::<i128>());
        // No sum of links in the dataflow can pass these.
        let fits = |sum: i128| i64::try_from(sum).map_err(|_| Error::Overflow);
        let weight = fits(arriving).and(fits(i128::from(self.weight) + arriving - leaving))?;
        let (mut sums, changes) = (Sums { weight, ..self.clone() }, worker.gather(own.selected)?);
        changes.iter().for_each(|change| sums.selected.absorb(&change.arriving));
        changes.iter().for_each(|change| sums.selected.retract(&change.leaving));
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
