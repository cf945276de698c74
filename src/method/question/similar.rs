//! The options of `similar`.

use super::{Asks, ColinksOptions, Derived};
use crate::common::{Period, Result, options, refuse};
use crate::input::OptionFiles;
use crate::method::{Analysis, Measure, Method, Rules};
use crate::output::{Columns, Kind};

options! {
    /// Options of [`Question::Similar`](crate::Question).
    #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[command(next_help_heading = "Counting")]
    #[non_exhaustive]
    pub struct SimilarOptions {
        /// The segment to compare the others with
        #[arg(long, value_name = "SEGMENT", required = true)]
        pub of: Option<String>,
        /// How its colinks are counted.
        #[command(flatten)]
        #[serde(flatten)]
        pub colinks: ColinksOptions,
    }
}

impl Asks for SimilarOptions {
    /// The first measure is the cosine.
    fn method(&self, rules: &Rules) -> Result<Method> {
        if self.of.is_none() || self.colinks.with.is_some() {
            refuse!("similar takes its segment from --of, and has no --with");
        }
        let measure = [&[Measure::Cosine], &self.colinks.measure[..]].concat();
        ColinksOptions { with: self.of.clone(), measure, ..self.colinks.clone() }.method(rules)
    }

    fn complete(&self, analysis: &mut Analysis, files: &mut OptionFiles) -> Result<()> {
        analysis.derived = Some(Derived::Similar.into());
        self.colinks.network.keep_among("similar", analysis, files)
    }
}

/// From those of the colinks, whose other measures come last.
pub(super) fn columns(colinks: &Columns, period: Option<Period>) -> Columns {
    Columns::new(period, &["segment"])
        .with(Kind::Decimal, &["cosine"])
        .with(Kind::Whole, &["count", "connectors"])
        .with(Kind::Decimal, &colinks.names[colinks.keys + 3..])
}
