//! `Cargo.toml`, whose settings are protected only as far as they drop tests.

use globset::GlobBuilder;
use serde_json::{Map, Value};

use super::{Manifest, lookup};
use crate::gate::protection::project::{Project, Versions};
use crate::gate::protection::rules::folder;
use crate::gate::protection::saved::Saved;

const TARGET_LISTS: &[&str] = &["test", "bin", "example", "bench"];

/// The keys that name files or crates, which the original source may not have.
const LAYOUT: &[&[&str]] = &[
    &["workspace", "members"],
    &["package", "build"],
    &["package", "edition"],
    &["lib"],
    &["bin"],
    &["example"],
    &["bench"],
];

/// Turns each list of targets into a table, so that their order does not matter.
pub fn with_targets_by_name(mut manifest: Value) -> Value {
    for list in TARGET_LISTS {
        if let Some(Value::Array(targets)) = manifest.get(list) {
            let mut by_name = Map::new();
            for target in targets {
                let name = target["name"].as_str().unwrap_or_default();
                by_name.insert(name.to_owned(), target.clone());
            }
            manifest[list] = Value::Object(by_name);
        }
    }
    manifest
}

/// Whether the change to one key of the manifest at `path` leaves every test running.
pub fn drops_no_test(
    key: &[String],
    before: &Value,
    after: &Value,
    path: &str,
    project: &impl Project,
) -> bool {
    let is = lookup(after, key).and_then(Value::as_bool);
    let names: Vec<&str> = key.iter().map(String::as_str).collect();
    match names[..] {
        ["workspace", list] => crates_below(path, project).all(|member| {
            let was_tested = is_member(before, member) && passes(before, list, member);
            !was_tested || passes(after, list, member)
        }),
        ["test", name] => {
            let spelt_out = |manifest| {
                let mut target = lookup(manifest, key)?.as_object()?.clone();
                target
                    .entry("path")
                    .or_insert(format!("tests/{name}.rs").into());
                Some(target)
            };
            spelt_out(before) == spelt_out(after)
        }
        // Unlike the other targets, an example is not tested by default.
        ["example", name, _] => {
            let was_tested = lookup(before, key) == Some(&Value::Bool(true));
            !was_tested || is == Some(true) || after["example"].get(name).is_none()
        }
        _ => is != Some(false),
    }
}

/// Such a list is mended by adding what it lost, so that a new crate stays in it.
pub fn is_list_of_members(key: &[String]) -> bool {
    matches!(key, [table, list] if table == "workspace" && list.ends_with("members"))
}

/// The folders of the person's crates that are still there, from the workspace's own.
fn crates_below<'a>(path: &'a str, project: &'a impl Project) -> impl Iterator<Item = &'a str> {
    project.paths().into_iter().filter_map(move |other| {
        let below = other.strip_prefix(folder(path))?;
        let member = below.strip_suffix("/Cargo.toml")?;
        (!project.is_new(other)).then_some(member)
    })
}

fn is_member(manifest: &Value, member: &str) -> bool {
    passes(manifest, "members", member) && passes(manifest, "exclude", member)
}

/// Whether this one list of the workspace lets the crate be tested.
fn passes(manifest: &Value, list: &str, member: &str) -> bool {
    let workspace = &manifest["workspace"];
    let mut entries = strings(&workspace[list]);
    match list {
        "exclude" => {
            let is_named = strings(&workspace["members"]).any(|entry| entry == member);
            is_named || !entries.any(|entry| format!("{member}/").starts_with(&format!("{entry}/")))
        }
        "default-members" if workspace.get(list).is_none() => true,
        _ => entries.any(|entry| {
            let glob = GlobBuilder::new(entry).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(member))
        }),
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    let entries = list.as_array().into_iter().flatten();
    entries
        .filter_map(Value::as_str)
        .map(|entry| entry.trim_start_matches("./").trim_end_matches('/'))
}

/// Whether the model's manifest still has all that the person's source needs, and asks for
/// nothing that it lacks.
pub fn builds_the_original_source(versions: &Versions) -> bool {
    let parse = |bytes: Option<&[u8]>| Manifest::Cargo.parse(&Saved::read(bytes?)?.text);
    let Some(before) = parse(versions.before.as_deref()) else {
        return false;
    };
    let Some(after) = parse(versions.after.as_deref()) else {
        return false;
    };
    let mut layout = LAYOUT.iter();
    let needed = dependencies(&before);
    let present = dependencies(&after);
    let is_among = |name: &str, all: &[(&str, &Value)]| all.iter().any(|(it, _)| *it == name);
    layout.all(|key| lookup(&before, key) == lookup(&after, key))
        && needed.iter().all(|(name, _)| is_among(name, &present))
        && present
            .iter()
            .all(|(name, source)| source.get("path").is_none() || is_among(name, &needed))
}

/// The entries of every table of dependencies, at any depth.
fn dependencies(table: &Value) -> Vec<(&str, &Value)> {
    let mut found = Vec::new();
    for (name, value) in table.as_object().into_iter().flatten() {
        if name.ends_with("dependencies") {
            let entries = value.as_object().into_iter().flatten();
            found.extend(entries.map(|(name, source)| (name.as_str(), source)));
        } else {
            found.extend(dependencies(value));
        }
    }
    found
}
