//! An HTTP server on loopback, whose every answer the test decides.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub head: String,
    pub time: Instant,
    /// How many came before it.
    pub number: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut fields = self.head.lines().filter_map(|line| line.split_once(": "));
        fields.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(answer: impl Fn(&Request, &mut TcpStream) + Send + Sync + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Server { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (Arc::clone(&server.requests), Arc::new(answer));
        std::thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let lines =
                    BufReader::new(&socket).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let head = lines.collect::<Vec<_>>().join("\n");
                let path = head.split(' ').nth(1).unwrap_or_default().to_owned();
                let mut requests = requests.lock().unwrap();
                let request = Request { path, head, time: Instant::now(), number: requests.len() };
                requests.push(request.clone());
                let answer = Arc::clone(&answer);
                std::thread::spawn(move || answer(&request, &mut socket));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// `head` is the status and any headers, one on each line. The connection ends after `most` bytes of the body.
pub fn send_cut(socket: &mut TcpStream, head: &str, body: &[u8], most: usize) {
    let head = head.replace('\n', "\r\n");
    let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    let _ = socket.write_all(&[head.as_bytes(), &body[..body.len().min(most)]].concat());
}

pub fn send(socket: &mut TcpStream, head: &str, body: impl AsRef<[u8]>) {
    send_cut(socket, head, body.as_ref(), usize::MAX);
}
