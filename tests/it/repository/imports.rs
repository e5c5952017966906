//! Finds the paths that Rust code names, in `use` trees of any shape and in expressions.

use std::iter::Peekable;
use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|::|\S").unwrap());

#[derive(Debug)]
pub struct Import {
    /// From the crate's root. A path into another crate looks like one below the importing module,
    /// where it leads nowhere.
    pub path: Vec<String>,
    pub kind: ImportKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImportKind {
    /// A path written out where it is needed.
    Inline,
    Use,
    /// A `use` with a visibility, which hands the name on.
    Export,
}

/// `code` has no comments or literals, and is that of the module with this path.
pub fn imports_of(code: &str, module: &[String]) -> Vec<Import> {
    let mut tokens = TOKEN.find_iter(code).map(|found| found.as_str()).peekable();
    let mut imports = Vec::new();
    let mut after_visibility = false;
    while let Some(token) = tokens.next() {
        let mut paths = Vec::new();
        let mut kind = ImportKind::Inline;
        if token == "use" {
            kind = if after_visibility {
                ImportKind::Export
            } else {
                ImportKind::Use
            };
            read_tree(&mut tokens, Vec::new(), &mut paths);
        } else if is_name(token) && tokens.next_if_eq(&"::").is_some() {
            read_tree(&mut tokens, vec![token], &mut paths);
        }
        for path in paths {
            let path = from_the_root(&path, module);
            imports.push(Import { path, kind });
        }
        after_visibility = token == "pub";
        // The path in `pub(in crate::lang)` says who may use an item, and imports nothing.
        if after_visibility && tokens.next_if_eq(&"(").is_some() {
            tokens.find(|token| *token == ")");
        }
    }
    imports
}

/// Reads the rest of a path that begins with `path`, or all the paths in its braces.
fn read_tree<'a>(
    tokens: &mut Peekable<impl Iterator<Item = &'a str>>,
    mut path: Vec<&'a str>,
    found: &mut Vec<Vec<&'a str>>,
) {
    while let Some(name) = tokens.next_if(|token| is_name(token)) {
        path.push(name);
        if tokens.next_if_eq(&"::").is_none() {
            found.push(path);
            return;
        }
    }
    if tokens.next_if_eq(&"{").is_none() {
        found.push(path);
        return;
    }
    while tokens.next_if_eq(&"}").is_none() {
        read_tree(tokens, path.clone(), found);
        // What is left of the item is a `*` or an `as NAME`.
        while tokens
            .next_if(|token| ![",", "}"].contains(token))
            .is_some()
        {}
        if tokens.next_if_eq(&",").is_none() && tokens.peek().is_none() {
            return;
        }
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn from_the_root(path: &[&str], module: &[String]) -> Vec<String> {
    let mut whole = module.to_vec();
    for name in path {
        match *name {
            "crate" => whole.clear(),
            "super" => whole.truncate(whole.len().saturating_sub(1)),
            "self" => {}
            name => whole.push(name.to_owned()),
        }
    }
    whole
}

fn paths_in_tui_keys(code: &str) -> Vec<String> {
    let imports = imports_of(code, &["tui".to_owned(), "keys".to_owned()]);
    imports.iter().map(|found| found.path.join("::")).collect()
}

#[test]
fn a_nested_use_over_several_lines_gives_each_of_its_paths() {
    let code = "use crate::{\n domain::{self, text::*},\n engine::Driver as Engine,\n store,\n};";

    let expected = ["domain", "domain::text", "engine::Driver", "store"];
    assert_eq!(paths_in_tui_keys(code), expected);
}

#[test]
fn a_path_in_an_expression_counts_even_when_it_climbs_with_super() {
    let code = "fn f() { super::super::model::open(crate::host::var::<T>()) }";

    assert_eq!(paths_in_tui_keys(code), ["model::open", "host::var"]);
}

#[test]
fn a_use_with_a_visibility_is_an_export() {
    let imports = imports_of("use a::A; pub use b::B; pub(super) use c::C;", &[]);

    let kinds: Vec<_> = imports.iter().map(|found| found.kind).collect();
    assert_eq!(
        kinds,
        [ImportKind::Use, ImportKind::Export, ImportKind::Export]
    );
}

#[test]
fn the_path_in_a_visibility_is_no_import() {
    let code = "pub(in crate::tui) fn f(key: crate::host::Key) {}";

    assert_eq!(paths_in_tui_keys(code), ["host::Key"]);
}
