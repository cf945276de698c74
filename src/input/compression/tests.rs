//! Members that are inflated whole, against the streaming inflater.

use std::io::{Cursor, Read, Write};

use super::{Codec, Compression, Members};

fn gzip(plain: &[u8], level: u32) -> Vec<u8> {
    let mut writer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level));
    writer.write_all(plain).unwrap();
    writer.finish().unwrap()
}

#[test]
fn members_inflate_as_one_stream_does_and_any_fault_in_it_is_found() {
    let mut random = fastrand::Rng::with_seed(13);
    let (mut whole, mut streamed) = (0, 0);
    for _ in 0..3000 {
        let mut file = Vec::new();
        for _ in 0..random.usize(1..4) {
            // At level 0, these stand in the file as they are.
            let pieces: [&[u8]; 4] = [b"text ", b"\x1f\x8b\x08", b"\x08\0\0\0", &gzip(b"inner", 0)];
            let plain =
                Vec::from_iter((0..random.usize(..4)).map(|_| *random.choice(&pieces).unwrap())).concat();
            file.extend(gzip(&plain, random.u32(..2)));
            if random.u8(..8) == 0 {
                file.extend_from_within(file.len() - 8..);
            }
        }
        if random.u8(..4) == 0 {
            let at = random.usize(3..file.len());
            file[at] ^= 1 << random.u8(..8);
        }
        let mut expected = Vec::new();
        let is_sound = flate2::read::MultiGzDecoder::new(&file[..]).read_to_end(&mut expected).is_ok();
        // The trailer of an empty member is zeros, which may follow any member.
        let has_padding = file.windows(8).any(|bytes| bytes == [0; 8]);

        let mut members = Members::new(Compression::Gzip, Box::new(Cursor::new(file.clone()))).unwrap();
        let (mut plain, mut faults, mut out) =
            (Vec::<u8>::new(), 0, vec![0; random.usize(1..20) << (8 * random.u8(..2))]);
        while let Some(piece) = members.inflate(&mut out).unwrap() {
            plain.extend(&out[..piece.length]);
            faults += usize::from(piece.fault.is_some());
            if let (Some(_), Codec::Gzip(_, member)) = (piece.starts_member, &mut members.codec) {
                *(if member.read(&mut []).is_some() { &mut whole } else { &mut streamed }) += 1;
            }
        }
        assert!(
            if is_sound { faults == 0 && plain == expected } else { faults > 0 || has_padding },
            "{file:?}"
        );
    }
    assert!(
        whole > 1_000 && streamed > 1_000,
        "{whole} members were inflated whole, and {streamed} as a stream"
    );
}
