//! Counts that do not fit in `--memory`.

use crate::support::{Folder, random_links};

#[test]
fn little_memory_gives_the_same_bytes() {
    let folder = Folder::new().with("in", random_links(1, 400_000)).with("temp/.keep", "");
    let job = "links in --from page --to page";
    assert_eq!(folder.run(&format!("{job} --memory 32M --temp temp")).exits(0).out, folder.run(job).out);
    assert_eq!(folder.files("temp").len(), 1);
    folder.run(&format!("{job} --memory 1M")).exits(2).says("at least 32M");
    folder.run(&format!("{job} --temp absent")).exits(2).says("not a folder");
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_files() {
    use std::io::Write;

    let folder = Folder::new();
    for job in ["links - --from page --to page", "extract -"] {
        let mut command = folder.command(&format!("{job} --memory 32M --temp . -o out.tsv"));
        let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(random_links(1, 500_000).as_bytes()).unwrap();
        crate::support::signal(&child, "INT");
        crate::support::Ran::from(child.wait_with_output().unwrap()).exits(130).says("interrupted");
        assert_eq!(folder.files("").len(), 0);
    }
}
