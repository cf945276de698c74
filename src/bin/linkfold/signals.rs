//! Ctrl-C and requests to terminate: the process ends promptly, and leaves no drafts behind.
//!
//! Temporary files need no care here, since they have no names.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use linkfold::Progress;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{ExitStatus, terminal};

/// How long a writer gets to clear up. A store is whole even if it does not.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

static HAS_COME: AtomicBool = AtomicBool::new(false);
static WRITER: OnceLock<Progress> = OnceLock::new();
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn listen() {
    let has_come = Arc::new(AtomicBool::new(false));
    for signal in wanted() {
        // Without a handler the signal still ends the process.
        let _ = signal_hook::flag::register(signal, has_come.clone());
    }
    std::thread::spawn(move || {
        while !has_come.load(SeqCst) {
            std::thread::sleep(POLL);
        }
        stop();
    });
}

/// The signals that end a run, without those that the process was told to ignore, as under nohup.
fn wanted() -> Vec<i32> {
    #[cfg(target_os = "linux")]
    if let Ok(status) = std::fs::read_to_string("/proc/self/status")
        && let Some(mask) = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))
        && let Ok(ignored) = u64::from_str_radix(mask.trim(), 16)
    {
        let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
        return signals.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0).collect();
    }
    vec![SIGINT, SIGTERM]
}

fn stop() {
    HAS_COME.store(true, SeqCst);
    if let Some(progress) = WRITER.get() {
        progress.stop();
        std::thread::sleep(GRACE);
    }
    exit("\nerror: interrupted\n", ExitStatus::Interrupted);
}

/// Ends the process without waiting for its work.
pub fn exit(message: &str, status: ExitStatus) -> ! {
    let drafts = lock(&DRAFTS);
    drafts.iter().for_each(|draft| drop(std::fs::remove_file(draft)));
    terminal::say(message);
    std::process::exit(status as i32);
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
