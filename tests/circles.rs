//! No file or folder uses a sibling that uses it in turn, directly or through others.
//!
//! A parent and its children may use each other. A name that a parent only passes on counts as its child's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The steps of a path such as `crate::store::Store`, without `crate`.
type Steps = Vec<String>;

/// Words, `::`, and single marks, without comments and without the tests at the end.
fn tokens(code: &str) -> Vec<&str> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let (mut all, is_word) = (Vec::new(), |mark: char| mark.is_alphanumeric() || mark == '_');
    for mut line in code.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        while let Some(first) = line.chars().next() {
            let word = line.find(|mark| !is_word(mark)).unwrap_or(line.len());
            let length = if line.starts_with("::") { 2 } else { word.max(first.len_utf8()) };
            all.push(&line[..length]);
            line = line[length..].trim_start();
        }
    }
    all
}

/// Adds each path of a tree such as `a::{b, c::d}`, and returns the tokens after it.
fn take_tree<'a, 'b>(mut path: Steps, tokens: &'a [&'b str], found: &mut Vec<Steps>) -> &'a [&'b str] {
    let [first, after @ ..] = tokens else { return tokens };
    let mut rest = after;
    match *first {
        "{" => loop {
            match rest {
                [] => return rest,
                ["}", after @ ..] => return after,
                [",", after @ ..] | ["as", _, after @ ..] => rest = after,
                _ => rest = take_tree(path.clone(), rest, found),
            }
        },
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        name => path.push(name.to_owned()),
    }
    if let ["::", rest @ ..] = rest {
        return take_tree(path, rest, found);
    }
    found.push(path);
    rest
}

/// The paths that the code of a module names.
fn named(module: &Steps, code: &str) -> Vec<Steps> {
    let (tokens, mut found) = (tokens(code), Vec::new());
    let mut rest = &tokens[..];
    loop {
        rest = match rest {
            [] => return found,
            ["use", tree @ ..] => take_tree(module.clone(), tree, &mut found),
            ["crate" | "super", "::", ..] => take_tree(module.clone(), rest, &mut found),
            [_, after @ ..] => after,
        };
    }
}

fn read_modules(path: &Path, module: Steps, all: &mut BTreeMap<Steps, Vec<Steps>>) {
    if path.is_file() {
        all.insert(module.clone(), named(&module, &std::fs::read_to_string(path).unwrap()));
        return;
    }
    for path in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        match path.file_stem().unwrap().to_str().unwrap() {
            "bin" | "tests" => {}
            _ if path.is_file() && path.extension().is_none_or(|end| end != "rs") => {}
            "mod" | "lib" | "main" => read_modules(&path, module.clone(), all),
            name => read_modules(&path, [module.clone(), vec![name.to_owned()]].concat(), all),
        }
    }
}

/// The module that has an item, after following what parents pass on.
fn home(path: &[String], modules: &BTreeMap<Steps, Vec<Steps>>) -> Steps {
    let depth = (0..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth])).unwrap_or(0);
    let module = &path[..depth];
    let Some(name) = path.get(depth) else { return module.to_vec() };
    let of_children =
        modules[module].iter().filter(|used| used.len() > depth + 1 && modules.contains_key(&used[..=depth]));
    for used in of_children.filter(|used| used.starts_with(module)) {
        let (last, from) = used.split_last().unwrap();
        let found = home(&[from, std::slice::from_ref(name)].concat(), modules);
        if last == name || (last == "*" && found != from) {
            return found;
        }
    }
    module.to_vec()
}

/// The uses that lie on a circle of siblings.
fn circles(modules: &BTreeMap<Steps, Vec<Steps>>) -> BTreeSet<String> {
    let mut uses = BTreeMap::<(Steps, Steps), BTreeSet<&str>>::new();
    for (module, path) in
        modules.iter().flat_map(|(module, paths)| paths.iter().map(move |path| (module, path)))
    {
        let used = home(path, modules);
        let shared = module.iter().zip(&used).take_while(|(one, other)| one == other).count();
        if shared < module.len().min(used.len()) {
            uses.entry((module[..=shared].to_vec(), used[..=shared].to_vec()))
                .or_default()
                .extend(path.last().map(String::as_str));
        }
    }
    let reaches = |start: &Steps, goal: &Steps| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(here) = open.pop() {
            open.extend(uses.keys().filter(|(from, to)| from == here && seen.insert(to)).map(|(_, to)| to));
        }
        seen.contains(goal)
    };
    let on_circle = uses.iter().filter(|((from, to), _)| reaches(to, from));
    on_circle
        .map(|((from, to), names)| format!("{} uses {}: {names:?}", from.join("/"), to[to.len() - 1]))
        .collect()
}

#[test]
fn no_siblings_use_each_other() {
    for root in ["src", "src/bin/linkfold", "python/src"] {
        let mut modules = BTreeMap::new();
        read_modules(Path::new(root), Steps::new(), &mut modules);
        let circles = Vec::from_iter(circles(&modules));
        assert!(modules.len() > 4 && circles.is_empty(), "in {root}:\n{}", circles.join("\n"));
    }
}

#[test]
fn a_circle_is_found_through_what_a_parent_passes_on() {
    let files = [
        ("", "use a::One; use b::{self, Two}; struct Own;"),
        ("a", "use super::{Own, Two};"),
        ("b", "fn f(_: crate::One) {}"),
    ];
    let module = |(name, code): (&str, &str)| {
        let module = Steps::from_iter(name.split_whitespace().map(str::to_owned));
        (module.clone(), named(&module, code))
    };
    let mut modules = BTreeMap::from(files.map(module));
    assert_eq!(Vec::from_iter(circles(&modules)), [r#"a uses b: {"Two"}"#, r#"b uses a: {"One"}"#]);
    modules.extend([module(("b", "use super::Own;"))]);
    assert!(circles(&modules).is_empty());
}
