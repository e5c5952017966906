//! Who may import whom.

use std::collections::{BTreeMap, BTreeSet};

use super::imports::{Import, ImportKind, imports_of};
use super::source::{self, SourceFile};
use crate::support::read_repository_file;

const FRONT_ENDS: [&str; 4] = ["tui", "web", "headless", "cli"];
/// Front ends reach these only through `app`, so that each of them can do all that the others can.
const BEHIND_APP: [&str; 4] = ["engine", "tools", "workspace", "model"];

#[test]
fn a_module_imports_only_from_the_layers_above_it() {
    let layers = layers_in_the_manual();
    let mut faults = BTreeSet::new();
    for file in source::files_in("src") {
        let Some(own) = top_module(&file) else {
            continue;
        };
        let Some(own_row) = layers.get(&own) else {
            panic!("the layers in docs/architecture.md do not list `{own}`");
        };
        for used in top_modules_named(&file.code(), &file) {
            if used != own && layers.get(&used).is_some_and(|row| row >= own_row) {
                faults.insert(format!("{} imports {used}", file.path));
            }
        }
    }

    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn front_ends_import_nothing_that_lies_behind_app() {
    let mut faults = BTreeSet::new();
    for file in source::product_files() {
        if !top_module(&file).is_some_and(|own| FRONT_ENDS.contains(&own.as_str())) {
            continue;
        }
        for used in top_modules_named(&file.product_code(), &file) {
            if BEHIND_APP.contains(&used.as_str()) {
                faults.insert(format!("{} imports {used}", file.path));
            }
        }
    }

    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_files_of_tui_import_each_other_in_no_circle() {
    assert_no_circle("tui");
}

#[test]
fn the_files_of_lang_import_each_other_in_no_circle() {
    assert_no_circle("lang");
}

/// Each module's row in the first table under the heading "Layers".
fn layers_in_the_manual() -> BTreeMap<String, usize> {
    let manual = read_repository_file("docs/architecture.md");
    let (_, section) = manual
        .split_once("# Layers\n")
        .expect("docs/architecture.md has the heading `Layers`");
    let rows = section
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let mut layers = BTreeMap::new();
    for (number, row) in rows.enumerate() {
        let first_cell = row.split('|').nth(1).unwrap();
        for module in first_cell.split('`').skip(1).step_by(2) {
            layers.insert(module.to_owned(), number);
        }
    }
    layers
}

/// `None` for the roots of the library and of the binary, which belong to no layer.
fn top_module(file: &SourceFile) -> Option<String> {
    file.module()
        .into_iter()
        .next()
        .filter(|name| name != "main")
}

fn top_modules_named(code: &str, file: &SourceFile) -> BTreeSet<String> {
    let imports = imports_of(code, &file.module()).into_iter();
    imports
        .filter_map(|import| import.path.into_iter().next())
        .collect()
}

type ModulePath = Vec<String>;
type Graph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

#[track_caller]
fn assert_no_circle(top: &str) {
    let graph = import_graph(top);
    assert!(graph.len() > 1, "`{top}` has no files to compare");

    let mut circles = Vec::new();
    for (file, used_files) in &graph {
        for used in used_files {
            if leads_to(&graph, used, file) {
                circles.push(format!("{} -> {}", file.join("::"), used.join("::")));
            }
        }
    }

    assert!(circles.is_empty(), "these form circles: {circles:#?}");
}

/// For each file of a top module, the other files there whose items it uses.
///
/// A `pub use` only hands a name on, so the user of that name depends on the file that defines it.
fn import_graph(top: &str) -> Graph {
    let mut imports = BTreeMap::new();
    for file in source::product_files() {
        if top_module(&file).is_some_and(|own| own == top) {
            let found = imports_of(&file.product_code(), &file.module());
            imports.insert(file.module(), found);
        }
    }
    let mut graph = Graph::new();
    for (module, own_imports) in &imports {
        let used = own_imports
            .iter()
            .filter(|import| import.kind != ImportKind::Export)
            .filter_map(|import| defining_file(&import.path, &imports))
            .filter(|used| used != module);
        graph.insert(module.clone(), used.collect());
    }
    graph
}

fn defining_file(
    path: &[String],
    imports: &BTreeMap<ModulePath, Vec<Import>>,
) -> Option<ModulePath> {
    let depth = (1..=path.len()).rfind(|depth| imports.contains_key(&path[..*depth]))?;
    let (module, rest) = path.split_at(depth);
    let handed_on = imports[module]
        .iter()
        .find(|import| import.kind != ImportKind::Inline && import.path.last() == rest.first());
    match handed_on {
        Some(import) if import.path != path => defining_file(&import.path, imports),
        _ => Some(module.to_vec()),
    }
}

fn leads_to(graph: &Graph, start: &ModulePath, goal: &ModulePath) -> bool {
    let mut seen = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(file) = waiting.pop() {
        if seen.insert(file) {
            waiting.extend(&graph[file]);
        }
    }
    seen.contains(goal)
}
