//! The kinds of count, and their options.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use crate::common::{FromWord, choices, options, words};
use crate::method::{
    BacklinksOptions, DiffOptions, HomogeneityOptions, NetworkOptions, NodesOptions, OutlinksOptions,
    SimilarOptions,
};
use crate::segment::Level;

/// What to count.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Question {
    /// URLs in each segment.
    Urls(UrlsOptions),
    /// Links from and to segments.
    Links(LinksOptions),
    /// Pairs of segments that share a connector.
    Colinks(ColinksOptions),
    /// Each page's score against those of the pages that it links to.
    Homogeneity(HomogeneityOptions),
    /// Links by their anchor text.
    Anchors(AnchorsOptions),
    /// The nodes of the graph of links, with their measures.
    Nodes(NodesOptions),
    /// The segments that link into a list.
    Backlinks(BacklinksOptions),
    /// The segments that a list links to.
    Outlinks(OutlinksOptions),
    /// The segments that share connectors with one, by their cosine.
    Similar(SimilarOptions),
    /// The rows that differ between two crawls or periods.
    Diff(DiffOptions),
}

options! {
    /// Options of [`Question::Anchors`].
    #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[command(next_help_heading = "Counting")]
    #[non_exhaustive]
    pub struct AnchorsOptions {
        /// Report each anchor for each target at this level
        #[arg(long, value_name = "LEVEL", ignore_case = true)]
        pub to: Option<Level>,
        /// Count links once if they are equal at X-Y and in their anchor [default: as for links]
        #[arg(long, value_name = "X-Y|all")]
        pub count: Option<Counting>,
        /// Put anchors in lower case
        #[arg(long)]
        pub fold_case: bool,
    }
}

options! {
    /// Options of [`Question::Urls`].
    #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[command(next_help_heading = "Counting")]
    #[non_exhaustive]
    pub struct UrlsOptions {
        /// The level to report [default: site]
        #[arg(long, ignore_case = true)]
        pub level: Option<Level>,
        /// Count URLs once if they are equal at this level [default: site for tld and stld, all for page and url,
        /// else page]
        #[arg(long, value_name = "LEVEL|all")]
        pub count: Option<Counting>,
        /// Count pages and link sources, or link targets [default: source]
        #[arg(long, ignore_case = true)]
        pub side: Option<Side>,
    }
}

options! {
    /// Options of [`Question::Links`].
    #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[command(next_help_heading = "Counting")]
    #[non_exhaustive]
    pub struct LinksOptions {
        /// Report sources at this level. With neither --from nor --to, both are site
        #[arg(long, value_name = "LEVEL", ignore_case = true)]
        pub from: Option<Level>,
        /// Report targets at this level
        #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true)]
        pub to: Option<Level>,
        /// Count links once if their sources are equal at level X and their targets at Y; "paper" takes the levels that
        /// the method's paper recommends [default: by the levels reported; the summary says]
        #[arg(long, value_name = "X-Y|all")]
        pub count: Option<Counting>,
        /// Share each sampled row's count out among the labels in this filled-in `sample`, with 95% intervals
        #[arg(long, value_name = "FILE")]
        pub reassign: Option<PathBuf>,
        /// Keep the rows between the N segments with most neighbours
        #[arg(long, value_name = "N")]
        pub nodes: Option<NonZeroUsize>,
        /// The part of the network to keep, and the columns of its nodes.
        #[command(flatten)]
        #[serde(flatten)]
        pub network: NetworkOptions,
    }
}

options! {
    /// Options of [`Question::Colinks`].
    #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[command(next_help_heading = "Counting")]
    #[non_exhaustive]
    pub struct ColinksOptions {
        /// The level of the pairs [default: site]
        #[arg(long, ignore_case = true)]
        pub level: Option<Level>,
        /// Which way the links run [default: in]
        #[arg(long, ignore_case = true)]
        pub direction: Option<Direction>,
        /// The level of the connectors [default: site]
        #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true)]
        pub connector: Option<Level>,
        /// Count links once if their sources are equal at level X and their targets at Y [default: site on a side
        /// that is site or coarser, else page]
        #[arg(long, value_name = "X-Y|all")]
        pub count: Option<Counting>,
        /// Keep the N segments with most connectors
        #[arg(long, value_name = "N")]
        pub nodes: Option<NonZeroUsize>,
        /// Give only this segment's pairs
        #[arg(long, value_name = "SEGMENT")]
        pub with: Option<String>,
        /// Leave out connectors with more than N segments
        #[arg(long, value_name = "N")]
        pub max_degree: Option<NonZeroUsize>,
        /// Go ahead past the budget of a billion pairs
        #[arg(long)]
        pub force: bool,
        /// Add columns of similarity, comma-separated
        #[arg(long, value_delimiter = ',', ignore_case = true)]
        pub measure: Vec<Measure>,
        /// The part of the network to keep, and the columns of its nodes.
        #[command(flatten)]
        #[serde(flatten)]
        pub network: NetworkOptions,
    }
}

choices! {
    /// An end of a link.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[allow(missing_docs)]
    pub enum Side {
        Source,
        Target,
    }
}

choices! {
    /// Which way the links between a connector and its pair run.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Direction {
        /// One connector links to both
        In,
        /// Both link to one connector
        Out,
    }
}

choices! {
    /// A similarity of two segments. q is the sum of a segment's squared links, and k that of its counts.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum Measure {
        /// count / sqrt(q(a) q(b))
        Cosine,
        /// count / (q(a) + q(b) - count)
        Jaccard,
        /// count K / (k(a) k(b)), where K is the sum of all k
        Association,
        /// Each connector's part of the count, divided by its links less one
        Fractional,
    }
}

impl Measure {
    /// The name of its column.
    pub(super) fn name(self) -> &'static str {
        match self {
            Measure::Cosine => "cosine",
            Measure::Jaccard => "jaccard",
            Measure::Association => "association",
            Measure::Fractional => "fractional",
        }
    }
}

/// The levels at which duplicates are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counting {
    /// No duplicates are dropped.
    All,
    /// The levels that Thelwall and Wilkinson recommend for the question.
    Paper,
    /// URLs that are equal at this level count once.
    Urls(Level),
    /// Links count once if their sources are equal at the first level and their targets at the second.
    Links(Level, Level),
}

impl FromStr for Counting {
    type Err = crate::common::Error;

    fn from_str(text: &str) -> crate::common::Result<Counting> {
        let level = |name: &str| Level::from_word(name.trim()).ok();
        let counting = match text.split_once('-') {
            Some((source, target)) => level(source).zip(level(target)).map(|(x, y)| Counting::Links(x, y)),
            None if text.eq_ignore_ascii_case("all") => Some(Counting::All),
            None if text.eq_ignore_ascii_case("paper") => Some(Counting::Paper),
            None => level(text).map(Counting::Urls),
        };
        let expected = "expected all, paper, or levels as in site-page, from tld, stld, site, domain, directory, page, url";
        counting.ok_or_else(|| crate::common::Error::Usage(expected.to_owned()))
    }
}

words!(Counting);

impl fmt::Display for Counting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Counting::All => out.write_str("all"),
            Counting::Paper => out.write_str("paper"),
            Counting::Urls(level) => level.fmt(out),
            Counting::Links(source, target) => write!(out, "{source}-{target}"),
        }
    }
}

impl serde::Serialize for Counting {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}
