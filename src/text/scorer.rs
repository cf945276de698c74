//! From a capture to the measures of its text.

use super::measures::Measures;
use super::prose::Prose;
use crate::capture::html::visible_text;
use crate::capture::{Capture, Form, Role};
use crate::common::{Counter, Result, Tally, choices, options, refuse};
use crate::text::Metric;

options! {
    /// Which text of a page is scored.
    #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[command(next_help_heading = "Text")]
    #[non_exhaustive]
    pub struct TextOptions {
        /// The part of each page to read [default: main]
        #[arg(long, value_name = "PART", ignore_case = true)]
        pub text: Option<TextPart>,
        /// Leave shorter pages unscored
        #[arg(long, value_name = "N")]
        pub min_words: Option<u64>,
        /// The terms whose information query_information sums
        #[arg(long, value_name = "TERMS")]
        pub query: Option<String>,
    }
}

choices! {
    /// A part of a page.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum TextPart {
        /// The main element, or else all but nav, header, footer and aside
        Main,
        /// All that a reader sees
        All,
    }
}

impl TextOptions {
    pub(crate) fn check(&self, metric: Metric) -> Result<()> {
        match &self.query {
            Some(query) if Prose::terms(query).is_empty() => refuse!("--query {query:?} has no words"),
            None if metric == Metric::QueryInformation => refuse!("query-information needs --query"),
            _ => Ok(()),
        }
    }

    pub(crate) fn clauses(&self) -> Vec<String> {
        let part = if self.text == Some(TextPart::All) {
            "all visible text was read"
        } else {
            "the main text was read"
        };
        let least = self.min_words.map(|least| format!("pages of fewer than {least} words had no score"));
        let query = self.query.as_ref().map(|query| format!("the query was {query:?}"));
        [Some(part.to_owned()), least, query].into_iter().flatten().collect()
    }
}

/// What a file of captures keeps of a page's text.
#[derive(serde::Serialize, serde::Deserialize)]
struct Kept {
    bytes: u64,
    main: Measures,
    all: Measures,
}

/// What is known of a page.
pub(crate) struct Scored {
    pub measures: Measures,
    pub bytes: u64,
    has_scores: bool,
}

impl Scored {
    pub fn score(&self, metric: Metric) -> Option<f64> {
        self.measures.score(metric).filter(|_| self.has_scores)
    }
}

/// One worker's.
#[derive(Default)]
pub(crate) struct Scorer {
    options: TextOptions,
    query: Option<Vec<u64>>,
    prose: Prose,
    /// Of the last page that had any.
    pub text: String,
}

impl Scorer {
    pub fn new(options: &TextOptions) -> Scorer {
        Scorer {
            options: options.clone(),
            query: options.query.as_deref().map(Prose::terms),
            ..Scorer::default()
        }
    }

    /// `None` for a capture without text. Each page is tallied by what became of it.
    pub fn score(&mut self, capture: &Capture, tally: &mut Tally) -> Option<Scored> {
        let only_main = self.options.text != Some(TextPart::All);
        let found = match capture.form {
            Form::Absent => None,
            Form::Scores => {
                self.text.clear();
                let kept = serde_json::from_str::<Kept>(&capture.text).ok().filter(|_| self.query.is_none());
                kept.map(|kept| (if only_main { kept.main } else { kept.all }, kept.bytes))
            }
            Form::Html | Form::Plain => Some((self.measure(capture, only_main), capture.size)),
        };
        let Some((measures, bytes)) = found else {
            tally.add(Counter::NoText, (capture.role == Role::Page).into());
            return None;
        };
        let counter = match measures.words {
            0 => Counter::NoWords,
            words if words < self.options.min_words.unwrap_or(0) => Counter::FewWords,
            _ => Counter::Scored,
        };
        tally.add(counter, 1);
        tally.add(Counter::NotEnglish, (counter == Counter::Scored && !measures.is_english).into());
        Some(Scored { measures, bytes, has_scores: counter == Counter::Scored })
    }

    fn measure(&mut self, capture: &Capture, only_main: bool) -> Measures {
        let (is_plain, mut language) = (capture.form == Form::Plain, None);
        if is_plain {
            self.text.clone_from(&capture.text)
        } else {
            language = visible_text(&capture.text, only_main, &mut self.text)
        }
        self.prose.measure(&self.text, is_plain, self.query.as_deref(), language)
    }

    /// The measures of both parts, as JSON.
    pub fn for_keeping(capture: &Capture) -> Option<String> {
        match capture.form {
            Form::Absent => None,
            Form::Scores => Some(capture.text.clone()),
            Form::Html | Form::Plain => {
                let mut scorer = Scorer::default();
                let [main, all] = [true, false].map(|only_main| scorer.measure(capture, only_main));
                serde_json::to_string(&Kept { bytes: capture.size, main, all }).ok()
            }
        }
    }
}
