//! The questions whose tables are worked out from those of one or more counts, with a file for the options of each.

mod attributes;
mod diff;
mod neighbours;
mod network;
mod nodes;
mod similar;

pub(crate) use attributes::Attributes;
pub(crate) use diff::Diff;
pub use diff::DiffOptions;
pub(crate) use neighbours::Neighbours;
pub use neighbours::{BacklinksOptions, OutlinksOptions};
pub(crate) use network::Drawing;
pub use network::NetworkOptions;
pub(crate) use nodes::Nodes;
pub use nodes::{NodeMeasure, NodesOptions};
pub use similar::SimilarOptions;

use super::{Analysis, Question};
use crate::common::Result;
use crate::input::OptionFiles;
use crate::output::Columns;

#[derive(Debug)]
pub(crate) enum Derived {
    Nodes(Nodes),
    Neighbours(Neighbours),
    Similar,
    Diff(Diff),
    /// Links or colinks, as a part of their network or with columns of nodes.
    Drawing(Drawing),
}

impl Derived {
    /// `None` for a plain count. It also narrows the count in `analysis`, as the question's lists ask.
    pub(super) fn new(
        question: &Question,
        analysis: &mut Analysis,
        files: &mut OptionFiles,
    ) -> Result<Option<Derived>> {
        Ok(match question {
            Question::Links(options) => {
                Drawing::new(&options.network, options.nodes, analysis, files)?.map(Derived::Drawing)
            }
            Question::Colinks(options) => {
                Drawing::new(&options.network, None, analysis, files)?.map(Derived::Drawing)
            }
            Question::Nodes(options) => Some(Derived::Nodes(Nodes::new(options, &analysis.rules, files)?)),
            Question::Backlinks(options) => {
                let least = options.min_targets;
                Some(Derived::Neighbours(Neighbours::new(
                    1,
                    [&options.of, &options.except],
                    least,
                    analysis,
                    files,
                )?))
            }
            Question::Outlinks(options) => {
                let least = options.min_sources;
                Some(Derived::Neighbours(Neighbours::new(
                    0,
                    [&options.of, &options.except],
                    least,
                    analysis,
                    files,
                )?))
            }
            Question::Similar(options) => {
                options.colinks.network.keep_among("similar", analysis, files)?;
                Some(Derived::Similar)
            }
            Question::Diff(options) => Some(Derived::Diff(Diff::new(options, analysis, files)?)),
            Question::Urls(_) | Question::Anchors(_) | Question::Homogeneity(_) => None,
        })
    }

    pub(super) fn command(&self) -> Option<&'static str> {
        match self {
            Derived::Nodes(_) => Some("nodes"),
            Derived::Neighbours(neighbours) => Some(["outlinks", "backlinks"][neighbours.end]),
            Derived::Similar => Some("similar"),
            Derived::Diff(_) => Some("diff"),
            Derived::Drawing(_) => None,
        }
    }

    /// From those of the count.
    pub(super) fn columns(&self, count: Columns, analysis: &Analysis) -> Columns {
        match self {
            Derived::Nodes(nodes) => nodes.columns(Columns::new(analysis.rules.period, &["node"])),
            Derived::Neighbours(neighbours) => neighbours.columns(count),
            Derived::Similar => similar::columns(&count, analysis.rules.period),
            Derived::Diff(_) => Diff::columns(&count),
            Derived::Drawing(_) => count,
        }
    }

    pub(super) fn clauses(&self) -> Vec<String> {
        match self {
            Derived::Nodes(nodes) => nodes.clauses(),
            Derived::Neighbours(neighbours) => neighbours.clauses(),
            Derived::Similar => vec!["its partners were ordered by cosine".to_owned()],
            Derived::Diff(diff) => diff.clauses(),
            Derived::Drawing(drawing) => drawing.clauses(),
        }
    }
}
