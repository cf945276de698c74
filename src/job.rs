//! One command's input and workspace, for as many passes over the input as it needs.

use crate::analysis::Rules;
use crate::cluster::Peers;
use crate::input::Source;
use crate::sources::Sources;
use crate::workspace::Workspace;
use crate::{Analysis, Counted, Input, InputOptions, Resources, Result, countries, engine};

pub(crate) struct Job {
    pub workspace: Workspace,
    pub sources: Sources,
    pub options: InputOptions,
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

    /// This process's share of the files, with their indexes.
    pub fn own_files(&self) -> Vec<(usize, Source)> {
        let sizes = Vec::from_iter(self.sources.files.iter().map(|source| source.size));
        let own = self.workspace.share_of_work.by_size(&sizes).into_iter();
        own.map(|index| (index, self.sources.files[index].clone())).collect()
    }

    /// Copies to disk what can be read only once.
    pub fn allow_rereading(&mut self) -> Result<()> {
        self.sources.files.iter_mut().try_for_each(|source| source.keep_copy(&self.workspace))
    }

    /// Settles what depends on the input: a store's choice of captures, and the countries of sites.
    pub fn settle(&mut self, rules: &mut Rules, peers: &mut Peers) -> Result<()> {
        rules.default_to(self.sources.recrawl());
        if let Some(database) = rules.geoip.as_ref().filter(|_| rules.segmenter.countries.is_none()) {
            self.allow_rereading()?;
            rules.segmenter.countries = Some(countries::locate(database, &rules.segmenter, self, peers)?);
        }
        Ok(())
    }

    pub fn settled(&mut self, analysis: &Analysis) -> Result<Analysis> {
        let mut analysis = analysis.clone();
        self.settle(&mut analysis.rules, &mut Peers::default()).map(|()| analysis)
    }

    pub fn count(&mut self, analyses: &[Analysis], peers: &mut Peers) -> Result<Counted> {
        let mut analyses = analyses.to_vec();
        for at in 0..analyses.len() {
            match analyses[..at].iter().find(|earlier| earlier.rules.is_same(&analyses[at].rules)) {
                Some(earlier) => analyses[at].rules = earlier.rules.clone(),
                None => self.settle(&mut analyses[at].rules, peers)?,
            }
        }
        engine::count_in(&analyses, self, peers)
    }
}
