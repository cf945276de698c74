//! Homogeneity's options, and the tables that it makes of the engine's sums.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::stats::Stats;
use crate::engine::{Family, Value};
use crate::error::refuse;
use crate::option_files::OptionFiles;
use crate::output::{Columns, Kind, Listing, decimal};
use crate::runs::{Merge, Run};
use crate::statistics::Moments;
use crate::tally::{Counter, Tally};
use crate::workspace::Workspace;
use crate::{
    Analysis, Error, Level, Metric, Result, RowOptions, SegmentOptions, Segmenter, Selection, Table,
    TextOptions,
};

const MOST_GENERATIONS: usize = 10;
/// Each takes a few kilobytes.
const MOST_GROUPS_WITH_STATS: usize = 50_000;

/// Options of [`Question::Homogeneity`](crate::Question).
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Comparing")]
#[non_exhaustive]
pub struct HomogeneityOptions {
    /// The score to compare [default: entropy]
    #[arg(long, ignore_case = true)]
    pub metric: Option<Metric>,
    /// Compare with the descendants at each distance up to N [default: 1]
    #[arg(long, value_name = "N")]
    pub generations: Option<usize>,
    /// Give means over the parents in each segment of this level
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub level: Option<Level>,
    /// Give means for named groups: a URL prefix and a name on each line
    #[arg(long, value_name = "FILE", conflicts_with = "level")]
    pub groups: Option<PathBuf>,
    /// Give means, deviations, correlations and shares for every metric
    #[arg(long)]
    pub stats: bool,
    /// Which text is scored.
    #[command(flatten)]
    #[serde(flatten)]
    pub text: TextOptions,
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub metric: Metric,
    /// Those that the engine carries across links.
    pub metrics: Vec<Metric>,
    pub generations: usize,
    pub level: Option<Level>,
    /// Its named sites are the groups.
    groups: Option<Segmenter>,
    has_stats: bool,
    pub text: TextOptions,
}

/// A scored page that the filters keep, and its descendants at one distance.
pub(crate) struct Parent<'a> {
    pub period: &'a str,
    pub page: &'a str,
    /// From 1.
    pub generation: usize,
    pub family: &'a Family,
}

impl Comparison {
    pub fn new(
        options: &HomogeneityOptions,
        selection: &Selection,
        files: &mut OptionFiles,
    ) -> Result<Comparison> {
        let (metric, generations) =
            (options.metric.unwrap_or(Metric::Entropy), options.generations.unwrap_or(1));
        options.text.check(metric)?;
        if !(1..=MOST_GENERATIONS).contains(&generations) {
            refuse!("--generations must be from 1 to {MOST_GENERATIONS}");
        } else if options.level.is_some() && options.groups.is_some() {
            refuse!("give --level or --groups, and not both");
        }
        let as_sites =
            |file: &PathBuf| SegmentOptions { sites: Some(file.clone()), ..selection.segments.clone() };
        let groups =
            options.groups.as_ref().map(|file| Segmenter::with_files(&as_sites(file), files)).transpose()?;
        let all = &Metric::ALL[..Metric::ALL.len() - usize::from(options.text.query.is_none())];
        let metrics = if options.stats { all.to_vec() } else { vec![metric] };
        Ok(Comparison {
            metric,
            metrics,
            generations,
            level: options.level,
            groups,
            has_stats: options.stats,
            text: options.text.clone(),
        })
    }

    pub fn clauses(&self) -> Vec<String> {
        let score = if self.has_stats { "score" } else { self.metric.name() };
        let others = match self.generations {
            1 => "that it links to".to_owned(),
            last => format!("at each distance from 1 to {last} links"),
        };
        let what = format!(
            "Each page's {score}, by its latest capture, was divided by the mean of the other scored pages {others}"
        );
        [vec![what], self.text.clauses()].concat()
    }

    fn group_column(&self) -> Option<&'static str> {
        self.level.and(Some("segment")).or(self.groups.as_ref().and(Some("group")))
    }

    pub fn columns(&self, has_period: bool) -> Columns {
        let name = self.group_column().or((!self.has_stats).then_some("page"));
        let keys = Columns::new(has_period, name.as_slice())
            .with(Kind::Whole, &["generation"][..(self.generations > 1).into()]);
        match self.group_column() {
            _ if self.has_stats => Stats::columns(keys, &self.metrics),
            Some(_) => keys
                .with(Kind::Whole, &["parents"])
                .with(Kind::Decimal, &["score", "children_mean", "homogeneity"]),
            None => keys
                .with(Kind::Decimal, &["score"])
                .with(Kind::Whole, &["children"])
                .with(Kind::Decimal, &["children_mean", "homogeneity"]),
        }
    }

    /// Visits each page that has a score, and tallies what cannot be compared.
    pub fn for_each_parent(
        &self,
        analysis: &Analysis,
        generations: &[&[Run]],
        tally: &mut Tally,
        mut visit: impl FnMut(Parent<'_>) -> Result<()>,
    ) -> Result<()> {
        for (generation, runs) in (1..).zip(generations) {
            Family::for_each(runs, |name, family| {
                let (period, page) = name.rsplit_once('\t').unwrap_or(("", name));
                if self.metrics.iter().all(|&metric| family.score(metric).is_none())
                    || !analysis.rules.keeps_source(page)
                {
                    return Ok(());
                }
                if generation == 1 && family.score(self.metric).is_some() {
                    let [linked, captured, scored] =
                        [Value::Linked, Value::Captured, Value::Score(self.metric)]
                            .map(|value| family.children(value));
                    tally.add(Counter::Uncaptured, linked - captured);
                    tally.add(Counter::Unscored, captured - scored);
                    tally.add(
                        if scored == 0 { Counter::Childless } else { Counter::Undefined },
                        family.ratio(self.metric).is_none().into(),
                    );
                }
                visit(Parent { period, page, generation, family })
            })?;
        }
        Ok(())
    }

    /// The segment or the named group of a page, if there is to be one.
    pub fn group(&self, analysis: &Analysis, page: &str) -> Option<String> {
        let cut = self.groups.as_ref().or(self.level.and(Some(&analysis.rules.segmenter)))?.cut(page).ok();
        let name = cut.as_ref().and_then(|cut| self.level.map(|level| cut.get(level)).or(cut.site_name()));
        Some(name.unwrap_or("(other)").to_owned())
    }

    /// The cells that name a parent's row.
    fn keys(&self, analysis: &Analysis, parent: &Parent<'_>) -> Vec<String> {
        let name =
            self.group(analysis, parent.page).or_else(|| (!self.has_stats).then(|| parent.page.to_owned()));
        let period = (!parent.period.is_empty()).then(|| parent.period.to_owned());
        [period, name, (self.generations > 1).then(|| parent.generation.to_string())]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Rows are ordered by generation, and then by falling ratio. Their count is that of children, or of parents.
    pub fn table(
        &self,
        analysis: &Analysis,
        generations: &[&[Run]],
        tally: &mut Tally,
        workspace: &Workspace,
    ) -> Result<Table> {
        let (mut listing, metric) = (Listing::new(&analysis.rows, workspace), self.metric);
        let mut means: BTreeMap<(usize, Vec<String>), [Moments; 2]> = BTreeMap::new();
        let mut stats: BTreeMap<Vec<String>, Stats> = BTreeMap::new();
        self.for_each_parent(analysis, generations, tally, |parent| {
            let (keys, family) = (self.keys(analysis, &parent), parent.family);
            if self.has_stats {
                stats.entry(keys).or_default().add(family);
                return match stats.len() {
                    ..=MOST_GROUPS_WITH_STATS => Ok(()),
                    _ => Err(Error::TooLarge(format!(
                        "--stats takes up to {MOST_GROUPS_WITH_STATS} groups: choose a coarser --level"
                    ))),
                };
            }
            let (Some(score), Some(mean), ratio) =
                (family.score(metric), family.mean(metric), family.ratio(metric))
            else {
                return Ok(());
            };
            if self.group_column().is_none() {
                let children = family.children(Value::Score(metric));
                let numbers = [decimal(score), children.to_string(), decimal(mean), decimal(ratio)];
                listing.push(rank(parent.generation, ratio), children, &[keys, numbers.to_vec()].concat())?;
            } else if let Some(ratio) = ratio {
                let [scores, ratios] = means.entry((parent.generation, keys)).or_default();
                scores.add([score, mean]);
                ratios.add([ratio; 2]);
            }
            Ok(())
        })?;
        for ((generation, keys), [scores, ratios]) in means {
            let numbers = [
                scores.count.to_string(),
                decimal(scores.means[0]),
                decimal(scores.means[1]),
                decimal(ratios.mean()),
            ];
            listing.push(
                rank(generation, ratios.mean()),
                scores.count as u64,
                &[keys, numbers.to_vec()].concat(),
            )?;
        }
        for (keys, stats) in stats {
            stats
                .rows(&self.metrics)
                .try_for_each(|(pages, cells)| listing.append(pages, &[keys.clone(), cells].concat()))?;
        }
        listing.finish(self.columns(analysis.rules.period.is_some()))
    }

    /// The pages whose ratio a change in their families changed.
    pub fn changes(
        &self,
        has_period: bool,
        options: &RowOptions,
        [result, changes]: [&[Run]; 2],
        workspace: &Workspace,
    ) -> Result<Table> {
        let (mut listing, mut result) = (Listing::new(options, workspace), Merge::new(result));
        Family::for_each(changes, |name, change| {
            let family = Family::get(&mut result, name)?;
            let [before, after] =
                [family.before(change), family.clone()].map(|family| family.ratio(self.metric));
            if decimal(before) == decimal(after) {
                return Ok(());
            }
            let cells =
                Vec::from_iter(name.split('\t').map(str::to_owned).chain([before, after].map(decimal)));
            listing.push(rank(1, after), family.children(Value::Score(self.metric)), &cells)
        })?;
        listing.finish(Columns::new(has_period, &["page"]).with(Kind::Decimal, &["before", "after"]))
    }
}

/// Ratios that are shown as equal rank as equal.
fn rank(generation: usize, ratio: Option<f64>) -> u64 {
    const LAST: u64 = (1 << 59) - 1;
    (generation as u64) << 59
        | (LAST - ratio.map_or(0, |ratio| ((ratio * 1e6).round() as u64).min(LAST - 1) + 1))
}
