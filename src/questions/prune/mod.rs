//! What a crawl would have saved and lost by not following the links of pages with certain scores.

mod replay;

use std::path::PathBuf;
use std::str::FromStr;

use self::replay::Replay;
use crate::capture::LinkKind;
use crate::common::{Error, Resources, Result, amount, options, quantile, refuse, some_of};
use crate::dataflow::{self, Counted, Id, PageGraph};
use crate::input::{Input, read_addresses};
use crate::method::{Analysis, HomogeneityOptions, Question, Selection};
use crate::output::{Cell, Columns, Kind, Table};
use crate::questions::Job;
use crate::segment::Level;
use crate::text::{Metric, TextOptions};

const RANDOM_TRIALS: usize = 20;
/// The percentiles that `--sweep` tries.
const SWEEP: ([Option<f64>; 4], [Option<f64>; 3]) =
    ([None, Some(10.0), Some(25.0), Some(50.0)], [None, Some(90.0), Some(75.0)]);
/// The seeds that it tries besides, by their place among the scores.
const OTHER_SEEDS: [(&str, f64); 3] = [("low", 0.05), ("middling", 0.5), ("high", 0.95)];
const SEEDS_OF_EACH: usize = 5;

/// A limit on scores, written as `4.5` or `25%`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Threshold {
    /// This score.
    Score(f64),
    /// The score that this percentage of the pages lies below.
    Percentile(f64),
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Threshold> {
        let percent = text.trim().strip_suffix('%').or(text.trim().strip_prefix(['p', 'P']));
        match percent.unwrap_or(text).trim().replace(',', ".").parse::<f64>() {
            Ok(number) if percent.is_none() && number.is_finite() => Ok(Threshold::Score(number)),
            Ok(number) if (0.0..=100.0).contains(&number) => Ok(Threshold::Percentile(number)),
            _ => refuse!("expected a score such as 4.5, or a percentile such as 25%"),
        }
    }
}

crate::common::words!(Threshold);

options! {
    /// Options of [`prune`].
    #[derive(Clone, Debug, Default, PartialEq)]
    #[command(next_help_heading = "Pruning")]
    #[non_exhaustive]
    pub struct PruneOptions {
        /// The pages at which the crawl starts, one on each line
        #[arg(long, value_name = "FILE")]
        pub seeds: PathBuf,
        /// Follow no links from pages below this score, or percentile such as 25%
        #[arg(long, value_name = "X", allow_negative_numbers = true)]
        pub below: Option<Threshold>,
        /// Follow no links from pages above this score or percentile
        #[arg(long, value_name = "Y", allow_negative_numbers = true)]
        pub above: Option<Threshold>,
        /// The score [default: entropy]
        #[arg(long, ignore_case = true)]
        pub metric: Option<Metric>,
        /// Pages from this score or percentile up are the ones worth reaching [default: 75%]
        #[arg(long, value_name = "X", allow_negative_numbers = true)]
        pub high: Option<Threshold>,
        /// Pages fetched in a second [default: 1]
        #[arg(long, value_name = "N")]
        pub rate: Option<f64>,
        /// Try a range of thresholds, and low, middling and high seeds
        #[arg(long, conflicts_with_all = ["below", "above"])]
        pub sweep: bool,
        /// Which text is scored.
        #[command(flatten)]
        pub text: TextOptions,
    }
}

/// Replays a crawl with and without pruning, beside breadth-first and random crawls of the same size.
pub fn prune(
    options: &PruneOptions,
    selection: &Selection,
    input: &Input,
    resources: &Resources,
) -> Result<Counted> {
    let rate = options.rate.unwrap_or(1.0);
    if !(rate > 0.0 && rate.is_finite()) {
        refuse!("--rate must be above zero");
    } else if !options.sweep && options.below.or(options.above).is_none() {
        refuse!("give --below, --above or --sweep");
    } else if selection.per.is_some() {
        refuse!("prune replays one crawl: choose it with --since and --until, in place of --per");
    }
    let mut selection = selection.clone();
    if selection.kinds.is_empty() {
        selection.kinds = LinkKind::CRAWLED.to_vec();
    }
    let question = HomogeneityOptions {
        metric: options.metric,
        text: options.text.clone(),
        ..HomogeneityOptions::default()
    };
    let (analysis, written) =
        (Analysis::new(&Question::Homogeneity(question), &selection)?, read_addresses(&options.seeds)?);
    let mut job = Job::new(input, resources)?;
    let (analysis, metric) = (job.settled(&analysis)?, options.metric.unwrap_or(Metric::Entropy));
    let (relations, outcome, mut summary) = dataflow::families(&analysis, job.files(), &job.workspace)?;
    summary.require_text(&outcome.selected.tally)?;
    let graph = PageGraph::new(&relations)?;
    let method =
        format!("A crawl was replayed, pruned by {}; {}", metric.name(), options.text.clauses().join("; "));
    summary.push_listing(["prune", &method], &analysis.rules, &outcome.selected, true);

    let find = |seed: &String| {
        let page = graph.find(analysis.rules.segmenter.cut(seed).ok()?.get(Level::Page))?;
        graph.page(page).bytes.and(Some(page))
    };
    let seeds = Vec::from_iter(written.iter().filter_map(find));
    if let Some(missing) = some_of(written.iter().filter(|seed| find(seed).is_none()).map(String::as_str)) {
        summary.warn_of_result(format!("these seeds were never captured: {missing}"));
    }
    let mut ranked = Vec::from_iter(
        Replay { graph: &graph, seeds: &seeds }
            .breadth_first(|_| true)
            .into_iter()
            .filter_map(|page| Some((graph.page(page).score(metric)?, page))),
    );
    ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
    if ranked.is_empty() {
        return Err(Error::content(
            options.seeds.display(),
            "none of these seeds was captured and leads to a page with a score",
        ));
    }
    let scores = Vec::from_iter(ranked.iter().map(|&(score, _)| score));
    let limit = |threshold| match threshold {
        Threshold::Score(score) => score,
        Threshold::Percentile(percent) => {
            quantile(&scores, percent.clamp(0.0, 100.0) / 100.0).unwrap_or_default()
        }
    };
    let high = limit(options.high.unwrap_or(Threshold::Percentile(75.0)));
    let comparisons = Comparisons {
        graph: &graph,
        metric,
        rate,
        high,
        high_pages: scores.iter().filter(|&&score| score >= high).count(),
    };
    summary.note(format!(
        "The seeds reach {}, of which {} score {high:.3} or more and count as high.",
        amount(scores.len() as u64, "scored page"),
        comparisons.high_pages
    ));

    let (mut starts, mut limits) = (vec![("given", seeds)], vec![[options.below, options.above]]);
    if options.sweep {
        ranked.retain(|&(_, page)| !graph.page(page).children.is_empty());
        let around = |place: f64| {
            ranked
                .iter()
                .skip((place * ranked.len().saturating_sub(SEEDS_OF_EACH) as f64) as usize)
                .take(SEEDS_OF_EACH)
        };
        starts
            .extend(OTHER_SEEDS.map(|(name, place)| (name, around(place).map(|&(_, page)| page).collect())));
        limits = SWEEP
            .0
            .into_iter()
            .flat_map(|below| SWEEP.1.map(|above| [below, above].map(|end| end.map(Threshold::Percentile))))
            .skip(1)
            .collect();
    }
    let limits = Vec::from_iter(limits.into_iter().map(|ends| ends.map(|end| end.map(limit))));
    let mut rows = job.workspace.map(starts.iter().enumerate(), |(at, (name, seeds))| {
        Ok((at, comparisons.rows(name, seeds, &limits)))
    })?;
    rows.sort_by_key(|&(at, _)| at);
    let columns = Columns::new(None, &["seeds", "method"])
        .with(Kind::Decimal, &["below", "above"])
        .with(Kind::Whole, &["pages", "pages_saved", "bytes_saved", "seconds_saved"])
        .with(Kind::Decimal, &["high_reached"]);
    Ok(Counted {
        tables: vec![Table::of(columns, rows.into_iter().flat_map(|(_, rows)| rows), &job.workspace)?],
        summary,
    })
}

struct Comparisons<'a> {
    graph: &'a PageGraph,
    metric: Metric,
    rate: f64,
    high: f64,
    high_pages: usize,
}

impl Comparisons<'_> {
    /// The pages, bytes and high pages of a crawl.
    fn sums(&self, fetched: &[Id]) -> [f64; 3] {
        let pages = || fetched.iter().map(|&page| self.graph.page(page));
        let high =
            pages().filter(|page| page.score(self.metric).is_some_and(|score| score >= self.high)).count();
        [fetched.len() as f64, pages().filter_map(|page| page.bytes).sum::<i64>() as f64, high as f64]
    }

    fn rows(&self, name: &'static str, seeds: &[Id], limits: &[[Option<f64>; 2]]) -> Vec<Vec<Cell<'static>>> {
        let replay = Replay { graph: self.graph, seeds };
        let whole = replay.breadth_first(|_| true);
        let all = self.sums(&whole);
        let row = |method: &'static str, limits: [Option<f64>; 2], [pages, bytes, high]: [f64; 3]| {
            let wholes = [pages, all[0] - pages, all[1] - bytes, (all[0] - pages) / self.rate]
                .map(|number| Cell::from(number.round() as u64));
            [
                &[name, method].map(Cell::from)[..],
                &limits.map(Cell::from),
                &wholes,
                &[Cell::from(high / self.high_pages as f64)],
            ]
            .concat()
        };
        let mut rows = vec![row("unpruned", [None; 2], all)];
        for &ends @ [below, above] in limits {
            let is_pruned =
                |score| below.is_some_and(|below| score < below) || above.is_some_and(|above| score > above);
            let pruned =
                replay.breadth_first(|page| !self.graph.page(page).score(self.metric).is_some_and(is_pruned));
            let mut random = fastrand::Rng::with_seed(0);
            let trials =
                [(); RANDOM_TRIALS].map(|()| self.sums(&replay.at_random(pruned.len(), &mut random)));
            let mean =
                [0, 1, 2].map(|at| trials.iter().map(|sums| sums[at]).sum::<f64>() / RANDOM_TRIALS as f64);
            rows.push(row("pruned", ends, self.sums(&pruned)));
            rows.push(row("breadth-first", ends, self.sums(&whole[..pruned.len()])));
            rows.push(row("random", ends, mean));
        }
        rows
    }
}
