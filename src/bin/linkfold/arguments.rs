//! The commands and their flags. Those that decide a result are defined in the library.

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser};
use linkfold::{
    ClusterOptions, ColinksOptions, Format, Input, LinksOptions, Resources, RowOptions, SUFFIX_LIST,
    SegmentOptions, Selection, UrlsOptions,
};

use crate::store_arguments as store;

const AFTER_HELP: &str = "\
Levels: tld, stld, site, domain, directory, page, url. Other tools say \"host\" for domain, and that is
accepted too; what they call \"domain\" is site here.

Exit status: 0 done; 1 failed, no result; 2 wrong usage; 3 a result was written, but some input was damaged.";

/// Exact counts of URLs, links and colinks in web crawls
#[derive(Parser)]
#[command(name = "linkfold", after_help = AFTER_HELP, max_term_width = 110)]
pub enum Command {
    /// Count pages or listed URLs in each segment
    #[command(after_help = "Example: linkfold urls crawl.warc.gz --level tld")]
    Urls(Count<UrlsOptions>),
    /// Count links from and to each segment
    #[command(after_help = "Example: linkfold links crawl.warc.gz --to site --top 20")]
    Links(Count<LinksOptions>),
    /// Count how often two segments are linked together
    #[command(after_help = "Example: linkfold colinks crawl.warc.wat.gz --top 20")]
    Colinks(Count<ColinksOptions>),
    /// Run the analyses of a pipeline file in one pass
    #[command(after_help = "Example: linkfold run pipelines/recommended.toml crawl/ -o results")]
    Run(Run),
    /// List the links themselves
    #[command(after_help = "Example: linkfold extract crawl.warc.gz --target-in ac.uk -o links.tsv")]
    Extract(Extract),
    /// Show what each file is taken to be, its first links, and what would be left out
    #[command(after_help = "Example: linkfold inspect backlinks.xlsx")]
    Inspect(Inspect),
    /// Show URLs at every level
    #[command(after_help = "Example: linkfold segments www.scit.wlv.ac.uk/courses/index.html")]
    Segments(Segments),
    /// Make a store: a folder that keeps counts current as crawls arrive and leave
    #[command(after_help = "Example: linkfold init web --pipeline pipelines/recommended.toml --window 3")]
    Init(store::Init),
    /// Add files to a crawl in a store
    #[command(after_help = "Example: linkfold add web march/ --crawl 2026-03")]
    Add(store::Add),
    /// Take a crawl out of a store
    #[command(after_help = "Example: linkfold remove web --crawl 2026-03")]
    Remove(store::Remove),
    /// Show a result that a store keeps, or the last change in it
    #[command(after_help = "Example: linkfold show web inlinks --changes --top 20")]
    Show(store::Show),
    /// Replace a store's pipeline, and count it from the stored links
    #[command(after_help = "Example: linkfold track web --pipeline pipelines/similar-sites.toml")]
    Track(store::Track),
    /// Add each file that arrives in a folder, and print the changes as JSON Lines
    #[command(after_help = "Example: linkfold watch web incoming/ > changes.jsonl")]
    Watch(store::Watch),
    /// List a store's crawls and analyses
    #[command(after_help = "Example: linkfold status web")]
    Status(store::StatusOf),
    /// Check a store's checksums, and its counts against a recount
    #[command(after_help = "Example: linkfold verify web")]
    Verify(store::Verify),
}

pub fn parse() -> Command {
    let version = format!("{} ({SUFFIX_LIST})", env!("CARGO_PKG_VERSION"));
    let matches = Command::command().version(&*version.leak()).get_matches();
    Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

#[derive(Args)]
pub struct Count<Q: Args> {
    #[command(flatten)]
    pub question: Q,
    #[command(flatten)]
    pub rows: RowOptions,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub cluster: ClusterOptions,
}

#[derive(Args)]
pub struct Run {
    /// A TOML file of [analysis.NAME] tables, whose keys are the long flags
    pub pipeline: PathBuf,

    /// Write NAME.tsv for each analysis, and summary.json, into this folder
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub cluster: ClusterOptions,
}

#[derive(Args)]
pub struct Extract {
    /// Write every capture with all its links as Parquet, which all commands read in place of the dumps
    #[arg(long, conflicts_with = "format")]
    pub captures: bool,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Segments {
    /// Addresses; one without a scheme is taken as http
    #[arg(required = true, value_name = "URL")]
    pub urls: Vec<String>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub options: SegmentOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Write the result to this file, whose extension chooses the format
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format of the result [default: table on a terminal, else tsv]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
}

#[derive(Args)]
pub struct Reading {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Reporting {
    /// Show no progress bar and no summary; unreadable input and errors are still reported
    #[arg(short, long)]
    pub quiet: bool,
    /// Also write the summary as JSON, with inputs, options and versions
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    #[command(flatten)]
    pub resources: Resources,
    /// Show no progress bar and no summary
    #[arg(short, long)]
    pub quiet: bool,
}
