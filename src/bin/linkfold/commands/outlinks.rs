//! `linkfold outlinks` lists whom some segments link to.

use linkfold::{OutlinksOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<OutlinksOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Outlinks)
}
