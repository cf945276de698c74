//! The flags of every command, from which the package makes its keywords, signatures and docstrings.

use std::any::TypeId;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Arg, ArgAction, CommandFactory};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::commands::Command;

/// A JSON object with the `about` and the `flags` of each command.
#[pyfunction]
pub fn describe_commands() -> String {
    let describe = |command: &clap::Command| {
        let flags = command.get_arguments().filter_map(|flag| Some(describe_flag(flag.get_long()?, flag)));
        let about = command.get_about().map(ToString::to_string);
        (command.get_name().to_owned(), json!({ "about": about, "flags": Vec::from_iter(flags) }))
    };
    Value::from_iter(Command::command().get_subcommands().map(describe)).to_string()
}

fn describe_flag(name: &str, flag: &Arg) -> Value {
    let is = |id: TypeId| flag.get_value_parser().type_id() == id;
    let wholes =
        [TypeId::of::<usize>(), TypeId::of::<NonZeroUsize>(), TypeId::of::<u32>(), TypeId::of::<u64>()];
    let kind = match flag.get_value_names().and_then(|names| names.first()).map(|name| name.as_str()) {
        _ if !flag.get_action().takes_values() => "switch",
        Some("SEGMENTS" | "LIST") if is(TypeId::of::<String>()) => "list",
        Some("DATE") => "date",
        _ if is(TypeId::of::<PathBuf>()) => "path",
        _ if is(TypeId::of::<f64>()) => "real",
        Some("SIZE") => "word",
        _ if wholes.into_iter().any(is) => "whole",
        _ => "word",
    };
    json!({
        "name": name,
        "help": flag.get_help().map(ToString::to_string),
        "kind": kind,
        "choices": Vec::from_iter(flag.get_possible_values().iter().flat_map(|value| value.get_name_and_aliases())),
        "is_repeated": matches!(flag.get_action(), ArgAction::Append),
        "is_required": flag.is_required_set(),
    })
}
