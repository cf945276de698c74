//! Each folder of the library uses only those before it in `src/lib.rs`.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// The layers that a file's code names, and whatever else it takes from the root of the crate.
fn used(code: &str) -> Vec<&str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    paths
        .filter_map(|path| path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next())
        .collect()
}

#[test]
fn a_layer_uses_only_those_before_it() {
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let modules = root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let layers = Vec::from_iter(modules.map(|name| name.trim_end_matches(';')));
    assert!(layers.len() >= 12, "{layers:?}");
    for (at, layer) in layers.iter().enumerate() {
        for file in WalkDir::new(Path::new("src").join(layer)).into_iter().map(Result::unwrap) {
            // A file of tests may hold its layer to the results of a later one.
            if file.file_type().is_dir() || file.file_name() == "tests.rs" {
                continue;
            }
            let (code, path) = (fs::read_to_string(file.path()).unwrap(), file.path().display());
            assert!(!code.contains("super::super"), "{path}: name the layer, as in `crate::{layer}`");
            for name in used(&code) {
                assert!(
                    layers[..=at].contains(&name),
                    "{path} uses `crate::{name}`, which is no layer before it"
                );
            }
        }
    }
}

#[test]
fn only_the_root_lies_loose() {
    let entries = fs::read_dir("src").unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file()).map(|entry| entry.file_name());
    assert_eq!(Vec::from_iter(files), ["lib.rs"]);
}

#[test]
fn uses_are_found_in_code_and_not_in_comments() {
    let code = "// crate::web\nuse crate::store::Store;\nuse crate::{Error, input};\nlet _ = crate::count();";
    assert_eq!(used(code), ["store", "", "count"]);
}
