//! `--generations`: the families of each page's descendants at a distance of two links and more.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::family::VALUES;
use super::graph::PageGraph;
use super::join::Join;
use crate::dataflow::{self, Id, NOW};
use crate::engine::Relations;
use crate::quality::Comparison;
use crate::runs::Run;
use crate::workspace::Workspace;
use crate::{Error, Result};

/// A few minutes' work for two cores.
const STEP_BUDGET: u64 = 1_000_000_000;
const ROOTS_IN_BATCH: usize = 16;

/// A descendant, and the page that it descends from.
type Pair = (Id, Id);

pub(in crate::engine) fn later_generations(
    comparison: &Comparison,
    state: &Relations,
    workspace: &Workspace,
) -> Result<Vec<Vec<Run>>> {
    let mut generations = Vec::from_iter((1..comparison.generations).map(|_| Vec::new()));
    if generations.is_empty() {
        return Ok(generations);
    }
    let (graph, spent) = (PageGraph::new(state)?, AtomicU64::new(0));
    let steps = |pages: &mut dyn Iterator<Item = Id>| {
        pages.map(|page| graph.page(page).children.len() as u64).sum::<u64>()
    };
    check_budget(steps(&mut graph.pages.iter().flat_map(|page| page.children.iter().copied())))?;

    let roots =
        Vec::from_iter((0..graph.pages.len() as Id).filter(|&root| {
            comparison.metrics.iter().any(|&metric| graph.page(root).score(metric).is_some())
        }));
    let mut joins =
        workspace.for_each_worker(|| Vec::from_iter(generations.iter().map(|_| Join::new(workspace))));
    workspace.share(&mut joins, roots.chunks(ROOTS_IN_BATCH), |joins, roots| {
        let mut frontier = Vec::from_iter(
            roots.iter().flat_map(|&root| graph.page(root).children.iter().map(move |&child| (child, root))),
        );
        let mut seen = Vec::from_iter(roots.iter().map(|&root| (root, root)));
        for join in joins {
            let more = steps(&mut frontier.iter().map(|&(page, _)| page));
            check_budget(spent.fetch_add(more, Relaxed) + more)?;
            frontier.sort_unstable();
            seen.extend(&frontier);
            frontier = descend(&graph, &frontier, &seen);
            add_families(&graph, roots, &frontier, join)?;
        }
        Ok(())
    })?;
    for joins in joins {
        for (runs, join) in generations.iter_mut().zip(joins) {
            runs.extend(join.finish()?);
        }
    }
    Ok(generations)
}

fn check_budget(steps: u64) -> Result<()> {
    match steps {
        ..=STEP_BUDGET => Ok(()),
        _ => Err(Error::TooLarge(format!(
            "this would follow over {STEP_BUDGET} links: lower --generations, or narrow the crawl with --source-in or --internal drop"
        ))),
    }
}

/// Only the links of the frontier, which is sorted, are fed to the dataflow.
fn descend(graph: &PageGraph, frontier: &[Pair], seen: &[Pair]) -> Vec<Pair> {
    let pages = frontier.chunk_by(|one, other| one.0 == other.0).map(|equal| equal[0].0);
    let links = Vec::from_iter(
        pages.flat_map(|page| graph.page(page).children.iter().map(move |&child| (page, child))),
    );
    let found = dataflow::run(|scope| {
        let feed = |pairs: &[Pair]| dataflow::feed(scope, pairs.iter().map(|&pair| (pair, NOW, 1)).collect());
        dataflow::descend(feed(frontier), feed(&links), feed(seen))
    });
    found.into_iter().map(|(pair, _)| pair).collect()
}

fn add_families(graph: &PageGraph, roots: &[Id], descendants: &[Pair], join: &mut Join<'_>) -> Result<()> {
    let (nothing, name) = ([None; VALUES], |page: Id| graph.page(page).name.as_bytes());
    roots.iter().try_for_each(|&root| join.own(name(root), &nothing, &graph.page(root).values))?;
    for equal in descendants.chunk_by(|one, other| one.0 == other.0) {
        join.child(nothing, graph.page(equal[0].0).values);
        equal.iter().try_for_each(|&(_, root)| join.link([&[], name(root)], 1, false))?;
    }
    Ok(())
}
