//! Takes the texts out of a column's pages, and leaves their numbers for the Parquet library to decode.
//!
//! The library counts references to each text that it gives, which costs more than decompressing it.

use std::collections::VecDeque;

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};

pub(super) struct Texts {
    joined: String,
    /// Where each text starts, and the last one ends.
    bounds: Vec<usize>,
}

impl Texts {
    /// `level_blocks` is how many blocks of levels stand before the values of a data page.
    pub fn take(pages: impl PageReader, level_blocks: usize) -> Result<(Texts, Pages)> {
        let faulty = || ParquetError::General("a page of text is faulty".to_owned());
        let (mut joined, mut bounds) = (Vec::new(), vec![0]);
        let mut pages = pages.collect::<Result<VecDeque<Page>>>()?;
        for page in &mut pages {
            let (bytes, level_blocks) = match page {
                Page::DictionaryPage { buf, .. } => (buf, 0),
                Page::DataPage { buf, encoding: Encoding::PLAIN, .. } => (buf, level_blocks),
                Page::DataPage { encoding: Encoding::RLE_DICTIONARY, .. } => continue,
                _ => return Err(faulty()),
            };
            let mut rest = &bytes[..];
            for _ in 0..level_blocks {
                block(&mut rest).ok_or_else(faulty)?;
            }
            let mut numbered = bytes[..bytes.len() - rest.len()].to_vec();
            joined.reserve(rest.len());
            while !rest.is_empty() {
                joined.extend_from_slice(block(&mut rest).ok_or_else(faulty)?);
                numbered.extend_from_slice(&(bounds.len() as u32 - 1).to_le_bytes());
                bounds.push(joined.len());
            }
            *bytes = numbered.into();
        }
        Ok((Texts { joined: String::from_utf8(joined).map_err(|_| faulty())?, bounds }, Pages(pages)))
    }

    #[inline]
    pub fn get(&self, number: i32) -> Option<&str> {
        let &[start, end] = self.bounds.get(number as usize..)?.first_chunk()?;
        self.joined.get(start..end)
    }
}

/// Takes a length and that many bytes.
#[inline]
fn block<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, after) = rest.split_first_chunk()?;
    let (block, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *rest = after;
    Some(block)
}

/// Pages of 32-bit numbers.
pub(super) struct Pages(VecDeque<Page>);

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.0.pop_front().map(Ok)
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(self.0.front().map(|page| PageMetadata {
            num_rows: None,
            num_levels: Some(page.num_values() as usize),
            is_dict: page.is_dictionary_page(),
        }))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}
