//! How many different items a whole list has, from how often each comes up in a random part of it.
//!
//! The estimators are from Haas and Stokes, "Estimating the number of classes in a finite population" (1998), and the
//! lower bound from Chao and Lin, "Nonparametric lower bounds for species richness [...] without replacement" (2012).

use std::collections::BTreeMap;

/// The normal quantile for 95%.
const Z: f64 = 1.96;
/// Below this squared coefficient of variation, all items are taken to have about as many rows.
const EVEN: f64 = 0.15;

/// An estimate, and the range in which the truth should lie.
pub(super) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// For a count of rows, in a `share` of all rows.
    pub fn of_rows(count: f64, share: f64) -> Estimate {
        let (value, margin) = (count / share, Z * (count * (1.0 - share)).sqrt() / share);
        Estimate { value, low: (value - margin).max(count), high: value + margin }
    }
}

/// For each number of rows, how many items have that many.
#[derive(Default)]
pub(super) struct Frequencies(BTreeMap<u64, u64>);

impl Frequencies {
    pub fn add_item(&mut self, rows: u64) {
        *self.0.entry(rows).or_default() += 1;
    }

    pub fn items(&self) -> u64 {
        self.0.values().sum()
    }

    fn with(&self, rows: u64) -> f64 {
        self.0.get(&rows).map_or(0.0, |&items| items as f64)
    }

    /// The sum over all items of a function of their rows.
    fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().map(|(&rows, &items)| items as f64 * term(rows as f64)).sum()
    }

    /// These are the items of a `share` of all rows.
    pub fn estimate(&self, share: f64) -> Estimate {
        let (seen, single, rest) = (self.items() as f64, self.with(1), 1.0 - share);
        if rest <= 0.0 {
            return Estimate { value: seen, low: seen, high: seen };
        }
        // Each gives the unseen items for one that was seen once.
        let shlosser =
            self.sum(|rows| rest.powf(rows)) / self.sum(|rows| rows * share * rest.powf(rows - 1.0));
        let chao = single / (2.0 * self.with(2) + share / rest * single);
        let rows = self.sum(|rows| rows);
        let jackknife = seen / (1.0 - rest * single / rows);
        let variation =
            jackknife / rows.powi(2) * self.sum(|rows| rows * (rows - 1.0)) + jackknife * share / rows - 1.0;
        let value = match variation < EVEN {
            _ if single == 0.0 => seen,
            true => jackknife,
            false => {
                // Shlosser's estimator overstates, and this is Haas and Stokes's correction of it.
                let shrunk = 1.0 - share * share;
                let above = self.sum(|rows| rows * share * share * shrunk.powf(rows - 1.0));
                seen + single * above / self.sum(|rows| shrunk.powf(rows) - rest.powf(rows))
                    * shlosser.powi(2)
            }
        };
        // How many were seen once is itself a matter of chance.
        let margin = Z * (single.max(1.0) * rest).sqrt();
        let [least, most] = [chao, shlosser].map(|unseen| if unseen.is_finite() { unseen } else { 0.0 });
        let low = seen + ((single - 2.0 * margin) * least - margin).max(0.0);
        let high = seen + (single + margin) * most + margin;
        Estimate { value, low: low.min(value), high: high.max(value) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The truth is the number of sites from which the lists are drawn.
    #[test]
    fn estimates_are_near_the_truth_and_their_ranges_hold_it() {
        let mut random = fastrand::Rng::with_seed(3);
        let shapes: [fn(f64) -> f64; 3] = [|_| 1.0, |_| 6.0, |draw| draw.powf(-0.7).min(300.0)];
        for (shape, (share, most_error)) in
            shapes.into_iter().flat_map(|shape| [(shape, (0.5, 0.08)), (shape, (0.1, 0.35))])
        {
            let sizes = Vec::from_iter((0..4000).map(|_| shape(random.f64()) as u64));
            let mut covered = 0;
            for _ in 0..20 {
                let mut frequencies = Frequencies::default();
                let drawn =
                    sizes.iter().map(|&size| (0..size).filter(|_| random.f64() < share).count() as u64);
                drawn.filter(|&rows| rows > 0).for_each(|rows| frequencies.add_item(rows));
                let Estimate { value, low, high } = frequencies.estimate(share);
                assert!((value / 4000.0 - 1.0).abs() < most_error, "{value} from {share}");
                covered += u32::from((low..=high).contains(&4000.0));
            }
            assert!(covered >= 17, "{covered} of 20 from {share}");
        }
    }
}
