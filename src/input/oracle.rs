//! Reading in small pieces against reading in large ones.

use std::io::Write;

use super::{CaptureSink, FileReport, InputOptions, Source, read};
use crate::capture::{Capture, Kinds, Role};
use crate::common::{CHUNK_SIZE, Result, Workspace};

/// Each page and each link, as a line.
impl CaptureSink for Vec<String> {
    fn accept(&mut self, _file: usize, capture: &mut Capture) -> Result<()> {
        let Capture { url, role, time, .. } = &*capture;
        self.extend((*role != Role::LinkRows).then(|| format!("{url} {role:?} {time:?}")));
        self.extend(capture.links().map(|link| format!("{url} {time:?} {link:?}")));
        Ok(())
    }
}

pub(crate) fn read_bytes(bytes: &[u8], chunk_size: usize) -> Result<(Vec<String>, FileReport)> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let mut workspace = Workspace::sized(1, 1 << 26, std::env::temp_dir());
    workspace.chunk_size = chunk_size;
    let (sources, mut sinks) = ([Source::file(file.path().to_owned(), bytes.len() as u64)], [Vec::new()]);
    let mut reports = read(&sources, &InputOptions::default(), Kinds::ALL, &workspace, &mut sinks)?;
    let [lines] = sinks;
    Ok((lines, reports.remove(0)))
}

/// What survives of damaged data may differ, but never whether it is found damaged.
pub(crate) fn check_reading(bytes: &[u8], chunk_size: usize) {
    let [small, large] = [chunk_size, CHUNK_SIZE].map(|size| {
        read_bytes(bytes, size)
            .ok()
            .filter(|(_, report)| report.damage.is_empty())
            .map(|(lines, report)| (lines, report.tally))
    });
    assert_eq!(small, large, "in pieces of {chunk_size}: {:?}", String::from_utf8_lossy(bytes));
}
