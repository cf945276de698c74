//! Exact counts of URLs, links and colinks in web crawls, at any level from TLD to full URL.
//!
//! Make an [`Analysis`] from a [`Question`] and a [`Selection`], or load several as a [`Pipeline`], and give
//! them to [`count`]. Option structs start from `Default`; each field is the command line's flag of that name.
//!
//! ```
//! use linkfold::{Analysis, Input, Level, LinksOptions, Question, Resources, Selection};
//!
//! let mut inlinks = LinksOptions::default();
//! inlinks.to = Some(Level::Site);
//! let analysis = Analysis::new(&Question::Links(inlinks), &Selection::default())?;
//! let counted = linkfold::count(&[analysis], &Input::new(["fixtures/wetlands.warc"]), &Resources::default())?;
//!
//! let first = counted.tables[0].rows()?.next().unwrap()?;
//! assert_eq!(first.cells[0], "birdatlas.example");
//! assert_eq!(counted.summary.damaged_records(), 0);
//! # Ok::<(), linkfold::Error>(())
//! ```

mod analysis;
mod capture;
mod capture_file;
mod cluster;
mod countries;
mod crawl;
mod dataflow;
mod engine;
mod error;
mod extract;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod input;
mod inspect;
mod job;
mod lanes;
mod option_files;
mod output;
mod pipeline;
mod quality;
mod recrawl;
mod remote;
mod report;
mod resources;
mod runs;
mod segment;
mod shard;
mod sources;
mod statistics;
mod store;
mod summary;
mod tally;
mod time;
mod validity;
mod walk;
mod workers;
mod workspace;

pub use analysis::{
    Analysis, ColinksOptions, Counting, Direction, Internal, LinksOptions, Measure, Nofollow, Question,
    Recrawl, RowOptions, Selection, Side, UrlsOptions,
};
pub use capture::LinkKind;
pub use cluster::{Cluster, ClusterOptions};
pub use crawl::{CrawlOptions, Crawled, Scope, crawl};
pub use engine::{Counted, count};
pub use error::{Error, Result};
pub use extract::{extract, extract_captures};
pub use input::{Damage, DateOrder, Input, InputFormat, InputOptions, MorePathLists, Undirected};
pub use inspect::{Inspection, inspect};
pub use output::{Format, Row, Table, write_segments};
pub use pipeline::Pipeline;
pub use quality::{
    HomogeneityOptions, Metric, PagesOptions, PruneOptions, TextOptions, TextPart, Threshold, pages, prune,
};
pub use report::{Report, report};
pub use resources::{Progress, Resources};
pub use segment::{Level, Rejection, SUFFIX_LIST, SegmentOptions, Segmenter, Segments};
pub use shard::Shard;
pub use store::{
    AddOptions, CrawlStatus, ShowOptions, Status, Store, StoreOptions, Update, WatchOptions, Watched, Watcher,
};
pub use summary::Summary;
pub use time::Period;
pub use validity::{
    Audit, EstimateOptions, OutliersOptions, SampleOptions, audit, estimate, explain, outliers, sample,
};
