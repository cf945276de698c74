//! `linkfold similar` lists the segments that are linked together with one.

use linkfold::{Question, Result, SimilarOptions};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<SimilarOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Similar)
}
