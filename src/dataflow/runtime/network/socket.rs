//! A socket as timely's threads see it.
//!
//! Those threads panic on any fault. So a fault is kept from them and noted in the [`NetworkStatus`], where the workers find
//! it and end the run with a message that names the process.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use timely::communication::allocator::zero_copy::stream::Stream;

/// What is known of a process's connections.
pub(crate) struct NetworkStatus {
    /// What messages call this process.
    pub own_name: String,
    lost: OnceLock<String>,
    closed: OnceLock<()>,
}

impl NetworkStatus {
    pub(super) fn new(own_name: String) -> NetworkStatus {
        NetworkStatus { own_name, lost: OnceLock::new(), closed: OnceLock::new() }
    }

    /// Which connection ended first, and how.
    pub fn lost(&self) -> Option<&str> {
        self.lost.get().map(String::as_str)
    }

    pub(super) fn close(&self) {
        self.closed.get_or_init(|| ());
    }
}

pub(super) struct Socket {
    socket: TcpStream,
    peer: String,
    status: Arc<NetworkStatus>,
}

impl Socket {
    pub fn new(socket: &TcpStream, peer: &str, status: &Arc<NetworkStatus>) -> io::Result<Socket> {
        // A machine that loses power closes nothing, and is found out by these probes.
        let probes =
            TcpKeepalive::new().with_time(Duration::from_secs(10)).with_interval(Duration::from_secs(3));
        SockRef::from(socket).set_tcp_keepalive(&probes)?;
        #[cfg(target_os = "linux")]
        SockRef::from(socket).set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
        Ok(Socket { socket: socket.try_clone()?, peer: peer.to_owned(), status: Arc::clone(status) })
    }
}

impl Read for Socket {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let cause = loop {
            match self.socket.read(out) {
                Ok(0) => break "it has ended".to_owned(),
                Ok(length) => return Ok(length),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => break error.to_string(),
            }
        };
        self.status.lost.get_or_init(|| format!("{} was lost: {cause}", self.peer));
        // Once the workers have gone, unwinding ends timely's thread. Unlike a panic, it prints nothing.
        self.status.closed.wait();
        std::panic::resume_unwind(Box::new(()))
    }
}

/// A fault in writing is passed over, since the reader finds it too.
impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.socket.write_all(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Socket {
    fn try_clone(&self) -> io::Result<Socket> {
        Socket::new(&self.socket, &self.peer, &self.status)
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
