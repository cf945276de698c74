//! Fuzzes the parser that `FUZZ_TARGET` names. `scripts/checks/fuzz.sh` runs them all.
#![no_main]

use std::sync::LazyLock;

use linkfold::fuzzing;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("archives" | "lists") => fuzzing::file,
    Ok("html") => fuzzing::html,
    Ok("json") => fuzzing::json,
    Ok("urls") => fuzzing::url,
    Ok("options") => fuzzing::options,
    other => panic!("FUZZ_TARGET is {other:?}"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
