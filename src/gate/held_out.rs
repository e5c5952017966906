//! The held-out check, of which the model learns nothing but that it failed.

use std::collections::BTreeSet;
use std::path::Path;

use super::globs::globs;
use super::protection::is_a_test;
use crate::domain::{PROJECT_FILE, Result, Spec, StageKind, StageResult};

/// All that the model is told.
const FEEDBACK: &str = "A hidden check failed. You cannot see it. \
    Look for what the goal asks and the visible checks leave untested.";

/// A command that names one of these checks the work itself, as `mypy src` does.
const SOURCE_FOLDERS: [&str; 5] = ["src", "lib", "app", "pkg", "cmd"];

/// Turns a command's result into one whose feedback, counts and names give nothing away. Its name
/// and output are for the person.
pub fn conceal(stage: StageResult) -> StageResult {
    let objection = match stage.doubt {
        Some(doubt) if !stage.passed => Some(doubt.to_string()),
        _ => stage.objection,
    };
    let output = match objection {
        Some(objection) => format!("{}\n{objection}", stage.output.trim_end()),
        None => stage.output,
    };
    StageResult {
        kind: StageKind::HeldOut,
        name: stage.name,
        passed: stage.passed,
        ms: stage.ms,
        output,
        feedback: if stage.passed { "" } else { FEEDBACK }.to_owned(),
        ..StageResult::default()
    }
}

/// The files and folders that the held-out command names, and that are kept from the model.
pub fn withheld_paths(spec: &Spec) -> Result<Vec<String>> {
    let Some(command) = &spec.held_out else {
        return Ok(Vec::new());
    };
    let workdir = &spec.workdir;
    let in_sight: Vec<String> = spec
        .commands()
        .flat_map(|it| named_by(it, workdir))
        .collect();
    let released = globs(&spec.unprotect)?;
    let mut paths = named_by(command, workdir);
    paths.retain(|path| {
        !in_sight
            .iter()
            .any(|seen| Path::new(seen).starts_with(path))
            && !is_the_work(path, workdir)
            && !released.is_match(path)
    });
    // The project's file may hold the command itself.
    if workdir.join(PROJECT_FILE).exists() {
        paths.insert(PROJECT_FILE.to_owned());
    }
    Ok(paths.into_iter().collect())
}

fn is_the_work(path: &str, workdir: &Path) -> bool {
    let is_a_package = workdir.join(path).join("__init__.py").exists();
    SOURCE_FOLDERS.contains(&path) || (is_a_package && !is_a_test(&format!("{path}/__init__.py")))
}

/// What exists below the workdir, among a command's words and what their wildcards stand for.
fn named_by(command: &str, workdir: &Path) -> BTreeSet<String> {
    let root = glob::Pattern::escape(&workdir.to_string_lossy());
    let mut paths = BTreeSet::new();
    for word in shlex::split(command).unwrap_or_default() {
        // A path may follow `--flag=` or `<`, and be followed by `::test` or `;`.
        for part in word.split(['=', ':', ';', '<', '|', '&', '(', ')']) {
            let pattern = Path::new(&root).join(part.trim_start_matches("./"));
            let found = glob::glob(&pattern.to_string_lossy()).into_iter().flatten();
            for place in found.flatten() {
                if let Ok(path) = place.strip_prefix(workdir)
                    && let Some(path) = path.to_str().map(|it| it.trim_end_matches('/'))
                    && !path.is_empty()
                    && !path.starts_with("..")
                    && !is_an_installed_program(path)
                {
                    paths.insert(path.to_owned());
                }
            }
        }
    }
    paths
}

fn is_an_installed_program(path: &str) -> bool {
    path.contains("venv/bin/") || path.contains("node_modules/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Check;

    #[test]
    fn what_only_the_held_out_command_names_is_withheld_unless_it_is_the_work() {
        let folder = tempfile::tempdir().unwrap();
        for path in [
            "hidden/a.py",
            "hidden/b.py",
            "tests/t.py",
            "src/m.py",
            "calc/__init__.py",
        ] {
            let place = folder.path().join(path);
            std::fs::create_dir_all(place.parent().unwrap()).unwrap();
            std::fs::write(place, "").unwrap();
        }
        let withheld_by = |command: &str| {
            let spec = Spec {
                workdir: folder.path().to_owned(),
                gate: vec![Check::Command("pytest tests/t.py".into())],
                held_out: Some(command.into()),
                ..Spec::default()
            };
            withheld_paths(&spec).unwrap().join(" ")
        };

        assert_eq!(withheld_by("pytest ./hidden/"), "hidden");
        assert_eq!(withheld_by("pytest hidden/*.py"), "hidden/a.py hidden/b.py");
        assert_eq!(
            withheld_by("pytest 'hidden/a.py::test_x' tests"),
            "hidden/a.py"
        );
        assert_eq!(withheld_by("mypy . src calc ../other missing"), "");
    }
}
