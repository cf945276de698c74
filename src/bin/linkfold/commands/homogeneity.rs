//! `linkfold homogeneity` compares the scores of linked pages.

use linkfold::{HomogeneityOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<HomogeneityOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Homogeneity)
}
