//! Runs a command alone or as one process of a cluster, and with a checkpoint if it is given one.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Cluster, ClusterOptions, Resources, Result, Summary};

use crate::ExitStatus;
use crate::arguments::Reading;
use crate::terminal::Messages;

/// Why a command has neither peers nor a checkpoint, and what to do, if it has not.
pub fn runs_alone(command: &str) -> Option<&'static str> {
    Some(match command {
        "extract" => "it needs no peers. Give each task --shard I/N, and repeat those that fail",
        "pages" | "prune" | "report" | "serve" => {
            "one process must see all that is read. Let many tasks run `extract --captures --scores --shard I/N`, and give \
             it their files"
        }
        "add" | "remove" | "show" | "track" | "verify" | "watch" => {
            "a store lives on one machine, and a repeated `add` goes on by itself. Let many tasks run `extract --captures \
             --shard I/N`, and add their files"
        }
        _ => return None,
    })
}

#[derive(Args)]
pub struct LongJobFlags {
    /// Save the work on each file in this folder, so that the same command goes on from there. It is removed on success
    #[arg(long, value_name = "DIR", help_heading = "Running")]
    pub checkpoint: Option<PathBuf>,
    #[command(flatten)]
    pub cluster: ClusterOptions,
}

pub struct LongJob<'a> {
    reading: &'a Reading,
    checkpoint: Option<PathBuf>,
    cluster: Option<Cluster>,
}

impl LongJobFlags {
    /// The tasks of `srun` make a cluster.
    pub fn of_count(self, reading: &Reading) -> Result<LongJob<'_>> {
        let cluster = Cluster::find(&self.cluster, &reading.input)?;
        Ok(LongJob { reading, checkpoint: self.checkpoint, cluster })
    }

    /// Each task of `srun` may have a check of its own to make, so they make a cluster only if they have a secret.
    pub fn of_check(self, reading: &Reading) -> Result<LongJob<'_>> {
        match self.cluster.hosts.is_some() || Cluster::has_secret() {
            true => self.of_count(reading),
            false => Ok(LongJob { checkpoint: self.checkpoint, ..LongJob::alone(reading) }),
        }
    }
}

impl LongJob<'_> {
    pub fn alone(reading: &Reading) -> LongJob<'_> {
        LongJob { reading, checkpoint: None, cluster: None }
    }

    /// Every process does the `work`. Before it the first one lets `open` check its outputs, and after it has `write` fill them.
    pub fn run<Outputs, Answer>(
        self,
        open: impl FnOnce() -> Result<Outputs>,
        work: impl FnOnce(&Resources) -> Result<Answer>,
        write: impl FnOnce(Outputs, Answer) -> Result<Summary>,
    ) -> Result<ExitStatus> {
        let Reading { input, resources, reporting } = self.reading;
        let is_first = self.cluster.as_ref().is_none_or(Cluster::is_first);
        let outputs = is_first.then(open).transpose()?;
        let messages = if is_first { Messages::open(reporting, &input.paths)? } else { Messages::new(true) };
        let mut resources = resources.clone();
        resources.checkpoint.clone_from(&self.checkpoint);
        let answer = messages.while_running(&resources, || match &self.cluster {
            Some(cluster) => cluster.run(&resources, work),
            None => work(&resources).map(Some),
        })?;
        let Some((outputs, answer)) = outputs.zip(answer) else { return Ok(ExitStatus::Done) };
        let (summary, resumed) = (write(outputs, answer)?, resources.progress.files_resumed());
        if resumed > 0 && !reporting.quiet {
            crate::say(&format!("The checkpoint had {resumed} of the files, which were not read again.\n"));
        }
        let status = messages.finish(&summary)?;
        self.checkpoint.map_or(Ok(()), linkfold::remove_checkpoint)?;
        Ok(status)
    }
}
