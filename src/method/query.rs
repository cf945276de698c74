//! All that is asked, as one value that the command line, pipelines, Python and the explorer each fill in.

use serde::de::Error as _;
use serde_json::Value;

use super::{Question, Selection};
use crate::common::{Keys, OptionVisitor, Options, Result, keys_that_are_set};
use crate::output::RowOptions;

/// A question, the links that it is asked of, and the rows to give. [`Analysis::of`](crate::Analysis::of) checks it.
///
/// With serde it is one flat map, as an analysis in a pipeline is: `kind`, and each option under its long flag's name.
///
/// ```
/// let query: linkfold::Query = serde_json::from_str(r#"{"kind": "links", "to": "site", "fold-www": true, "top": 3}"#)?;
/// assert!(query.selection.segments.fold_www);
/// assert_eq!(serde_json::to_string(&query)?, r#"{"kind":"links","to":"site","fold-www":true,"top":3}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// What is asked.
    pub question: Question,
    /// Which links count.
    pub selection: Selection,
    /// Which rows to give.
    pub rows: RowOptions,
}

impl Query {
    /// Asks for all rows, of the links that count by default.
    pub fn new(question: Question) -> Query {
        Query { question, selection: Selection::default(), rows: RowOptions::default() }
    }

    /// Refuses a key that its kind does not have.
    pub(crate) fn from_keys(mut keys: Keys) -> Result<Query> {
        let kind = keys.shift_remove("kind").unwrap_or_default();
        Query::new(Question::of_kind(kind.as_str().unwrap_or_default())?).with_only(&keys)
    }
}

impl Options for Query {
    fn for_each_option(&mut self, visit: &mut OptionVisitor<'_>) {
        self.question.for_each_option(visit);
        self.selection.for_each_option(visit);
        self.rows.for_each_option(visit);
    }
}

impl serde::Serialize for Query {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let parts = [
            keys_that_are_set(&self.question),
            keys_that_are_set(&self.selection),
            keys_that_are_set(&self.rows),
        ];
        Value::from_iter(parts.into_iter().flatten()).serialize(out)
    }
}

impl<'de> serde::Deserialize<'de> for Query {
    fn deserialize<D: serde::Deserializer<'de>>(keys: D) -> std::result::Result<Query, D::Error> {
        Query::from_keys(Keys::deserialize(keys)?).map_err(D::Error::custom)
    }
}
