//! Bounds the text that is made of a small file, such as a workbook whose every cell names one long string.

use std::sync::Arc;

use super::MOST_EXPANSION;
use super::stream::Meter;
use crate::common::{Error, Result};

/// How much text one file may become.
#[derive(Clone)]
pub(super) struct Allowance {
    pub name: String,
    /// What any file may become.
    free: u64,
    /// Zero for a pipe, whose meter tells how much has come.
    size: u64,
    meter: Option<Arc<Meter>>,
}

impl Allowance {
    pub fn of_input(name: &str, size: u64, meter: &Arc<Meter>) -> Allowance {
        Allowance { name: name.to_owned(), free: 2 << 30, size, meter: Some(Arc::clone(meter)) }
    }

    /// For a file whose text is held in memory.
    pub fn of_option_file(name: &str, size: u64) -> Allowance {
        Allowance { name: name.to_owned(), free: 64 << 20, size, meter: None }
    }

    pub fn check(&self, made: u64) -> Result<()> {
        let size = self.size.max(self.meter.as_ref().map_or(0, |meter| meter.bytes()));
        match made > self.free + size.saturating_mul(MOST_EXPANSION as u64) {
            true => Err(Error::content(
                &self.name,
                format!("its {size} bytes swell to over {made} as text, which is past the limit"),
            )),
            false => Ok(()),
        }
    }
}
