//! `--measure`: similarities from a pair's count and its nodes' sums.

use std::io::Write;

use foldhash::HashMap;

use super::join::ONE;
use super::split_last;
use crate::analysis::Colinks;
use crate::runs::{Blocks, Counts, Merge, Run};
use crate::workspace::Workspace;
use crate::{Measure, Result};

pub(super) struct Measures<'a> {
    wanted: &'a [Measure],
    /// q and k of each node.
    sums: Run,
    /// K of each period.
    totals: HashMap<Vec<u8>, i64>,
}

impl<'a> Measures<'a> {
    pub fn new(options: &'a Colinks, sums: &[Run], workspace: &Workspace) -> Result<Measures<'a>> {
        let sums = workspace.rewrite(&Vec::from_iter(sums), &workspace.spool, Blocks::ForLookups)?;
        let (mut totals, mut nodes) = (HashMap::<Vec<u8>, i64>::default(), Merge::new([&sums]));
        while let Some((node, [_, k])) = nodes.next()? {
            *totals.entry(split_last(node).0.to_vec()).or_default() += k;
        }
        Ok(Measures { wanted: &options.measures, sums, totals })
    }

    pub fn meter(&self, workspace: &Workspace) -> Meter<'_> {
        let (known, most_bytes) = (HashMap::default(), workspace.working_for_each() / 8);
        Meter { measures: self, sums: Merge::new([&self.sums]), known, bytes: 0, most_bytes }
    }
}

/// One worker's way to the measures. It remembers the sums of as many nodes as it has room for.
pub(super) struct Meter<'a> {
    measures: &'a Measures<'a>,
    sums: Merge<'a>,
    known: HashMap<Vec<u8>, Counts>,
    bytes: usize,
    most_bytes: usize,
}

impl Meter<'_> {
    /// Appends a cell for each measure.
    pub fn write(
        &mut self,
        [a, b]: [&[u8]; 2],
        count: i64,
        fractional: i128,
        line: &mut Vec<u8>,
    ) -> Result<()> {
        let Measures { wanted, totals, .. } = self.measures;
        if wanted.is_empty() {
            return Ok(());
        }
        let [[q_a, k_a], [q_b, k_b]] =
            [self.sums_of(a)?, self.sums_of(b)?].map(|sums| sums.map(|sum| sum as f64));
        let count = count as f64;
        for measure in *wanted {
            let value = match measure {
                Measure::Cosine => count / (q_a * q_b).sqrt(),
                Measure::Jaccard => count / (q_a + q_b - count),
                Measure::Association => count * totals[split_last(a).0] as f64 / (k_a * k_b),
                Measure::Fractional => fractional as f64 / ONE as f64,
            };
            let _ = write!(line, "\t{value:.6}");
        }
        Ok(())
    }

    fn sums_of(&mut self, node: &[u8]) -> Result<Counts> {
        if let Some(&sums) = self.known.get(node) {
            return Ok(sums);
        }
        if self.bytes > self.most_bytes {
            self.known.clear();
            self.bytes = 0;
        }
        let sums = self.sums.get(node)?;
        self.known.insert(node.to_vec(), sums);
        self.bytes += node.len() + 2 * size_of::<(Vec<u8>, Counts)>();
        Ok(sums)
    }
}
