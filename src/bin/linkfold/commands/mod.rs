//! The list of commands. Each has a file of its name, with its `Arguments` and its `run` or `request`.

mod add;
mod anchors;
mod audit;
mod backlinks;
mod colinks;
mod completions;
#[cfg(feature = "crawler")]
mod crawl;
mod diff;
pub mod estimate;
pub mod explain;
mod extract;
mod homogeneity;
mod init;
mod inspect;
mod links;
mod man;
mod nodes;
pub mod outliers;
mod outlinks;
pub mod pages;
pub mod prune;
mod remove;
#[cfg(feature = "web")]
mod report;
mod run;
pub mod sample;
mod segments;
#[cfg(feature = "web")]
mod serve;
mod show;
mod similar;
mod status;
mod track;
mod urls;
mod verify;
mod watch;

use clap::Parser;
use linkfold::Result;

use crate::ExitStatus;

/// Exact counts of URLs, links and colinks in web crawls
#[derive(Parser)]
#[command(name = "linkfold", max_term_width = 110)]
pub enum Command {
    /// Count pages or listed URLs in each segment
    #[command(after_help = "Example: linkfold urls crawl.warc.gz --level tld")]
    Urls(urls::Arguments),
    /// Count links from and to each segment
    #[command(after_help = "Example: linkfold links crawl.warc.gz --to site --top 20")]
    Links(links::Arguments),
    /// Count how often two segments are linked together
    #[command(after_help = "Example: linkfold colinks crawl.warc.wat.gz --top 20")]
    Colinks(colinks::Arguments),
    /// Count links by their anchor text
    #[command(after_help = "Example: linkfold anchors crawl.warc.gz --to site --fold-case --top 20")]
    Anchors(anchors::Arguments),
    /// Find who matters: PageRank, harmonic centrality, HITS, components and clusters
    #[command(
        after_help = "Example: linkfold nodes crawl.warc.gz --measure pagerank --sort pagerank --top 20"
    )]
    Nodes(nodes::Arguments),
    /// List who links to some sites or pages, and since when
    #[command(after_help = "Example: linkfold backlinks crawl.warc.gz --of example.org")]
    Backlinks(backlinks::Arguments),
    /// List whom some sites or pages link to
    #[command(after_help = "Example: linkfold outlinks crawl.warc.gz --of example.org")]
    Outlinks(outlinks::Arguments),
    /// List the sites that are most often linked together with one
    #[command(after_help = "Example: linkfold similar crawl.warc.gz --of example.org --top 20")]
    Similar(similar::Arguments),
    /// List the rows that differ between two crawls or periods
    #[command(
        after_help = "Example: linkfold diff --before 2025.warc.gz --after 2026.warc.gz --common",
        mut_arg("paths", |paths| paths.required_unless_present_any(["path_list", "before"]))
    )]
    Diff(diff::Arguments),
    /// Run the analyses of a pipeline file in one pass
    #[command(after_help = "Example: linkfold run pipelines/recommended.toml crawl/ -o results")]
    Run(run::Arguments),
    /// List the links themselves, or keep a crawl's links as Parquet
    #[command(after_help = "Example: linkfold extract crawl.warc.gz --target-in ac.uk -o links.tsv")]
    Extract(extract::Arguments),
    /// Show what each file is taken to be, its first links, and what would be left out
    #[command(after_help = "Example: linkfold inspect backlinks.xlsx")]
    Inspect(inspect::Arguments),
    /// Show URLs at every level
    #[command(after_help = "Example: linkfold segments www.scit.wlv.ac.uk/courses/index.html")]
    Segments(segments::Arguments),
    /// Make a store: a folder that indexes crawls, and keeps counts current
    #[command(after_help = "Example: linkfold init web --pipeline pipelines/recommended.toml --window 3")]
    Init(init::Arguments),
    /// Add files to a crawl in a store
    #[command(after_help = "Example: linkfold add web march/ --crawl 2026-03")]
    Add(add::Arguments),
    /// Take a crawl out of a store
    #[command(after_help = "Example: linkfold remove web --crawl 2026-03")]
    Remove(remove::Arguments),
    /// Show a result that a store keeps, or the last change in it
    #[command(after_help = "Example: linkfold show web inlinks --changes --top 20")]
    Show(show::Arguments),
    /// Replace a store's pipeline, and count it from the stored links
    #[command(after_help = "Example: linkfold track web --pipeline pipelines/similar-sites.toml")]
    Track(track::Arguments),
    /// Add each file that arrives in a folder, and print the changes as JSON Lines
    #[command(after_help = "Example: linkfold watch web incoming/ > changes.jsonl")]
    Watch(watch::Arguments),
    /// List a store's crawls and analyses
    #[command(after_help = "Example: linkfold status web")]
    Status(status::Arguments),
    /// Check a store's checksums, and its counts against a recount
    #[command(after_help = "Example: linkfold verify web")]
    Verify(verify::Arguments),
    /// List the links or connectors that make up one row
    #[command(
        after_help = "Example: linkfold explain crawl.warc.gz --to site example.org",
        override_usage = "linkfold explain [OPTIONS] <INPUT>... <SEGMENT> [SEGMENT]"
    )]
    Explain(explain::Arguments),
    /// Find top rows that owe their place to replicated links
    #[command(after_help = "Example: linkfold audit crawl.warc.gz --to site --pairs replicated.tsv")]
    Audit(audit::Arguments),
    /// Draw links at random, to label in a spreadsheet
    #[command(after_help = "Example: linkfold sample crawl.warc.gz --to tld -n 200 --seed 1 -o sample.xlsx")]
    Sample(sample::Arguments),
    /// Find who has more or fewer links than their size suggests
    #[command(after_help = "Example: linkfold outliers crawl.warc.gz --to site --sizes staff.csv")]
    Outliers(outliers::Arguments),
    /// Estimate what a truncated list would have given in full
    #[command(after_help = "Example: linkfold estimate backlinks.csv --to site --reported 12000")]
    Estimate(estimate::Arguments),
    /// Explore in a browser, where every number opens its links
    #[command(after_help = "Example: linkfold serve crawl.warc.gz")]
    #[cfg(feature = "web")]
    Serve(serve::Arguments),
    /// Make one HTML file of charts, maps and checks
    #[command(after_help = "Example: linkfold report crawl.warc.gz -o report.html")]
    #[cfg(feature = "web")]
    Report(report::Arguments),
    /// Score each page's readability and entropy
    #[command(after_help = "Example: linkfold pages crawl.warc.gz --min-words 100 -o pages.csv")]
    Pages(pages::Arguments),
    /// Compare each page's score with those of the pages that it links to
    #[command(after_help = "Example: linkfold homogeneity crawl.warc.gz --metric fog --level site")]
    Homogeneity(homogeneity::Arguments),
    /// Show what a crawl would save by not following links from poor pages
    #[command(after_help = "Example: linkfold prune crawl.warc.gz --seeds seeds.txt --below 25% --above 90%")]
    Prune(prune::Arguments),
    /// Crawl sites politely into a WARC file, or go on with one
    #[command(after_help = "Example: linkfold crawl https://example.org/ --max-pages 500 -o crawl.warc.gz")]
    #[cfg(feature = "crawler")]
    Crawl(crawl::Arguments),
    /// Print the script that lets a shell complete commands and flags
    #[command(
        after_help = "Example: linkfold completions bash > ~/.local/share/bash-completion/completions/linkfold"
    )]
    Completions(completions::Arguments),
    /// Write the man pages into a folder
    #[command(after_help = "Example: linkfold man ~/.local/share/man/man1")]
    Man(man::Arguments),
}

impl Command {
    pub fn run(self) -> Result<ExitStatus> {
        match self {
            Command::Urls(arguments) => urls::run(arguments),
            Command::Links(arguments) => links::run(arguments),
            Command::Colinks(arguments) => colinks::run(arguments),
            Command::Anchors(arguments) => anchors::run(arguments),
            Command::Nodes(arguments) => nodes::run(arguments),
            Command::Backlinks(arguments) => backlinks::run(arguments),
            Command::Outlinks(arguments) => outlinks::run(arguments),
            Command::Similar(arguments) => similar::run(arguments),
            Command::Diff(arguments) => diff::run(arguments),
            Command::Run(arguments) => run::run(arguments),
            Command::Extract(arguments) => extract::run(arguments),
            Command::Inspect(arguments) => inspect::run(arguments),
            Command::Segments(arguments) => segments::run(arguments),
            Command::Init(arguments) => init::run(arguments),
            Command::Add(arguments) => add::run(arguments),
            Command::Remove(arguments) => remove::run(arguments),
            Command::Show(arguments) => show::run(arguments),
            Command::Track(arguments) => track::run(arguments),
            Command::Watch(arguments) => watch::run(arguments),
            Command::Status(arguments) => status::run(arguments),
            Command::Verify(arguments) => verify::run(arguments),
            Command::Explain(arguments) => explain::request(arguments)?.run(),
            Command::Audit(arguments) => audit::run(arguments),
            Command::Sample(arguments) => sample::request(arguments)?.run(),
            Command::Outliers(arguments) => outliers::request(arguments)?.run(),
            Command::Estimate(arguments) => estimate::request(arguments)?.run(),
            #[cfg(feature = "web")]
            Command::Report(arguments) => report::run(arguments),
            #[cfg(feature = "web")]
            Command::Serve(arguments) => serve::run(arguments),
            Command::Pages(arguments) => pages::request(arguments).run(),
            Command::Homogeneity(arguments) => homogeneity::run(arguments),
            Command::Prune(arguments) => prune::request(arguments).run(),
            #[cfg(feature = "crawler")]
            Command::Crawl(arguments) => crawl::run(arguments),
            Command::Completions(arguments) => completions::run(arguments),
            Command::Man(arguments) => man::run(arguments),
        }
    }
}
