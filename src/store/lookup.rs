//! Whether a count can read a store's index in place of all its captures.

use super::Store;
use crate::capture::Extra;
use crate::common::{Result, Workspace};
use crate::dataflow::Lookup;
use crate::input::capture_file::LATER_COLUMNS;
use crate::input::{FileKind, FileReport};
use crate::method::Analysis;

impl Store {
    /// A scan refuses some counts for what it meets anywhere in the input, so those are left to it.
    pub(crate) fn has_index_for(&self, analysis: &Analysis) -> bool {
        let has =
            |test: fn(&FileReport) -> bool| self.manifest.counted_files().any(|file| test(&file.report));
        let kinds = analysis.kinds_needed();
        let lacks_columns = (kinds.has(Extra::Anchors) || kinds.has(Extra::TableFacts))
            && has(|report| report.lacks.contains(LATER_COLUMNS));
        let has_pages = has(|report| report.kind > FileKind::Skipped && !report.kind.is_host_level());
        let is_mixed = has_pages && has(|report| report.kind.is_host_level());
        self.manifest.counts.are_current() && Lookup::can_serve(analysis) && !lacks_columns && !is_mixed
    }

    /// `None` if the analyses need a scan.
    pub(crate) fn look_up(&self, analyses: &[Analysis], workspace: &Workspace) -> Result<Option<Lookup>> {
        if analyses.is_empty() || !analyses.iter().all(|analysis| self.has_index_for(analysis)) {
            return Ok(None);
        }
        Lookup::plan(
            analyses,
            |end| self.folder.relation(&self.manifest.counts.index[end]),
            self.reports(),
            workspace,
        )
    }
}
