//! Ctrl-C and requests to terminate: the process ends promptly, and leaves no drafts behind.
//!
//! Temporary files need no care here, since they have no names.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use linkfold::Progress;

use crate::{Status, terminal};

/// How long a writer gets to clear up. A store is whole even if it does not.
const GRACE: Duration = Duration::from_secs(5);

static HAS_COME: AtomicBool = AtomicBool::new(false);
static WRITER: OnceLock<Progress> = OnceLock::new();
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn listen() {
    // This fails where any signal is ignored, as under nohup, and it is to stay so.
    if ctrlc::try_set_handler(stop).is_err() {
        #[cfg(unix)]
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
            std::thread::spawn(move || signals.forever().for_each(|_| stop()));
        }
    }
}

fn stop() {
    HAS_COME.store(true, SeqCst);
    if let Some(progress) = WRITER.get() {
        progress.stop();
        std::thread::sleep(GRACE);
    }
    let drafts = lock(&DRAFTS);
    drafts.iter().for_each(|draft| drop(std::fs::remove_file(draft)));
    terminal::say("\nerror: interrupted\n");
    std::process::exit(Status::Interrupted as i32);
}

pub fn has_come() -> bool {
    HAS_COME.load(SeqCst)
}

/// On a signal, asks this run to stop, so that it can delete the files that it has not committed.
pub fn wait_for(progress: &Progress) {
    WRITER.get_or_init(|| progress.clone());
}

/// Makes a file that a signal deletes.
pub fn create_draft(path: &Path) -> io::Result<File> {
    let mut drafts = lock(&DRAFTS);
    File::create_new(path).inspect(|_| drafts.push(path.to_owned()))
}
