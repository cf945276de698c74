//! A socket as timely's threads see it. They panic on any fault, so here a fault stops the run with a message that
//! names the peer, and they see a clean end.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use timely::communication::allocator::zero_copy::stream::Stream;

use crate::Progress;

/// The channel of a process's last message: [`DONE`], or why it failed.
pub(super) const FAREWELL: usize = 1;
pub(super) const DONE: &[u8] = b"done";

/// Timely's header is six big-endian numbers, with the channel first and the length fifth. A length of zero is the end.
const HEADER: usize = 48;

pub(super) struct Wire {
    socket: TcpStream,
    peer: String,
    progress: Progress,
    /// Timely gets only whole messages.
    message: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Wire {
    pub fn new(socket: TcpStream, peer: String, progress: Progress) -> io::Result<Wire> {
        // A machine that loses power closes nothing, and is found out by these probes.
        let probes =
            TcpKeepalive::new().with_time(Duration::from_secs(10)).with_interval(Duration::from_secs(3));
        SockRef::from(&socket).set_tcp_keepalive(&probes)?;
        #[cfg(target_os = "linux")]
        SockRef::from(&socket).set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
        Ok(Wire { socket, peer, progress, message: Cursor::default(), has_ended: false })
    }

    /// Returns false after a farewell.
    fn receive(&mut self) -> io::Result<bool> {
        let bytes = self.message.get_mut();
        bytes.resize(HEADER, 0);
        self.socket.read_exact(bytes)?;
        let [channel, length] = [0, 4].map(|field| u64::from_be_bytes(bytes.as_chunks().0[field]));
        if length == 0 || (&self.socket).take(length).read_to_end(bytes)? as u64 != length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        if channel == FAREWELL as u64 && bytes[HEADER..] != *DONE {
            self.progress.fail(String::from_utf8_lossy(&bytes[HEADER..]).into_owned());
        }
        Ok(channel != FAREWELL as u64)
    }
}

impl Read for Wire {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.message.position() == self.message.get_ref().len() as u64 && !self.has_ended {
            self.message.set_position(0);
            let received = self.receive();
            if let Err(error) = &received {
                let cause = if error.kind() == ErrorKind::UnexpectedEof {
                    "it has ended"
                } else {
                    &error.to_string()
                };
                self.progress.fail(format!("{} was lost: {cause}", self.peer));
            }
            if !matches!(received, Ok(true)) {
                // Closing a socket with unread bytes could destroy the farewell that is on its way out.
                let _ = received.and_then(|_| io::copy(&mut self.socket, &mut io::sink()));
                (self.message, self.has_ended) = (Cursor::new(vec![0; HEADER]), true);
            }
        }
        self.message.read(out)
    }
}

/// The reader finds every fault too, and may first find the peer's own account of it.
impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.socket.write_all(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Wire> {
        Wire::new(self.socket.try_clone()?, self.peer.clone(), self.progress.clone())
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        let _ = self.socket.set_nonblocking(nonblocking);
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let _ = self.socket.shutdown(how);
        Ok(())
    }
}
