//! A run in a file of its own: its blocks in any order, then their index. docs/store-format.md has the layout.

use std::sync::Arc;

use super::{Block, Run};
use crate::common::{Blob, Extent, Result, SharedFile, varint};

impl Run {
    /// Appends the index of a run whose blocks were all written to `file`.
    pub fn write_index(&self, file: &SharedFile) -> Result<Extent> {
        let mut index = Vec::new();
        for Block { first_key, entries, bytes } in self.blocks() {
            let Blob::Written(_, extent) = bytes else { unreachable!("a spool into a file holds nothing") };
            for number in [extent.offset, extent.length, extent.checksum, *entries, first_key.len() as u64] {
                varint::push(&mut index, number);
            }
            index.extend_from_slice(first_key);
        }
        file.append(&index)
    }

    /// Reads the index alone.
    pub fn open(file: &Arc<SharedFile>, index: Extent) -> Result<Run> {
        let (mut bytes, mut blocks) = (Vec::new(), Vec::new());
        file.read(index, &mut bytes)?;
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let [offset, length, checksum, entries, key_length] = [(); 5].map(|()| varint::take(&mut rest));
            blocks.push(Block {
                first_key: varint::take_bytes(&mut rest, key_length as usize).into(),
                entries,
                bytes: Blob::Written(Arc::clone(file), Extent { offset, length, checksum }),
            });
        }
        Ok(Run::from_blocks(blocks))
    }

    /// Reads every block, which checks it.
    pub fn check(&self) -> Result<()> {
        let mut buffer = Vec::new();
        self.blocks().iter().try_for_each(|block| block.bytes.load(&mut buffer).map(drop))
    }
}
