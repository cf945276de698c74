//! Takes the texts out of a column's pages, and leaves their numbers for the Parquet library to decode.
//!
//! The library counts references to each text that it gives, which costs more than decompressing it.

use std::collections::VecDeque;
use std::ops::Range;

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};

/// The bytes of the length before each text.
const LENGTH: usize = 4;

pub(super) struct Texts {
    /// The pages, with zeros for all that is no text, so that they are checked for UTF-8 at once.
    joined: String,
    spans: Vec<Range<u32>>,
}

impl Texts {
    /// `level_blocks` is how many blocks of levels stand before the values of a data page.
    pub fn take(pages: impl PageReader, level_blocks: usize) -> Result<(Texts, Pages)> {
        let faulty = || ParquetError::General("a page of text is faulty".to_owned());
        let (mut joined, mut spans) = (Vec::new(), Vec::new());
        let mut pages = pages.collect::<Result<VecDeque<Page>>>()?;
        for page in &mut pages {
            let (bytes, level_blocks) = match page {
                Page::DictionaryPage { buf, .. } => (buf, 0),
                Page::DataPage { buf, encoding: Encoding::PLAIN, .. } => (buf, level_blocks),
                Page::DataPage { encoding: Encoding::RLE_DICTIONARY, .. } => continue,
                _ => return Err(faulty()),
            };
            let start = joined.len();
            match start {
                0 => joined = std::mem::take(bytes).into(),
                _ => joined.extend_from_slice(bytes),
            }
            let levels = (0..level_blocks).try_fold(start, |at, _| block_end(&joined, at));
            let mut at = levels.filter(|_| u32::try_from(joined.len()).is_ok()).ok_or_else(faulty)?;
            let mut numbered = joined[start..at].to_vec();
            joined[start..at].fill(0);
            while at < joined.len() {
                let end = block_end(&joined, at).ok_or_else(faulty)?;
                joined[at..at + LENGTH].fill(0);
                numbered.extend_from_slice(&(spans.len() as u32).to_le_bytes());
                spans.push((at + LENGTH) as u32..end as u32);
                at = end;
            }
            *bytes = numbered.into();
        }
        Ok((Texts { joined: String::from_utf8(joined).map_err(|_| faulty())?, spans }, Pages(pages)))
    }

    #[inline]
    pub fn get(&self, number: i32) -> Option<&str> {
        let span = self.spans.get(number as usize)?;
        self.joined.get(span.start as usize..span.end as usize)
    }
}

/// Where the block ends whose length stands at `at`.
#[inline]
fn block_end(bytes: &[u8], at: usize) -> Option<usize> {
    let (length, rest) = bytes.get(at..)?.split_first_chunk::<LENGTH>()?;
    Some(at + LENGTH + rest.get(..u32::from_le_bytes(*length) as usize)?.len())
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
