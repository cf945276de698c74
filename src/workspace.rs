//! The workers, memory and disk of one run, and how the memory is shared out.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::refuse;
use crate::input::CHUNK_SIZE;
use crate::runs::{Blocks, Run, RunWriter, Sorter, Spool, temporary_name};
use crate::{Error, Progress, Resources, Result, Shard, workers};

const MOST_WORKERS: usize = 1024;

/// A worker's buffers for reading, and the least with which it can count.
const WORKER_MEMORY: u64 = 32 << 20;

pub(crate) struct Workspace {
    pub workers: usize,
    /// Holds links and rows between stages, in up to half of the budget.
    pub spool: Spool,
    /// A third of the budget, for the stage that is running. The rest is for buffers and the program itself.
    pub working: usize,
    pub temp: PathBuf,
    pub progress: Progress,
    /// This process among those of a cluster.
    pub share_of_work: Shard,
    /// Input is read and parsed in pieces of about this size.
    pub chunk_size: usize,
}

impl Workspace {
    pub fn new(resources: &Resources) -> Result<Workspace> {
        Workspace::one_of(crate::cluster::tasks_on_this_node(), resources)
    }

    /// For one of several `processes` that share this machine's memory, or a cgroup's.
    pub fn one_of(processes: usize, resources: &Resources) -> Result<Workspace> {
        let memory =
            resources.memory.unwrap_or_else(|| (allowed_memory() / 2 / processes as u64).max(WORKER_MEMORY));
        if memory < WORKER_MEMORY {
            refuse!("--memory is {memory} bytes, and must be at least 32M");
        }
        let workers = match resources.workers.map(NonZeroUsize::get) {
            Some(workers) if workers > MOST_WORKERS => refuse!("--workers can be at most {MOST_WORKERS}"),
            Some(workers) => workers,
            None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
        };
        if let Some(temp) = resources.temp.as_ref().filter(|temp| !temp.is_dir()) {
            refuse!("--temp {} is not a folder", temp.display());
        }
        let workers = workers.min((memory / WORKER_MEMORY).try_into().unwrap_or(usize::MAX));
        let temp = resources.temp_folder();
        let workspace = Workspace::sized(workers, memory.try_into().unwrap_or(usize::MAX), temp);
        Ok(Workspace { progress: resources.progress.clone(), ..workspace })
    }

    pub fn sized(workers: usize, memory: usize, temp: PathBuf) -> Workspace {
        let spool = Spool::temporary(memory / 2, &temp);
        Workspace {
            workers,
            spool,
            working: memory / 3,
            temp,
            progress: Progress::default(),
            share_of_work: Shard::WHOLE,
            chunk_size: CHUNK_SIZE,
        }
    }

    pub fn working_for_each(&self) -> usize {
        self.working / self.workers
    }

    pub fn for_each_worker<S>(&self, state: impl FnMut() -> S) -> Vec<S> {
        std::iter::repeat_with(state).take(self.workers).collect()
    }

    /// Hands each job, in order, to the first worker that is free.
    pub fn share<S: Send, J>(
        &self,
        states: &mut [S],
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        work: impl Fn(&mut S, J) -> Result<()> + Sync,
    ) -> Result<()> {
        workers::share(states, jobs, |state, job| self.progress.check().and_then(|()| work(state, job)))
    }

    /// Does the jobs on all workers, and gives their results in no particular order.
    pub fn map<J, T: Send>(
        &self,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        work: impl Fn(J) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut results = self.for_each_worker(Vec::new);
        self.share(&mut results, jobs, |results, job| work(job).map(|result| results.push(result)))?;
        Ok(results.into_iter().flatten().collect())
    }

    pub fn temporary_file(&self) -> Result<std::fs::File> {
        tempfile::tempfile_in(&self.temp).map_err(|error| self.temporary_failure(error))
    }

    pub fn temporary_failure(&self, source: std::io::Error) -> Error {
        Error::Io { file: temporary_name(&self.temp), source }
    }

    pub fn sorter(&self) -> Sorter<'_> {
        Sorter::new(&self.spool, (self.working_for_each() / 8).min(16 << 20))
    }

    pub fn run_writer(&self) -> RunWriter<'_> {
        RunWriter::new(&self.spool, Blocks::ForScans)
    }

    /// The sum of some runs, as one run in `spool`.
    pub fn rewrite(&self, runs: &[&Run], spool: &Spool, blocks: Blocks) -> Result<Run> {
        let pieces = self.map(crate::runs::ranges(runs), |range| {
            let mut piece = RunWriter::new(spool, blocks);
            range.for_each(|key, counts| piece.push(key, counts))?;
            piece.finish()
        });
        pieces.map(Run::concat)
    }
}

/// The machine's memory, or less if a cgroup limits this process.
fn allowed_memory() -> u64 {
    let Ok(mut system) = System::new() else { return 2 << 30 };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own = sysinfo::get_current_pid().ok().and_then(|id| {
        let only = ProcessesToUpdate::Some(&[id]);
        system.refresh_processes_specifics(only, false, ProcessRefreshKind::nothing().without_tasks());
        system.process(id)?.cgroup_limits()
    });
    own.map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processes_share_the_default_memory_but_not_a_given_one() {
        let working = |processes, memory| {
            Workspace::one_of(processes, &Resources { memory, ..Resources::default() }).unwrap().working
        };
        assert_eq!(working(4, None), working(1, None) / 4);
        assert_eq!(working(4, Some(1 << 30)), working(1, Some(1 << 30)));
    }
}
