//! Running the same work on every core.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::common::Result;

/// Runs `work` on one thread for each state. The flag is raised once any of them has failed.
pub(crate) fn each<S: Send>(
    states: &mut [S],
    work: impl Fn(&mut S, &AtomicBool) -> Result<()> + Sync,
) -> Result<()> {
    let failed = AtomicBool::new(false);
    let work = |state| work(state, &failed).inspect_err(|_| failed.store(true, Ordering::Relaxed));
    std::thread::scope(|scope| {
        let threads: Vec<_> = states.iter_mut().map(|state| scope.spawn(|| work(state))).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Hands each job, in order, to the first worker that is free.
pub(super) fn share<S: Send, J>(
    states: &mut [S],
    jobs: impl IntoIterator<Item = J, IntoIter: Send>,
    work: impl Fn(&mut S, J) -> Result<()> + Sync,
) -> Result<()> {
    let jobs = Mutex::new(jobs.into_iter());
    each(states, |state, failed| {
        while !failed.load(Ordering::Relaxed) {
            let Some(job) = lock(&jobs).next() else { break };
            work(state, job)?;
        }
        Ok(())
    })
}

/// A worker's panic reaches the caller when it is joined, so the others need not panic too.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
