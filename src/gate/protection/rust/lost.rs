//! Finds the person's inline tests that are now in no file as they were.

use super::extent::{extent_of, possible_parents};
use super::outline::{Part, Role};
use super::{Known, RustChange, RustFile};
use crate::domain::Result;
use crate::gate::protection::project::Project;
use crate::gate::protection::rules::{file_name, folder, is_in, module_name, stem};

/// What the `watched` files had and no changed file has now, each as `PATH NAME`.
pub fn lost_in(changes: &[RustChange], watched: impl Fn(&str) -> bool) -> Vec<String> {
    let mut present = Known::of(changes.iter().map(|change| &change.after));

    // Two files may have the same test. Each keeps its own, before any is taken to have moved.
    let mut departed = Vec::new();
    for change in changes {
        let mut stayed = Known::of([&change.after]);
        for test in change.before.tests() {
            if stayed.claim(test) {
                present.claim(test);
            } else if watched(change.path) {
                departed.push((change.path, test));
            }
        }
    }
    departed.retain(|(_, test)| !present.claim(test));

    for change in changes.iter().filter(|change| watched(change.path)) {
        for helper in change.before.protected_parts() {
            if helper.role == Role::Helper
                && !helper.declares_module
                && !present.has_as_it_was(helper)
                && is_used_in(&change.before, helper)
            {
                departed.push((change.path, helper));
            }
        }
    }
    departed
        .into_iter()
        .map(|(path, part)| format!("{path} {}", part.full_name()))
        .collect()
}

/// A helper that nothing names may go.
fn is_used_in(file: &RustFile, helper: &Part) -> bool {
    let own_name = helper.name.rsplit("::").next().unwrap_or_default();
    file.protected_parts()
        .any(|part| part.range != helper.range && part.tokens.iter().any(|it| it == own_name))
}

/// Leaves out the new files that nothing names. A test that is parked in one never runs.
pub fn without_stray_files<'a>(
    changes: Vec<RustChange<'a>>,
    project: &impl Project,
) -> Result<Vec<RustChange<'a>>> {
    let mut compiled = Vec::new();
    for change in changes {
        let may_be_stray = project.is_new(change.path)
            && !is_target(change.path)
            && change.after.tests().next().is_some();
        if !may_be_stray || is_named_somewhere(change.path, project)? {
            compiled.push(change);
        }
    }
    Ok(compiled)
}

/// Whether Cargo finds the file by itself.
fn is_target(path: &str) -> bool {
    let own_folder = file_name(folder(path).trim_end_matches('/'));
    let is_in_source = is_in(path, &["src"]);
    matches!(stem(path), "lib" | "main")
        || own_folder == "bin"
        || (!is_in_source && matches!(own_folder, "tests" | "examples" | "benches"))
}

/// This goes by the text, because a `mod` line may be inside a macro.
fn is_named_somewhere(path: &str, project: &impl Project) -> Result<bool> {
    let module = module_name(path);
    let mentions = [
        format!("mod {module};"),
        format!("{module}.rs\""),
        format!("{module}/mod.rs\""),
    ];
    let parents = possible_parents(path);
    for other in parents.iter().map(String::as_str).chain(project.changed()) {
        let bytes = project.current(other)?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        if code.any(|line| mentions.iter().any(|mention| line.contains(mention))) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The tests in the files that are still there, but whose `mod` line this change took away.
pub fn orphaned_by(
    change: &RustChange,
    all_changes: &[RustChange],
    project: &impl Project,
    watched: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let mut orphaned = Vec::new();
    if !change.parses() {
        return Ok(orphaned);
    }
    for declaration in &change.before.outline.parts {
        let name = &declaration.name;
        if !declaration.declares_module
            || declares(&change.after, name)
            || all_changes.iter().any(|other| takes_over(other, name))
        {
            continue;
        }
        for path in files_of_module(change.path, declaration) {
            if !watched(&path) || project.current(&path)?.is_none() {
                continue;
            }
            // Its tests may have been copied to their new home, and the old file left behind.
            let present = Known::of(
                all_changes
                    .iter()
                    .filter(|other| other.path != path)
                    .map(|other| &other.after),
            );
            let original = project.original(&path)?;
            let file = RustFile::read(original.as_deref(), extent_of(&path, project)?);
            for test in file.tests().filter(|test| !present.has_as_it_was(test)) {
                orphaned.push(format!("{path} {}", test.full_name()));
            }
        }
    }
    Ok(orphaned)
}

/// The tests in the modules whose `mod` line has gained a `cfg`, each with its file.
pub fn made_conditional_by(
    change: &RustChange,
    project: &impl Project,
) -> Result<Vec<(String, String)>> {
    let mut tests = Vec::new();
    for was in declarations(&change.before) {
        let is_as_it_was = |is: &Part| is.name == was.name && is.runs_whenever(was);
        if !declares(&change.after, &was.name) || declarations(&change.after).any(is_as_it_was) {
            continue;
        }
        for path in files_of_module(change.path, was) {
            let original = project.original(&path)?;
            let file = RustFile::read(original.as_deref(), extent_of(&path, project)?);
            tests.extend(file.tests().map(|test| (path.clone(), test.full_name())));
        }
    }
    Ok(tests)
}

fn declarations(file: &RustFile) -> impl Iterator<Item = &Part> {
    file.outline.parts.iter().filter(|it| it.declares_module)
}

fn declares(file: &RustFile, module: &str) -> bool {
    declarations(file).any(|part| part.name == module)
}

/// As when `main.rs` hands its modules to a new `lib.rs`, or a `#[path]` names the file.
fn takes_over(change: &RustChange, module: &str) -> bool {
    let is_newly_declared = declares(&change.after, module) && !declares(&change.before, module);
    is_newly_declared || change.after.saved.text.contains(&format!("{module}.rs\""))
}

fn files_of_module(declaring_path: &str, declaration: &Part) -> [String; 2] {
    let mut base = folder(declaring_path).to_owned();
    if !matches!(stem(declaring_path), "lib" | "main" | "mod") {
        base = format!("{base}{}/", stem(declaring_path));
    }
    base += &declaration.full_name().replace("::", "/");
    [format!("{base}.rs"), format!("{base}/mod.rs")]
}
