//! Pipeline files: several analyses that share one pass over the input.
//!
//! Keys are parsed by the definitions that the command line uses, so the two cannot differ.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use toml::{Table, Value};

use crate::common::{Error, OptionVisitor, Options, Resources, Result, refuse, shortened};
use crate::input::{InputOptions, OptionFiles, read_text};
use crate::method::{Analysis, Question, Selection};
use crate::output::{Format, RowOptions};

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

/// The keys of an analysis.
#[derive(Default)]
struct Keys<Q> {
    question: Q,
    selection: Selection,
    rows: RowOptions,
    format: Option<Format>,
}

impl<Q: Options> Options for Keys<Q> {
    fn for_each_option(&mut self, visit: &mut OptionVisitor<'_>) {
        self.question.for_each_option(visit);
        self.selection.for_each_option(visit);
        self.rows.for_each_option(visit);
        visit("format", &mut self.format);
    }
}

/// What the keys of an analysis come to.
type Parsed = (Question, Selection, RowOptions, Option<Format>);

/// A value of the key `kind`.
#[derive(Clone, Copy)]
struct AnalysisKind {
    name: &'static str,
    keys: fn() -> Vec<String>,
    /// Takes the analysis's own table, and the top of the file.
    parse: fn(&Table, &Table) -> PipelineFile<Parsed>,
}

impl AnalysisKind {
    fn named(name: &str) -> Result<AnalysisKind> {
        let Some(kind) = KINDS.into_iter().find(|kind| kind.name == name) else {
            refuse!("kind must be one of {}", KINDS.map(|kind| format!("{:?}", kind.name)).join(", "));
        };
        Ok(kind)
    }
}

macro_rules! kinds {
    ($($name:literal $question:ident,)*) => {
        [$(AnalysisKind {
            name: $name,
            keys: || keys_of(Question::$question),
            parse: |own, top| parse_analysis(own, top, Question::$question),
        },)*]
    };
}

const KINDS: [AnalysisKind; 10] = kinds! {
    "urls" Urls,
    "links" Links,
    "colinks" Colinks,
    "anchors" Anchors,
    "homogeneity" Homogeneity,
    "nodes" Nodes,
    "backlinks" Backlinks,
    "outlinks" Outlinks,
    "similar" Similar,
    "diff" Diff,
};

fn keys_of<Q: Options + Default>(_question: fn(Q) -> Question) -> Vec<String> {
    Keys::<Q>::keys()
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

type PipelineFile<T> = std::result::Result<T, String>;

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
        let mut top: Table = text.parse().map_err(|error| syntax_error(text, &error))?;
        let tables = top.remove("analysis");
        let kinds = KINDS.map(|kind| (kind.keys)());
        check_keys(
            &top,
            &[kinds.concat(), vec!["kind".to_owned(), "analysis".to_owned()], TopKeys::keys()].concat(),
        )
        .map_err(Error::Usage)?;
        let tables = match tables {
            Some(Value::Table(tables)) if !tables.is_empty() => tables,
            _ => return Err(Error::Usage("there is no table such as [analysis.NAME]".to_owned())),
        };
        let shared = parse_keys(&top).map_err(Error::Usage)?;
        let mut pipeline = Pipeline {
            analyses: Vec::new(),
            formats: Vec::new(),
            shared,
            files: Vec::new(),
            saved: SavedPipeline::default(),
            inlinks: None,
        };
        let mut used = [vec!["kind".to_owned()], TopKeys::keys()].concat();
        for (name, own) in tables {
            let kind = pipeline.add(&name, own, &top, files).map_err(|error| match error {
                Error::Usage(problem) => Error::Usage(format!("[analysis.{}]: {problem}", shortened(&name))),
                other => other,
            })?;
            used.extend((kind.keys)());
        }
        // Stores hold pipelines with such keys and must still open, so these get a warning and no refusal.
        pipeline.analyses[0].unused_keys = top.keys().filter(|key| !used.contains(key)).cloned().collect();
        // Analyses may override a key that is invalid as it stands.
        pipeline.inlinks =
            parse_keys(&top).ok().and_then(|selection| Analysis::inlinks(&selection, files).ok());
        Ok(Pipeline {
            files: files.texts.keys().map(|name| files.path(Path::new(name))).collect(),
            saved: SavedPipeline { text: text.to_owned(), files: files.texts.clone() },
            ..pipeline
        })
    }

    /// Adds an analysis, and returns its kind.
    fn add(&mut self, name: &str, own: Value, top: &Table, files: &mut OptionFiles) -> Result<AnalysisKind> {
        self.check_name(name).map_err(Error::Usage)?;
        let own = own.as_table().ok_or_else(|| Error::Usage("this must be a table of keys".to_owned()))?;
        let kind = own.get("kind").or(top.get("kind")).and_then(Value::as_str).map(str::to_lowercase);
        let kind = AnalysisKind::named(&kind.unwrap_or_default())?;
        let (analysis, format) = Analysis::of_keys(kind.name, [own, top], files)?;
        let (analysis, format) =
            (Analysis { name: name.to_owned(), ..analysis }, format.unwrap_or(Format::Tsv));
        analysis.check_format(format)?;
        if format == Format::Vosviewer && name.eq_ignore_ascii_case("summary") {
            return Err(Error::Usage("summary.json is the run's own; choose another name".to_owned()));
        }
        self.analyses.push(analysis);
        self.formats.push(format);
        Ok(kind)
    }

    /// A name becomes a file's, on systems that may ignore letter case.
    fn check_name(&self, name: &str) -> PipelineFile<()> {
        if name.is_empty()
            || !name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character))
        {
            return Err("a name may hold only letters, digits, - and _".to_owned());
        }
        match self.analyses.iter().find(|analysis| analysis.name.to_lowercase() == name.to_lowercase()) {
            Some(twin) => Err(format!("the name differs from {} only in letter case", twin.name)),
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
    /// From the keys of an analysis of this kind, and those that stand above it.
    pub(crate) fn of_keys(
        kind: &str,
        [own, top]: [&Table; 2],
        files: &mut OptionFiles,
    ) -> Result<(Analysis, Option<Format>)> {
        let kind = AnalysisKind::named(kind)?;
        let (question, selection, mut rows, format) = (kind.parse)(own, top).map_err(Error::Usage)?;
        rows.for_matrix = format == Some(Format::Matrix);
        Ok((Analysis::with_files(&question, &selection, files)?.with_rows(rows), format))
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

fn check_keys(table: &Table, known: &[String]) -> PipelineFile<()> {
    let Some(unknown) = table.keys().find(|key| !known.contains(key)) else { return Ok(()) };
    let unknown = shortened(unknown);
    let nearest = known.iter().min_by_key(|key| strsim::damerau_levenshtein(key, &unknown.to_lowercase()));
    Err(format!(
        "unknown key {unknown:?}; the nearest known one is {:?}",
        nearest.cloned().unwrap_or_default()
    ))
}

/// Keys at the top apply to each analysis whose kind has them, unless it sets them itself.
fn parse_analysis<Q: Options + Default>(
    own: &Table,
    top: &Table,
    question: fn(Q) -> Question,
) -> PipelineFile<Parsed> {
    if let Some(key) = TopKeys::keys().iter().find(|key| own.contains_key(*key)) {
        return Err(format!("{key:?} belongs at the top of the file, since the analyses share one pass"));
    }
    check_keys(own, &[Keys::<Q>::keys(), vec!["kind".to_owned()]].concat())?;
    let mut table = top.clone();
    table.extend(own.clone());
    let keys: Keys<Q> = parse_keys(&table)?;
    Ok((question(keys.question), keys.selection, keys.rows, keys.format))
}

/// Parses those keys of the table that `T` has.
fn parse_keys<T: Options + Default>(table: &Table) -> PipelineFile<T> {
    let (mut options, mut outcome) = (T::default(), Ok(()));
    options.for_each_option(&mut |key, setting| {
        let values =
            table.get(key).map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        for value in values.into_iter().flatten() {
            let word = match value {
                Value::Boolean(false) => continue,
                Value::Boolean(true) => None,
                Value::String(text) => Some(text.clone()),
                Value::Datetime(date) => Some(date.to_string()),
                other => Some(other.to_string()),
            };
            if let (Err(problem), Ok(())) = (setting.set(word.as_deref()), &outcome) {
                outcome = Err(format!(
                    "invalid value '{}' for '{key}': {problem}",
                    shortened(word.as_deref().unwrap_or("true"))
                ));
            }
        }
    });
    outcome.map(|()| options)
}
