//! Goes through the edges one connector at a time, and sums up what is needed before any pair is made.

use super::split_last;
use crate::analysis::Colinks;
use crate::runs::{Counts, Merge, Run, Sorter};
use crate::{Error, Result, workers};

/// Indexes of [`Counts`] where they hold the links of an edge.
pub(super) const BEFORE: usize = 0;
pub(super) const AFTER: usize = 1;

/// A connector's edges. A *node* is a segment together with its period.
#[derive(Default)]
pub(super) struct Connector {
    nodes: Vec<u8>,
    edges: Vec<(usize, Counts)>,
}

impl Connector {
    /// Each node, in order, with its links before and after.
    pub fn edges(&self) -> impl Iterator<Item = (&[u8], Counts)> {
        let mut start = 0;
        self.edges
            .iter()
            .map(move |&(end, links)| (&self.nodes[std::mem::replace(&mut start, end)..end], links))
    }

    pub fn degree(&self, when: usize) -> usize {
        self.edges.iter().filter(|(_, links)| links[when] > 0).count()
    }

    /// d(c).
    pub fn links(&self, when: usize) -> i64 {
        self.edges.iter().map(|(_, links)| links[when]).sum()
    }

    /// 1 if `--max-degree` lets it count and 0 if not, before and after.
    pub fn admission(&self, options: &Colinks) -> Counts {
        [BEFORE, AFTER].map(|when| options.max_degree.is_none_or(|most| self.degree(when) <= most).into())
    }
}

pub(super) fn for_each(edges: &Run, mut visit: impl FnMut(&Connector) -> Result<()>) -> Result<()> {
    let (mut current, mut connector) = (Vec::new(), Connector::default());
    let mut edges = Merge::new([edges])?;
    while let Some((key, links)) = edges.next()? {
        let (name, segment) = split_last(key);
        if name != current {
            if !connector.edges.is_empty() {
                visit(&connector)?;
            }
            name.clone_into(&mut current);
            connector.nodes.clear();
            connector.edges.clear();
        }
        let (period, _) = split_last(&name[..name.len() - 1]);
        connector.nodes.extend_from_slice(period);
        connector.nodes.extend_from_slice(segment);
        connector.edges.push((connector.nodes.len(), links));
    }
    if connector.edges.is_empty() { Ok(()) } else { visit(&connector) }
}

/// Sums over all connectors, or the change in them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub connectors: i128,
    /// Connectors that `--max-degree` leaves out.
    pub too_big: i128,
    /// The sum of d(c)^2, which no count, q or k can pass.
    pub bound: i128,
}

impl Totals {
    fn add(&mut self, other: Totals) {
        self.connectors += other.connectors;
        self.too_big += other.too_big;
        self.bound += other.bound;
    }
}

#[derive(Default)]
pub(super) struct Survey {
    pub totals: Totals,
    /// With `--nodes`: the change in each node's number of connectors.
    pub degrees: Vec<Run>,
    /// With `--measure`: q and k for each node.
    pub sums: Vec<Run>,
}

impl Survey {
    pub fn new(edges: &[Run], options: &Colinks, workers: usize) -> Result<Survey> {
        let mut surveyors: Vec<Surveyor> = (0..workers).map(|_| Surveyor::default()).collect();
        workers::share(&mut surveyors, edges, |surveyor, run| {
            for_each(run, |connector| surveyor.visit(connector, options))
        })?;
        let mut survey = Survey::default();
        for Surveyor { totals, degrees, sums } in surveyors {
            survey.totals.add(totals);
            survey.degrees.extend(degrees.finish()?);
            survey.sums.extend(sums.finish()?);
        }
        if survey.totals.bound > i64::MAX.into() { Err(Error::Overflow) } else { Ok(survey) }
    }
}

#[derive(Default)]
struct Surveyor {
    totals: Totals,
    degrees: Sorter,
    sums: Sorter,
}

impl Surveyor {
    fn visit(&mut self, connector: &Connector, options: &Colinks) -> Result<()> {
        let admitted = connector.admission(options);
        let change = |value: &dyn Fn(usize) -> i128| value(AFTER) - value(BEFORE);
        self.totals.add(Totals {
            connectors: change(&|when| (connector.degree(when) > 0).into()),
            too_big: change(&|when| (1 - admitted[when]).into()),
            bound: change(&|when| i128::from(admitted[when] * connector.links(when)).pow(2)),
        });
        let has_sums = !options.measures.is_empty() && admitted[AFTER] == 1;
        if has_sums && self.totals.bound > i64::MAX.into() {
            return Err(Error::Overflow);
        }
        let all_links = connector.links(AFTER);
        for (node, links) in connector.edges() {
            let name = |key: &mut Vec<u8>| key.extend_from_slice(node);
            let degree = change(&|when| (admitted[when] * links[when] > 0).into()) as i64;
            if options.nodes.is_some() && degree != 0 {
                self.degrees.push([degree, 0], name)?;
            }
            if has_sums {
                self.sums.push([links[AFTER].pow(2), links[AFTER] * (all_links - links[AFTER])], name)?;
            }
        }
        Ok(())
    }
}
