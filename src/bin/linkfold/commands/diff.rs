//! `linkfold diff` lists the rows that differ between two crawls.

use linkfold::{DiffOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<DiffOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Diff)
}
