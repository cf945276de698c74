//! The native half of the Python package. The other half turns keywords into flags, which the command's own code parses.

mod asking;
mod flags;
mod outcome;
mod table;
mod waiting;

#[path = "../../src/bin/linkfold/main.rs"]
#[expect(dead_code, reason = "`main` is the native command's")]
mod command;

// The command's modules name each other from the root of their crate.
use command::{
    ExitStatus, allocator, arguments, commands, destination, help, long_job, shared, signals, terminal,
};
use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::asking::{Watcher, ask};
    #[pymodule_export]
    use crate::flags::describe_commands;
    #[pymodule_export]
    use crate::outcome::{Outcome, Summary};
    #[pymodule_export]
    use crate::table::{Batches, Table, write_parquet};
    #[pymodule_export]
    use crate::waiting::Failure;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The text with an escape for each character that would act on a terminal.
    #[pyfunction]
    fn harmless(text: &str) -> String {
        linkfold::harmless(text).into_owned()
    }

    /// The `linkfold` command. It alone handles signals.
    #[pyfunction]
    fn main(py: Python<'_>) -> PyResult<u8> {
        let mut words: Vec<OsString> = py.import("sys")?.getattr("argv")?.extract()?;
        words.splice(..1, ["linkfold".into()]);
        // Python would raise KeyboardInterrupt after the command has dealt with Ctrl-C itself.
        let signal = py.import("_signal")?;
        let interrupt = signal.getattr("SIGINT")?;
        if signal.call_method1("getsignal", (&interrupt,))?.is_callable() {
            signal.call_method1("signal", (interrupt, signal.getattr("SIG_DFL")?))?;
        }
        Ok(py.detach(|| crate::command::run(words)))
    }
}
