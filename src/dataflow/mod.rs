//! The method, from files to rows. Every count is [`update`], on threads or a cluster, for a store or from nothing.
//!
//! ```text
//! read ─► revisits ─► newest ─► segments ═► distinct, reduce ─┬─────────────────► rank ═► first worker
//!                                                             ├─► pairs (colinks) ──┤
//!                                                             └─► homogeneity ──────┘
//! ═► is timely's exchange
//! ```
//!
//! Each step has a file or a folder of its name, and `newest` runs only under `--recrawl latest`. `history`, `relations`
//! and `sums` are what the steps remember, and `index` lets a count of a store read only some captures.
//! `count`, `show` and `visit` are the ways in. `prior` makes the passes that some options need first, such as that for
//! the `states` of pages, and `moved` finds the stored links that a change in those moves. `checkpoint` saves the work
//! on each file, `replay` lets many counts take turns, `mapping` makes records of captures, and `runtime` moves data between workers.

mod checkpoint;
mod count;
mod countries;
mod distinct;
mod history;
mod homogeneity;
mod index;
mod mapping;
mod moved;
mod newest;
mod pairs;
mod prior;
mod rank;
mod read;
mod reduce;
mod relations;
mod replay;
mod revisits;
mod runtime;
mod segments;
mod show;
mod sides;
mod states;
mod sums;
#[cfg(test)]
mod tests;
mod visit;

pub(crate) use checkpoint::Checkpoint;
pub use checkpoint::remove_checkpoint;
pub use count::Counted;
pub(crate) use count::{count, families, relations_after, require_same_job};
pub(crate) use homogeneity::PageGraph;
#[cfg(feature = "web")]
pub(crate) use homogeneity::for_each_parent;
pub(crate) use index::Lookup;
pub(crate) use prior::settle_rules;
pub(crate) use read::CaptureChange;
pub(crate) use relations::{RelationName, Relations};
pub(crate) use revisits::{StoredFiles, files_of_stores};
pub(crate) use runtime::local::Id;
pub(crate) use runtime::{Recipients, Team};
pub(crate) use show::{changed_rows, show, show_changes};
pub(crate) use sums::Sums;
pub(crate) use visit::{Visited, Visitor, visit};

use self::history::History;
use self::index::LinkIndex;
use self::rank::{Ranked, Ranker};
use self::runtime::Worker;
use crate::common::Result;
use crate::input::FileReport;
use crate::method::{Analysis, Shape};
use crate::relation::Relation;

/// All that is remembered of some captures, or a change in that. The sums are always whole, and never a change.
pub(crate) struct State {
    pub history: Relation<History>,
    /// A state that is stored needs it only under `--follow` and `--target-status`.
    pub index: LinkIndex,
    pub analyses: Vec<(Relations, Sums)>,
    /// In a change, the revisits that arrive without their original, or lose it.
    pub lone_revisits: u64,
}

impl State {
    /// The state before any capture has arrived.
    pub fn empty(analyses: &[Analysis]) -> State {
        let analyses =
            analyses.iter().map(|analysis| (Relations::default(), Sums::empty(analysis))).collect();
        State { history: Relation::default(), index: LinkIndex::default(), analyses, lone_revisits: 0 }
    }
}

/// What an update is for.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// The change in every relation is wanted, so that more changes can follow.
    Store,
    /// Only the result is wanted, so its rows are ranked as they are made.
    Rank,
}

/// One worker's share of what [`update`] gives. The first worker has the sums, the reports and the ranked rows.
struct Updated {
    change: State,
    ranked: Vec<Option<Ranked>>,
    reports: Vec<FileReport>,
}

/// Takes the stored relations and a change in the captures, and gives the change in the relations.
fn update(
    worker: &Worker,
    analyses: &[Analysis],
    stored: &State,
    captures: &CaptureChange<'_>,
    goal: Goal,
) -> Result<Updated> {
    // A store keeps the links of a part together, so it spreads none.
    let mut links = segments::Operators::new(worker, analyses, goal == Goal::Rank && worker.peers > 1)?;
    let (kinds, mut scores) =
        (Analysis::kinds_of_all(analyses), homogeneity::Operators::new(worker, analyses));
    let has_history = analyses.iter().any(|analysis| analysis.rules.keeps_only_latest());
    let history = has_history.then(|| history::operator(worker, kinds));
    let index = (goal == Goal::Store).then(|| index::operator(worker));

    // 1. Read the captures, resolve their revisits, and send each link to the worker that owns its part.
    let read = if index.is_some() { kinds.union(index::KINDS) } else { kinds };
    let reports = read::captures_with_more(worker, captures, kinds, read, |captures, probe| {
        index.iter().for_each(|index| index.connect(&captures, probe));
        links.connect_unless_latest(&captures, probe);
        scores.connect(&captures, probe);
        history.iter().for_each(|history| history.connect(&captures, probe));
    })?;

    // 2. Under `--recrawl latest`, a capture gives its links only once it is known to be its page's newest.
    let history = history.map(history::Operator::into_relation).transpose()?.unwrap_or_default();
    links.take_newest(&stored.history, &history)?;

    // 3. In a store, a redirect that comes or goes also moves links that were counted before.
    links.take_moved(stored)?;

    let (index, lone_revisits) = index.map(index::Operator::into_index).transpose()?.unwrap_or_default();
    let (mut change, mut ranked) =
        (State { history, index, analyses: Vec::new(), lone_revisits }, Vec::new());
    for (at, (mut links, (stored, sums))) in links.finish().into_iter().zip(&stored.analyses).enumerate() {
        let scores = scores.take(at)?;
        links.tallies.absorb(&scores.tallies);
        let (mut sums, analysis) = sums.after(worker, &analyses[at], links.tallies)?;
        let (method, is_ranked) = (&analysis.method, goal == Goal::Rank && analysis.comparison.is_none());
        let mut ranker = is_ranked.then(|| Ranker::new(&analysis, worker));

        // 4. Drop duplicates at X-Y, and reduce what remains to rows at X'-Y'.
        let row_ranker = ranker.as_mut().filter(|_| !method.joins_rows());
        let mut own = distinct::rows(worker, links.links, links.spread, method, stored, goal, row_ranker)?;

        // 5. For colinks and homogeneity, those rows are edges, which are joined on their connector.
        match &method.shape {
            Shape::Colinks(options) if method.joins_rows() => {
                let degrees = analysis.stored_degrees.as_ref().map(Relation::cast);
                pairs::update(
                    worker,
                    options,
                    degrees,
                    stored,
                    &mut own,
                    &mut sums.colinks,
                    ranker.as_mut(),
                )?;
            }
            Shape::Homogeneity => homogeneity::update(worker, stored, scores.relation, &mut own)?,
            _ => {}
        }

        // 6. Gather the ranked rows on the first worker.
        ranked.push(ranker.map(|ranker| ranker.gather(worker)).transpose()?);
        change.analyses.push((if is_ranked { Relations::default() } else { own }, sums));
    }
    Ok(Updated { change, ranked, reports })
}
