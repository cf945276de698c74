//! Counting on several processes. `hosts` and `slurm` say who takes part, `handshake` connects and checks them,
//! and `peers` moves the engine's parts between them, over timely's channels.

mod handshake;
mod hosts;
mod peers;
mod slurm;
mod wire;

use std::path::PathBuf;
use std::time::Duration;

use hosts::Hosts;
pub(crate) use peers::{Parcel, Peers};

pub(crate) use self::slurm::tasks_on_this_node;
use self::slurm::variable;
use crate::error::refuse;
use crate::input::Origin;
use crate::job::Job;
use crate::workspace::Workspace;
use crate::{Analysis, Counted, Error, Input, Resources, Result, SUFFIX_LIST, Shard};

const SECRET: &str = "LINKFOLD_SECRET";

/// Which cluster to join, and as which process.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Cluster")]
#[non_exhaustive]
pub struct ClusterOptions {
    /// Count together with the processes in this file, one host:port a line [default: the tasks of srun]
    #[arg(long, value_name = "FILE", requires = "process")]
    pub hosts: Option<PathBuf>,
    /// This process's line in that file, from 0. Process 0 writes the result
    #[arg(long, value_name = "N", requires = "hosts")]
    pub process: Option<usize>,
    /// Wait this long for the others to start [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub peer_timeout: Option<u32>,
}

/// One process's place among several that count together. Their traffic is not encrypted.
pub struct Cluster {
    hosts: Hosts,
    secret: String,
    timeout: Duration,
}

impl Cluster {
    /// The cluster that the options name, or else that of Slurm's `srun`. The secret is `LINKFOLD_SECRET`.
    ///
    /// Tasks that take a shard of `input` work alone. Nothing is connected yet.
    pub fn find(options: &ClusterOptions, input: &Input) -> Result<Option<Cluster>> {
        let hosts = match (&options.hosts, options.process) {
            (Some(file), Some(process)) => Some(Hosts::read(file, process)?),
            (None, None) if input.shard.is_some() => None,
            (None, None) => {
                slurm::addresses(variable)?.map(|(names, own)| Hosts::new(names, own)).transpose()?
            }
            _ => refuse!("--hosts and --process go together"),
        };
        let (Some(hosts), secret) = (hosts, variable(SECRET).unwrap_or_default()) else { return Ok(None) };
        if secret.is_empty() && !hosts.are_loopback() {
            refuse!(
                "a cluster that leaves this machine needs the same {SECRET} in every process's environment"
            );
        }
        let timeout = Duration::from_secs(options.peer_timeout.unwrap_or(60).into());
        Ok(Some(Cluster { hosts, secret, timeout }))
    }

    /// Whether this is process 0, which gets the result.
    pub fn is_first(&self) -> bool {
        self.hosts.own == 0
    }

    /// Does this process's share of [`count`](crate::count). All must be given the same arguments, and only the
    /// first gets a result.
    pub fn count(
        &self,
        analyses: &[Analysis],
        input: &Input,
        resources: &Resources,
    ) -> Result<Option<Counted>> {
        let host = |process: usize| self.hosts.names[process].rsplit_once(':').map(|(host, _)| host);
        let neighbours = (0..self.hosts.names.len()).filter(|&process| host(process) == host(self.hosts.own));
        let mut workspace = Workspace::one_of(neighbours.count(), resources)?;
        workspace.share_of_work = Shard { index: self.hosts.own, count: self.hosts.names.len() };
        let options =
            analyses.iter().map(|one| (&one.name, &one.options, &one.rows, &one.rules.option_files));
        let job = handshake::Job {
            version: format!("{} ({SUFFIX_LIST})", env!("CARGO_PKG_VERSION")),
            workers: workspace.workers,
            hosts: digest(&self.hosts.names),
            options: digest(&(Vec::from_iter(options), &input.options)),
        };
        let sockets = handshake::connect(&self.hosts, &job, &self.secret, self.timeout, &workspace.progress)?;
        let mut peers =
            Peers::new(sockets, self.hosts.own, |process| self.hosts.describe(process), &workspace)?;
        let counted =
            Job::within(input, workspace).and_then(|job| self.count_with(analyses, job, &mut peers));
        peers.leave(counted.as_ref().err());
        counted.map(|counted| self.is_first().then_some(counted))
    }

    fn count_with(&self, analyses: &[Analysis], mut job: Job, peers: &mut Peers) -> Result<Counted> {
        let sources = &job.sources;
        if sources.files.iter().any(|source| matches!(source.origin, Origin::Stdin)) {
            refuse!("a cluster cannot share out standard input");
        }
        let found = digest(&Vec::from_iter(sources.files.iter().map(|source| (&source.name, source.size))));
        // All name the same process, since the first message to arrive is the one that is shown.
        let found = peers.gather(found)?;
        if let Some(other) = found.iter().position(|theirs| *theirs != found[0]) {
            let other = self.hosts.describe(other);
            return Err(Error::Cluster(format!(
                "{other} finds other input files, or other sizes, than process 0"
            )));
        }
        job.count(analyses, peers)
    }
}

fn digest(value: &impl serde::Serialize) -> String {
    blake3::hash(serde_json::json!(value).to_string().as_bytes()).to_string()
}
