//! The account of a question whose table is worked out from those of several counts.

use serde_json::json;

use super::{Section, Summary};
use crate::common::{Counter, Result};
use crate::method::Analysis;
use crate::output::Table;

impl Summary {
    /// What concerns each count, in their order.
    pub(crate) fn take_sections(&mut self) -> Vec<Section> {
        std::mem::take(&mut self.sections)
    }

    pub(crate) fn push_section(&mut self, section: Section) {
        self.sections.push(section);
    }

    /// Makes the account of a count that of the analysis which it was made for.
    pub(crate) fn push_derived(
        &mut self,
        count: Section,
        analysis: &Analysis,
        table: Option<&Table>,
    ) -> Result<()> {
        let (name, method) = (analysis.name.clone(), analysis.settled_by(&count.tally)?.describe());
        let section = self.sections.push_mut(Section {
            name,
            method,
            rows: table.map(|table| table.all_rows),
            ..count
        });
        section.options["rows"] = json!(analysis.rows);
        Ok(())
    }

    /// The last two analyses are the sides of a comparison, in which links on one side alone are a finding.
    pub(crate) fn weigh_sides(&mut self) {
        let Some(sides) = self.sections.last_chunk_mut::<2>() else { return };
        let is_matched = sides.iter().any(|side| side.unmatched.is_none());
        let has_links = sides.iter().any(|side| side.tally.get(Counter::Kept) > 0);
        for Section { warnings, unmatched, .. } in sides {
            let unmatched = unmatched.take_if(|_| is_matched);
            warnings.retain(|warning| {
                Some(warning) != unmatched.as_ref()
                    && !(has_links && warning.starts_with("the result is empty"))
            });
        }
    }
}

impl Section {
    /// Takes over the warning on the entries of another count's lists that match nothing.
    pub(crate) fn warn_as(&mut self, other: &Section) {
        self.warnings.extend(other.unmatched.clone().filter(|warning| !self.warnings.contains(warning)));
        self.unmatched = self.unmatched.take().or(other.unmatched.clone());
    }
}
