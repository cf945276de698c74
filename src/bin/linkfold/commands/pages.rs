//! `linkfold pages` scores pages.

use linkfold::{PagesOptions, Result};

use crate::ExitStatus;
use crate::shared::Scoring;

pub type Arguments = Scoring<PagesOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(linkfold::pages)
}
