//! A page's own values, and the sums of its children's. Each is a key: the page's name, a zero byte and a slot.

use crate::runs::{Counts, Merge, Run};
use crate::{Metric, Result};

/// Scores are summed in millionths, so that the order of the sum does not matter.
pub(super) const UNIT: f64 = 1e6;
pub(super) const VALUES: usize = 2 + Metric::ALL.len();

/// What a page can pass to its parents.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    /// Every child has this.
    Linked,
    /// Its bytes.
    Captured,
    Score(Metric),
}

impl Value {
    pub(super) fn index(self) -> usize {
        match self {
            Value::Linked => 0,
            Value::Captured => 1,
            Value::Score(metric) => 2 + metric as usize,
        }
    }
}

/// Those that one page has, by their index.
pub(super) type Values = [Option<i64>; VALUES];

pub(super) fn write_key(name: &[u8], value: usize, is_of_children: bool, key: &mut Vec<u8>) {
    key.extend_from_slice(name);
    key.extend([0, 2 * value as u8 + u8::from(is_of_children)]);
}

/// For each value, the page's own and its children's: how many have it, and their sum.
#[derive(Clone, Default)]
pub(crate) struct Family([[Counts; 2]; VALUES]);

impl Family {
    pub fn for_each(runs: &[Run], mut visit: impl FnMut(&str, &Family) -> Result<()>) -> Result<()> {
        let (mut entries, mut name, mut family) = (Merge::new(runs), String::new(), Family::default());
        while let Some((key, counts)) = entries.next()? {
            let next = &key[..key.len() - 2];
            if next != name.as_bytes() {
                if !name.is_empty() {
                    visit(&name, &std::mem::take(&mut family))?;
                }
                name = String::from_utf8_lossy(next).into_owned();
            }
            family.set(key, counts);
        }
        if name.is_empty() { Ok(()) } else { visit(&name, &family) }
    }

    pub fn get(entries: &mut Merge<'_>, name: &str) -> Result<Family> {
        let mut family = Family::default();
        entries.within(&[name.as_bytes(), &[0]].concat())?;
        while let Some((key, counts)) = entries.next()? {
            family.set(key, counts);
        }
        Ok(family)
    }

    fn set(&mut self, key: &[u8], counts: Counts) {
        self.0.as_flattened_mut()[usize::from(key[key.len() - 1])] = counts;
    }

    pub fn before(&self, change: &Family) -> Family {
        let mut before = self.clone();
        let numbers = before.0.as_flattened_mut().as_flattened_mut().iter_mut();
        numbers.zip(change.0.as_flattened().as_flattened()).for_each(|(number, change)| *number -= change);
        before
    }

    pub(super) fn own(&self) -> Values {
        self.0.map(|[[present, value], _]| (present > 0).then_some(value))
    }

    pub fn children(&self, value: Value) -> u64 {
        self.0[value.index()][1][0] as u64
    }

    fn average(&self, metric: Metric, is_of_children: bool) -> Option<f64> {
        let [pages, sum] = self.0[Value::Score(metric).index()][usize::from(is_of_children)];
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
        self.score(metric)
            .zip(self.mean(metric))
            .filter(|&(score, mean)| score > 0.0 && mean > 0.0)
            .map(|(score, mean)| score / mean)
    }
}
