//! One row of scores for each page.

use super::Scorer;
use crate::analysis::{LinkSink, Rules};
use crate::capture::{Capture, Form};
use crate::error::refuse;
use crate::job::Job;
use crate::option_files::OptionFiles;
use crate::output::{Columns, Kind, Listing, decimal};
use crate::runs::{Merge, Sorter};
use crate::tally::{Counter, Tally};
use crate::time::sortable;
use crate::walk::{Visitor, Walked, walk};
use crate::{
    Counted, Input, Internal, Metric, Resources, Result, RowOptions, Segments, Selection, TextOptions,
};

const METRICS: [Metric; 6] = [
    Metric::Fog,
    Metric::Flesch,
    Metric::Kincaid,
    Metric::Interest,
    Metric::Entropy,
    Metric::QueryInformation,
];

/// Options of [`pages`].
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Text")]
#[non_exhaustive]
pub struct PagesOptions {
    /// Add the text that was scored, with ¶ between its blocks
    #[arg(long)]
    pub with_text: bool,
    /// Which text is scored.
    #[command(flatten)]
    pub text: TextOptions,
    /// Which rows to give. A page's count is its words.
    #[command(flatten)]
    pub rows: RowOptions,
}

impl PagesOptions {
    fn metrics(&self) -> &'static [Metric] {
        &METRICS[..METRICS.len() - usize::from(self.text.query.is_none())]
    }
}

/// The readability and entropy of each page, by its latest capture, in order of name.
pub fn pages(
    options: &PagesOptions,
    selection: &Selection,
    input: &Input,
    resources: &Resources,
) -> Result<Counted> {
    options.text.check(Metric::Entropy)?;
    let mut rules = Rules::new(selection, Internal::Keep, &mut OptionFiles::default())?;
    let mut job = Job::new(input, resources)?;
    job.settle(&mut rules, &mut Default::default())?;
    let reader = || {
        let (name, tally) = Default::default();
        Reader {
            options,
            scorer: Scorer::new(&options.text),
            sorter: job.workspace.sorter(),
            name,
            is_kept: false,
            tally,
        }
    };
    let Walked { visitors, mut selected, mut summary } = walk(&job, &rules, false, reader)?;
    let mut runs = Vec::new();
    for reader in visitors {
        selected.tally.absorb(&reader.tally);
        runs.extend(reader.sorter.finish()?);
    }
    summary.require_text(&selected.tally)?;

    let (mut captures, mut listing, mut last) =
        (Merge::new(&runs), Listing::new(&options.rows, &job.workspace), String::new());
    while let Some((key, [copies, words])) = captures.next()? {
        let key = String::from_utf8_lossy(key);
        let (name, rest) = key.split_once('\0').unwrap_or_default();
        selected.tally.add(Counter::OlderCapture, copies as u64 - u64::from(name != last));
        if name != last {
            name.clone_into(&mut last);
            listing.append(
                (words / copies) as u64,
                &Vec::from_iter(name.split('\t').chain(rest.split('\t').skip(1))),
            )?;
        }
    }
    let method = format!("Each page was scored by its latest capture; {}", options.text.clauses().join("; "));
    summary.push_listing(["pages", &method], &rules, &selected, false);
    let columns = Columns::new(rules.period.is_some(), &["page"])
        .with(Kind::Whole, &["characters", "words", "sentences", "paragraphs", "text_lines", "blank_lines"])
        .with(Kind::Decimal, &["syllables_per_word", "words_per_sentence"])
        .with(Kind::Decimal, &Vec::from_iter(options.metrics().iter().map(|metric| metric.name())))
        .with(Kind::Text, &["text"][..options.with_text.into()]);
    Ok(Counted { tables: vec![listing.finish(columns)?], summary })
}

struct Reader<'a> {
    options: &'a PagesOptions,
    scorer: Scorer,
    /// The name, a zero byte, and cells of which the first puts the latest capture first.
    sorter: Sorter<'a>,
    name: String,
    is_kept: bool,
    tally: Tally,
}

impl LinkSink for Reader<'_> {
    fn source(&mut self, period: &str, source: &Segments) {
        self.name = source.page_name(period);
    }

    fn link(&mut self, _target: &Segments, _weight: u64) {
        self.is_kept = true;
    }
}

impl Visitor for Reader<'_> {
    const READS_TEXT: bool = true;

    fn visit(&mut self, capture: &Capture, select: impl FnOnce(&mut Self)) -> Result<()> {
        select(self);
        if !std::mem::take(&mut self.is_kept) {
            return Ok(());
        }
        if self.options.with_text && capture.form == Form::Scores {
            refuse!("--with-text needs the dumps: stores and files of captures keep no text");
        }
        let Some(page) = self.scorer.score(capture, &mut self.tally) else { return Ok(()) };
        let (counts, is_scored) = (page.measures, page.score(Metric::Entropy).is_some());
        let wholes = [
            counts.characters,
            counts.words,
            counts.sentences,
            counts.paragraphs,
            counts.text_lines,
            counts.blank_lines,
        ];
        let rates =
            [counts.syllables_per_word(), counts.words_per_sentence()].map(|rate| rate.filter(|_| is_scored));
        let decimals =
            rates.into_iter().chain(self.options.metrics().iter().map(|&metric| page.score(metric)));
        let text = self
            .options
            .with_text
            .then(|| self.scorer.text.replace('¶', "").replace("\n\n", " ¶ ").replace(char::is_control, " "));
        let cells =
            Vec::from_iter(wholes.iter().map(u64::to_string).chain(decimals.map(decimal)).chain(text));
        let key = format!("{}\0{:016x}\t{}", self.name, !sortable(capture.time), cells.join("\t"));
        self.sorter.push([1, counts.words as i64], |out| out.extend_from_slice(key.as_bytes()))
    }
}
