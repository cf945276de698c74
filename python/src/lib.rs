//! The native half of the Python package. The other half sorts keywords into the maps that the library's options take.

mod call;
mod keywords;
mod outcome;
mod table;
mod waiting;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::call::{Call, Watcher};
    #[pymodule_export]
    use crate::keywords::describe_options;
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
}
