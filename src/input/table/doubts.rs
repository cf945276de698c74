//! Refuses a choice of columns that would miscount, and says what one may have missed.

use super::chooser::Chooser;
use super::column::{Column, seen};
use super::columns::ChosenColumns;
use super::dates;
use super::exports::Meaning;
use super::values::{is_address, is_bare_host, is_node_id};
use crate::common::shortened;
use crate::segment::is_public_host;

impl Chooser<'_> {
    pub fn are_ends_chosen(&self) -> bool {
        self.options.url_column.is_some() || self.options.target_column.is_some()
    }

    pub fn refuse_node_ids(&self, ends: [Option<usize>; 2]) -> Result<(), String> {
        // A TLD alone is what linkfold writes at that level.
        let is_name = |cell: &&str| {
            !cell.contains(['.', '/', ':', '('])
                && !is_address(cell)
                && !is_public_host(&format!("a.{}", cell.to_lowercase()))
        };
        for (at, column) in ends.into_iter().flatten().map(|at| (at, &self.columns[at])) {
            let has_names = ends[1].is_some()
                && !self.are_ends_chosen()
                && !column.cells.is_empty()
                && column.cells.iter().all(is_name);
            if has_names || column.mostly(is_node_id) {
                return Err(format!(
                    "column {} holds node ids such as {:?}, and no addresses. Export the edges with their nodes' addresses, \
                     or choose with --source-column and --target-column. {}",
                    column.label(at),
                    shortened(column.cells[0]),
                    seen(self.columns)
                ));
            }
        }
        Ok(())
    }

    /// Rows that go on with addresses where the header names nothing are a source and all its targets.
    pub fn refuse_adjacency(&self, source: usize, target: Option<usize>) -> Result<(), String> {
        let goes_on = |third: &Column<'_>| third.plain.is_empty() && third.mostly(is_address);
        if (source, target) == (0, Some(1))
            && !self.are_ends_chosen()
            && self.columns.get(2).is_some_and(goes_on)
        {
            return Err(
                "some rows have more than two addresses. If each is a source and all its targets, give \
                --input-format adjacency; if not, choose with --source-column and --target-column"
                    .to_owned(),
            );
        }
        Ok(())
    }

    /// What else the table holds that the user may have meant. A known export's other columns are of no use.
    pub fn warnings(&self, chosen: &ChosenColumns, is_known_export: bool) -> Vec<String> {
        let (columns, mut warnings) = (self.columns, Vec::new());
        let [source, target, weight, date] =
            [Meaning::Source, Meaning::Target, Meaning::Weight, Meaning::Date]
                .map(|meaning| chosen.get(meaning));
        let label = |at: usize| columns[at].label(at);
        let is_rounded =
            |cell: &&&str| dates::scientific(cell).is_some() && dates::parse(cell, None).is_none();
        if let Some((at, cell)) = date.and_then(|at| Some((at, columns[at].cells.iter().find(is_rounded)?))) {
            warnings.push(format!(
                "a spreadsheet has rounded the dates of column {} to numbers such as {:?}, so those rows are undated: \
                 use the file as it was first written, or another --date-column", label(at), shortened(cell)
            ));
        }
        if is_known_export || target.is_none() && self.options.target.is_none() {
            return warnings;
        }
        let is_further = |&at: &usize| {
            let is_end = |end: usize| end == at || columns[at].repeats(&columns[end]);
            !source.into_iter().chain(target).any(is_end) && !columns[at].plain.contains("anchor")
        };
        if let Some(at) = self.addresses().into_iter().find(is_further).filter(|_| !self.are_ends_chosen()) {
            warnings.push(format!(
                "column {} holds addresses too, and is not read: --source-column and --target-column choose",
                label(at)
            ));
        }
        let are_hosts = source.into_iter().chain(target).all(|at| columns[at].mostly(is_bare_host));
        // `uniq -c` puts its count first, where a table with a header has the number of the row.
        let may_be_weight = |at| Some(at) > target.max(source) || (weight.is_none() && !self.has_header());
        let mut numbers = self.numbers(&chosen.used()).into_iter().filter(|&at| may_be_weight(at));
        match (weight, numbers.next()) {
            _ if self.options.weight_column.is_some() => {}
            (Some(weight), Some(other)) if !self.has_header() => warnings.push(format!(
                "column {} is taken for the weight, though column {} holds numbers too: --weight-column chooses", weight + 1, other + 1
            )),
            (Some(weight), None) if !self.has_header() && date.is_none() && columns[weight].cells.iter().all(|cell| dates::is_evident(cell)) => {
                warnings.push(format!("column {} is taken for the weight, though it may hold dates: --weight-column or --date-column decides", weight + 1));
            }
            (None, Some(other)) if are_hosts => warnings.push(format!(
                "each row is taken for one link; if column {} counts links, name it with --weight-column", label(other)
            )),
            _ => {}
        }
        warnings
    }
}
