//! Moves labelled bytes between processes. Every process must make the same calls in the same order.

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use timely::bytes::arc::Bytes;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::{
    CommsGuard, initialize_networking_from_sockets,
};
use timely::communication::{Allocator, Bytesable, Hooks, Pull, Push};

use super::wire::{DONE, FAREWELL, Wire};
use crate::runs::{Blob, Spool, varint};
use crate::workspace::Workspace;
use crate::{Error, Progress, Result};

/// Timely's queues have no bound, so a process has only this much on its way that has not been taken.
const IN_FLIGHT: usize = 8 << 20;
const POLL: Duration = Duration::from_millis(50);
/// How long the others get to hear why this process leaves.
const LINGER: Duration = Duration::from_secs(3);

/// The kinds of message.
const PARCEL: u64 = 0;
const LAST: u64 = 1;
const TAKEN: u64 = 2;

/// A label, and some bytes.
pub(crate) type Parcel<B = Blob> = (Vec<u8>, B);

/// The other processes of a count; by default there are none.
#[derive(Default)]
pub(crate) struct Peers(Option<Network>);

struct Network {
    own: usize,
    name: String,
    others: Vec<Other>,
    farewells: Vec<Box<dyn Push<Message>>>,
    arrivals: Box<dyn Pull<Message>>,
    allocator: Allocator,
    threads: CommsGuard,
    sockets: Vec<TcpStream>,
    spool: Spool,
    progress: Progress,
}

struct Other {
    channel: Box<dyn Push<Message>>,
    /// A process that is ahead sends parcels of the next exchange, which wait here.
    inbox: VecDeque<Vec<u8>>,
    in_flight: usize,
}

impl Peers {
    pub(super) fn new(
        sockets: Vec<Option<TcpStream>>,
        own: usize,
        describe: impl Fn(usize) -> String,
        workspace: &Workspace,
    ) -> Result<Peers> {
        let (hooks, progress) = (Hooks::default(), workspace.progress.clone());
        let start = || {
            let mut wires = Vec::new();
            for (process, socket) in sockets.iter().enumerate() {
                let wire =
                    |socket: &TcpStream| Wire::new(socket.try_clone()?, describe(process), progress.clone());
                wires.push(socket.as_ref().map(wire).transpose()?);
            }
            // One timely worker carries the traffic of all this process's workers.
            let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
            initialize_networking_from_sockets(local, wires, own, 1, hooks)
        };
        let (mut builders, threads) =
            start().map_err(|error| Error::Cluster(format!("cannot connect: {error}")))?;
        let mut allocator = Allocator::Tcp(builders.remove(0).build());
        let (channels, arrivals) = allocator.allocate(0);
        let other = |channel| Other { channel, inbox: VecDeque::new(), in_flight: 0 };
        Ok(Peers(Some(Network {
            own,
            name: describe(own),
            others: channels.into_iter().map(other).collect(),
            farewells: allocator.allocate(FAREWELL).0,
            arrivals,
            allocator,
            threads,
            sockets: sockets.into_iter().flatten().collect(),
            spool: workspace.spool.clone(),
            progress,
        })))
    }

    /// Sends each other process the parcels for its number, and returns what each process sent here.
    pub fn exchange<B: Borrow<Blob>, P: IntoIterator<Item = Parcel<B>>>(
        &mut self,
        mut parcels_for: impl FnMut(usize) -> P,
    ) -> Result<Vec<Vec<Parcel>>> {
        let Some(network) = &mut self.0 else { return Ok(vec![Vec::new()]) };
        let (own, processes) = (network.own, 0..network.others.len());
        let outgoing = processes.clone().map(|to| (to != own).then(|| parcels_for(to).into_iter()));
        let mut outgoing: Vec<_> = outgoing.collect();
        let mut incoming: Vec<_> = processes.clone().map(|from| (from == own, Vec::new())).collect();
        let mut pause = Duration::ZERO;
        while outgoing.iter().any(Option::is_some) || incoming.iter().any(|(is_whole, _)| !is_whole) {
            network.wait(std::mem::replace(&mut pause, POLL))?;
            for process in processes.clone() {
                let (is_whole, parcels) = &mut incoming[process];
                *is_whole = *is_whole || network.take(process, parcels)?;
                if let Some(parcels) = &mut outgoing[process]
                    && network.send(process, parcels)?
                {
                    outgoing[process] = None;
                }
            }
            network.allocator.release();
        }
        Ok(incoming.into_iter().map(|(_, parcels)| parcels).collect())
    }

    /// Every process's value, in their order.
    pub fn gather<T: Serialize + DeserializeOwned>(&mut self, own: T) -> Result<Vec<T>> {
        let Some(network) = &self.0 else { return Ok(vec![own]) };
        let garbled = |error: serde_json::Error| Error::Cluster(format!("a message is garbled: {error}"));
        let (json, nothing) = (serde_json::to_vec(&own).map_err(garbled)?, network.spool.keep(&[])?);
        let received = self.exchange(|_| [(json.clone(), &nothing)])?;
        let labels = received.iter().map(|parcels| parcels.first().map_or(&json, |(label, _)| label));
        labels.map(|json| serde_json::from_slice(json).map_err(garbled)).collect()
    }

    /// Tells the others that this process is done, or why it has failed.
    pub(super) fn leave(self, failure: Option<&Error>) {
        let Some(Network { own, name, mut farewells, others, arrivals, allocator, threads, sockets, .. }) =
            self.0
        else {
            return;
        };
        let words = match failure {
            None => DONE.to_vec(),
            Some(Error::Cluster(news)) if news.starts_with("process ") => news.clone().into_bytes(),
            Some(error) => format!("{name} failed: {error}").into_bytes(),
        };
        farewells.remove(own);
        farewells.iter_mut().for_each(|channel| channel.send(Message(words.clone())));
        drop((farewells, others, arrivals, allocator));
        let (running, ended) = mpsc::channel::<()>();
        let joiner = std::thread::spawn(move || drop((threads, running)));
        // After a success the last parcels may still be on their way.
        let _ = ended.recv_timeout(if failure.is_some() { LINGER } else { Duration::MAX });
        sockets.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
        let _ = joiner.join();
    }
}

impl Network {
    /// Sorts what has arrived, after a pause if nothing has.
    fn wait(&mut self, pause: Duration) -> Result<()> {
        self.allocator.await_events(Some(pause));
        self.allocator.receive();
        self.allocator.events().borrow_mut().clear();
        self.progress.check()?;
        while let Some(Message(bytes)) = self.arrivals.recv() {
            let mut rest = &bytes[..];
            let [from, kind, length] = [(); 3].map(|()| varint::take(&mut rest));
            let other = &mut self.others[from as usize];
            if kind == TAKEN { other.in_flight -= length as usize } else { other.inbox.push_back(bytes) }
        }
        Ok(())
    }

    /// Returns whether the process has sent its last parcel.
    fn take(&mut self, from: usize, parcels: &mut Vec<Parcel>) -> Result<bool> {
        let (mut taken, mut is_whole) = (0, false);
        while !is_whole && let Some(bytes) = self.others[from].inbox.pop_front() {
            let mut rest = &bytes[..];
            let [_, kind, length] = [(); 3].map(|()| varint::take(&mut rest));
            is_whole = kind == LAST;
            if !is_whole {
                parcels
                    .push((varint::take_bytes(&mut rest, length as usize).to_vec(), self.spool.keep(rest)?));
                taken += bytes.len();
            }
        }
        if taken > 0 {
            self.post(from, TAKEN, taken, &[]);
        }
        Ok(is_whole)
    }

    /// Sends as many as there is room for, and returns whether that was all.
    fn send(
        &mut self,
        to: usize,
        parcels: &mut impl Iterator<Item = Parcel<impl Borrow<Blob>>>,
    ) -> Result<bool> {
        let mut buffer = Vec::new();
        while self.others[to].in_flight < IN_FLIGHT / self.others.len() {
            let Some((label, bytes)) = parcels.next() else {
                self.post(to, LAST, 0, &[]);
                return Ok(true);
            };
            self.others[to].in_flight +=
                self.post(to, PARCEL, label.len(), &[&label, bytes.borrow().load(&mut buffer)?]);
        }
        Ok(false)
    }

    /// Returns the message's size.
    fn post(&mut self, to: usize, kind: u64, length: usize, body: &[&[u8]]) -> usize {
        let mut bytes = Vec::new();
        [self.own as u64, kind, length as u64]
            .into_iter()
            .for_each(|number| varint::push(&mut bytes, number));
        body.iter().for_each(|piece| bytes.extend_from_slice(piece));
        let size = bytes.len();
        self.others[to].channel.send(Message(bytes));
        size
    }
}

struct Message(Vec<u8>);

impl Bytesable for Message {
    fn from_bytes(bytes: Bytes) -> Message {
        Message(bytes.to_vec())
    }

    fn length_in_bytes(&self) -> usize {
        self.0.len()
    }

    fn into_bytes<W: std::io::Write>(&self, writer: &mut W) {
        writer.write_all(&self.0).expect("timely has made room for the message");
    }
}
