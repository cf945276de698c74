//! Lets `--paths` be repeated, while [`Input::path_list`](super::Input) stays one path.

use super::MorePathLists;

impl clap::FromArgMatches for MorePathLists {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(MorePathLists(matches.get_many("path_list").into_iter().flatten().skip(1).cloned().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        if matches.contains_id("path_list") {
            *self = Self::from_arg_matches(matches)?;
        }
        Ok(())
    }
}

/// The flag belongs to `Input::path_list`, so there is none to add.
impl clap::Args for MorePathLists {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}
