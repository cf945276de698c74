//! Reads the results that a store keeps.

use super::Store;
use crate::common::{Error, Resources, Result, options, refuse};
use crate::dataflow::{self, Counted, RelationName};
use crate::input::InputOptions;
use crate::method::{Measure, Shape};
use crate::output::RowOptions;
use crate::summary::Summary;

options! {
    /// Options of [`Store::show`]. Those that are not set come from the pipeline.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[command(next_help_heading = "Output")]
    #[non_exhaustive]
    pub struct ShowOptions {
        /// List the rows whose count the last commit changed, with "before" and "after"
        #[arg(long)]
        pub changes: bool,
        /// For colinks, add columns of similarity, comma-separated
        #[arg(long, value_delimiter = ',', ignore_case = true)]
        pub measure: Vec<Measure>,
        /// Which rows to give.
        #[command(flatten)]
        pub rows: RowOptions,
    }
}

impl Store {
    /// The result of one analysis, or the last change in it, as the only table.
    pub fn show(&self, analysis: &str, options: &ShowOptions, resources: &Resources) -> Result<Counted> {
        let (analyses, workspace) = (self.manifest.analyses()?, self.workspace(resources)?);
        let mut both = analyses.iter().zip(&self.manifest.counts.analyses);
        let Some((analysis, tracked)) = both.find(|(known, _)| known.name == analysis) else {
            return Err(self.lacks("analysis", analysis, self.analyses()));
        };
        let (mut analysis, given) = (analysis.clone(), &options.rows);
        analysis.rows = RowOptions {
            top: given.top.or(analysis.rows.top),
            min_count: given.min_count.or(analysis.rows.min_count),
            total: given.total || analysis.rows.total,
            for_matrix: given.for_matrix,
        };
        match &mut analysis.method.shape {
            _ if options.changes && (given.total || !options.measure.is_empty()) => {
                refuse!("--changes lists counts before and after, and takes neither --total nor --measure")
            }
            _ if options.measure.is_empty() => {}
            Shape::Colinks(colinks) => colinks.set_measures(&options.measure),
            _ => refuse!(
                "--measure is for colinks, and {} counts {}",
                analysis.name,
                analysis.method.command()
            ),
        }
        if !self.manifest.counts.are_current() && !options.changes {
            let files = (&self.counted_sources()[..], &InputOptions::default());
            let mut counted = dataflow::count(&[analysis], files, &workspace, None)?.ok_or(Error::Stopped)?;
            counted
                .summary
                .warn("this was recounted, as the store was counted by other rules; any change updates it");
            return Ok(counted);
        }
        workspace.progress.start_counting();
        let mut reports: Vec<_> = self.manifest.counted_files().map(|file| file.report.clone()).collect();
        reports.iter_mut().for_each(|report| report.let_damage_pass());
        let mut summary = Summary::new(reports, &InputOptions::default(), analysis.method.reads_links());
        let (result, mut outcome) =
            (RelationName::of_result(&analysis), tracked.sums.clone().outcome(&analysis));
        let state = self
            .folder
            .relations(tracked, |relation| relation == result || relation == RelationName::Rows)?;
        let table = if options.changes {
            let changes = self.folder.relation(&tracked.changes)?;
            summary.push_changes(&analysis, outcome);
            dataflow::show_changes(&analysis, given, [&state.get(result), &changes], &workspace)?
        } else {
            let table = dataflow::show(&analysis, &state, &mut outcome, &workspace)?;
            summary.push(&analysis, &table, outcome);
            table
        };
        Ok(Counted { tables: vec![table], summary })
    }
}
