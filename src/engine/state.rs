//! What an analysis must remember in order to be updated.

use super::colinks::{self, Totals};
use super::dealer::Dealt;
use super::fold::Folder;
use super::homogeneity;
use crate::analysis::{Selected, Shape};
use crate::runs::{Blocks, Run};
use crate::summary::Outcome;
use crate::tally::Counter;
use crate::workspace::Workspace;
use crate::{Analysis, Result};

/// A set of keys with counts. docs/store-format.md gives the keys of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Relation {
    /// The copies of each link at X-Y.
    Items,
    /// The result of `urls` or `links`; for `colinks`, the edges between connectors and segments.
    Rows,
    /// The result of `colinks`.
    Pairs,
    /// With `--nodes`, each node's number of connectors.
    Degrees,
    /// With `--nodes`, the nodes in order of degree.
    Ranks,
    /// With `--nodes`, each node's connectors.
    Backlinks,
    /// For `homogeneity`, the scores of each capture.
    Scores,
    /// Its result: each page's own scores, and the sums of its children's.
    Families,
}

impl Relation {
    pub const ALL: [Relation; 8] = [
        Relation::Items,
        Relation::Rows,
        Relation::Pairs,
        Relation::Degrees,
        Relation::Ranks,
        Relation::Backlinks,
        Relation::Scores,
        Relation::Families,
    ];

    pub fn of_result(analysis: &Analysis) -> Relation {
        match analysis.method.shape {
            Shape::Colinks(_) => Relation::Pairs,
            Shape::Homogeneity => Relation::Families,
            Shape::Urls(_) | Shape::Links => Relation::Rows,
        }
    }

    /// An update looks keys up in every relation but the result, which it only appends to.
    pub fn blocks(self, analysis: &Analysis) -> Blocks {
        if self == Relation::of_result(analysis) { Blocks::Compressed } else { Blocks::ForLookups }
    }
}

/// The runs of each relation, or of the change in each.
#[derive(Default)]
pub(crate) struct Relations([Vec<Run>; Relation::ALL.len()]);

impl std::ops::Index<Relation> for Relations {
    type Output = Vec<Run>;

    fn index(&self, relation: Relation) -> &Vec<Run> {
        &self.0[relation as usize]
    }
}

impl std::ops::IndexMut<Relation> for Relations {
    fn index_mut(&mut self, relation: Relation) -> &mut Vec<Run> {
        &mut self.0[relation as usize]
    }
}

/// The sums that are kept beside the relations.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sums {
    /// Of all links that were kept.
    pub(super) weight: i64,
    pub(super) selected: Selected,
    pub(super) colinks: Totals,
}

impl Sums {
    pub fn empty(analysis: &Analysis) -> Sums {
        Sums { weight: 0, selected: Selected::new(&analysis.rules), colinks: Totals::default() }
    }

    pub fn outcome(self, analysis: &Analysis) -> Outcome {
        let Sums { mut selected, colinks, .. } = self;
        selected.tally.add(Counter::BigConnectors, colinks.too_big as u64);
        let is_colinks = Relation::of_result(analysis) == Relation::Pairs;
        Outcome {
            selected,
            connectors: is_colinks.then_some(colinks.connectors as u64),
            warnings: Vec::new(),
        }
    }
}

/// Runs what was dealt through the dataflow. Returns the change in each relation, and the new sums.
pub(crate) fn update(
    analysis: &Analysis,
    dealt: Dealt,
    old: &Relations,
    workspace: &Workspace,
) -> Result<(Relations, Sums)> {
    let Dealt { parts, scores, mut sums } = dealt;
    let drop_duplicates = analysis.method.drops_duplicates();
    let (rows, items) =
        Folder { drop_duplicates, old_items: Some(&old[Relation::Items]), workspace }.runs(parts)?;
    let mut changes = Relations::default();
    if let Shape::Colinks(options) = &analysis.method.shape {
        changes = colinks::update(options, &rows, old, &mut sums.colinks, workspace)?;
    } else if analysis.method.shape == Shape::Homogeneity {
        changes[Relation::Families] = homogeneity::update(&rows, &scores, old, workspace)?;
        changes[Relation::Scores] = scores;
    }
    changes[Relation::Items].push(items);
    changes[Relation::Rows].push(rows);
    Ok((changes, sums))
}
