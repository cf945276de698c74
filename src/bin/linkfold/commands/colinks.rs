//! `linkfold colinks` counts colinks.

use linkfold::{ColinksOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<ColinksOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Colinks)
}
