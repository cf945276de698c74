//! `linkfold watch` adds files to a store as they arrive.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use linkfold::{Error, Format, Resources, Result, ShowOptions, Store, Update, WatchOptions, Watcher};

use crate::arguments::Running;
use crate::terminal::Messages;
use crate::{ExitStatus, signals};

const POLL: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct Arguments {
    /// The store's folder
    pub store: PathBuf,
    /// The folder in which crawl files arrive
    pub folder: PathBuf,
    #[command(flatten)]
    pub options: WatchOptions,
    #[command(flatten)]
    pub running: Running,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let Arguments { store, folder, options, running: Running { resources, quiet } } = arguments;
    let mut watcher = Watcher::new(&Store::open(store)?, folder, options)?;
    signals::wait_for(&resources.progress);
    while !signals::has_come() {
        match watcher.poll(&resources) {
            Ok(None) => std::thread::sleep(POLL),
            Ok(Some(watched)) => match watched.outcome {
                Ok((store, update)) => {
                    if !quiet {
                        crate::say(&format!("{}:\n", watched.file.display()));
                    }
                    Messages::new(quiet).finish_update(&update)?;
                    match write_changes(&store, &update, &resources) {
                        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => break,
                        written => written?,
                    }
                }
                Err(error) => crate::say(&format!("warning: left until it changes: {error}\n")),
            },
            Err(Error::Stopped) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(ExitStatus::Done)
}

/// Each changed row as a line of JSON, with its commit and analysis.
fn write_changes(store: &Store, update: &Update, resources: &Resources) -> Result<()> {
    let Some(commit) = update.commit else { return Ok(()) };
    let (mut options, mut resources) = (ShowOptions::default(), resources.clone());
    // The changes of a commit that was made are still printed after a signal.
    (options.changes, resources.progress) = (true, Default::default());
    store.analyses().try_for_each(|analysis| {
        let start = format!("{{\"commit\":{commit},\"analysis\":{},", serde_json::json!(analysis));
        let out = Labelled { start, is_at_start: true, out: io::BufWriter::new(io::stdout()) };
        store.show(analysis, &options, &resources)?.tables[0].write(Format::Jsonl, out)
    })
}

/// Puts `start` in place of the brace that opens each line.
struct Labelled<W> {
    start: String,
    is_at_start: bool,
    out: W,
}

impl<W: Write> Write for Labelled<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.is_at_start {
                self.out.write_all(self.start.as_bytes())?;
            }
            self.out.write_all(&line[usize::from(self.is_at_start)..])?;
            self.is_at_start = line.ends_with(b"\n");
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
