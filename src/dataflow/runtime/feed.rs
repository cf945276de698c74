//! A worker's input to a dataflow, which a probe holds back when the other workers fall behind.
//!
//! Timely's queues have no bound. So what is sent is stamped with a *round*, and a worker waits while the probe shows
//! that too many rounds are still on their way.

use std::time::{Duration, Instant};

use timely::dataflow::operators::Input;
use timely::dataflow::{InputHandleVec, ProbeHandle, StreamVec};

use super::Round;
use super::Worker;
use crate::common::Result;

/// A round ends once about this many bytes were sent in it.
const ROUND_SIZE: usize = if cfg!(test) { 256 } else { 1 << 20 };
/// A round that lasts this long ends anyway, so that a worker with little to send does not hold the others back.
const LONGEST_ROUND: Duration = Duration::from_millis(20);

pub(crate) struct Feed<'w, D: Clone + 'static> {
    worker: &'w Worker,
    dataflow: usize,
    input: InputHandleVec<Round, D>,
    probe: ProbeHandle<Round>,
    /// How many rounds may be on their way.
    lead: Round,
    sent: usize,
    round_start: Instant,
}

impl<'w, D: Clone + 'static> Feed<'w, D> {
    /// `build` adds the operators, and gives the probe to the stream that leaves the last of them.
    pub fn new(
        worker: &'w Worker,
        build: impl for<'s> FnOnce(StreamVec<'s, Round, D>, &ProbeHandle<Round>),
    ) -> Feed<'w, D> {
        let probe = ProbeHandle::new();
        let (dataflow, input) = worker.dataflow(|scope| {
            let (input, stream) = scope.new_input::<Vec<D>>();
            build(stream, &probe);
            input
        });
        let lead = (worker.workspace.working_for_each() / 8 / ROUND_SIZE).clamp(2, 1 << 10) as Round;
        Feed { worker, dataflow, input, probe, lead, sent: 0, round_start: Instant::now() }
    }

    /// Sends an item that makes the dataflow exchange about `bytes`, and lets the operators run.
    pub fn send(&mut self, item: D, bytes: usize) -> Result<()> {
        self.input.send_batch(&mut vec![item]);
        self.sent += bytes;
        let round = *self.input.time();
        let next = if self.sent >= ROUND_SIZE {
            round + 1
        } else if self.round_start.elapsed() >= LONGEST_ROUND {
            let oldest = self.probe.with_frontier(|frontier| frontier.first().copied());
            round.max(oldest.unwrap_or(round) + self.lead / 2)
        } else {
            round
        };
        if next > round {
            self.input.advance_to(next);
            (self.sent, self.round_start) = (0, Instant::now());
        }
        self.worker.poll()?;
        self.worker.wait_while(|| self.probe.less_than(&next.saturating_sub(self.lead)))
    }

    /// Returns once all that any worker has fed has passed through the dataflow.
    pub fn finish(self) -> Result<()> {
        drop(self.input);
        self.worker.wait_for(self.dataflow)
    }
}
