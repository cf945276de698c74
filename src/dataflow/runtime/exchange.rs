//! Moves values and whole relations between workers, through timely's exchange.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator, Probe};
use timely::dataflow::{ProbeHandle, StreamVec};

use super::{Feed, Recipients, Round, Worker};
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
        self.send_value(&own, 0..self.peers)
    }

    /// Gives the values of all, in their order, to each worker that gathers, and none to the others.
    pub fn gather<T: Message>(&self, own: T) -> Result<Vec<T>> {
        self.send_value(&own, self.gatherers())
    }

    fn send_value<T: Message>(&self, own: &T, receivers: impl Iterator<Item = usize>) -> Result<Vec<T>> {
        let received = Rc::new(RefCell::new(BTreeMap::new()));
        let (dataflow, mut input) = self.dataflow(|scope| {
            let ((input, values), received) =
                (scope.new_input::<Vec<(usize, usize, T)>>(), Rc::clone(&received));
            let take = move |(_, sender, value): (usize, usize, T)| {
                drop(received.borrow_mut().insert(sender, value))
            };
            deliver(values, &ProbeHandle::new(), |&(receiver, ..)| receiver, take);
            input
        });
        receivers.for_each(|receiver| input.send((receiver, self.index, own.clone())));
        drop(input);
        self.wait_for(dataflow)?;
        Ok(received.take().into_values().collect())
    }

    /// Whether each process keeps its share of the rows.
    pub fn keeps_shares(&self) -> bool {
        self.recipients == Recipients::Shares
    }

    /// Gives the sum of all workers' relations to each that gathers, or its share of that. The others get an empty one.
    pub fn gather_relation<S: Schema>(&self, own: &Relation<S>) -> Result<Relation<S>> {
        let first = self.index - self.thread().index;
        let receivers = self.gatherers().filter(|&gatherer| !self.keeps_shares() || gatherer == first);
        self.send_relations(receivers.map(|receiver| (receiver, own)))
    }

    /// Gives each worker the sum of the relations of the workers in its process.
    pub fn share_in_process<S: Schema>(&self, own: &Relation<S>) -> Result<Relation<S>> {
        let first = self.index - self.thread().index;
        self.send_relations((first..first + self.thread().count).map(|receiver| (receiver, own)))
    }

    /// Gives every worker the sum of all workers' relations. Each process holds its bytes once.
    pub fn share<S: Schema>(&self, own: &Relation<S>) -> Result<Relation<S>> {
        self.share_by_process(std::iter::repeat(own))
    }

    /// Takes a relation for each process, and gives every worker the sum of those for its own.
    pub fn share_by_process<'a, S: Schema + 'a>(
        &self,
        own: impl IntoIterator<Item = &'a Relation<S>>,
    ) -> Result<Relation<S>> {
        let one_in_each_process = (self.thread().index..self.peers).step_by(self.thread().count);
        self.share_in_process(&self.send_relations(one_in_each_process.zip(own))?)
    }

    /// Sends each relation to the worker that it comes with, and returns the sum of those that were sent here.
    pub fn send_relations<'a, S: Schema + 'a>(
        &self,
        relations: impl Iterator<Item = (usize, &'a Relation<S>)>,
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
        let runs = relations.flat_map(|(receiver, own)| own.runs().iter().map(move |run| (receiver, run)));
        for (place, (receiver, run)) in runs.enumerate() {
            for block in run.blocks() {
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
