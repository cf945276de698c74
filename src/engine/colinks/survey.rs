//! Sums up what is needed of the edges before any pair is made.

use super::connectors::{self, AFTER, BEFORE, Connector};
use crate::analysis::Colinks;
use crate::runs::{Run, Sorter};
use crate::workspace::Workspace;
use crate::{Error, Result};

/// Sums over all connectors, or the change in them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Totals {
    pub connectors: i128,
    /// Connectors that `--max-degree` leaves out.
    pub too_big: i128,
    /// The sum of d(c)^2, which no count, q or k can pass.
    pub bound: i128,
    /// Pairs of edges that share a connector and are kept.
    pub pairs: i128,
}

impl Totals {
    fn add(&mut self, other: Totals) {
        self.connectors += other.connectors;
        self.too_big += other.too_big;
        self.bound += other.bound;
    }
}

/// Whether the edges are all there are, and their pairs are to be shown, or are those that an update touches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Show,
    Update,
}

#[derive(Default)]
pub(super) struct Survey {
    /// With `--nodes`: the change in each node's number of connectors.
    pub degrees: Vec<Run>,
    /// With `--nodes`, in an update: the change in each node's connectors.
    pub backlinks: Vec<Run>,
    /// With `--measure`, to be shown: q and k for each node.
    pub sums: Vec<Run>,
}

impl Survey {
    /// Also adds their change to `totals`.
    pub fn new(
        edges: &[&Run],
        options: &Colinks,
        purpose: Purpose,
        totals: &mut Totals,
        workspace: &Workspace,
    ) -> Result<Survey> {
        let mut surveyors = workspace.for_each_worker(|| {
            let [degrees, backlinks, sums] = [(); 3].map(|()| workspace.sorter());
            Surveyor { options, purpose, totals: Totals::default(), degrees, backlinks, sums }
        });
        workspace.share(&mut surveyors, 0..=u8::MAX, |surveyor, part| {
            connectors::for_each(edges, &[part], |connector| surveyor.visit(connector))
        })?;
        let mut survey = Survey::default();
        for surveyor in surveyors {
            totals.add(surveyor.totals);
            survey.degrees.extend(surveyor.degrees.finish()?);
            survey.backlinks.extend(surveyor.backlinks.finish()?);
            survey.sums.extend(surveyor.sums.finish()?);
        }
        if totals.bound > i64::MAX.into() { Err(Error::Overflow) } else { Ok(survey) }
    }
}

struct Surveyor<'a> {
    options: &'a Colinks,
    purpose: Purpose,
    totals: Totals,
    degrees: Sorter<'a>,
    backlinks: Sorter<'a>,
    sums: Sorter<'a>,
}

impl Surveyor<'_> {
    fn visit(&mut self, connector: &Connector<'_>) -> Result<()> {
        let admitted = connector.admission(self.options);
        let change = |value: &dyn Fn(usize) -> i128| value(AFTER) - value(BEFORE);
        self.totals.add(Totals {
            connectors: change(&|when| (connector.degree[when] > 0).into()),
            too_big: change(&|when| (1 - admitted[when]).into()),
            bound: change(&|when| i128::from(admitted[when] * connector.links[when]).pow(2)),
            pairs: 0,
        });
        let has_sums =
            self.purpose == Purpose::Show && !self.options.measures.is_empty() && admitted[AFTER] == 1;
        if has_sums && self.totals.bound > i64::MAX.into() {
            return Err(Error::Overflow);
        }
        if !has_sums && self.options.nodes.is_none() {
            return Ok(());
        }
        connector.for_each_edge(|node, links| {
            let name = |key: &mut Vec<u8>| key.extend_from_slice(node);
            let degree = change(&|when| (admitted[when] * links[when] > 0).into()) as i64;
            if self.options.nodes.is_some() && degree != 0 {
                self.degrees.push([degree, 0], name)?;
                if self.purpose == Purpose::Update {
                    self.backlinks
                        .push([degree, 0], |key| key.extend([node, b"\t", &connector.key].concat()))?;
                }
            }
            if has_sums {
                self.sums.push(
                    [links[AFTER].pow(2), links[AFTER] * (connector.links[AFTER] - links[AFTER])],
                    name,
                )?;
            }
            Ok(())
        })
    }
}
