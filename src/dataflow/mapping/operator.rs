//! The timely operator that maps captures to records, and sends those to their parts.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use timely::container::CapacityContainerBuilder;
use timely::dataflow::ProbeHandle;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::Operator as _;

use super::input::{CaptureMessage, CaptureStream};
use crate::capture::Capture;
use crate::common::{Result, Spool};
use crate::dataflow::checkpoint::{Entry, Recording, entries_of};
use crate::dataflow::runtime::parts::{Batch, Packer, Parts, exchange_by_part};
use crate::dataflow::runtime::spread::Spreader;
use crate::dataflow::runtime::{Round, Worker};

/// Makes records of captures.
pub(crate) trait Mapper: 'static {
    /// Whether it takes only the revisits that await their original, which no other mapper sees.
    const TAKES_REVISITS: bool = false;

    /// Packs the records of a capture whose copies change, with a packer for each output.
    ///
    /// It maps only the links at these indexes. Records of the whole capture are made only when they start at 0.
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        copies: i64,
        outputs: &mut [Packer],
    ) -> Result<()>;

    /// All that it keeps of the captures that it has mapped, which a checkpoint must save beside their records.
    fn tallies(&mut self) -> Vec<&mut u64> {
        Vec::new()
    }
}

/// A mapper, with the exchange behind it and the parts in which its records arrive.
pub(crate) struct MapOperator<'w, M> {
    worker: &'w Worker,
    mapper: Rc<RefCell<M>>,
    packers: usize,
    outputs: Rc<RefCell<Vec<Parts>>>,
    /// For the open batches of each output.
    memory: usize,
    spool: Spool,
}

impl<'w, M: Mapper> MapOperator<'w, M> {
    /// `all_outputs` counts those of every operator that runs beside it, since they share the memory.
    pub fn new(worker: &'w Worker, mapper: M, outputs: usize, all_outputs: usize) -> Self {
        MapOperator::with_spool(worker, mapper, outputs, all_outputs, worker.workspace.spool.clone())
    }

    /// The same, with its records waiting in this spool.
    pub fn with_spool(
        worker: &'w Worker,
        mapper: M,
        outputs: usize,
        all_outputs: usize,
        spool: Spool,
    ) -> Self {
        let (mapper, memory) =
            (Rc::new(RefCell::new(mapper)), worker.workspace.working_for_each() / all_outputs);
        MapOperator { worker, mapper, packers: outputs, outputs: Rc::default(), memory, spool }
            .with_more_outputs()
    }

    /// Spreads heavy parts over all workers. Their records arrive in as many outputs again.
    pub fn spreading(self) -> Self {
        self.with_more_outputs()
    }

    fn with_more_outputs(self) -> Self {
        let workspace = &self.worker.workspace;
        let more = (0..self.packers).map(|_| Parts::new(&self.spool, workspace.working_for_each() / 2));
        self.outputs.borrow_mut().extend(more);
        self
    }

    pub fn connect(&self, captures: &CaptureStream<'_>, probe: &ProbeHandle<Round>) {
        let packer = |output| Packer::new(output, self.worker.parts, self.memory);
        let spreads = self.outputs.borrow().len() > self.packers;
        let error = self.worker.operator_error.clone();
        let batches = captures.clone().unary::<CapacityContainerBuilder<Vec<Batch>>, _, _, _>(
            Pipeline,
            "Map",
            |_, operator| {
                let mut mapping = Mapping {
                    number: operator.local_id,
                    mapper: Rc::clone(&self.mapper),
                    packers: (0..self.packers).map(packer).collect(),
                    spreader: spreads.then(|| Spreader::new(self.worker, self.packers)),
                    recording: None,
                    ready: Vec::new(),
                };
                move |input, output| {
                    input.for_each(|round, messages| {
                        error.keep(messages.drain(..).try_for_each(|message| mapping.take(message)));
                        if !mapping.ready.is_empty() {
                            output.session(&round).give_container(&mut std::mem::take(&mut mapping.ready));
                        }
                    });
                }
            },
        );
        exchange_by_part(self.worker, batches, probe, &self.outputs);
    }

    pub fn worker(&self) -> &'w Worker {
        self.worker
    }

    pub fn mapper(&self) -> std::cell::RefMut<'_, M> {
        self.mapper.borrow_mut()
    }

    /// The records of each output that have come to this worker.
    pub fn take_outputs(&self) -> Vec<Parts> {
        self.outputs.take()
    }
}

/// The state of the operator in one dataflow.
struct Mapping<M> {
    /// Its place in the dataflow, by which a checkpoint knows it.
    number: usize,
    mapper: Rc<RefCell<M>>,
    packers: Vec<Packer>,
    spreader: Option<Spreader>,
    /// Where what it makes is saved, and its tallies from when that began.
    recording: Option<(Rc<RefCell<Recording>>, Vec<u64>)>,
    ready: Vec<Batch>,
}

impl<M: Mapper> Mapping<M> {
    fn take(&mut self, message: CaptureMessage) -> Result<()> {
        match message {
            CaptureMessage::Captures(captures, links) => {
                let own =
                    captures.iter().filter(|(capture, _)| capture.awaits_original() == M::TAKES_REVISITS);
                for (capture, copies) in own {
                    self.mapper.borrow_mut().map(capture, links.clone(), *copies, &mut self.packers)?;
                }
                self.pass_full_batches()
            }
            CaptureMessage::Record(recording) => {
                let tallies = self.mapper.borrow_mut().tallies().into_iter().map(|tally| *tally).collect();
                self.recording = Some((recording, tallies));
                Ok(())
            }
            CaptureMessage::Saved(block) => {
                entries_of(self.number, &block).try_for_each(|entry| self.restore(entry))
            }
            CaptureMessage::Flush => self.flush(),
        }
    }

    fn pass_full_batches(&mut self) -> Result<()> {
        for output in 0..self.packers.len() {
            for batch in std::mem::take(&mut self.packers[output].full) {
                if let Some((recording, _)) = &self.recording {
                    recording.borrow_mut().push_batch(self.number, &batch)?;
                }
                self.pass(batch)?;
            }
        }
        Ok(())
    }

    fn pass(&mut self, batch: Batch) -> Result<()> {
        match &mut self.spreader {
            Some(spreader) => spreader.pass(batch, &mut self.ready)?,
            None => self.ready.push(batch),
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.packers.iter_mut().for_each(Packer::flush);
        self.pass_full_batches()?;
        self.spreader.iter_mut().for_each(|spreader| spreader.flush(&mut self.ready));
        let Some((recording, before)) = self.recording.take() else { return Ok(()) };
        let mut mapper = self.mapper.borrow_mut();
        let growth = mapper.tallies().into_iter().zip(before).map(|(now, before)| *now - before);
        recording.borrow_mut().push_tallies(self.number, growth)
    }

    fn restore(&mut self, entry: Entry) -> Result<()> {
        match entry {
            Entry::Batch(batch) => return self.pass(batch),
            Entry::Tallies(growth) => {
                let mut mapper = self.mapper.borrow_mut();
                let mut tallies = mapper.tallies();
                growth.into_iter().for_each(|(at, amount)| *tallies[at] = tallies[at].saturating_add(amount));
            }
        }
        Ok(())
    }
}
