//! `linkfold backlinks` lists who links into some segments.

use linkfold::{BacklinksOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<BacklinksOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Backlinks)
}
