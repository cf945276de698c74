//! Ctrl-C and requests to terminate: the process ends promptly, and leaves no drafts behind.
//!
//! Temporary files need no care here, since they have no names.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use linkfold::{OutputFile, Progress};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::ExitStatus;

/// How long a writer gets to clear up. A store is whole even if it does not.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

static HAS_COME: AtomicBool = AtomicBool::new(false);
static WRITER: OnceLock<Progress> = OnceLock::new();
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
    OutputFile::abandon_all(|| {
        crate::say(message);
        std::process::exit(status as i32)
    })
}

pub fn has_come() -> bool {
    HAS_COME.load(SeqCst)
}

/// On a signal, asks this run to stop, so that it can delete the files that it has not committed.
pub fn wait_for(progress: &Progress) {
    WRITER.get_or_init(|| progress.clone());
}
