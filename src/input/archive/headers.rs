//! The `Name: value` lines that WARC and HTTP share. Lines may end in a bare line feed.

use crate::common::byte_block;

/// The length of a block of lines, with the empty one that ends it.
pub(super) fn block_length(bytes: &[u8]) -> Option<usize> {
    byte_block::find_all(bytes, *b"\n").find_map(|at| match bytes[at + 1..] {
        [b'\n', ..] => Some(at + 2),
        [b'\r', b'\n', ..] => Some(at + 3),
        _ => None,
    })
}

/// The fields after the block's first line. Continued lines belong to their field's value.
pub(super) fn fields(block: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let is_field_end = |&at: &usize| !matches!(block.get(at + 1), Some(b' ' | b'\t'));
    let mut ends = byte_block::find_all(block, *b"\n").filter(is_field_end);
    let mut start = ends.next().unwrap_or(0);
    ends.filter_map(move |end| {
        let line = &block[std::mem::replace(&mut start, end)..end];
        let colon = byte_block::find(line, 0, *b":")?;
        Some((line[..colon].trim_ascii(), line[colon + 1..].trim_ascii()))
    })
}

/// The first value that is not empty for each of `names`, in one pass.
pub(super) fn find<'a, const N: usize>(block: &'a [u8], names: [&str; N]) -> [&'a [u8]; N] {
    let mut values: [&[u8]; N] = [&[]; N];
    for (name, value) in fields(block) {
        let index = names.iter().position(|wanted| wanted.as_bytes().eq_ignore_ascii_case(name));
        if let Some(index) = index.filter(|&index| values[index].is_empty()) {
            values[index] = value;
        }
    }
    values
}

pub(super) fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}
