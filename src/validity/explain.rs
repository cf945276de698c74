//! The parts of one row.

use super::remaining::{Links, Remaining};
use crate::analysis::{Colinks, Shape, segment_at};
use crate::error::refuse;
use crate::job::Job;
use crate::output::{Columns, Kind, Listing};
use crate::summary::grouped;
use crate::{Analysis, Counted, Error, Input, Resources, Result};

/// The links that make up the row with these segments, each with an example; for colinks, the connectors, with an
/// example for each side. The counts in the only table add up to the row's.
pub fn explain(
    analysis: &Analysis,
    row: &[impl AsRef<str>],
    input: &Input,
    resources: &Resources,
) -> Result<Counted> {
    let levels: Vec<_> = match &analysis.method.shape {
        _ if analysis.reassignment.is_some() || analysis.comparison.is_some() => {
            refuse!("explain looks at a count of URLs, links or colinks, without --reassign")
        }
        Shape::Colinks(colinks) => vec![colinks.level; 2],
        _ => analysis.method.reported.into_iter().flatten().collect(),
    };
    if row.len() != levels.len() {
        refuse!("a row of this count has {}", ["one segment", "two segments"][levels.len() - 1]);
    }
    let cut = |(&level, written)| segment_at(level, AsRef::as_ref(written), &analysis.rules.segmenter);
    let row: Vec<String> = levels.iter().zip(row).map(cut).collect::<Result<_>>()?;
    let mut job = Job::new(input, resources)?;
    let (analysis, has_period) = (&job.settled(analysis)?, analysis.rules.period.is_some());
    let mut parts = Parts { listing: Listing::new(&analysis.rows, &job.workspace), total: 0, has_period };
    let (columns, mut summary) = match &analysis.method.shape {
        Shape::Colinks(_) if row[0] == row[1] => {
            refuse!("both segments are {}, and a colink has two", row[0])
        }
        Shape::Colinks(options) => {
            let wanted = |[_, segment]: [&str; 2]| {
                options.max_degree.is_some() || row.iter().any(|own| own == segment)
            };
            let links = Links::read(analysis, &job, &wanted)?;
            (parts.connectors(&links, &row, options)?, links.summary)
        }
        _ => {
            let links =
                Links::read(analysis, &job, &|found| found.iter().filter(|cell| !cell.is_empty()).eq(&row))?;
            (parts.links(&links)?, links.summary)
        }
    };
    match parts.total {
        0 if row.len() == 2 && analysis.method.shape == Shape::Links => {
            summary.warn_of_result(format!(
                "no link leads from {} to {}; --colinks explains their colink",
                row[0], row[1]
            ));
        }
        0 => summary.warn_of_result(format!("this count has no row for {}", row.join(" and "))),
        total => summary.note(format!("The parts add up to {}.", grouped(total))),
    }
    Ok(Counted { tables: vec![parts.listing.finish(columns)?], summary })
}

struct Parts<'a> {
    listing: Listing<'a>,
    total: u64,
    has_period: bool,
}

/// One connector's links to the two segments.
#[derive(Default)]
struct Connector {
    period: String,
    name: String,
    last_segment: String,
    degree: usize,
    links: [u64; 2],
    examples: [[String; 2]; 2],
}

impl Parts<'_> {
    fn push(&mut self, period: &str, keys: &[&str], count: u64, rest: &[&str]) -> Result<()> {
        self.total = self.total.checked_add(count).ok_or(Error::Overflow)?;
        self.listing.push(
            !count,
            count,
            &[&[period][..self.has_period.into()], keys, &[&count.to_string()], rest].concat(),
        )
    }

    fn links(&mut self, links: &Links) -> Result<Columns> {
        let method = &links.analysis.method;
        let (keys, examples, ends) = match method.shape {
            Shape::Urls(side) => (&["url"][..], &["example"][..], side as usize..side as usize + 1),
            _ => (&["source", "target"][..], &["example_source", "example_target"][..], 0..2),
        };
        links.for_each(|link| {
            self.push(link.period, &link.counted[ends.clone()], link.count, &link.example[ends.clone()])
        })?;
        Ok(Columns::new(self.has_period, keys).with(Kind::Whole, &["count"]).with(Kind::Text, examples))
    }

    fn connectors(&mut self, links: &Links, pair: &[String], options: &Colinks) -> Result<Columns> {
        let mut finish = |connector: Connector| {
            let [a, b] = connector.links;
            if a == 0 || b == 0 || options.max_degree.is_some_and(|most| connector.degree > most) {
                return Ok(());
            }
            let rest = [&[a.to_string(), b.to_string()], connector.examples.as_flattened()].concat();
            let rest = Vec::from_iter(rest.iter().map(String::as_str));
            self.push(&connector.period, &[&connector.name], a.checked_mul(b).ok_or(Error::Overflow)?, &rest)
        };
        let mut current = Connector::default();
        links.for_each(|Remaining { period, row: [name, segment], example, count, .. }| {
            if (period, name) != (&current.period, &current.name) {
                let next =
                    Connector { period: period.to_owned(), name: name.to_owned(), ..Connector::default() };
                finish(std::mem::replace(&mut current, next))?;
            }
            let is_first = segment != current.last_segment;
            if is_first {
                (current.last_segment, current.degree) = (segment.to_owned(), current.degree + 1);
            }
            if let Some(side) = pair.iter().position(|own| own == segment) {
                current.links[side] += count;
                if is_first {
                    current.examples[side] = example.map(str::to_owned);
                }
            }
            Ok(())
        })?;
        finish(current)?;
        let columns =
            Columns::new(self.has_period, &["connector"]).with(Kind::Whole, &["count", "a_links", "b_links"]);
        Ok(columns.with(Kind::Text, &["a_source", "a_target", "b_source", "b_target"]))
    }
}
