//! Frames on a socket. Each is its length in two bytes, and then its kind and its body, which are encrypted together.
//!
//! Frames are numbered by their place, so one that is changed, dropped, repeated or moved fails to decrypt.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use snow::StatelessTransportState;

/// The most that the Noise protocol encrypts at once.
const LONGEST_FRAME: usize = u16::MAX as usize;
/// The rest is for the kind, and the tag that authenticates it.
pub(super) const LONGEST_BODY: usize = LONGEST_FRAME - 17;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Data,
    /// The sender has no more data for this pass over the input.
    EndOfPass,
    /// The sender is still running.
    Heartbeat,
    /// The body says why the job fails.
    Failure,
}

/// Both directions of one socket.
pub(super) struct Frames {
    pub socket: TcpStream,
    pub writer: FrameWriter,
    pub reader: FrameReader,
}

impl Frames {
    pub fn new(socket: TcpStream, cipher: StatelessTransportState) -> io::Result<Frames> {
        let cipher = Arc::new(cipher);
        let (plain, frame) = (Vec::new(), Vec::new());
        let writer =
            FrameWriter { socket: socket.try_clone()?, cipher: cipher.clone(), sent: 0, plain, frame };
        let reader = FrameReader { socket: BufReader::new(socket.try_clone()?), cipher, received: 0 };
        Ok(Frames { socket, writer, reader })
    }
}

pub(super) struct FrameWriter {
    socket: TcpStream,
    cipher: Arc<StatelessTransportState>,
    sent: u64,
    plain: Vec<u8>,
    frame: Vec<u8>,
}

impl FrameWriter {
    /// It takes at most [`LONGEST_BODY`] of the body.
    pub fn write(&mut self, kind: Kind, body: &[u8]) -> io::Result<()> {
        self.plain.clear();
        self.plain.extend_from_slice(&body[..body.len().min(LONGEST_BODY)]);
        self.plain.push(kind as u8);
        self.frame.resize(2 + LONGEST_FRAME, 0);
        let length = self
            .cipher
            .write_message(self.sent, &self.plain, &mut self.frame[2..])
            .map_err(io::Error::other)?;
        self.sent += 1;
        self.frame[..2].copy_from_slice(&(length as u16).to_be_bytes());
        self.socket.write_all(&self.frame[..2 + length])
    }
}

pub(super) struct FrameReader {
    socket: BufReader<TcpStream>,
    cipher: Arc<StatelessTransportState>,
    received: u64,
}

impl FrameReader {
    /// The whole frame must come within `patience`, or later heartbeats would hide a length that was changed.
    pub fn read(&mut self, patience: Duration) -> io::Result<(Kind, Vec<u8>)> {
        let (mut left, pause) = (patience, patience / 32);
        self.socket.get_ref().set_read_timeout(Some(pause))?;
        let mut length = [0; 2];
        self.fill(&mut length, &mut left, pause)?;
        let [mut frame, mut body] = [(); 2].map(|()| vec![0; u16::from_be_bytes(length).into()]);
        self.fill(&mut frame, &mut left, pause)?;
        let length = self.cipher.read_message(self.received, &frame, &mut body);
        body.truncate(length.map_err(|_| ErrorKind::InvalidData)?);
        self.received += 1;
        let kinds = [Kind::Data, Kind::EndOfPass, Kind::Heartbeat, Kind::Failure];
        let kind = body.pop().and_then(|kind| kinds.get(usize::from(kind)).copied());
        Ok((kind.ok_or(ErrorKind::InvalidData)?, body))
    }

    fn fill(&mut self, mut out: &mut [u8], left: &mut Duration, pause: Duration) -> io::Result<()> {
        use ErrorKind::{Interrupted, TimedOut, UnexpectedEof, WouldBlock};
        while !out.is_empty() {
            let start = Instant::now();
            match self.socket.read(out) {
                Ok(0) => return Err(UnexpectedEof.into()),
                Ok(length) => out = &mut out[length..],
                Err(error) if matches!(error.kind(), Interrupted | TimedOut | WouldBlock) => {}
                Err(error) => return Err(error),
            }
            // Time in which this process was itself suspended is not held against the peer.
            *left = left.checked_sub(start.elapsed().min(3 * pause)).ok_or(TimedOut)?;
        }
        Ok(())
    }
}
