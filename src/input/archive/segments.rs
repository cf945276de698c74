//! Joins a WARC record to its `continuation` records, wherever in the file they lie.

use std::collections::BTreeMap;

use super::{Frame, Syntax, headers};
use crate::common::Counter;
use crate::input::LARGEST_RECORD;
use crate::input::report::{FileReport, Position};

/// Past this many bytes, the records that wait are read as far as they go.
const MOST_HELD: usize = 2 * LARGEST_RECORD;
/// About what it costs to hold a segment, besides its bytes.
const OVERHEAD: usize = 1024;
/// The tallies stand for any further missing segments.
const MOST_WARNINGS: usize = 20;

/// The records that still lack a segment, by their id.
#[derive(Default)]
pub(super) struct Joiner {
    waiting: BTreeMap<Vec<u8>, SegmentedRecord>,
    held: usize,
}

#[derive(Default)]
struct SegmentedRecord {
    /// Of the first segment.
    header: Vec<u8>,
    segments: BTreeMap<u64, Segment>,
    last: Option<u64>,
    is_truncated: bool,
    block_bytes: usize,
    held: usize,
}

struct Segment {
    block: Vec<u8>,
    is_cut: bool,
    position: Position,
}

impl Joiner {
    /// Takes over the segment that `frame` marks at the end of `chunk`, and appends any record that it completes.
    pub fn add(
        &mut self,
        frame: Frame,
        chunk: &mut Vec<u8>,
        frames: &mut Vec<Frame>,
        report: &mut FileReport,
    ) {
        let bytes = chunk.split_off(frame.header.start);
        let (header, block) = bytes.split_at(frame.header.len());
        let names = [
            "WARC-Type",
            "WARC-Record-ID",
            "WARC-Segment-Origin-ID",
            "WARC-Segment-Number",
            "WARC-Segment-Total-Length",
            "WARC-Truncated",
        ];
        let [record_type, own_id, origin, number, total, truncated] = headers::find(header, names);
        let (id, number) = match headers::number(number) {
            _ if !record_type.eq_ignore_ascii_case(b"continuation") => (own_id, 1),
            Some(number @ 2..) => (origin, number),
            _ => return report.damaged(frame.position, UNNUMBERED),
        };
        let id = id.strip_prefix(b"<").and_then(|id| id.strip_suffix(b">")).unwrap_or(id);
        let mut record = self.waiting.remove(id).unwrap_or_default();
        self.held -= record.held;
        // A number that comes again belongs to another copy of the record.
        if record.segments.contains_key(&number) {
            std::mem::take(&mut record).join(chunk, frames, report);
        }
        if number == 1 {
            record.header = header.to_vec();
        }
        let kept = block.len().min(LARGEST_RECORD - record.block_bytes);
        let is_cut = frame.is_cut || kept < block.len();
        record
            .segments
            .insert(number, Segment { block: block[..kept].to_vec(), is_cut, position: frame.position });
        record.block_bytes += kept;
        record.held += header.len() + kept + OVERHEAD;
        record.is_truncated |= !truncated.is_empty();
        // Only the last segment states the total.
        record.last = record.last.or((!total.is_empty()).then_some(number));
        if record.last == Some(record.segments.len() as u64) {
            return record.join(chunk, frames, report);
        }
        self.held += record.held;
        self.waiting.insert(id.to_vec(), record);
        if self.held > MOST_HELD {
            self.finish(chunk, frames, report);
        }
    }

    /// Appends the records that still wait, as far as they go.
    pub fn finish(&mut self, chunk: &mut Vec<u8>, frames: &mut Vec<Frame>, report: &mut FileReport) {
        std::mem::take(self).waiting.into_values().for_each(|record| record.join(chunk, frames, report));
    }
}

pub(super) const UNNUMBERED: &str = "the continuation record has no valid WARC-Segment-Number";

impl SegmentedRecord {
    /// Appends the segments up to the first that is missing, and tallies the later ones.
    fn join(self, chunk: &mut Vec<u8>, frames: &mut Vec<Frame>, report: &mut FileReport) {
        let Some(position) = self.segments.values().next().map(|first| first.position) else { return };
        let joined = self.segments.keys().zip(1..).take_while(|&(&number, wanted)| number == wanted).count();
        let strays = self.segments.len() - joined;
        let is_whole = strays == 0 && self.last == Some(joined as u64);
        report.tally.add(Counter::StraySegments, strays as u64);
        if !is_whole && report.warnings.len() < MOST_WARNINGS {
            report.warnings.push(format!(
                "segment {} of the record at offset {} is missing. If it is in another file, join the files with cat",
                joined + 1,
                position.offset
            ));
        }
        if joined == 0 {
            return;
        }
        let start = chunk.len();
        chunk.extend_from_slice(&self.header);
        let (header, mut is_cut) = (start..chunk.len(), false);
        for segment in self.segments.values().take(joined) {
            chunk.extend_from_slice(&segment.block);
            is_cut = segment.is_cut;
            if is_cut {
                break;
            }
        }
        let (block, is_partial) = (header.end..chunk.len(), self.is_truncated || !is_whole);
        frames.push(Frame { syntax: Syntax::Warc, header, block, is_cut, is_partial, position, method: "" });
    }
}
