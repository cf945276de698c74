//! The passes over the input that some rules need before the count: for the states of pages, and for countries.

use std::sync::Arc;

use super::runtime::{self, Worker};
use super::{CaptureChange, countries, states};
use crate::common::{Result, Workspace};
use crate::input::{InputOptions, Source};
use crate::method::{Analysis, Rules};

/// The rules with all that they need to know of these files.
pub(crate) fn settle_rules(
    rules: &Arc<Rules>,
    files: (&[Source], &InputOptions),
    workspace: &Workspace,
) -> Result<Arc<Rules>> {
    if !rules.needs_prior_pass() {
        return Ok(Arc::clone(rules));
    }
    Ok(runtime::run(workspace, |worker| passes(worker, rules, &CaptureChange::of(files)))?.swap_remove(0))
}

/// The same for some analyses. Those with the same rules share their passes.
pub(super) fn settle(
    worker: &Worker,
    analyses: &[Analysis],
    captures: &CaptureChange<'_>,
) -> Result<Vec<Analysis>> {
    let mut settled: Vec<Analysis> = Vec::new();
    for analysis in analyses {
        let rules = match settled.iter().find(|earlier| earlier.rules.is_same(&analysis.rules)) {
            Some(earlier) => Arc::clone(&earlier.rules),
            None => passes(worker, &analysis.rules, captures)?,
        };
        settled.push(Analysis { rules, ..analysis.clone() });
    }
    Ok(settled)
}

fn passes(worker: &Worker, rules: &Arc<Rules>, captures: &CaptureChange<'_>) -> Result<Arc<Rules>> {
    let mut rules = Arc::clone(rules);
    if rules.needs_states() && rules.states.is_none() {
        rules = states::with_states(worker, &rules, captures)?;
    }
    if rules.lacks_countries() { countries::with_countries(worker, &rules, captures) } else { Ok(rules) }
}
