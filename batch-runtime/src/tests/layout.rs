//! The top-level modules depend on each other in one direction only, and no two types share a name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each top-level module, the others that it names.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// The path and the code of each file, without comments. Tests and models are left out: they may use anything.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.ends_with("tests") || path.ends_with("models") {
            continue;
        } else if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code: Vec<_> = lines.take_while(|&line| line != "mod tests {").collect();
            found.push((path.strip_prefix(&root).unwrap().to_owned(), code.join("\n")));
        }
    }
    found
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or("")
}

fn graph(sources: &[(PathBuf, String)]) -> Graph {
    let module_of = |path: &Path| first_word(path.to_str().unwrap()).to_owned();
    let mut graph: Graph = sources.iter().map(|(path, _)| (module_of(path), BTreeSet::new())).collect();
    for (path, code) in sources.iter().filter(|(path, _)| path != Path::new("lib.rs")) {
        let own = module_of(path);
        let to_root = "super::".repeat(path.iter().count() - usize::from(path.ends_with("mod.rs")));
        for used in code.split("crate::").skip(1).chain(code.split(&to_root).skip(1)).map(first_word) {
            assert!(graph.contains_key(used), "{path:?} hides a module behind a re-export or a `{{`");
            graph.get_mut(&own).unwrap().extend((used != own).then(|| used.to_owned()));
        }
    }
    graph
}

/// The modules that lie on a cycle, or between two.
fn cycles(mut graph: Graph) -> Graph {
    loop {
        let before = graph.clone();
        graph.retain(|module, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|others| others.contains(module))
        });
        if graph == before {
            return graph;
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "it reads files")]
fn no_modules_form_a_cycle() {
    assert_eq!(cycles(graph(&sources())), Graph::new());
}

#[test]
#[cfg_attr(miri, ignore = "it reads files")]
fn an_import_against_the_order_is_found() {
    for import in ["use crate::raw::space::Space;", "use super::super::raw::space::Space;"] {
        let mut sources = sources();
        sources.push(("index/planted.rs".into(), import.to_owned()));
        assert!(cycles(graph(&sources))["index"].contains("raw"));
    }
}

#[test]
#[cfg_attr(miri, ignore = "it reads files")]
fn no_two_types_share_a_name() {
    let mut seen = BTreeMap::new();
    for (path, code) in &sources() {
        let after = |keyword| code.split(keyword).skip(1).map(first_word);
        let names = ["struct ", "enum ", "trait ", "\npub type ", "\ntype "].into_iter().flat_map(after);
        for name in names.filter(|name| name.starts_with(char::is_uppercase)) {
            assert_eq!(seen.insert(name.to_owned(), path.clone()), None, "{path:?} has a `{name}` too");
        }
    }
}
