//! `--measure`: similarities from a pair's count and its nodes' sums.

use std::io::Write;

use foldhash::HashMap;

use super::split_last;
use crate::analysis::Colinks;
use crate::runs::{Counts, Merge, Run};
use crate::{Measure, Result};

pub(super) struct Measures<'a> {
    wanted: &'a [Measure],
    /// q and k of each node.
    sums: HashMap<Vec<u8>, Counts>,
    /// K of each period.
    totals: HashMap<Vec<u8>, i64>,
}

impl<'a> Measures<'a> {
    pub fn new(
        options: &'a Colinks,
        sums: &[Run],
        is_needed: impl Fn(&[u8]) -> bool,
    ) -> Result<Measures<'a>> {
        let mut measures =
            Measures { wanted: &options.measures, sums: HashMap::default(), totals: HashMap::default() };
        let mut sums = Merge::new(sums)?;
        while let Some((node, [q, k])) = sums.next()? {
            *measures.totals.entry(split_last(node).0.to_vec()).or_default() += k;
            if is_needed(node) {
                measures.sums.insert(node.to_vec(), [q, k]);
            }
        }
        Ok(measures)
    }

    /// Appends a cell for each measure.
    pub fn write(&self, nodes: [&[u8]; 2], count: i64, fractional: f64, line: &mut Vec<u8>) {
        if self.wanted.is_empty() {
            return;
        }
        let [[q_a, k_a], [q_b, k_b]] = nodes.map(|node| self.sums[node].map(|sum| sum as f64));
        let count = count as f64;
        for measure in self.wanted {
            let value = match measure {
                Measure::Cosine => count / (q_a * q_b).sqrt(),
                Measure::Jaccard => count / (q_a + q_b - count),
                Measure::Association => count * self.totals[split_last(nodes[0]).0] as f64 / (k_a * k_b),
                Measure::Fractional => fractional,
            };
            let _ = write!(line, "\t{value:.6}");
        }
    }
}
