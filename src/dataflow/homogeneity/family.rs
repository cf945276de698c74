//! A page's own values, and the sums of its children's.

use differential_dataflow::difference::Multiply;

use crate::common::Result;
use crate::dataflow::relations::Families;
use crate::dataflow::relations::value;
use crate::relation::{Encode, Reader, Relation, Schema};
use crate::text::Metric;

/// Scores are summed in millionths, so that the order of the sum does not matter.
pub(super) const UNIT: f64 = 1e6;
pub(super) const VALUES: usize = 2 + Metric::ALL.len();

/// What a page can pass to its parents.
#[derive(Clone, Copy)]
pub(crate) enum PageValue {
    /// Every child has this.
    Linked,
    /// Its bytes.
    Captured,
    Score(Metric),
}

impl PageValue {
    pub(super) fn index(self) -> usize {
        match self {
            PageValue::Linked => 0,
            PageValue::Captured => 1,
            PageValue::Score(metric) => 2 + metric as usize,
        }
    }
}

/// Those that one page has, by their index.
pub(super) type PageValues = [Option<i64>; VALUES];

value!(
    /// How many pages have a value, and its sum over them.
    ValueSum { pages: 0, sum: 1 }
);

impl ValueSum {
    /// What leads from one page's value before to its value after.
    pub(super) fn change(before: Option<i64>, after: Option<i64>) -> ValueSum {
        ValueSum {
            pages: i64::from(after.is_some()) - i64::from(before.is_some()),
            sum: after.unwrap_or(0) - before.unwrap_or(0),
        }
    }
}

/// A child's value counts once for each link to it.
impl Multiply<i64> for ValueSum {
    type Output = ValueSum;

    fn multiply(self, links: &i64) -> ValueSum {
        ValueSum { pages: self.pages * links, sum: self.sum * links }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct FamilyValue<'a> {
    /// `[period] page`.
    pub page: &'a [u8],
    pub value: usize,
    pub is_of_children: bool,
}

impl Encode for FamilyValue<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.page);
        out.extend([0, 2 * self.value as u8 + u8::from(self.is_of_children)]);
    }
}

impl Schema for Families {
    type Key<'a> = FamilyValue<'a>;
    type Value = ValueSum;

    fn decode(key: &[u8]) -> FamilyValue<'_> {
        let slot = key[key.len() - 1];
        FamilyValue {
            page: &key[..key.len() - 2],
            value: usize::from(slot / 2),
            is_of_children: slot % 2 == 1,
        }
    }
}

/// All the entries of one page.
#[derive(Clone, Default)]
pub(crate) struct Family([[ValueSum; 2]; VALUES]);

impl Family {
    pub fn for_each(
        families: &Relation<Families>,
        mut visit: impl FnMut(&str, &Family) -> Result<()>,
    ) -> Result<()> {
        let (mut page, mut family) = (String::new(), Family::default());
        families.for_each(|key, sum| {
            if key.page != page.as_bytes() {
                if !page.is_empty() {
                    visit(&page, &std::mem::take(&mut family))?;
                }
                page = String::from_utf8_lossy(key.page).into_owned();
            }
            family.set(key, sum)
        })?;
        if page.is_empty() { Ok(()) } else { visit(&page, &family) }
    }

    pub fn get(families: &mut Reader<'_, Families>, page: &str) -> Result<Family> {
        let mut family = Family::default();
        families.within(&[page.as_bytes(), &[0]].concat()[..])?.for_each(|key, sum| family.set(key, sum))?;
        Ok(family)
    }

    fn set(&mut self, key: FamilyValue<'_>, sum: ValueSum) -> Result<()> {
        self.0[key.value][usize::from(key.is_of_children)] = sum;
        Ok(())
    }

    /// What it was before this change.
    pub fn before(&self, change: &Family) -> Family {
        let mut before = self.clone();
        for (sum, change) in before.0.as_flattened_mut().iter_mut().zip(change.0.as_flattened()) {
            *sum = ValueSum { pages: sum.pages - change.pages, sum: sum.sum - change.sum };
        }
        before
    }

    pub(super) fn own(&self) -> PageValues {
        self.0.map(|[own, _]| (own.pages > 0).then_some(own.sum))
    }

    pub fn children(&self, value: PageValue) -> u64 {
        self.0[value.index()][1].pages as u64
    }

    fn average(&self, metric: Metric, is_of_children: bool) -> Option<f64> {
        let ValueSum { pages, sum } = self.0[PageValue::Score(metric).index()][usize::from(is_of_children)];
        (pages > 0).then(|| sum as f64 / pages as f64 / UNIT)
    }

    pub fn score(&self, metric: Metric) -> Option<f64> {
        self.average(metric, false)
    }

    pub fn mean(&self, metric: Metric) -> Option<f64> {
        self.average(metric, true)
    }

    /// Homogeneity, which is undefined unless both numbers are positive.
    pub fn ratio(&self, metric: Metric) -> Option<f64> {
        let both = self.score(metric).zip(self.mean(metric));
        both.filter(|&(score, mean)| score > 0.0 && mean > 0.0).map(|(score, mean)| score / mean)
    }
}
