//! The counts that a report shows, from one pass over the input and, for periods and page quality, one more each.

use foldhash::HashSet;

use super::quality::Quality;
use super::tables::Excerpt;
use crate::common::{Period, Result};
use crate::dataflow::Counted;
use crate::input::FileKind;
use crate::method::{Analysis, ColinksOptions, Measure, Method, Question, Shape, Side};
use crate::output::{RowOptions, RowView, Table};
use crate::questions::{Audited, AuditedRow, Auditor, Finding, Job, Plan};
use crate::segment::Level;
use crate::summary::Summary;

const TOP: usize = 100;
const MAP_NODES: usize = 150;
/// The link network has this many of the top sources, and of the top targets.
const NETWORK_ENDS: usize = 30;
const FOLLOWED_SITES: usize = 7;
const MOST_PERIODS: usize = 40;

/// The first rows of a count, and its method.
pub(super) struct Top {
    pub rows: Excerpt,
    pub method: String,
}

/// The top targets in each crawl or period.
pub(super) struct Change {
    pub steps: Vec<String>,
    pub sites: Vec<(String, Vec<u64>)>,
}

pub(super) struct Gathered {
    pub targets: Top,
    pub sources: Top,
    pub tlds: Top,
    pub tld_pairs: Top,
    pub site_pairs: Top,
    pub colinks: Top,
    pub audited: Vec<AuditedRow>,
    pub findings: Vec<Finding>,
    /// What else the audit has to say.
    pub remarks: Vec<String>,
    pub change: Option<Change>,
    pub quality: Option<Quality>,
    /// The analyses of the pipeline, by name.
    pub own: Vec<(String, Top)>,
    pub summary: Summary,
}

pub(super) fn gather(given: &Analysis, pipeline: &[Analysis], job: &mut Job) -> Result<Gathered> {
    let inlinks = &Analysis { rules: given.rules.with_period(None), ..given.clone() };
    let rows = |top| RowOptions { top: Some(top), ..RowOptions::default() };
    let [site, tld] = [Level::Site, Level::Tld].map(Some);
    let asking = |question| {
        Ok::<_, crate::common::Error>(inlinks.with_method(Method::new(&question, &inlinks.rules.segmenter)?))
    };
    let links =
        |from, to| asking(Question::Links(crate::method::LinksOptions { from, to, ..Default::default() }));
    let mut plan = Plan::default();
    let auditor = Auditor::new(&inlinks.clone().with_rows(rows(TOP)), &mut plan);
    let [sources, tlds, tld_pairs, site_pairs] = [
        links(site, None)?.with_rows(rows(TOP)),
        links(None, tld)?.with_rows(rows(TOP)),
        links(tld, tld)?,
        links(site, site)?,
    ]
    .map(|analysis| plan.add(analysis));
    let colinks = ColinksOptions {
        nodes: MAP_NODES.try_into().ok(),
        measure: vec![Measure::Cosine],
        ..ColinksOptions::default()
    };
    let colinks = plan.add(asking(Question::Colinks(colinks))?);
    let periods = inlinks
        .with_method(Method { shape: Shape::Urls(Side::Source), ..Method::links([tld, None], [tld, None]) });
    let periods = plan.add(Analysis {
        rules: inlinks.rules.without_filters().with_period(given.rules.period.or(Some(Period::Month))),
        ..periods
    });
    let first_own = plan.analyses.len();
    plan.analyses.extend_from_slice(pipeline);

    let counted = job.count(&plan.analyses)?;
    counted.summary.require_links()?;
    let Audited { rows: audited, findings, warnings, notes } = auditor.finish(&counted)?;
    let Counted { tables, summary } = counted;
    let top = |at: usize, most: usize, is_wanted: &dyn Fn(RowView<'_>) -> bool| {
        let method = summary.methods().nth(at).map(|(_, method)| method.to_owned()).unwrap_or_default();
        Excerpt::new(&tables[at], most, is_wanted).map(|rows| Top { rows, method })
    };
    let first = |at: usize| top(at, TOP, &|_| true);
    let among = |at: usize, ends: &[&Top], most: usize| {
        let names: HashSet<&str> = ends.iter().flat_map(|end| end.rows.names().take(most)).collect();
        top(at, usize::MAX, &|row| row.keys().take(2).all(|name| names.contains(name)))
    };
    let (targets, sources) = (first(0)?, first(sources)?);
    let followed = Vec::from_iter(targets.rows.names().take(FOLLOWED_SITES));
    let has_text = summary.holds(&[FileKind::Warc, FileKind::Arc, FileKind::Wet]);
    Ok(Gathered {
        tlds: first(tlds)?,
        tld_pairs: top(tld_pairs, 5000, &|_| true)?,
        site_pairs: among(site_pairs, &[&sources, &targets], NETWORK_ENDS)?,
        colinks: top(colinks, usize::MAX, &|_| true)?,
        own: pipeline
            .iter()
            .zip(first_own..)
            .map(|(analysis, at)| {
                // A diff has an account for each side, under its name and one more word.
                let mut methods = summary
                    .methods()
                    .skip(first_own)
                    .filter(|(name, _)| name.split(' ').next() == Some(&analysis.name));
                let method = methods.next().map(|(_, method)| method.to_owned()).unwrap_or_default();
                Ok((analysis.name.clone(), Top { method, ..first(at)? }))
            })
            .collect::<Result<_>>()?,
        change: change(given, &followed, &tables[periods], job)?,
        quality: if has_text { Quality::gather(inlinks, pipeline, job)? } else { None },
        targets,
        sources,
        audited,
        findings,
        remarks: notes.into_iter().chain(warnings).collect(),
        summary,
    })
}

/// By the crawls of a store, or else by the periods that `seen` shows.
fn change(inlinks: &Analysis, followed: &[&str], seen: &Table, job: &mut Job) -> Result<Option<Change>> {
    let mut change = Change {
        steps: Vec::new(),
        sites: followed.iter().map(|&site| (site.to_owned(), Vec::new())).collect(),
    };
    let mut crawls = job.sources.crawls();
    crawls.retain(|(_, files)| files.iter().all(|file| inlinks.rules.keeps_crawl(&file.crawl)));
    let mut tables = Vec::new();
    if crawls.len() > 1 && inlinks.rules.period.is_none() {
        let mut inlinks = inlinks.clone();
        std::sync::Arc::make_mut(&mut inlinks.rules).crawls = None;
        for (name, files) in crawls.split_off(crawls.len().saturating_sub(MOST_PERIODS)) {
            let all = std::mem::replace(&mut job.sources.files, files);
            tables.push(job.count(std::slice::from_ref(&inlinks))?.tables.remove(0));
            job.sources.files = all;
            change.steps.push(name);
        }
    } else {
        change.steps = seen.rows()?.map(|row| Ok(row?.cells.swap_remove(0))).collect::<Result<_>>()?;
        change.steps.sort();
        change.steps.dedup();
        let mut period = inlinks.rules.period.or(Some(Period::Month));
        let years = HashSet::from_iter(change.steps.iter().map(|step| step.get(..4))).len();
        if inlinks.rules.period.is_none() && years > 2 {
            change.steps.iter_mut().for_each(|step| step.truncate(4));
            change.steps.dedup();
            period = Some(Period::Year);
        }
        if change.steps.len() < 2 {
            return Ok(None);
        }
        change.steps.drain(..change.steps.len().saturating_sub(MOST_PERIODS));
        tables =
            job.count(&[Analysis { rules: inlinks.rules.with_period(period), ..inlinks.clone() }])?.tables;
    }
    change.sites.iter_mut().for_each(|(_, counts)| counts.resize(change.steps.len(), 0));
    for (at, table) in tables.iter().enumerate() {
        for row in table.rows()? {
            let row = row?;
            let step = if table.columns.keys == 1 {
                Some(at)
            } else {
                change.steps.iter().position(|step| *step == row.cells[0])
            };
            let site = change.sites.iter_mut().find(|(site, _)| *site == row.cells[table.columns.keys - 1]);
            if let Some(((_, counts), step)) = site.zip(step) {
                counts[step] = row.count;
            }
        }
    }
    Ok(Some(change).filter(|change| !change.sites.is_empty()))
}
