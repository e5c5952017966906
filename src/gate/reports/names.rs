//! Names an entry's test and its suite, the same whether it passes or fails.
//!
//! A name has [the parts](crate::domain::test_name) that every reader gives it. It takes nothing
//! from a neighbour, so adding a test renames no other.

use super::entry::Entry;

pub fn test(entry: &Entry) -> String {
    if entry.is_of_node() && entry.name == entry.file {
        return entry.name.clone();
    }
    if entry.is_of_node() {
        return joined(&entry.file, entry.groups, &entry.name);
    }
    // Bun's class lists the groups backwards, and its outermost group is the file.
    if entry.is_of_bun() {
        return joined("", entry.groups, &entry.name);
    }
    let own_name = with_bracketed_case(&entry.name);
    if repeats_its_name_as_class(entry) || entry.class.is_empty() {
        return own_name;
    }
    format!("{}::{own_name}", entry.class)
}

pub fn suite(entry: &Entry) -> String {
    if entry.is_of_pytest() {
        return python_module(entry);
    }
    if entry.is_of_node() || entry.is_of_bun() {
        return entry.file.clone();
    }
    if entry.class.is_empty() || entry.class == entry.innermost_group() {
        return entry.innermost_group().to_owned();
    }
    if repeats_its_name_as_class(entry) {
        return entry.file.clone();
    }
    entry.class.clone()
}

fn joined(file: &str, groups: &[String], name: &str) -> String {
    let mut parts = vec![file];
    parts.extend(groups.iter().map(String::as_str));
    parts.push(name);
    parts.retain(|part| !part.is_empty());
    parts.join(" > ")
}

/// As jest-junit and CTest do. The group is no better a place, since jest-junit calls it after
/// whichever `describe` comes first in the file.
fn repeats_its_name_as_class(entry: &Entry) -> bool {
    entry.class == entry.name
}

/// PHPUnit spells a case as `testAdds with data set #0`.
fn with_bracketed_case(name: &str) -> String {
    match name.split_once(" with data set ") {
        Some((function, case)) => format!("{function}[{}]", case.trim_matches('"')),
        None => name.to_owned(),
    }
}

/// `tests.test_calc`, for that module and for `tests.test_calc.TestScale` in it.
fn python_module(entry: &Entry) -> String {
    let mut parts: Vec<&str> = entry.class.split_terminator('.').collect();
    // An entry about a whole module or class has the last part of its path as its name.
    if entry.class.is_empty() || entry.fault_message() == "collection failure" {
        parts.extend(entry.name.split('.'));
    }
    let is_class = |part: &&str| part.starts_with(char::is_uppercase);
    while parts.len() > 1 && parts.last().is_some_and(is_class) {
        parts.pop();
    }
    parts.join(".")
}
