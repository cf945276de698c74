//! The account of a run: the method, what was read, and what was left out.

mod render;
mod warnings;

use serde_json::json;

use crate::analysis::{Rules, Selected};
use crate::input::{FileKind, FileReport};
use crate::tally::{Counter, Tally};
use crate::{Analysis, Damage, Error, InputOptions, Result, Selection, Table};

/// The method of a run, what it read, and what it left out and why.
///
/// `Display` gives it as short text, and [`Summary::to_json`] with inputs, options and versions.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    files: Vec<FileReport>,
    input_options: InputOptions,
    read: Tally,
    warnings: Vec<String>,
    sections: Vec<Section>,
}

/// What concerns one analysis.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    name: String,
    method: String,
    options: serde_json::Value,
    reads_links: bool,
    tally: Tally,
    rows: Option<u64>,
    warnings: Vec<String>,
}

/// What the engine learnt of one analysis, besides its rows.
pub(crate) struct Outcome {
    pub selected: Selected,
    pub connectors: Option<u64>,
}

impl Summary {
    pub(crate) fn new(files: Vec<FileReport>, input_options: &InputOptions, wants_links: bool) -> Summary {
        let mut read = Tally::default();
        files.iter().for_each(|file| read.absorb(&file.tally));
        let warnings = warnings::of_files(&files, wants_links);
        Summary { files, input_options: input_options.clone(), read, warnings, sections: Vec::new() }
    }

    /// Fails if no file is of a kind that can hold links.
    pub(crate) fn require_links(&self) -> Result<()> {
        let mut files = self.files.iter().filter(|file| file.kind > FileKind::Skipped);
        match files.clone().next() {
            Some(first) if files.all(|file| !file.kind.holds_links()) => {
                let kind = first.kind.name();
                let hint = if first.kind == FileKind::UrlList {
                    ", and --target URL makes them links to one address"
                } else {
                    ""
                };
                Err(Error::content(
                    &first.name,
                    format!("this is a {kind}, which holds no links; `linkfold urls` counts its URLs{hint}"),
                ))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn push(&mut self, analysis: &Analysis, table: &Table, outcome: Outcome) {
        let warnings = warnings::of_result(analysis, table, &outcome);
        let section = self.push_changes(analysis, outcome);
        section.warnings.extend(warnings);
        section.rows = Some(table.all_rows);
    }

    /// For a table that is not the whole result, and tells nothing about it.
    pub(crate) fn push_changes(&mut self, analysis: &Analysis, outcome: Outcome) -> &mut Section {
        let reads_links = analysis.method.reads_links();
        let mut warnings =
            warnings::of_selection(&analysis.rules, &outcome.selected, &self.read, reads_links);
        if self.read.get(Counter::Weighted) > 0
            && analysis.method.drops_duplicates()
            && analysis.method.command() == "links"
        {
            warnings.push("the input has weights, which matter only with --count all".to_owned());
        }
        let mut options = analysis.options.clone();
        options["question"]["count"] = json!(analysis.method.counting());
        options["rows"] = json!(analysis.rows);
        let (name, method, tally) = (analysis.name.clone(), analysis.describe(), outcome.selected.tally);
        self.sections.push_mut(Section { name, method, options, reads_links, tally, rows: None, warnings })
    }

    pub(crate) fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.to_owned());
    }

    pub(crate) fn push_extraction(
        &mut self,
        selection: &Selection,
        rules: &Rules,
        selected: &Selected,
        reads_links: bool,
    ) {
        self.sections.push(Section {
            name: "extract".to_owned(),
            method: format!(
                "Links were listed, with no duplicates dropped; {}.",
                rules.clauses(true).join("; ")
            ),
            options: json!({ "selection": selection }),
            reads_links,
            tally: selected.tally.clone(),
            rows: None,
            warnings: warnings::of_selection(rules, selected, &self.read, reads_links),
        });
    }

    /// How many records were damaged. If any were, the result lacks what they held.
    pub fn damaged_records(&self) -> u64 {
        self.read.get(Counter::Damaged)
    }

    /// The first twenty damaged records of each file.
    pub fn damage(&self) -> impl Iterator<Item = &Damage> {
        self.files.iter().flat_map(|file| &file.damage)
    }

    /// What may make a result other than the user expects, and why one is empty.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings
            .iter()
            .chain(self.sections.iter().flat_map(|section| &section.warnings))
            .map(String::as_str)
    }
}
