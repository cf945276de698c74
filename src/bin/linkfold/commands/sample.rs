//! `linkfold sample` draws links at random.

use linkfold::{Result, SampleOptions};

use crate::ExitStatus;
use crate::shared::Check;

pub type Arguments = Check<SampleOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(linkfold::sample)
}
