//! Puts rows in their final order, and drops early those that `--top` or `--min-count` would.

use crate::analysis::Shape;
use crate::output::{Columns, rank_prefix};
use crate::runs::{Run, Sorter};
use crate::summary::Outcome;
use crate::workspace::Workspace;
use crate::{Analysis, Result, RowOptions, Table};

/// One worker's rows.
pub(super) struct Ranker<'a> {
    sorter: Sorter<'a>,
    top: Option<usize>,
    keeps_rows: bool,
    min_count: u64,
    /// No row with a lower count can still reach the top.
    threshold: u64,
    rows: u64,
    total: u128,
}

impl<'a> Ranker<'a> {
    pub fn new(options: &RowOptions, workspace: &'a Workspace) -> Ranker<'a> {
        let options = options.held();
        let min_count = options.min_count.unwrap_or(0);
        let keeps_rows = !options.total || options.top.is_some();
        Ranker {
            sorter: workspace.sorter(),
            top: options.top,
            keeps_rows,
            min_count,
            threshold: min_count,
            rows: 0,
            total: 0,
        }
    }

    /// Whether a row with this count may be shown. Others are only counted.
    #[inline]
    pub fn wants(&self, count: i64) -> bool {
        count as u64 >= self.threshold && self.keeps_rows
    }

    pub fn push_named(&mut self, name: &[u8], count: i64) -> Result<()> {
        self.push(count, |line| line.extend_from_slice(name), |_| {})
    }

    /// `name` appends the row's name, and `numbers` any cells after its count, each behind a tab.
    #[inline]
    pub fn push(
        &mut self,
        count: i64,
        name: impl FnOnce(&mut Vec<u8>),
        numbers: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        let count = count as u64;
        self.rows += 1;
        self.total += u128::from(if count >= self.min_count { count } else { 0 });
        if !self.wants(count as i64) {
            return Ok(());
        }
        self.sorter.push([count as i64, 1], |line| {
            line.extend_from_slice(&rank_prefix(count));
            name(line);
            push_number(line, count as i64);
            numbers(line);
        })?;
        if let Some(top) = self.top.filter(|&top| self.sorter.buffered() / 2 > top.saturating_add(1024)) {
            let last = self.sorter.keep_first(top).and_then(|line| line.first_chunk());
            self.threshold = last.map_or(u64::MAX, |&prefix| !u64::from_be_bytes(prefix));
        }
        Ok(())
    }

    pub fn finish(rankers: Vec<Ranker<'_>>) -> Result<Ranked> {
        let rows = rankers.iter().map(|ranker| ranker.rows).sum();
        let total = rankers.iter().map(|ranker| ranker.total).sum();
        let mut runs = Vec::new();
        for ranker in rankers {
            runs.extend(ranker.sorter.finish()?);
        }
        Ok(Ranked { runs, rows, total })
    }
}

/// The rows of all workers.
pub(super) struct Ranked {
    pub runs: Vec<Run>,
    pub rows: u64,
    pub total: u128,
}

impl Ranked {
    /// The table of an analysis whose rows were ranked by [`Analysis::ranking`].
    pub fn result(self, analysis: &Analysis, outcome: &mut Outcome, workspace: &Workspace) -> Result<Table> {
        let columns = analysis.method.columns(analysis.rules.period.is_some());
        let mut table = self.table(columns, &analysis.ranking(), workspace)?;
        if matches!(&analysis.method.shape, Shape::Colinks(colinks) if colinks.with.is_some()) {
            table.is_complete = false;
        }
        match &analysis.reassignment {
            Some(reassignment) => reassignment.apply(&table, analysis, &mut outcome.warnings, workspace),
            None => Ok(table),
        }
    }

    pub fn table(self, columns: Columns, options: &RowOptions, workspace: &Workspace) -> Result<Table> {
        Table::new(columns, self.runs, options, self.rows, self.total, &workspace.temp)
    }
}

impl Analysis {
    /// Rows that are still to be shared out must all be kept.
    pub(super) fn ranking(&self) -> RowOptions {
        if self.reassignment.is_some() { RowOptions::default() } else { self.rows.clone() }
    }
}

pub(super) fn push_number(line: &mut Vec<u8>, number: i64) {
    line.push(b'\t');
    line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}
