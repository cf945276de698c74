//! The folder for temporary files, unless `--temp` names one.

use std::path::{Path, PathBuf};

/// The system's, unless that is kept in memory, where what is spilled would pass `--memory` all the same.
pub(super) fn default_folder() -> PathBuf {
    on_disk(std::env::temp_dir())
}

fn on_disk(system: PathBuf) -> PathBuf {
    if !is_in_memory(&system) {
        return system;
    }
    let is_usable = |folder: &PathBuf| !is_in_memory(folder) && tempfile::tempfile_in(folder).is_ok();
    Some(PathBuf::from("/var/tmp"))
        .filter(is_usable)
        .or_else(|| super::private::cache().ok().filter(is_usable))
        .unwrap_or(system)
}

#[cfg(target_os = "linux")]
fn is_in_memory(folder: &Path) -> bool {
    const TMPFS: u32 = 0x0102_1994;
    const RAMFS: u32 = 0x8584_58f6;
    rustix::fs::statfs(folder).is_ok_and(|system| [TMPFS, RAMFS].contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_in_memory(_: &Path) -> bool {
    false
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_in_memory_is_passed_over() {
    assert!(is_in_memory(Path::new("/dev/shm")));
    assert!(!is_in_memory(&on_disk("/dev/shm".into())));
}
