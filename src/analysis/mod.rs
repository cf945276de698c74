//! From options to a validated analysis: which links count, and by what method.

mod filter;
mod method;
mod question;
mod selection;
mod selector;

pub(crate) use method::{Colinks, Method, Shape};
pub use question::{
    ColinksOptions, Counting, Direction, LinksOptions, Measure, Question, RowOptions, Side, UrlsOptions,
};
pub(crate) use selection::Rules;
pub use selection::{Internal, Nofollow, Recrawl, Selection};
pub(crate) use selector::{LinkSink, Selected, Selector};

use crate::Result;
use crate::option_files::OptionFiles;

/// A count that is ready to run: its options are checked, and the files that they name are read.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub(crate) name: String,
    pub(crate) method: Method,
    pub(crate) rules: Rules,
    pub(crate) rows: RowOptions,
    /// The options as given, for the summary.
    pub(crate) options: serde_json::Value,
    /// A hash of the files that they name.
    pub(crate) option_files: u64,
}

impl Analysis {
    /// Asks `question` of the links that `selection` keeps.
    pub fn new(question: &Question, selection: &Selection) -> Result<Analysis> {
        Analysis::with_files(question, selection, &mut OptionFiles::default())
    }

    pub(crate) fn with_files(
        question: &Question,
        selection: &Selection,
        files: &mut OptionFiles,
    ) -> Result<Analysis> {
        let internal = if let Question::Urls(_) = question { Internal::Keep } else { Internal::Drop };
        let rules = Rules::new(selection, internal, files)?;
        let method = Method::new(question, &rules.segmenter)?;
        let options = serde_json::json!({ "question": question, "selection": selection });
        Ok(Analysis {
            name: method.command().to_owned(),
            method,
            rules,
            rows: RowOptions::default(),
            options,
            option_files: xxhash_rust::xxh3::xxh3_64(format!("{:?}", files.texts).as_bytes()),
        })
    }

    /// Limits the rows of the result.
    #[must_use]
    pub fn with_rows(self, rows: RowOptions) -> Analysis {
        Analysis { rows, ..self }
    }

    /// Its name in a pipeline; otherwise that of its command.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The method, in one sentence fit for a paper.
    pub fn describe(&self) -> String {
        let mut clauses = self.method.clauses();
        clauses.extend(self.rules.clauses(self.method.reads_links()));
        format!("{}.", clauses.join("; "))
    }

    /// Settles the default method: for host-level input, or for pages.
    pub(crate) fn fix_method(&mut self, is_for_hosts: bool) {
        if let Some(method) = self.method.for_hosts().filter(|_| is_for_hosts) {
            self.method = method;
        }
        self.method.is_default = false;
    }

    pub(crate) fn columns(&self) -> crate::output::Columns {
        let (mut keys, numbers) = self.method.columns();
        if self.rules.period.is_some() {
            keys.insert(0, "period");
        }
        crate::output::Columns { keys: keys.len(), names: [keys, numbers].concat() }
    }
}
