//! One question's input and workspace, for as many passes over the input as it needs.

use std::sync::Arc;

use crate::common::{Error, Resources, Result, Workspace};
use crate::dataflow::{self, Connections, Counted};
use crate::input::{Input, InputOptions, Source};
use crate::method::{Analysis, Rules};
use crate::store::Sources;

/// Runs the analyses in one pass over the input.
pub fn count(analyses: &[Analysis], input: &Input, resources: &Resources) -> Result<Counted> {
    Job::new(input, resources)?.count(analyses)
}

pub(crate) struct Job {
    pub workspace: Workspace,
    pub sources: Sources,
    options: InputOptions,
}

impl Job {
    pub fn new(input: &Input, resources: &Resources) -> Result<Job> {
        Job::within(input, Workspace::new(resources)?)
    }

    pub fn within(input: &Input, workspace: Workspace) -> Result<Job> {
        Ok(Job {
            sources: Sources::find(input, &workspace.progress)?,
            workspace,
            options: input.options.clone(),
        })
    }

    /// The files, and how to read them.
    pub fn files(&self) -> (&[Source], &InputOptions) {
        (&self.sources.files, &self.options)
    }

    /// Copies to disk what can be read only once.
    pub fn allow_rereading(&mut self) -> Result<()> {
        self.sources.files.iter_mut().try_for_each(|source| source.keep_copy(&self.workspace))
    }

    /// The rules with what depends on the input: a store's choice of captures, and what a prior pass finds.
    pub fn settle(&mut self, rules: &Rules) -> Result<Arc<Rules>> {
        let rules = self.prepare(rules)?;
        dataflow::settle_rules(&rules, self.files(), &self.workspace)
    }

    fn prepare(&mut self, rules: &Rules) -> Result<Arc<Rules>> {
        if rules.needs_prior_pass() {
            self.allow_rereading()?;
        }
        Ok(rules.or_recrawl(self.sources.recrawl()))
    }

    pub fn settled(&mut self, analysis: &Analysis) -> Result<Analysis> {
        Ok(Analysis { rules: self.settle(&analysis.rules)?, ..analysis.clone() })
    }

    pub fn count(&mut self, analyses: &[Analysis]) -> Result<Counted> {
        // The only process is the first, which gets the result.
        self.count_with(analyses, None)?.ok_or(Error::Stopped)
    }

    /// Does this process's share of a count.
    pub fn count_with(
        &mut self,
        analyses: &[Analysis],
        connections: Option<Connections>,
    ) -> Result<Option<Counted>> {
        let prepared =
            |analysis: &Analysis| Ok(Analysis { rules: self.prepare(&analysis.rules)?, ..analysis.clone() });
        let analyses = analyses.iter().map(prepared).collect::<Result<Vec<_>>>()?;
        let workspace = match Analysis::memory_of(&analyses) {
            0 => self.workspace.clone(),
            bytes => self.workspace.without(bytes),
        };
        let mut counted = dataflow::count(&analyses, self.files(), &workspace, connections)?;
        if let Some((counted, shard)) = counted.as_mut().zip(self.sources.shard) {
            counted.summary.warn(&format!(
                "only shard {shard} was counted, and counts that drop duplicates do not add up over shards"
            ));
        }
        Ok(counted)
    }
}
