//! Lists the links that remain after duplicates are dropped, each with an example.

use crate::analysis::{Ends, Granularity, LinkSink, Method};
use crate::capture::{Capture, UNREAD_WEIGHT};
use crate::job::Job;
use crate::runs::{Merge, Run, Sorter};
use crate::summary::Outcome;
use crate::walk::{Visitor, Walked, walk};
use crate::{Analysis, Direction, Error, Level, Result, Segments, Summary};

/// A link at X-Y. A cell is empty where the method has no level for it.
pub(super) struct Remaining<'a> {
    pub period: &'a str,
    /// The source and the target as reported or, for colinks, the connector and the segment.
    pub row: [&'a str; 2],
    /// Its URLs, where no duplicates are dropped.
    pub counted: [&'a str; 2],
    /// The first of its URLs, bytewise.
    pub example: [&'a str; 2],
    /// 1, unless no duplicates are dropped.
    pub count: u64,
}

pub(super) struct Links {
    runs: Vec<Run>,
    /// With the method that the input has settled.
    pub analysis: Analysis,
    pub summary: Summary,
}

impl Links {
    /// Reads those whose row is `wanted`.
    pub fn read(
        analysis: &Analysis,
        job: &Job,
        wanted: &(dyn Fn([&str; 2]) -> bool + Sync),
    ) -> Result<Links> {
        let method = &analysis.method;
        let lister = || {
            let (period, source, counted) = Default::default();
            let (granularity, sorter) = (Granularity::new(method), job.workspace.sorter());
            Lister {
                method,
                granularity,
                wanted,
                period,
                source,
                counted,
                sorter,
                weight: 0,
                unweighed: 0,
                outcome: Ok(()),
            }
        };
        let Walked { visitors, mut selected, mut summary } =
            walk(job, &analysis.rules, method.reads_links(), lister)?;
        let (mut runs, mut analysis, mut weight) = (Vec::new(), analysis.clone(), 0);
        for lister in visitors {
            weight = add_weight(weight, lister.weight as u64)?;
            selected.tally.absorb(&lister.granularity.met);
            selected.leave_out_unweighed(lister.unweighed, 0);
            runs.extend(lister.sorter.finish()?);
        }
        analysis.fix_method(method.is_from_hosts(&selected.tally)?);
        summary.push_changes(&analysis, Outcome { selected, connectors: None, warnings: Vec::new() });
        Ok(Links { runs, analysis, summary })
    }

    /// In order of period, row and counted segments.
    pub fn for_each(&self, mut visit: impl FnMut(Remaining<'_>) -> Result<()>) -> Result<()> {
        let (mut links, mut last) = (Merge::new(&self.runs), String::new());
        let drops_duplicates = self.analysis.method.drops_duplicates();
        while let Some((key, [copies, _])) = links.next()? {
            let key = String::from_utf8_lossy(key);
            let mut cells = key.split('\t');
            let [period, first, second, x, y, source, target] =
                [(); 7].map(|()| cells.next().unwrap_or_default());
            let (item, example) = (&key[..key.len() - source.len() - target.len() - 1], [source, target]);
            let (counted, count) = if drops_duplicates { ([x, y], 1) } else { (example, copies as u64) };
            if !drops_duplicates || item != last {
                item.clone_into(&mut last);
                visit(Remaining { period, row: [first, second], counted, example, count })?;
            }
        }
        Ok(())
    }
}

fn add_weight(sum: i64, weight: u64) -> Result<i64> {
    sum.checked_add_unsigned(weight).ok_or(Error::Overflow)
}

struct Lister<'a> {
    method: &'a Method,
    granularity: Granularity<'a>,
    wanted: &'a (dyn Fn([&str; 2]) -> bool + Sync),
    period: String,
    source: Segments,
    counted: Ends<Option<Level>>,
    sorter: Sorter<'a>,
    weight: i64,
    /// The links that were left out, since their weight counts and could not be read.
    unweighed: u64,
    outcome: Result<()>,
}

impl Visitor for Lister<'_> {
    fn visit(&mut self, capture: &Capture, select: impl FnOnce(&mut Self)) -> Result<()> {
        self.counted = self.granularity.counted(capture)?.unwrap_or_default();
        select(self);
        std::mem::replace(&mut self.outcome, Ok(()))
    }
}

impl LinkSink for Lister<'_> {
    fn source(&mut self, period: &str, source: &Segments) {
        period.clone_into(&mut self.period);
        self.source.clone_from(source);
    }

    fn link(&mut self, target: &Segments, weight: u64) {
        let weight = if self.counted == [None, None] { weight } else { 1 };
        if weight == UNREAD_WEIGHT {
            self.unweighed += 1;
            return;
        }
        let ends = [&self.source, target];
        let cut = |levels: Ends<Option<Level>>| {
            [0, 1].map(|end| levels[end].map_or("", |level| ends[end].get(level)))
        };
        let mut row = cut(self.method.reported);
        if self.method.direction() == Some(Direction::Out) {
            row.reverse();
        }
        if (self.wanted)(row) && self.outcome.is_ok() {
            let urls = cut([Some(Level::Url), self.method.reads_links().then_some(Level::Url)]);
            let cells = [&[self.period.as_str()][..], &row, &cut(self.counted), &urls].concat();
            self.outcome = add_weight(self.weight, weight).and_then(|sum| {
                self.weight = sum;
                self.sorter.push([weight as i64, 0], |key| key.extend(cells.join("\t").into_bytes()))
            });
        }
    }
}
