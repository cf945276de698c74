//! `linkfold estimate` extends a truncated list.

use linkfold::{EstimateOptions, Result};

use crate::ExitStatus;
use crate::shared::Check;

pub type Arguments = Check<EstimateOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.of_inlinks().run(linkfold::estimate)
}
