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

/// What the held-out command has named, and is kept from the model.
pub fn withheld_paths(spec: &Spec) -> Result<Vec<String>> {
    let Some(command) = &spec.held_out else {
        return Ok(Vec::new());
    };
    let workdir = &spec.workdir;
    let in_sight: Vec<String> = spec
        .commands()
        .flat_map(|it| named_by(it, workdir))
        .collect();
    let is_in_sight = |path: &str| {
        in_sight
            .iter()
            .any(|seen| Path::new(seen).starts_with(path))
    };
    let released = globs(&spec.unprotect)?;

    let mut paths = named_by(command, workdir);
    paths.extend(written_by(command));
    paths.retain(|it| !is_in_sight(it) && !is_the_work(it, workdir) && !released.is_match(it));
    // The project's file may hold the command itself.
    if workdir.join(PROJECT_FILE).exists() {
        paths.insert(PROJECT_FILE.to_owned());
    }
    Ok(paths.into_iter().collect())
}

/// What the file tools are kept from: those paths, and pytest's list of the tests that it has run.
pub fn off_limits(spec: &Spec) -> Vec<String> {
    let cache = spec.held_out.as_ref().map(|_| ".pytest_cache".to_owned());
    spec.withheld.iter().cloned().chain(cache).collect()
}

/// A withheld file or folder that a visible stage has read, to judge by its output.
pub fn given_away_by<'a>(output: &str, spec: &'a Spec) -> Option<&'a String> {
    // A script may echo the flag with which it leaves them out.
    let lines = || {
        output
            .lines()
            .filter(|line| !line.split(' ').any(is_an_exclusion))
    };
    spec.withheld.iter().find(|path| {
        let is_a_folder = spec.workdir.join(path).is_dir();
        let name = if is_a_folder {
            format!("{path}/")
        } else {
            (*path).clone()
        };
        *path != PROJECT_FILE && name.contains(['/', '.']) && lines().any(|it| it.contains(&name))
    })
}

fn is_the_work(path: &str, workdir: &Path) -> bool {
    let is_a_package = workdir.join(path).join("__init__.py").exists();
    SOURCE_FOLDERS.contains(&path) || (is_a_package && !is_a_test(&format!("{path}/__init__.py")))
}

/// What exists below the workdir, among all that a command's words may stand for.
fn named_by(command: &str, workdir: &Path) -> BTreeSet<String> {
    let root = glob::Pattern::escape(&workdir.to_string_lossy());
    let mut paths = BTreeSet::new();
    for pattern in patterns_in(command) {
        let pattern = Path::new(&root).join(pattern.trim_start_matches("./"));
        let found = glob::glob(&pattern.to_string_lossy()).into_iter().flatten();
        for place in found.flatten() {
            if let Ok(path) = place.strip_prefix(workdir)
                && let Some(path) = path.to_str().map(|it| it.trim_end_matches('/'))
                && is_below_the_workdir(path)
                && !is_an_installed_program(path)
            {
                paths.insert(path.to_owned());
            }
        }
    }
    paths
}

fn patterns_in(command: &str) -> Vec<String> {
    let mut patterns = Vec::new();
    let mut before = String::new();
    for word in shlex::split(command).unwrap_or_default() {
        let is_excluded =
            is_an_exclusion(&word) || (is_an_exclusion(&before) && !before.contains('='));
        if before == "--test" {
            patterns.push(format!("tests/{word}.rs"));
        } else if before == "-c" {
            patterns.extend(patterns_in(&word));
        } else if !is_excluded {
            // A path may follow `--flag=` or `<`, and be followed by `::test` or `;`.
            for part in word.split(['=', ':', ';', '<', '|', '&', '(', ')']) {
                patterns.push(part.to_owned());
                patterns.extend(modules_in(part));
            }
        }
        before = word;
    }
    patterns
}

/// `tests.test_hidden.Case` is in `tests/test_hidden.py`, or in a module above or below that.
fn modules_in(name: &str) -> impl Iterator<Item = String> {
    let ends = name
        .match_indices('.')
        .map(|(dot, _)| dot)
        .chain([name.len()]);
    let files = ends.map(|end| name[..end].replace('.', "/") + ".py");
    files.filter(|file| is_a_test(file))
}

/// As `--ignore`, `--deselect=X` and `--testPathIgnorePatterns` are.
fn is_an_exclusion(word: &str) -> bool {
    let flag = word.split('=').next().unwrap_or(word).to_lowercase();
    let signs = ["ignore", "exclude", "deselect"];
    flag.starts_with("--") && signs.iter().any(|sign| flag.contains(sign))
}

/// The files into which a command sends its output or its report.
fn written_by(command: &str) -> Vec<String> {
    let spaced = command.replace('>', " > ").replace(['=', ';'], " ");
    let words = shlex::split(&spaced).unwrap_or_default();
    let writes = |word: &str| [">", "tee", "--junitxml", "--junit-xml"].contains(&word);
    let targets = words.windows(2).filter(|pair| writes(&pair[0]));
    let paths = targets.map(|pair| pair[1].trim_start_matches("./").to_owned());
    paths
        .filter(|path| is_below_the_workdir(path) && !path.starts_with(['/', '&', '>']))
        .collect()
}

fn is_below_the_workdir(path: &str) -> bool {
    !path.is_empty() && !path.starts_with("..")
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
            "tests/test_more.py",
            "tests/secret.rs",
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
                gate: vec![Check::Command("pytest tests/t.py --ignore hidden".into())],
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
        assert_eq!(
            withheld_by("sh -c 'sh hidden/a.py' > log 2>&1"),
            "hidden/a.py log"
        );
        assert_eq!(
            withheld_by("python -m unittest tests.test_more.Case"),
            "tests/test_more.py"
        );
        assert_eq!(withheld_by("cargo test --test secret"), "tests/secret.rs");
        assert_eq!(withheld_by("mypy . src calc ../other missing"), "");
    }
}
