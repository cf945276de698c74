//! Moves values and whole relations between workers, through timely's exchange.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle, StreamVec};

use super::{Feed, Round, Worker};
use crate::common::Result;
use crate::relation::{Block, Relation, Run, Schema};

/// What can go to another worker. Timely encodes it with bincode if that worker is in another process.
pub(crate) trait Message: Clone + Send + Serialize + DeserializeOwned + 'static {}

impl<T: Clone + Send + Serialize + DeserializeOwned + 'static> Message for T {}

/// Sends each message to the worker that `route` names, where `take` gets it before the probe moves on.
pub(super) fn deliver<M: Message>(
    messages: StreamVec<'_, Round, M>,
    probe: &ProbeHandle<Round>,
    route: impl Fn(&M) -> usize + 'static,
    mut take: impl FnMut(M) + 'static,
) {
    let exchange = Exchange::new(move |message: &M| route(message) as u64);
    let taken: StreamVec<'_, Round, ()> = messages
        .unary::<timely::container::CapacityContainerBuilder<_>, _, _, _>(exchange, "Deliver", |_, _| {
            move |input, _| input.for_each(|_, messages| messages.drain(..).for_each(&mut take))
        });
    taken.probe_with(probe);
}

/// A dataflow that carries a few small values from any worker to some others.
pub(super) struct Broadcast<T: Message> {
    dataflow: usize,
    /// Each value comes with its receiver and its sender.
    input: InputHandleVec<Round, (usize, usize, T)>,
    sender: usize,
    receivers: std::ops::Range<usize>,
}

impl<T: Message> Broadcast<T> {
    /// `take` gets each value with the number of its sender.
    pub fn new(worker: &Worker, mut take: impl FnMut(usize, T) + 'static) -> Broadcast<T> {
        let (dataflow, input) = worker.dataflow(|scope| {
            let (input, values) = scope.new_input::<Vec<(usize, usize, T)>>();
            deliver(
                values,
                &ProbeHandle::new(),
                |value| value.0,
                move |(_, sender, value)| take(sender, value),
            );
            input
        });
        Broadcast { dataflow, input, sender: worker.index, receivers: 0..worker.peers }
    }

    pub fn send(&mut self, value: T) {
        let copies = std::iter::repeat_n(value, self.receivers.len());
        self.receivers.clone().zip(copies).for_each(|(to, value)| self.input.send((to, self.sender, value)));
    }

    /// Returns the number of its dataflow, which ends when every worker has closed it.
    pub fn close(self) -> usize {
        self.dataflow
    }
}

/// One block of a run, on its way.
#[derive(Clone, Serialize, serde::Deserialize)]
struct BlockMessage {
    receiver: usize,
    /// The sender, and the run's place among its runs.
    run: (usize, usize),
    block: Block,
}

impl Worker {
    /// Gives every worker the values of all, in their order.
    pub fn all<T: Message>(&self, own: T) -> Result<Vec<T>> {
        self.send_value(own, self.peers)
    }

    /// Gives the first worker the values of all, in their order, and the others none.
    pub fn gather<T: Message>(&self, own: T) -> Result<Vec<T>> {
        self.send_value(own, 1)
    }

    fn send_value<T: Message>(&self, own: T, receivers: usize) -> Result<Vec<T>> {
        let received = Rc::new(RefCell::new(BTreeMap::new()));
        let values = Rc::clone(&received);
        let mut broadcast =
            Broadcast::new(self, move |sender, value| drop(values.borrow_mut().insert(sender, value)));
        broadcast.receivers = 0..receivers;
        broadcast.send(own);
        self.wait_for(broadcast.close())?;
        Ok(received.take().into_values().collect())
    }

    /// Gives the first worker the sum of all workers' relations, and the others an empty one.
    pub fn gather_relation<S: Schema>(&self, own: &Relation<S>) -> Result<Relation<S>> {
        self.send_relation(own, 0..1)
    }

    /// Gives each worker the sum of the relations of the workers in its process.
    pub fn share_in_process<S: Schema>(&self, own: &Relation<S>) -> Result<Relation<S>> {
        let first = self.index - self.thread().index;
        self.send_relation(own, first..first + self.thread().count)
    }

    /// Gives every worker the sum of all workers' relations. Each process holds its bytes once.
    pub fn share<S: Schema>(&self, own: &Relation<S>) -> Result<Relation<S>> {
        let one_in_each_process = (self.thread().index..self.peers).step_by(self.thread().count);
        self.share_in_process(&self.send_relation(own, one_in_each_process)?)
    }

    fn send_relation<S: Schema>(
        &self,
        own: &Relation<S>,
        receivers: impl Iterator<Item = usize> + Clone,
    ) -> Result<Relation<S>> {
        let received: Rc<RefCell<BTreeMap<_, Vec<Block>>>> = Rc::default();
        let mut feed = Feed::new(self, |blocks, probe| {
            let (runs, spool, error) =
                (Rc::clone(&received), self.workspace.spool.clone(), self.operator_error.clone());
            deliver(
                blocks,
                probe,
                |message: &BlockMessage| message.receiver,
                move |BlockMessage { run, block, .. }| {
                    let adopted = spool.adopt(block.bytes);
                    error.keep(adopted.map(|bytes| {
                        runs.borrow_mut().entry(run).or_default().push(Block { bytes, ..block })
                    }));
                },
            );
        });
        for (place, run) in own.runs().iter().enumerate() {
            for (block, receiver) in
                run.blocks().iter().flat_map(|block| receivers.clone().map(move |to| (block, to)))
            {
                let (mut block, mut size) = (block.clone(), size_of::<BlockMessage>());
                if receiver / self.thread().count != self.process().index {
                    (block.bytes, size) = (block.bytes.loosen()?, size + block.bytes.len());
                }
                feed.send(BlockMessage { receiver, run: (self.index, place), block }, size)?;
            }
        }
        feed.finish()?;
        Ok(received.take().into_values().map(Run::from_blocks).collect())
    }
}
