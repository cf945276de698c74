//! One question's input and workspace, for as many passes over the input as it needs.

use std::sync::Arc;

use super::derived::{self, Part};
use crate::common::{Error, Resources, Result, Workspace, refuse};
use crate::dataflow::{self, CaptureChange, Connections, Counted};
use crate::input::{Input, InputOptions, Source};
use crate::method::{Analysis, Rules};
use crate::output::Table;
use crate::store::Sources;

/// Runs the analyses in one pass over the input. A few options, such as `around`, need another pass first.
pub fn count(analyses: &[Analysis], input: &Input, resources: &Resources) -> Result<Counted> {
    Job::new(&derived::input_of(analyses, input), resources)?.count(analyses)
}

pub(crate) struct Job {
    pub workspace: Workspace,
    pub sources: Sources,
    options: InputOptions,
    /// Whether no other process takes part.
    is_alone: bool,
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
            is_alone: true,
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
        let mut crawls = rules.crawls.iter().flatten().filter(|_| self.sources.shard.is_none());
        if let Some(missing) = crawls.find(|crawl| !self.sources.has_crawl(crawl)) {
            return Err(self.sources.lack_of_crawl(missing));
        } else if rules.needs_prior_pass() {
            self.allow_rereading()?;
        }
        Ok(rules.or_recrawl(self.sources.recrawl()))
    }

    fn prepared(&mut self, analysis: &Analysis) -> Result<Analysis> {
        Ok(Analysis { rules: self.prepare(&analysis.rules)?, ..analysis.clone() })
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
        self.is_alone = connections.is_none();
        let planned =
            analyses.iter().map(|analysis| derived::counts(self, analysis)).collect::<Result<Vec<_>>>();
        let (counts, connections) = match (planned, connections) {
            (Ok(counts), connections) => (counts, connections),
            (Err(error), Some(connections)) => {
                return Err(dataflow::share_failure(error, &self.workspace, connections));
            }
            (Err(error), None) => return Err(error),
        };

        let workspace = if analyses.iter().any(derived::needs_graph) {
            self.workspace.beside_graph()
        } else {
            self.workspace.clone()
        };
        let Some(Counted { tables, mut summary }) = self.pass(&counts.concat(), &workspace, connections)?
        else {
            return Ok(None);
        };
        let (mut results, mut tables) = (tables.into_iter().zip(summary.take_sections()), Vec::new());
        for (analysis, counts) in analyses.iter().zip(counts) {
            let own = counts.into_iter().zip(results.by_ref()).map(|(count, (table, section))| Part {
                count,
                table,
                section,
            });
            tables.push(derived::finish(&self.prepared(analysis)?, own.collect(), &mut summary, &workspace)?);
        }
        if let Some(shard) = self.sources.shard {
            summary.warn(&format!(
                "only shard {shard} was counted, and counts that drop duplicates do not add up over shards"
            ));
        }
        Ok(Some(Counted { tables, summary }))
    }

    /// A count on which the next one depends, for the sake of this flag.
    pub(super) fn count_first(&mut self, flag: &str, analyses: &[Analysis]) -> Result<Vec<Table>> {
        if !self.is_alone {
            refuse!("{flag} needs two counts, and a cluster makes one: run this on one machine");
        }
        self.allow_rereading()?;
        Ok(self.count(analyses)?.tables)
    }

    /// Whether a count that is narrowed to some segments would read only those.
    pub(super) fn has_index_for(&self, analysis: &Analysis) -> bool {
        self.is_alone && self.sources.only_store().is_some_and(|store| store.has_index_for(analysis))
    }

    /// One pass over the input, or over what a store's index gives of it.
    fn pass(
        &mut self,
        analyses: &[Analysis],
        workspace: &Workspace,
        connections: Option<Connections>,
    ) -> Result<Option<Counted>> {
        let analyses = analyses.iter().map(|analysis| self.prepared(analysis)).collect::<Result<Vec<_>>>()?;
        let workspace = match Analysis::memory_of(&analyses) {
            0 => workspace.clone(),
            bytes => workspace.without(bytes),
        };
        let store = self.sources.only_store().filter(|_| self.is_alone);
        let lookup = store.map(|store| store.look_up(&analyses, &workspace)).transpose()?.flatten();
        // A store's other crawls are still searched for the originals of revisits.
        let is_needed = |file: &&Source| {
            file.store.is_none() || analyses.iter().any(|analysis| analysis.rules.keeps_crawl(&file.crawl))
        };
        let files =
            Vec::from_iter(self.sources.files.iter().filter(|_| lookup.is_none()).filter(is_needed).cloned());
        let captures =
            CaptureChange { lookup: lookup.as_ref(), ..CaptureChange::of((&files, &self.options)) };
        dataflow::count(&analyses, &captures, &workspace, connections)
    }
}
