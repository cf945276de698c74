//! Pipeline files.

use crate::support::{FIXTURES, Folder};

const RUN: &str = "run in/pipeline.toml FIXTURES/wetlands.warc -o out";

#[test]
fn each_analysis_equals_its_command() {
    let pipeline = "fold-www = true\nto = 'domain'\n[analysis.inlinks]\nkind = 'links'\ntarget-not-in = '@skip'\n\
                    [analysis.similar]\nkind = 'colinks'\nnodes = 3\nfold-www = false\nformat = 'csv'\n";
    let folder = Folder::new().with("in/pipeline.toml", pipeline).with("in/skip", "fenbus.example");
    folder.run(RUN).exits(0);
    let command = |job: &str| folder.run(&format!("{job} FIXTURES/wetlands.warc")).out;
    assert_eq!(
        folder.read("out/inlinks.tsv"),
        command("links --to domain --fold-www --target-not-in fenbus.example")
    );
    assert_eq!(folder.read("out/similar.csv"), command("colinks --nodes 3 --format csv"));
    assert!(folder.read("out/summary.json").contains("\"similar\""));
}

#[test]
fn faults_are_named() {
    for (pipeline, words) in [
        ("fold_ww = true\n[analysis.a]\nkind = 'links'", "the nearest known one is \"fold-www\""),
        (
            "[analysis.a]\nkind = 'colinks'\nnode = 5",
            "[analysis.a]: unknown key \"node\"; the nearest known one is \"nodes\"",
        ),
        ("[analysis.a]\nkind = 'links'\nto = 'sight'", "invalid value 'sight'"),
        ("[analysis.'../a']\nkind = 'links'", "a name may hold only"),
        ("kind = 'links'", "no table such as [analysis.NAME]"),
    ] {
        Folder::new().with("in/pipeline.toml", pipeline).run(RUN).exits(2).says(words);
    }
}

#[test]
fn the_ready_made_pipelines_give_rows() {
    let pipelines: Vec<_> = std::fs::read_dir(format!("{FIXTURES}/../pipelines")).unwrap().collect();
    assert!(pipelines.len() >= 4);
    for pipeline in pipelines {
        let folder = Folder::new().with("in/pipeline.toml", std::fs::read(pipeline.unwrap().path()).unwrap());
        folder.run(RUN).exits(0);
        let lines = |file: std::io::Result<std::fs::DirEntry>| {
            std::fs::read_to_string(file.unwrap().path()).unwrap().lines().count()
        };
        assert!(
            std::fs::read_dir(folder.path("out")).unwrap().map(lines).filter(|&lines| lines > 1).count() > 1
        );
    }
}
