//! The commands and their flags. Those that decide a result are defined in the library.

use std::path::PathBuf;

use clap::{Args, Parser};
use linkfold::{
    ClusterOptions, ColinksOptions, Format, HomogeneityOptions, Input, LinksOptions, Resources, RowOptions,
    SegmentOptions, Selection, UrlsOptions,
};

use crate::{check_arguments as check, quality_arguments as quality, store_arguments as store};

/// Exact counts of URLs, links and colinks in web crawls
#[derive(Parser)]
#[command(name = "linkfold", max_term_width = 110)]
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
    /// List the links themselves, or keep a crawl's links as Parquet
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
    /// List the links or connectors that make up one row
    #[command(
        after_help = "Example: linkfold explain crawl.warc.gz --to site example.org",
        override_usage = "linkfold explain [OPTIONS] <INPUT>... <SEGMENT> [SEGMENT]"
    )]
    Explain(check::Explain),
    /// Find top rows that owe their place to replicated links
    #[command(after_help = "Example: linkfold audit crawl.warc.gz --to site --pairs replicated.tsv")]
    Audit(check::Check<check::Audit>),
    /// Draw links at random, to label in a spreadsheet
    #[command(after_help = "Example: linkfold sample crawl.warc.gz --to tld -n 200 --seed 1 -o sample.xlsx")]
    Sample(check::Check<linkfold::SampleOptions>),
    /// Find who has more or fewer links than their size suggests
    #[command(after_help = "Example: linkfold outliers crawl.warc.gz --to site --sizes staff.csv")]
    Outliers(check::Check<linkfold::OutliersOptions>),
    /// Estimate what a truncated list would have given in full
    #[command(after_help = "Example: linkfold estimate backlinks.csv --to site --reported 12000")]
    Estimate(check::Check<linkfold::EstimateOptions>),
    /// Make one HTML file of charts, maps and checks
    #[command(after_help = "Example: linkfold report crawl.warc.gz -o report.html")]
    Report(check::Report),
    /// Score each page's readability and entropy
    #[command(after_help = "Example: linkfold pages crawl.warc.gz --min-words 100 -o pages.csv")]
    Pages(quality::Scoring<linkfold::PagesOptions>),
    /// Compare each page's score with those of the pages that it links to
    #[command(after_help = "Example: linkfold homogeneity crawl.warc.gz --metric fog --level site")]
    Homogeneity(Count<HomogeneityOptions>),
    /// Show what a crawl would save by not following links from poor pages
    #[command(after_help = "Example: linkfold prune crawl.warc.gz --seeds seeds.txt --below 25% --above 90%")]
    Prune(quality::Scoring<linkfold::PruneOptions>),
    /// Crawl sites politely into a WARC file, or go on with one
    #[command(after_help = "Example: linkfold crawl https://example.org/ --max-pages 500 -o crawl.warc.gz")]
    Crawl(quality::Crawl),
    /// Print the script that lets a shell complete commands and flags
    #[command(
        after_help = "Example: linkfold completions bash > ~/.local/share/bash-completion/completions/linkfold"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a folder
    #[command(after_help = "Example: linkfold man ~/.local/share/man/man1")]
    Man {
        /// The folder, which is made if it is new
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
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
    /// With --captures, add the scores of pages, for `pages`, `homogeneity` and `prune`
    #[arg(long, requires = "captures")]
    pub scores: bool,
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
