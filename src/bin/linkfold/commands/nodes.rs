//! `linkfold nodes` measures the nodes of the graph of links.

use linkfold::{NodesOptions, Question, Result};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<NodesOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Nodes)
}
