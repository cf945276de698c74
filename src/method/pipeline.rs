//! Pipeline files: several analyses that share one pass over the input.
//!
//! Keys are parsed by the definitions that the command line uses, so the two cannot differ.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use toml::{Table, Value};

use crate::common::{
    Error, Keys, OptionVisitor, Options, Resources, Result, refuse, require_known, shortened,
};
use crate::input::{InputOptions, OptionFiles, read_text};
use crate::method::{Analysis, Query, Question, Selection};
use crate::output::Format;

/// Named analyses, from a TOML file whose keys are the long flags. The default one has none.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    analyses: Vec<Analysis>,
    formats: Vec<Format>,
    shared: TopKeys,
    files: Vec<PathBuf>,
    pub(crate) saved: SavedPipeline,
    /// The links that the keys at the top select, counted by target site.
    pub(crate) inlinks: Option<Analysis>,
}

/// All that is needed to make a pipeline again.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct SavedPipeline {
    text: String,
    files: BTreeMap<String, String>,
}

impl SavedPipeline {
    /// Changes its keys, unless it has none.
    pub fn edit(&mut self, change: impl FnOnce(&mut Table)) {
        if let Some(mut table) = self.text.parse::<Table>().ok().filter(|table| !table.is_empty()) {
            change(&mut table);
            self.text = table.to_string();
        }
    }
    pub fn parse(&self) -> Result<Pipeline> {
        if self.text.is_empty() {
            return Ok(Pipeline::default());
        }
        Pipeline::parse(&self.text, &mut OptionFiles::saved(self.files.clone()))
    }
}

impl FromStr for Pipeline {
    type Err = Error;

    /// Files that the text names are found relative to the current folder.
    fn from_str(text: &str) -> Result<Pipeline> {
        Pipeline::parse(text, &mut OptionFiles::default())
    }
}

/// The keys that can stand only at the top.
#[derive(Clone, Debug, Default)]
struct TopKeys {
    input: InputOptions,
    resources: Resources,
}

impl Options for TopKeys {
    fn for_each_option(&mut self, visit: &mut OptionVisitor<'_>) {
        self.input.for_each_option(visit);
        self.resources.for_each_option(visit);
    }
}

/// The keys of an analysis beside those of its query.
#[derive(Clone, Default)]
struct OutputKeys {
    format: Option<Format>,
}

impl Options for OutputKeys {
    fn for_each_option(&mut self, visit: &mut OptionVisitor<'_>) {
        visit("format", &mut self.format);
    }
}

fn keys_of(question: Question) -> Vec<String> {
    [Query::new(question).names(), OutputKeys::default().names(), vec!["kind".to_owned()]].concat()
}

/// A date becomes the text that it was written as.
fn as_json(value: Value) -> serde_json::Value {
    match value {
        Value::Datetime(date) => date.to_string().into(),
        Value::Array(values) => values.into_iter().map(as_json).collect(),
        Value::Table(table) => table.into_iter().map(|(key, value)| (key, as_json(value))).collect(),
        plain => serde_json::json!(plain),
    }
}

impl Pipeline {
    /// Reads a pipeline file. Files that it names are found relative to it.
    pub fn load(path: impl AsRef<Path>) -> Result<Pipeline> {
        let path = path.as_ref();
        Pipeline::parse(&read_text(path)?, &mut OptionFiles::beside(path)).map_err(|error| match error {
            Error::Usage(problem) => Error::Usage(format!("{}: {problem}", path.display())),
            other => other,
        })
    }

    /// The lists and tables that its keys name.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn parse(text: &str, files: &mut OptionFiles) -> Result<Pipeline> {
        let top: Table = text.parse().map_err(|error| syntax_error(text, &error))?;
        let mut top = Keys::from_iter(top.into_iter().map(|(key, value)| (key, as_json(value))));
        let mut used = [vec!["analysis".to_owned()], TopKeys::default().names()].concat();
        require_known(
            &top,
            &Vec::from_iter(Question::all().into_iter().flat_map(keys_of).chain(used.clone())),
        )?;
        let tables = match top.shift_remove("analysis") {
            Some(serde_json::Value::Object(tables)) if !tables.is_empty() => tables,
            _ => refuse!("there is no table such as [analysis.NAME]"),
        };
        let shared = TopKeys::default().with(&top)?;
        let mut pipeline = Pipeline {
            analyses: Vec::new(),
            formats: Vec::new(),
            shared,
            files: Vec::new(),
            saved: SavedPipeline::default(),
            inlinks: None,
        };
        for (name, own) in tables {
            let known = pipeline.add(&name, &own, &top, files).map_err(|error| match error {
                Error::Usage(problem) => Error::Usage(format!("[analysis.{}]: {problem}", shortened(&name))),
                other => other,
            })?;
            used.extend(known);
        }
        // Stores hold pipelines with such keys and must still open, so these get a warning and no refusal.
        pipeline.analyses[0].unused_keys = top.keys().filter(|key| !used.contains(key)).cloned().collect();
        // Analyses may override a key that is invalid as it stands.
        pipeline.inlinks = Selection::default()
            .with(&top)
            .ok()
            .and_then(|selection| Analysis::inlinks(&selection, files).ok());
        Ok(Pipeline {
            files: files.texts.keys().map(|name| files.path(Path::new(name))).collect(),
            saved: SavedPipeline { text: text.to_owned(), files: files.texts.clone() },
            ..pipeline
        })
    }

    /// Adds an analysis, and returns the keys that its kind has. Those at the top apply unless it sets them itself.
    fn add(
        &mut self,
        name: &str,
        own: &serde_json::Value,
        top: &Keys,
        files: &mut OptionFiles,
    ) -> Result<Vec<String>> {
        self.check_name(name)?;
        let Some(own) = own.as_object() else { refuse!("this must be a table of keys") };
        if let Some(key) = TopKeys::default().names().iter().find(|key| own.contains_key(*key)) {
            refuse!("{key:?} belongs at the top of the file, since the analyses share one pass");
        }
        let kind = own.get("kind").or(top.get("kind")).and_then(|kind| kind.as_str());
        let known = keys_of(Question::of_kind(kind.unwrap_or_default())?);
        require_known(own, &known)?;
        let keys = top.iter().chain(own).filter(|(key, _)| known.contains(key));
        let (analysis, format) =
            Analysis::of_keys(keys.map(|(key, value)| (key.clone(), value.clone())).collect(), files)?;
        let (analysis, format) =
            (Analysis { name: name.to_owned(), ..analysis }, format.unwrap_or(Format::Tsv));
        analysis.check_format(format)?;
        if format == Format::Vosviewer && name.eq_ignore_ascii_case("summary") {
            return Err(Error::Usage("summary.json is the run's own; choose another name".to_owned()));
        }
        self.analyses.push(analysis);
        self.formats.push(format);
        Ok(known)
    }

    /// A name becomes a file's, on systems that may ignore letter case.
    fn check_name(&self, name: &str) -> Result<()> {
        if name.is_empty()
            || !name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character))
        {
            refuse!("a name may hold only letters, digits, - and _");
        }
        match self.analyses.iter().find(|analysis| analysis.name.to_lowercase() == name.to_lowercase()) {
            Some(twin) => refuse!("the name differs from {} only in letter case", twin.name),
            None => Ok(()),
        }
    }

    /// The analyses, in the file's order.
    pub fn analyses(&self) -> &[Analysis] {
        &self.analyses
    }

    /// The format of each analysis; TSV where it names none.
    pub fn formats(&self) -> &[Format] {
        &self.formats
    }

    /// `given`, with the pipeline's own value for each option that is not set.
    pub fn input_options(&self, given: InputOptions) -> InputOptions {
        let own = self.shared.input.clone();
        InputOptions {
            input_format: given.input_format.or(own.input_format),
            source_column: given.source_column.or(own.source_column),
            target_column: given.target_column.or(own.target_column),
            url_column: given.url_column.or(own.url_column),
            weight_column: given.weight_column.or(own.weight_column),
            date_column: given.date_column.or(own.date_column),
            target: given.target.or(own.target),
            node_attribute: given.node_attribute.or(own.node_attribute),
            undirected: given.undirected.or(own.undirected),
            sheet: given.sheet.or(own.sheet),
            date_order: given.date_order.or(own.date_order),
            scores: given.scores || self.analyses.iter().any(|analysis| analysis.comparison.is_some()),
        }
    }

    /// `given`, with the pipeline's own value for each option that is not set.
    pub fn resources(&self, given: Resources) -> Resources {
        let own = self.shared.resources.clone();
        let (workers, memory) = (given.workers.or(own.workers), given.memory.or(own.memory));
        Resources { workers, memory, temp: given.temp.or(own.temp), ..given }
    }
}

impl Analysis {
    /// From the keys of a query, and perhaps a `format`.
    pub(crate) fn of_keys(mut keys: Keys, files: &mut OptionFiles) -> Result<(Analysis, Option<Format>)> {
        let OutputKeys { format } = OutputKeys::default().with(&keys)?;
        keys.shift_remove("format");
        let mut query = Query::from_keys(keys)?;
        query.rows.for_matrix = format == Some(Format::Matrix);
        Ok((Analysis::with_files(&query.question, &query.selection, files)?.with_rows(query.rows), format))
    }
}

/// The parser's own message would repeat the whole line, however long it is.
fn syntax_error(text: &str, error: &toml::de::Error) -> Error {
    let before = &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
    let (line, column) = (
        before.matches('\n').count() + 1,
        before.rsplit('\n').next().unwrap_or_default().chars().count() + 1,
    );
    Error::Usage(format!(
        "TOML parse error at line {line}, column {column}: {}",
        String::from_iter(error.message().trim().chars().take(200))
    ))
}
