//! A small file of each kind, cut at every byte and read in pieces of every size.

use super::oracle::{check_reading, read_bytes};

fn samples(folder: &str) -> Vec<(String, Vec<u8>)> {
    let files = std::fs::read_dir(format!("fixtures/{folder}")).unwrap().map(Result::unwrap);
    let samples: Vec<_> = files
        .map(|file| (file.file_name().display().to_string(), std::fs::read(file.path()).unwrap()))
        .collect();
    assert!(samples.len() > 10);
    samples
}

/// Whether a file may end here, told without the readers.
fn is_between_records(name: &str, start: &[u8], rest: &[u8]) -> bool {
    let next = rest.trim_ascii_start();
    match name.rsplit('.').next().unwrap() {
        "gz" => rest.starts_with(b"\x1f\x8b\x08"),
        "zst" => rest.starts_with(b"\x28\xb5\x2f\xfd") && start.len() > 8,
        "arc" => {
            next.is_empty()
                || (next.starts_with(b"dns:") || next.starts_with(b"http:")) && rest != next
                || start.ends_with(b"\n")
        }
        "wacz" => false,
        _ => {
            let is_closed = start.ends_with(b"\n") || start.ends_with(b"\r\n\r");
            (next.is_empty() || next.starts_with(b"WARC/")) && is_closed
        }
    }
}

#[test]
fn a_cut_inside_a_record_is_never_a_success() {
    for (name, bytes) in samples("archives") {
        for length in 1..bytes.len() {
            let (start, rest) = bytes.split_at(length);
            let is_success = read_bytes(start, 4096).is_ok_and(|(_, report)| report.damage.is_empty());
            assert!(
                !is_success || is_between_records(&name, start, rest),
                "{name} passes when cut at {length}"
            );
        }
    }
}

#[test]
fn a_list_that_is_cut_gives_no_more_than_the_whole() {
    for (name, bytes) in samples("lists") {
        let (whole, _) = read_bytes(&bytes, 4096).unwrap();
        for length in 0..bytes.len() {
            if let Ok((lines, _)) = read_bytes(&bytes[..length], 4096) {
                assert!(lines.len() <= whole.len() + 1, "{name} cut at {length} gives {lines:?}");
            }
        }
    }
}

#[test]
fn results_do_not_depend_on_the_size_of_buffers() {
    for (_, bytes) in samples("archives").into_iter().chain(samples("lists")) {
        (1..40).chain([64, 100, 257]).for_each(|size| check_reading(&bytes, size));
    }
}
