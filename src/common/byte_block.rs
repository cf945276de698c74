//! Tests sixteen bytes at once, with the vector instructions that every x86-64 and ARM64 processor has.
//!
//! URLs, cells and JSON strings are so short that a call of `memchr` costs more than searching them.

use wide::u8x16;

pub(crate) const WIDTH: usize = 16;

/// The bytes from some index on. Each test gives a bit for each, lowest first, and none past the end.
#[derive(Clone, Copy)]
pub(crate) struct ByteBlock {
    block: u8x16,
    /// How many of the block's bytes come before that index.
    before: u32,
}

impl ByteBlock {
    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> ByteBlock {
        let rest = &bytes[at..];
        match rest.first_chunk() {
            Some(&block) => ByteBlock { block: u8x16::from_array(block), before: 0 },
            None => {
                let block = bytes.last_chunk().copied().unwrap_or_else(|| padded(rest));
                ByteBlock { block: u8x16::from_array(block), before: (WIDTH - rest.len()) as u32 }
            }
        }
    }

    #[inline(always)]
    pub fn any_of<const N: usize>(self, bytes: [u8; N]) -> u32 {
        self.within(bytes, [])
    }

    /// Those that are one of `bytes`, or lie in one of these inclusive ranges.
    #[inline(always)]
    pub fn within<const N: usize, const M: usize>(self, bytes: [u8; N], ranges: [(u8, u8); M]) -> u32 {
        let mut found = u8x16::splat(0);
        for byte in bytes {
            found |= self.block.simd_eq(u8x16::splat(byte));
        }
        for (first, last) in ranges {
            let offset = self.block - u8x16::splat(first);
            found |= offset.min(u8x16::splat(last - first)).simd_eq(offset);
        }
        found.to_bitmask() >> self.before
    }
}

/// As many bytes as `N` blocks, tested without a branch. Where a text most often ends within them, none is mispredicted.
#[derive(Clone, Copy)]
pub(crate) struct LongBlock<const N: usize> {
    /// Near the end of the bytes they overlap.
    blocks: [ByteBlock; N],
    /// How many bytes after the first each block starts.
    offsets: [u32; N],
    before: u32,
}

impl<const N: usize> LongBlock<N> {
    pub const WIDTH: usize = N * WIDTH;

    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> LongBlock<N> {
        let Some(last) = bytes.len().checked_sub(WIDTH) else {
            return LongBlock { blocks: [ByteBlock::at(bytes, at); N], offsets: [0; N], before: 0 };
        };
        let first = at.min(last);
        let (mut blocks, mut offsets) = ([ByteBlock::at(&bytes[first..first + WIDTH], 0); N], [0; N]);
        for block in 1..N {
            let start = (at + block * WIDTH).min(last);
            (blocks[block], offsets[block]) =
                (ByteBlock::at(&bytes[start..start + WIDTH], 0), (start - first) as u32);
        }
        LongBlock { blocks, offsets, before: (at - first) as u32 }
    }

    #[inline(always)]
    pub fn any_of<const B: usize>(self, bytes: [u8; B]) -> u64 {
        self.within(bytes, [])
    }

    /// See [`ByteBlock::within`].
    #[inline(always)]
    pub fn within<const B: usize, const R: usize>(self, bytes: [u8; B], ranges: [(u8, u8); R]) -> u64 {
        let mut found = 0;
        for (block, offset) in self.blocks.into_iter().zip(self.offsets) {
            found |= u64::from(block.within(bytes, ranges)) << offset;
        }
        found >> self.before
    }
}

fn padded(rest: &[u8]) -> [u8; WIDTH] {
    let mut block = [0; WIDTH];
    block[WIDTH - rest.len()..].copy_from_slice(rest);
    block
}

/// Whether two names are equal. Most have 8 to 32 bytes, which two loads from each cover without a call.
#[inline(always)]
pub(crate) fn are_equal(one: &[u8], other: &[u8]) -> bool {
    #[inline(always)]
    fn by_ends<const N: usize>(one: &[u8], other: &[u8]) -> bool {
        (one.first_chunk::<N>() == other.first_chunk()) & (one.last_chunk::<N>() == other.last_chunk())
    }
    one.len() == other.len()
        && match one.len() {
            8..=16 => by_ends::<8>(one, other),
            17..=32 => by_ends::<16>(one, other),
            _ => one == other,
        }
}

/// The index of the first of `wanted`, from `at` on.
#[inline(always)]
pub(crate) fn find<const N: usize>(bytes: &[u8], mut at: usize, wanted: [u8; N]) -> Option<usize> {
    for &block in bytes.get(at..)?.as_chunks().0 {
        match (ByteBlock { block: u8x16::from_array(block), before: 0 }).any_of(wanted) {
            0 => at += WIDTH,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    let found = ByteBlock::at(bytes, at).any_of(wanted);
    (found != 0).then(|| at + found.trailing_zeros() as usize)
}

/// The index of each of `wanted`.
#[inline(always)]
pub(crate) fn find_all<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> impl Iterator<Item = usize> {
    let (mut next, mut found) = (0, 0_u64);
    std::iter::from_fn(move || {
        while found == 0 {
            if next >= bytes.len() {
                return None;
            }
            for offset in [0, WIDTH, 2 * WIDTH, 3 * WIDTH] {
                let block = ByteBlock::at(bytes, (next + offset).min(bytes.len()));
                found |= u64::from(block.any_of(wanted)) << offset;
            }
            next += 4 * WIDTH;
        }
        let at = next - 4 * WIDTH + found.trailing_zeros() as usize;
        found &= found - 1;
        Some(at)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_differ_by_any_byte() {
        for length in 0..40 {
            let name = vec![1; length];
            assert!(are_equal(&name, &name.clone()) && !are_equal(&name, &vec![1; length + 1]));
            for at in 0..length {
                let other = Vec::from_iter((0..length).map(|index| u8::from(index != at)));
                assert!(!are_equal(&name, &other), "{length} {at}");
            }
        }
    }

    #[test]
    fn blocks_equal_a_loop_over_bytes() {
        let mut random = fastrand::Rng::with_seed(14);
        let (mut full, mut overlapping, mut short) = (0, 0, 0);
        for _ in 0..5000 {
            let bytes =
                Vec::from_iter((0..random.usize(..150)).map(|_| b"\0`abz{\xe1\xff"[random.usize(..8)]));
            let at = random.usize(..=bytes.len());
            let block = ByteBlock::at(&bytes, at);
            if block.any_of([0, 0xff]) != 0 {
                match block.before {
                    0 => full += 1,
                    _ if bytes.len() >= WIDTH => overlapping += 1,
                    _ => short += 1,
                }
            }
            let long = bytes[at..]
                .iter()
                .take(3 * WIDTH)
                .rev()
                .map(|byte| u64::from(matches!(byte, 0 | b'a'..=b'z')));
            assert_eq!(
                LongBlock::<3>::at(&bytes, at).within([0], [(b'a', b'z')]),
                long.fold(0, |all, bit| all << 1 | bit)
            );
            let all = Vec::from_iter((0..bytes.len()).filter(|&at| matches!(bytes[at], 0 | 0xff)));
            assert_eq!(Vec::from_iter(find_all(&bytes, [0, 0xff])), all);
            assert_eq!(find(&bytes, at, [0, 0xff]), all.into_iter().find(|&found| found >= at));
            let bits =
                bytes[at..].iter().take(WIDTH).rev().map(|byte| u32::from(matches!(byte, 0 | b'a'..=b'z')));
            assert_eq!(
                ByteBlock::at(&bytes, at).within([0], [(b'a', b'z')]),
                bits.fold(0, |all, bit| all << 1 | bit)
            );
        }
        assert!(
            full > 2_000 && overlapping > 400 && short > 100,
            "only {full} full, {overlapping} overlapping and {short} padded blocks held a match"
        );
    }
}
