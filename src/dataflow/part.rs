//! Runs one part's dataflow to its end, on the calling thread.

use std::cell::RefCell;
use std::rc::Rc;

use differential_dataflow::{AsCollection, Data};
use timely::WorkerConfig;
use timely::communication::Allocator;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::Scope;
use timely::dataflow::operators::generic::source;
use timely::worker::Worker;

use super::{Collection, NOW, Time};

pub(crate) type Update<D, R = i64> = (D, Time, R);

pub(crate) fn feed<D: Data, R: Data>(
    scope: Scope<'_, Time>,
    updates: Vec<Update<D, R>>,
) -> Collection<'_, D, R> {
    let all_at_once = source::<_, CapacityContainerBuilder<_>, _, _>(scope, "Feed", |capability, _| {
        let mut held = Some((capability, updates));
        move |output| {
            if let Some((capability, mut updates)) = held.take() {
                output.session(&capability).give_container(&mut updates);
            }
        }
    });
    all_at_once.as_collection()
}

/// The changes at [`NOW`] in the collection that `build` makes. Its state is freed on return.
pub(crate) fn run<D: Data, R: Data>(
    build: impl for<'s> FnOnce(Scope<'s, Time>) -> Collection<'s, D, R>,
) -> Vec<(D, R)> {
    let changes = Rc::new(RefCell::new(Vec::new()));
    let mut worker = Worker::new(WorkerConfig::default(), Allocator::Thread(Default::default()), None);
    worker.dataflow(|scope| {
        let changes = Rc::clone(&changes);
        build(scope).inspect_batch(move |_, updates| {
            let now = updates.iter().filter(|(_, time, _)| *time == NOW);
            changes.borrow_mut().extend(now.map(|(data, _, change)| (data.clone(), change.clone())));
        });
    });
    while worker.has_dataflows() {
        worker.step();
    }
    changes.take()
}
