//! Counting on several processes: who takes part, and what they must agree on.

use std::path::PathBuf;
use std::time::Duration;

use super::Job;
use crate::common::slurm::{self, variable};
use crate::common::{Error, Resources, Result, Workspace, options, refuse};
use crate::dataflow::{self, Connections, Counted, Hosts, JobDescription, SECRET};
use crate::input::{Input, Origin};
use crate::method::Analysis;
use crate::segment::SUFFIX_LIST;

options! {
    /// Which cluster to join, and as which process.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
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
        let workspace = Workspace::one_of(neighbours.count(), resources)?;
        let options =
            analyses.iter().map(|one| (&one.name, &one.options, &one.rows, &one.rules.option_files));
        let job = JobDescription {
            version: format!("{} ({SUFFIX_LIST})", env!("CARGO_PKG_VERSION")),
            workers: workspace.workers,
            hosts: digest(&self.hosts.names),
            options: digest(&(Vec::from_iter(options), &input.options)),
        };
        let connections =
            Connections::open(&self.hosts, &job, &self.secret, self.timeout, &workspace.progress)?;
        let job =
            Job::within(&super::derived::input_of(analyses, input), workspace.clone()).and_then(|job| {
                match job.sources.files.iter().any(|source| matches!(source.origin, Origin::Stdin)) {
                    true => Err(Error::Usage("a cluster cannot share out standard input".to_owned())),
                    false => Ok(job),
                }
            });
        match job {
            Ok(mut job) => job.count_with(analyses, Some(connections)),
            Err(error) => Err(dataflow::share_failure(error, &workspace, connections)),
        }
    }
}

fn digest(value: &impl serde::Serialize) -> String {
    blake3::hash(serde_json::json!(value).to_string().as_bytes()).to_string()
}
