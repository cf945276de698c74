//! One timely worker, and what it shares with the others of its process.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use timely::communication::Allocator;
use timely::dataflow::Scope;

use super::network::Pass;
use super::{Recipients, Round, Team};
use crate::common::{Error, Result, Shard, Workspace, lock};

/// A worker that waits looks this often whether the run has failed or has been stopped.
const POLL: Duration = Duration::from_millis(20);

/// What the workers of one process share.
pub(super) struct Process {
    /// Only the first failure is kept, since the others follow from it.
    failure: Mutex<Option<Error>>,
    has_failed: AtomicBool,
    meeting: Mutex<Meeting>,
    meeting_ended: Condvar,
    /// Set in a cluster.
    pass: Option<Arc<Pass>>,
}

/// The state of [`Worker::once`].
#[derive(Default)]
struct Meeting {
    number: u64,
    arrived: usize,
    /// A copy of the value for each worker that waits.
    values: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Process {
    pub fn new(pass: Option<Arc<Pass>>) -> Process {
        let (failure, has_failed, meeting, meeting_ended) = Default::default();
        Process { failure, has_failed, meeting, meeting_ended, pass }
    }

    fn fail(&self, error: Error) {
        let mut failure = lock(&self.failure);
        let first = failure.get_or_insert(error);
        self.pass.iter().for_each(|pass| pass.fail(first));
        self.has_failed.store(true, Relaxed);
    }

    pub fn take_failure(&self) -> Option<Error> {
        lock(&self.failure).take()
    }
}

/// Lets the other workers end, should this one panic.
struct PanicGuard<'a>(&'a Process);

impl Drop for PanicGuard<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.fail(Error::Cluster("a worker has met a fault of linkfold's own".to_owned()));
        }
    }
}

/// Where an operator leaves its error, since it cannot return one. The worker's next step returns it.
#[derive(Clone, Default)]
pub(crate) struct OperatorError(Rc<RefCell<Option<Error>>>);

impl OperatorError {
    pub fn keep(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.0.borrow_mut().get_or_insert(error);
        }
    }
}

pub(crate) struct Worker {
    pub workspace: Workspace,
    /// Its number among the workers of all processes.
    pub index: usize,
    /// How many workers all processes have.
    pub peers: usize,
    /// How many parts records are split into.
    pub parts: usize,
    pub(super) recipients: Recipients,
    pub operator_error: OperatorError,
    timely: RefCell<timely::worker::Worker>,
    process: Arc<Process>,
}

impl Worker {
    /// Returns `None` after a failure, which `process` then holds.
    pub(super) fn run<T>(
        allocator: Allocator,
        team: &Team,
        workspace: &Workspace,
        process: &Arc<Process>,
        work: impl Fn(&Worker) -> Result<T>,
    ) -> Option<T> {
        let worker = Worker {
            workspace: workspace.clone(),
            index: allocator.index(),
            peers: allocator.peers(),
            parts: team.parts(workspace),
            recipients: team.recipients,
            operator_error: OperatorError::default(),
            // Without a clock, timely never parks a worker that waits.
            timely: RefCell::new(timely::worker::Worker::new(
                Default::default(),
                allocator,
                Some(Instant::now()),
            )),
            process: Arc::clone(process),
        };
        let _guard = PanicGuard(process);
        // In a cluster, none succeeds unless all do.
        let agree = |result| process.pass.iter().try_for_each(|_| worker.all(()).map(drop)).map(|()| result);
        work(&worker).and_then(agree).map_err(|error| process.fail(error)).ok()
    }

    /// Whether it gets what is gathered.
    pub fn gathers(&self) -> bool {
        self.gatherers().any(|gatherer| gatherer == self.index)
    }

    pub(super) fn gatherers(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..if self.recipients == Recipients::First { 1 } else { self.peers }).step_by(self.workspace.workers)
    }

    /// Its process among all.
    pub fn process(&self) -> Shard {
        Shard { index: self.index / self.workspace.workers, count: self.peers / self.workspace.workers }
    }

    /// Its place among the workers of its process.
    pub fn thread(&self) -> Shard {
        Shard { index: self.index % self.workspace.workers, count: self.workspace.workers }
    }

    /// Its share of some work that every worker of its process has a list of.
    pub fn share_of<T>(&self, work: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        work.into_iter().skip(self.thread().index).step_by(self.thread().count)
    }

    /// Builds a dataflow over all workers. Returns its number, and what `build` does.
    pub(super) fn dataflow<T>(&self, build: impl FnOnce(Scope<'_, Round>) -> T) -> (usize, T) {
        let mut timely = self.timely.borrow_mut();
        (timely.next_dataflow_index(), timely.dataflow(build))
    }

    /// Lets the operators run, and fails if the run has. Long work calls this now and then.
    pub fn poll(&self) -> Result<()> {
        self.step(Duration::ZERO)
    }

    pub fn wait_while(&self, mut is_pending: impl FnMut() -> bool) -> Result<()> {
        while is_pending() {
            self.step(POLL)?;
        }
        Ok(())
    }

    /// Waits until every worker has closed its input to a dataflow, and all that they sent here has been taken.
    pub(super) fn wait_for(&self, dataflow: usize) -> Result<()> {
        self.wait_while(|| self.timely.borrow().installed_dataflows().contains(&dataflow))
    }

    fn step(&self, pause: Duration) -> Result<()> {
        self.timely.borrow_mut().step_or_park(Some(pause));
        self.operator_error.0.take().map_or(Ok(()), Err)?;
        self.check()
    }

    /// Fails if the run has, without letting the operators run.
    pub fn check(&self) -> Result<()> {
        self.workspace.progress.check()?;
        // The failure that the run returns is the first one, and not this.
        if self.process.has_failed.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    /// A value that all workers of a process use, and that only one of them makes, once all have come here.
    pub fn once<T: Any + Send + Sync>(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let Process { meeting, meeting_ended, .. } = &*self.process;
        let mut state = lock(meeting);
        state.arrived += 1;
        if state.arrived == self.workspace.workers {
            drop(state);
            let (value, mut state) = (Arc::new(make()?), lock(meeting));
            let values = vec![Arc::clone(&value) as _; state.arrived - 1];
            *state = Meeting { number: state.number + 1, arrived: 0, values };
            meeting_ended.notify_all();
            return Ok(value);
        }
        let number = state.number;
        while state.number == number {
            self.check()?;
            state = meeting_ended.wait_timeout(state, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
        let value = state.values.pop().and_then(|value| value.downcast().ok());
        Ok(value.expect("every worker makes the same calls in the same order"))
    }
}
