//! What a whole list would have given, from the first rows that a service returned.

use foldhash::HashSet;

use crate::common::{Counter, Resources, Result, grouped, options, refuse};
use crate::dataflow::Counted;
use crate::input::Input;
use crate::method::{Analysis, Method};
use crate::output::{Cell, Columns, Kind, Listing, Table};
use crate::questions::Job;
use crate::segment::Level;

/// What the URLs of a list link to, unless `--target` says.
const SOME_TARGET: &str = "target.invalid";
/// With fewer shared connectors, one more or less changes the estimate by over a tenth.
const FEW_SHARED: u64 = 10;

options! {
    /// Options of [`estimate`].
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[command(next_help_heading = "Estimating")]
    #[non_exhaustive]
    pub struct EstimateOptions {
        /// The total that the service reported. Two totals, one for each of two inputs, estimate their colinks
        #[arg(long, value_name = "N[,N]", value_delimiter = ',', required = true)]
        pub reported: Vec<u64>,
        /// For colinks, the level of the connectors [default: page]
        #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true)]
        pub connector: Option<Level>,
    }
}

/// With one reported total, a count of links over all the inputs, extrapolated. With two, the colinks of two lists
/// of inlinks, which are the two inputs.
pub fn estimate(
    analysis: &Analysis,
    options: &EstimateOptions,
    input: &Input,
    resources: &Resources,
) -> Result<Counted> {
    super::require_links(analysis, "estimate", true)?;
    let mut input = input.clone();
    input.options.target.get_or_insert(SOME_TARGET.to_owned());
    match (&options.reported[..], &input.paths[..]) {
        (&[total], _) => extrapolate(analysis, total, &input, resources),
        (&[one, other], [a, b]) if analysis.rules.period.is_none() => {
            let connectors = Method {
                is_default: true,
                ..Method::links([options.connector.or(Some(Level::Page)), None], [None; 2])
            };
            let list = |path: &std::path::PathBuf, total| {
                TruncatedList::count(
                    analysis.with_method(connectors.clone()),
                    total,
                    &mut Job::new(&Input { paths: vec![path.clone()], ..input.clone() }, resources)?,
                )
            };
            let names = [a, b].map(|path| path.display().to_string());
            colinks([list(a, one)?, list(b, other)?], names)
        }
        _ => refuse!("--reported takes one total without commas, or two for two inputs and no --per"),
    }
}

struct TruncatedList {
    counted: Counted,
    returned: u64,
    total: u64,
}

impl TruncatedList {
    fn count(mut analysis: Analysis, total: u64, job: &mut Job) -> Result<TruncatedList> {
        let (urls, is_merged) = ([Some(Level::Url); 2], job.sources.files.len() > 1);
        if is_merged && !analysis.method.drops_duplicates() {
            // Links that several queries returned count once.
            analysis.method.counted = urls;
        }
        let distinct = analysis
            .with_method(Method { is_default: true, ..Method::links([Some(Level::Tld), None], urls) });
        let distinct = Analysis { rules: analysis.rules.without_filters(), ..distinct };
        let mut counted = job.count(&[analysis, distinct])?;
        let rows = counted.summary.account().1.get(Counter::Rows);
        let returned = if is_merged || rows == 0 { counted.tables[1].total() as u64 } else { rows };
        if returned == 0 || returned > total {
            refuse!(
                "--reported is {total}, and the list holds {returned}: it must hold some of them, and no more"
            );
        }
        counted.summary.truncate(1);
        counted.summary.note(format!("The list holds {} of {} reported.", grouped(returned), grouped(total)));
        if total > returned.saturating_mul(10) {
            counted
                .summary
                .warn_of_result("the total is over ten times the list, so the estimate is rough".to_owned());
        }
        Ok(TruncatedList { counted, returned, total })
    }

    fn factor(&self) -> f64 {
        self.total as f64 / self.returned as f64
    }
}

fn extrapolate(analysis: &Analysis, total: u64, input: &Input, resources: &Resources) -> Result<Counted> {
    if analysis.rows.total {
        refuse!("--total sums counts; the total that the service gave is --reported");
    }
    let mut job = Job::shared(input, resources)?;
    let list = TruncatedList::count(analysis.clone().with_rows(analysis.rows.held()), total, &mut job)?;
    let mut listing = Listing::new(&analysis.rows, &job.workspace);
    list.counted.tables[0].for_each(|row| {
        listing.append(row.count, row.cells().chain([rounded(row.count as f64 * list.factor())]))
    })?;
    let mut summary = list.counted.summary;
    summary.warn_of_result(
        "this assumes that the list is a representative sample, and tends to overstate distinct counts"
            .to_owned(),
    );
    Ok(Counted {
        tables: vec![listing.finish(analysis.columns().with(Kind::Whole, &["estimate"]))?],
        summary,
    })
}

fn colinks([one, other]: [TruncatedList; 2], [a, b]: [String; 2]) -> Result<Counted> {
    let connectors = |list: &TruncatedList| -> Result<HashSet<String>> {
        list.counted.tables[0].rows()?.map(|row| Ok(row?.cells.swap_remove(0))).collect()
    };
    let shared = connectors(&one)?.intersection(&connectors(&other)?).count() as u64;
    // The connectors of both cannot outnumber those of either.
    let estimate = (shared as f64 * one.factor() * other.factor()).min(one.total.min(other.total) as f64);
    let mut summary = one.counted.summary;
    summary.join(other.counted.summary, [&a, &b]);
    if shared < FEW_SHARED {
        summary.warn_of_result(format!(
            "the lists share only {shared} of their connectors, so the estimate is rough"
        ));
    }
    summary.note(
        "The count is a lower bound. The estimate assumes that the lists are independent samples.".to_owned(),
    );
    let columns = Columns::new(None, &["a", "b"]).with(Kind::Whole, &["count", "estimate"]);
    Ok(Counted {
        tables: vec![Table::of(
            columns,
            [vec![a.into(), b.into(), shared.into(), rounded(estimate)]],
            &one.counted.tables[0].workspace,
        )?],
        summary,
    })
}

fn rounded(estimate: f64) -> Cell<'static> {
    Cell::from(estimate.round_ties_even() as u64)
}
