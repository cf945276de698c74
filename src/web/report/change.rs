//! The inlinks of some sites in each crawl of a store, or else in each month or year.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde_json::{Value, json};

use super::file_name;
use crate::common::{Period, Result, Time, time};
use crate::method::Analysis;
use crate::output::Table;
use crate::questions::Job;

const MOST_STEPS: usize = 40;
const TOP_SITES: usize = 7;
/// This many risers are shown, and as many fallers.
const MOVERS: usize = 5;

pub(super) struct Change {
    pub steps: Vec<Step>,
    /// The count of each site that is shown, at each step.
    pub counts: BTreeMap<String, Vec<u64>>,
    top: Vec<String>,
    /// Each with whether its share has fallen.
    movers: Vec<(String, bool)>,
}

pub(super) struct Step {
    pub label: String,
    time: Option<Time>,
    /// The sum of all sites' counts.
    size: u64,
}

impl Change {
    /// `seen` has a row for each month, or each period of `--per`, that has captures.
    pub fn gather(inlinks: &Analysis, seen: &Table, job: &mut Job) -> Result<Option<Change>> {
        let (period, mut steps) = steps(inlinks, seen, job)?;
        if steps.len() < 2 {
            return Ok(None);
        }
        steps.drain(..steps.len().saturating_sub(MOST_STEPS));
        let table = job
            .count(&[Analysis { rules: inlinks.rules.with_period(Some(period)), ..inlinks.clone() }])?
            .tables
            .remove(0);
        let places = HashMap::from_iter(steps.iter().map(|step| step.label.clone()).zip(0..));
        let for_each = |visit: &mut dyn FnMut(usize, &str, u64)| {
            table.for_each(|row| {
                let mut keys = row.keys();
                let (step, site) =
                    (keys.next().and_then(|step| places.get(step)), keys.next().unwrap_or_default());
                step.inspect(|&&step| visit(step, site, row.count));
                Ok(())
            })
        };
        let mut top = Vec::<String>::new();
        for_each(&mut |step, site, count| {
            steps[step].size += count;
            top.extend(
                (top.len() < TOP_SITES && !top.iter().any(|known| known == site)).then(|| site.to_owned()),
            );
        })?;
        // The rows come by falling count, so the sites that can move most are among the first of either end.
        let (last, mut shares) = (steps.len() - 1, BTreeMap::<String, f64>::new());
        for_each(&mut |step, site, count| {
            if (step == 0 || step == last) && (shares.len() < 100_000 || shares.contains_key(site)) {
                *shares.entry(site.to_owned()).or_default() +=
                    count as f64 / steps[step].size as f64 * if step == 0 { -1.0 } else { 1.0 };
            }
        })?;
        let mut moves = Vec::from_iter(shares.into_iter().filter(|&(_, change)| change != 0.0));
        moves.sort_by(|one, other| other.1.total_cmp(&one.1));
        let risers = moves.iter().filter(|(_, change)| *change > 0.0).take(MOVERS);
        let fallers = moves.iter().rev().filter(|(_, change)| *change < 0.0).take(MOVERS);
        let movers =
            Vec::from_iter(risers.chain(fallers).map(|(site, change)| (site.clone(), *change < 0.0)));
        let shown = top.iter().chain(movers.iter().map(|(site, _)| site));
        let mut counts = BTreeMap::from_iter(shown.map(|site| (site.clone(), vec![0; steps.len()])));
        for_each(&mut |step, site, count| {
            counts.get_mut(site).into_iter().for_each(|counts| counts[step] = count)
        })?;
        steps.iter_mut().for_each(|step| step.label = file_name(&step.label).to_owned());
        Ok((!top.is_empty()).then_some(Change { steps, counts, top, movers }))
    }

    pub fn top_chart(&self) -> Value {
        self.chart(
            "inlinks",
            self.top.iter().map(|site| json!({ "label": site, "values": self.counts[site] })).collect(),
        )
    }

    pub fn movers_chart(&self) -> Option<Value> {
        let series = |(site, has_fallen): &(String, bool)| {
            let shares = self.counts[site]
                .iter()
                .zip(&self.steps)
                .map(|(&count, step)| (1e5 * count as f64 / step.size.max(1) as f64).round() / 1e3);
            json!({ "label": site, "values": Vec::from_iter(shares), "isDashed": has_fallen })
        };
        (!self.movers.is_empty())
            .then(|| self.chart("% of all inlinks", self.movers.iter().map(series).collect()))
    }

    fn chart(&self, unit: &str, series: Vec<Value>) -> Value {
        let step = |step: &Step| json!({ "label": step.label, "time": step.time.map(|time| time / 1000), "size": step.size });
        json!({ "unit": unit, "steps": Vec::from_iter(self.steps.iter().map(step)), "series": series })
    }
}

/// What is to be counted apart, and its steps in order of time.
fn steps(inlinks: &Analysis, seen: &Table, job: &Job) -> Result<(Period, Vec<Step>)> {
    let step = |(label, time)| Step { label, time, size: 0 };
    let mut crawls = job.sources.only_store().map(|store| store.crawl_times()).unwrap_or_default();
    crawls.retain(|(label, _)| inlinks.rules.keeps_crawl(label));
    if crawls.len() > 1 && inlinks.rules.period.is_none_or(|period| period == Period::Crawl) {
        return Ok((Period::Crawl, crawls.into_iter().map(step).collect()));
    }
    let labels =
        seen.rows()?.map(|row| Ok(row?.cells.swap_remove(0))).collect::<Result<BTreeSet<String>>>()?;
    let years = BTreeSet::from_iter(labels.iter().filter_map(|label| label.get(..4)).map(str::to_owned));
    let (period, labels) = match inlinks.rules.period {
        Some(period) => (period, labels),
        None if years.len() > 2 => (Period::Year, years),
        None => (Period::Month, labels),
    };
    let dated = |label: String| (time::parse(&label).filter(|_| period != Period::Crawl), label);
    Ok((period, labels.into_iter().map(dated).map(|(time, label)| step((label, time))).collect()))
}
