//! `linkfold links` counts links.

use linkfold::{LinksOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<LinksOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Links)
}
