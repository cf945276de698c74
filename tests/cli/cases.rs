//! The tables of small cases in `fixtures/cases`. Each row is a command, its right answer, and the reason.

use crate::server::{Server, send};
use crate::support::{FIXTURES, Folder, Ran};

/// Splits a command at spaces, except between single quotes.
fn words(command: &str) -> Vec<&str> {
    let pieces = command.split('\'').enumerate();
    let words = |(at, piece): (usize, _)| {
        if at % 2 == 1 { vec![piece] } else { str::split_whitespace(piece).collect() }
    };
    pieces.flat_map(words).collect()
}

fn says(text: &str, pattern: &str) -> bool {
    regex::RegexBuilder::new(pattern).case_insensitive(true).build().unwrap().is_match(text)
}

fn check(subfolder: &str, table: &str, expected_cases: usize) {
    let (folder, cases) = (Folder::new(), format!("{FIXTURES}/cases/{subfolder}"));
    let served = cases.clone();
    let server =
        Server::new(move |request, socket| match std::fs::read(format!("{served}{}", request.path)) {
            Ok(bytes) => send(socket, "200 OK", bytes),
            Err(_) => send(socket, "404 Not Found", ""),
        });
    let table = std::fs::read_to_string(format!("{cases}/{table}")).unwrap();
    let mut faults = Vec::new();
    for case in table.lines().skip(1) {
        let mut cells = case.split('\t');
        let [command, statuses, expected, pattern] = [(); 4].map(|()| cells.next().unwrap_or_default());
        let command = command.replace("{url}", &server.url);
        let ran = Ran::from(folder.command("").args(words(&command)).current_dir(&cases).output().unwrap());
        let mut rows = Vec::from_iter(ran.out.lines().skip(usize::from(!command.contains("--total"))));
        if command.starts_with("extract") {
            rows.sort_unstable();
        }
        let has_status = statuses.split('|').any(|status| status == ran.status.to_string());
        if !has_status || rows.join("; ").replace('\t', " ") != expected || !says(&ran.err, pattern) {
            faults.push(format!("{case}\n{ran:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert_eq!(table.lines().count() - 1, expected_cases);
}

#[test]
fn the_files_that_people_have_are_read_rightly() {
    check(".", "reading.tsv", 46);
}

#[test]
fn links_count_for_what_they_stand_for() {
    check(".", "resolving.tsv", 16);
}

#[test]
fn files_that_other_tools_misread_are_read_rightly() {
    check("found", "cases.tsv", 42);
}

#[test]
fn the_answer_is_right_without_a_flag() {
    check("defaults", "cases.tsv", 12);
}
