//! `linkfold outliers` sets counts against sizes.

use linkfold::{OutliersOptions, Result};

use crate::ExitStatus;
use crate::shared::Check;

pub type Arguments = Check<OutliersOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.of_inlinks().run(linkfold::outliers)
}
