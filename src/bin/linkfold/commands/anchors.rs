//! `linkfold anchors` counts links by their text.

use linkfold::{AnchorsOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<AnchorsOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Anchors)
}
