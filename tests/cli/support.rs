//! Runs the binary in a scratch folder, and makes small inputs for it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

/// No test takes nearly this long, even on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// The folder of one test. While it exists, the test is held to [`TIME_LIMIT`], whatever it waits for.
pub struct Folder(tempfile::TempDir, #[expect(dead_code, reason = "dropping it ends the watch")] Sender<()>);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Folder {
        let (alive, ended) = mpsc::channel();
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        std::thread::spawn(move || {
            if ended.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                // This goes past the capture of the test's output, which would never be shown.
                let _ = writeln!(std::io::stderr(), "{test} has not ended within {TIME_LIMIT:?}");
                std::process::exit(101);
            }
        });
        Folder(tempfile::tempdir().unwrap(), alive)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Folder {
        self.write(name, bytes);
        self
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The bytes of every file under a folder, by its path from there.
    pub fn files(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(name);
        let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        let read = |path: PathBuf| {
            (path.strip_prefix(&root).unwrap().display().to_string(), std::fs::read(path).unwrap())
        };
        paths.filter(|path| path.is_file()).map(read).collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let_children_be_interrupted();
        let mut command = Command::new(env!("CARGO_BIN_EXE_linkfold"));
        let arguments = arguments.split_whitespace().map(|argument| argument.replace("FIXTURES", FIXTURES));
        command.args(arguments).current_dir(self.0.path()).env("NO_PROXY", "*");
        // The secret for clusters on loopback is made there, and must not be the user's own.
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Ran {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap_or(-1), out, err }
    }
}

impl Ran {
    /// The rows of a successful run without the header, with spaces for tabs.
    #[track_caller]
    pub fn rows(&self) -> Vec<String> {
        self.exits(0).out.lines().skip(1).map(|line| line.replace('\t', " ")).collect()
    }

    /// The cells of a successful run under one header.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<&str> {
        let mut lines = self.exits(0).out.lines().map(|line| line.split('\t'));
        let at = lines.next().unwrap().position(|header| header == name).unwrap();
        lines.map(|mut cells| cells.nth(at).unwrap()).collect()
    }

    #[track_caller]
    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Ran {
        assert_eq!(self.status, status, "{}", self.err);
        self
    }

    /// Runs of spaces count as one.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Ran {
        let said = self.err.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(said.contains(words), "{words:?} is not in:\n{}", self.err);
        self
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !condition() {
        assert!(start.elapsed().as_secs() < 60, "it did not happen within a minute");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// A background job ignores SIGINT, and so would its children. They inherit the default in place of a handler.
fn let_children_be_interrupted() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let always = std::sync::Arc::new(true.into());
        signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, always).unwrap();
    });
}

#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    assert!(
        Command::new("sh").arg("-c").arg(format!("kill -{name} {}", child.id())).status().unwrap().success()
    );
}

/// Runs a command on one file, named `input`.
pub fn run(arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    Folder::new().with("input", input).run(&format!("{arguments} input"))
}

/// The target of each link, in order.
#[track_caller]
pub fn targets(input: impl AsRef<[u8]>) -> Vec<String> {
    let rows = run("extract --internal keep --workers 1", input).rows();
    rows.iter().map(|row| row.split_once(' ').unwrap().1.to_owned()).collect()
}

pub fn record(kind: &str, url: &str, date: &str, fields: &str, block: &[u8]) -> Vec<u8> {
    let header = format!(
        "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}T12:00:00Z\r\n\
         {fields}Content-Length: {}\r\n\r\n",
        block.len()
    );
    [header.as_bytes(), block, b"\r\n\r\n"].concat()
}

/// `head` is the status line and the headers, one on each line.
pub fn response(url: &str, date: &str, head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("{}\r\n\r\n", head.replace('\n', "\r\n"));
    record("response", url, date, "", &[head.as_bytes(), body.as_ref()].concat())
}

pub const HTML: &str = "HTTP/1.1 200 OK\nContent-Type: text/html";

pub fn page(body: impl AsRef<[u8]>) -> Vec<u8> {
    response("https://a.example/", "2024-03-15", HTML, body)
}

/// A page with a link to each of the space-separated hosts or addresses.
pub fn linking(url: &str, date: &str, targets: &str) -> Vec<u8> {
    let links: String = targets.split_whitespace().map(|target| format!("<a href='//{target}'>")).collect();
    response(&format!("https://{url}"), date, HTML, links)
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A link table from lines of a source and its targets.
pub fn table(lines: &str) -> String {
    let rows = |line: &str| {
        let mut urls = line.split_whitespace();
        let source = urls.next().unwrap_or_default();
        urls.map(|target| format!("{source}\t{target}\n")).collect::<String>()
    };
    lines.lines().map(rows).collect()
}

/// A seeded link table among 300 sites, with replicated links.
pub fn random_links(seed: u64, links: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut url =
        || format!("https://s{}.example/{}", random.u32(..20) * random.u32(..16), random.u32(..400));
    (0..links).map(|_| format!("{}\t{}\n", url(), url())).collect()
}
