//! One timely worker, and what it shares with the others of its process.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use timely::communication::Allocator;
use timely::dataflow::Scope;

use super::Round;
use super::exchange::Broadcast;
use super::network::NetworkStatus;
use crate::common::{Error, Result, Shard, Workspace, lock};

/// A worker that waits looks this often whether the run has failed or has been stopped.
const POLL: Duration = Duration::from_millis(20);
/// How long the other processes get to hear why this one leaves.
const LINGER: Duration = Duration::from_secs(2);

/// What the workers of one process share.
pub(super) struct Process {
    /// Only the first failure is kept, since the others follow from it.
    failure: Mutex<Option<Error>>,
    has_failed: AtomicBool,
    meeting: Mutex<Meeting>,
    meeting_ended: Condvar,
    network: Option<Arc<NetworkStatus>>,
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
    pub fn new(network: Option<Arc<NetworkStatus>>) -> Process {
        let (failure, has_failed, meeting, meeting_ended) = Default::default();
        Process { failure, has_failed, meeting, meeting_ended, network }
    }

    fn fail(&self, error: Error) {
        lock(&self.failure).get_or_insert(error);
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
            self.0.has_failed.store(true, Relaxed);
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
    pub operator_error: OperatorError,
    timely: RefCell<timely::worker::Worker>,
    process: Arc<Process>,
}

impl Worker {
    /// Returns `None` after a failure, which `process` then holds.
    pub(super) fn run<T>(
        allocator: Allocator,
        workspace: &Workspace,
        process: &Arc<Process>,
        work: impl Fn(&Worker) -> Result<T>,
    ) -> Option<T> {
        let _guard = PanicGuard(process);
        let worker = Worker {
            workspace: workspace.clone(),
            index: allocator.index(),
            peers: allocator.peers(),
            operator_error: OperatorError::default(),
            timely: RefCell::new(timely::worker::Worker::new(Default::default(), allocator, None)),
            process: Arc::clone(process),
        };
        match &process.network {
            Some(network) => worker.run_in_cluster(network, work),
            None => work(&worker).map_err(|error| process.fail(error)).ok(),
        }
    }

    /// Tells the other processes of a failure, and leaves only when they have no more need of this one.
    fn run_in_cluster<T>(&self, network: &NetworkStatus, work: impl Fn(&Worker) -> Result<T>) -> Option<T> {
        let process = Arc::clone(&self.process);
        let mut failures = Broadcast::new(self, move |_, news| process.fail(Error::Cluster(news)));
        let result = work(self).and_then(|result| self.all(()).map(|_| result));
        let result = result.map_err(|error| self.process.fail(error)).ok();
        let news = lock(&self.process.failure).as_ref().map(|failure| match failure {
            Error::Cluster(news) if news.starts_with("process ") => news.clone(),
            error => format!("{} failed: {error}", network.own_name),
        });
        news.into_iter().for_each(|news| failures.send(news));
        let (last, start) = (failures.close(), Instant::now());
        let mut timely = self.timely.borrow_mut();
        timely
            .installed_dataflows()
            .into_iter()
            .filter(|&other| other != last)
            .for_each(|other| timely.drop_dataflow(other));
        // After a success, a process closes its connections only once every worker has come this far.
        let is_over = || if result.is_some() { network.lost().is_some() } else { start.elapsed() > LINGER };
        while timely.has_dataflows() && !is_over() {
            timely.step_or_park(Some(POLL));
        }
        result
    }

    /// Whether it gathers the results.
    pub fn is_first(&self) -> bool {
        self.index == 0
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

    pub(super) fn wait_while(&self, mut is_pending: impl FnMut() -> bool) -> Result<()> {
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
        // A loss is looked up before the step, in which the lost process's own account of it may still arrive.
        let lost = self.process.network.as_ref().and_then(|network| network.lost());
        self.timely.borrow_mut().step_or_park(Some(if lost.is_some() { Duration::ZERO } else { pause }));
        self.operator_error.0.take().map_or(Ok(()), Err)?;
        self.check()?;
        lost.map_or(Ok(()), |lost| Err(Error::Cluster(lost.to_owned())))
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
