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

// The lower layers do not know which features use them. The build with all features finds what is unused.
#![cfg_attr(not(all(feature = "crawler", feature = "web")), allow(dead_code, unused_imports))]

// Each layer uses only those before it, which tests/layers.rs checks. docs/architecture.md is the map.
mod common;

mod relation;

mod graph;

mod segment;

mod capture;

mod text;

mod input;

mod output;

mod method;

mod summary;

mod dataflow;

mod store;

mod questions;

#[cfg(feature = "crawler")]
mod crawl;

#[cfg(feature = "web")]
mod web;

#[cfg(feature = "fuzzing")]
pub mod fuzzing;

/// The version of Arrow's arrays that [`Table::batches`] gives.
pub use arrow_array;
/// The version of Arrow's types that [`Table::schema`] gives.
pub use arrow_schema;
pub use capture::LinkKind;
pub use common::{Address, Damage, Error, Membership, Period, Progress, Resources, Result, Shard, harmless};
#[cfg(feature = "crawler")]
pub use crawl::{CrawlOptions, Crawled, Scope, crawl};
pub use dataflow::{Counted, remove_checkpoint};
pub use input::{DateOrder, Input, InputFormat, InputOptions, MorePathLists, Undirected};
pub use method::{
    Analysis, AnchorsOptions, BacklinksOptions, ColinksOptions, Counting, DiffOptions, Direction, Follow,
    HomogeneityOptions, Internal, LinksOptions, Lost, Measure, NetworkOptions, NodeMeasure, NodesOptions,
    Nofollow, OutlinksOptions, Pipeline, Question, Recrawl, Revisits, Selection, Side, SimilarOptions,
    TargetStatus, UrlsOptions,
};
pub use output::{Format, Row, RowOptions, Sort, Table, segments_table, write_segments};
pub use questions::{
    Audit, Cluster, ClusterOptions, EstimateOptions, Extrapolation, Inspection, LinkColumn, OutliersOptions,
    PagesOptions, PruneOptions, SampleOptions, Threshold, audit, count, estimate, explain, extract,
    extract_captures, extract_columns, extract_table, inspect, outliers, pages, prune, sample, write_shares,
};
pub use segment::{Level, Rejection, SUFFIX_LIST, SegmentOptions, Segmenter, Segments};
pub use store::{
    AddOptions, CrawlStatus, ShowOptions, Status, Store, StoreOptions, Update, WatchOptions, Watched, Watcher,
};
pub use summary::Summary;
pub use text::{Metric, TextOptions, TextPart};
#[cfg(feature = "web")]
pub use web::{Explorer, Report, ServeOptions, report};
