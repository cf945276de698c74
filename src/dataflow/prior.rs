//! The passes over the input that some rules need before the count: for the states of pages, and for countries.

use std::sync::Arc;

use super::relations::Observations;
use super::runtime::{self, Worker};
use super::states;
use super::{CaptureChange, State, countries};
use crate::common::{Result, Workspace};
use crate::input::{InputOptions, Source};
use crate::method::{Analysis, Rules};
use crate::relation::Relation;

/// The rules with all that they need to know of these files.
pub(crate) fn settle_rules(
    rules: &Arc<Rules>,
    files: (&[Source], &InputOptions),
    workspace: &Workspace,
) -> Result<Arc<Rules>> {
    if !rules.needs_prior_pass() {
        return Ok(Arc::clone(rules));
    }
    let settle = |worker: &Worker| Ok(passes(worker, rules, None, &CaptureChange::of(files))?.0);
    Ok(runtime::run(workspace, settle)?.swap_remove(0))
}

/// The same for some analyses. For a store, each comes with this worker's change in its observations.
///
/// Those with the same rules share their passes, and the first of them has the observations.
pub(super) fn settle(
    worker: &Worker,
    analyses: &[Analysis],
    stored: Option<&State>,
    captures: &CaptureChange<'_>,
) -> Result<(Vec<Analysis>, Vec<Relation<Observations>>)> {
    let (mut settled, mut changes) = (Vec::<Analysis>::new(), Vec::new());
    for (at, analysis) in analyses.iter().enumerate() {
        let stored = stored.map(|stored| &stored.analyses[at].0.observations);
        let (rules, change) = match settled.iter().find(|earlier| earlier.rules.is_same(&analysis.rules)) {
            Some(earlier) => (Arc::clone(&earlier.rules), Relation::default()),
            None => passes(worker, &analysis.rules, stored, captures)?,
        };
        settled.push(Analysis { rules, ..analysis.clone() });
        changes.push(change);
    }
    Ok((settled, changes))
}

fn passes(
    worker: &Worker,
    rules: &Arc<Rules>,
    stored: Option<&Relation<Observations>>,
    captures: &CaptureChange<'_>,
) -> Result<(Arc<Rules>, Relation<Observations>)> {
    let (mut rules, mut change) = (Arc::clone(rules), Relation::default());
    if rules.needs_states() && rules.states.is_none() {
        let (mut observations, mut earlier) = (states::observations(worker, &rules, captures)?, None);
        if let Some(stored) = stored {
            earlier =
                captures.in_store.map(|_| states::decide(worker, &rules, stored.clone())).transpose()?;
            (change, observations) = (observations.clone(), stored.plus(&observations));
        }
        let now = states::decide(worker, &rules, observations)?;
        let known = Arc::make_mut(&mut rules);
        (known.earlier_states, known.states) = (earlier, Some(now));
    }
    if rules.lacks_countries() {
        rules = countries::with_countries(worker, &rules, captures)?;
    }
    Ok((rules, change))
}
