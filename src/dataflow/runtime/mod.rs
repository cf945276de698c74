//! Runs the dataflow on timely's workers. Nothing here knows of links.
//!
//! Every worker runs the same function, in one process or in several, and all must call the methods that move data
//! in the same order. `worker` steps and waits, `feed` bounds what is in flight, `parts` and `exchange` move data,
//! `local` runs differential on one part, and `network` connects processes.

mod batcher;
mod exchange;
mod feed;
pub(super) mod local;
mod network;
pub(super) mod parts;
mod worker;

use std::sync::Arc;

pub(super) use batcher::{arrange, consolidate};
pub(super) use feed::{Feed, Round};
pub(crate) use network::{Connections, Hosts, JobDescription, SECRET};
use timely::communication::allocator::{AllocatorBuilder, Thread};
use timely::communication::{Allocator, Config, Hooks};
use worker::Process;
pub(crate) use worker::Worker;

use crate::common::{Error, Result, Workspace};

/// Runs `work` on each worker of this process, and returns what they give, in their order.
///
/// With `connections`, the workers of the other processes take part too. If any worker fails, all do.
pub(crate) fn run<T: Send>(
    workspace: &Workspace,
    connections: Option<Connections>,
    work: impl Fn(&Worker) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (allocators, network) = match connections {
        Some(connections) => {
            let (allocators, network) = connections.start(workspace.workers, Hooks::default())?;
            (allocators, Some(network))
        }
        None => (Config::Process(workspace.workers).try_build().map_err(Error::Cluster)?.0, None),
    };
    let process = Arc::new(Process::new(network.as_ref().map(|network| network.status())));
    let results: Vec<Option<T>> = std::thread::scope(|scope| {
        let start = |allocator: AllocatorBuilder| {
            scope.spawn(|| Worker::run(build(allocator), workspace, &process, &work))
        };
        let threads = Vec::from_iter(allocators.into_iter().map(start));
        let join = |thread: std::thread::ScopedJoinHandle<'_, _>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(join).collect()
    });
    drop(network);
    process.take_failure().map_or_else(|| Ok(results.into_iter().flatten().collect()), Err)
}

/// As [`run`], for work whose result the first worker has gathered. Other processes get `None`.
pub(crate) fn run_to_first<T: Send>(
    workspace: &Workspace,
    connections: Option<Connections>,
    work: impl Fn(&Worker) -> Result<Option<T>> + Sync,
) -> Result<Option<T>> {
    Ok(run(workspace, connections, work)?.swap_remove(0))
}

/// Timely's own way to start workers takes only work that borrows nothing, so the threads are started here.
fn build(allocator: AllocatorBuilder) -> Allocator {
    match allocator {
        AllocatorBuilder::Thread(_) => Allocator::Thread(Thread::default()),
        AllocatorBuilder::Process(builder) => Allocator::Process(builder.build()),
        AllocatorBuilder::Tcp(builder) => Allocator::Tcp(builder.build()),
    }
}
