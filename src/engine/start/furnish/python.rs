//! Keeps a Python environment outside the copy from importing the original's code.
//!
//! An editable install names the person's folder. An environment inside the project is copied and
//! pointed at the copy. One outside is the person's, and is only overruled through `PYTHONPATH`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::domain::{Error, Result, Spec, WorkingCopy};
use crate::host::{Completion, Dirs, Job, JobKind, Launcher};

const PROBE: &str = include_str!("../../../../assets/probes/python_imports.py");
const PROBE_TIME: Duration = Duration::from_secs(60);
const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// Tools that name an environment after the project's path, and how each is asked for it.
const MANAGERS: [(&str, &[&str]); 2] = [
    ("poetry", &["env", "info", "--path"]),
    ("pipenv", &["--venv"]),
];

const OWN_ENVIRONMENT: &str = "keep the environment inside the project, such as in .venv, \
                               or make one with --setup and name its programs in --verify";

/// What one interpreter imports from the original.
#[derive(Default, Deserialize)]
struct Imports {
    roots: Vec<PathBuf>,
    /// Each editable package, with its folder or file.
    modules: BTreeMap<String, PathBuf>,
}

/// Left to itself, such a tool would give each copy a new and empty environment.
pub async fn find_managed_environment(spec: &mut Spec, dirs: &Dirs) {
    let words = words_of_the_gate(spec);
    let is_used = |(tool, _): &&(&str, _)| words.iter().any(|word| word == tool);
    let launcher = Launcher::new(
        &Spec {
            copy: None,
            ..spec.clone()
        },
        dirs,
    );
    let (Some((tool, question)), Some(copy)) = (MANAGERS.iter().find(is_used), &mut spec.copy)
    else {
        return;
    };
    let job = Job::new(JobKind::Setup, tool, &copy.home).args(*question);
    if let Ok(answer) = launcher
        .run(job.separate_stderr(), PROBE_TIME, |_| {})
        .await
        && answer.completion == Completion::Exited(0)
    {
        copy.python_environment = Some(copy.relocate(answer.text.trim()).into());
    }
}

/// Installing the copy as editable would point the person's own environment at it.
pub async fn check_setup_spares_the_environment(
    setup: &str,
    spec: &Spec,
    dirs: &Dirs,
) -> Result<()> {
    let has = |word: &str| setup.split_whitespace().any(|it| it == word);
    let is_editable = ["-e", "--editable", "poetry"].into_iter().any(has);
    let installs_the_copy =
        (has("install") && is_editable) || has("develop") || (has("uv") && has("sync"));
    if !installs_the_copy || setup.contains("venv") {
        return Ok(());
    }
    if folders_to_put_first(spec, dirs).await.is_empty() {
        return Ok(());
    }
    let cause = "--setup would point your own Python environment at the copy";
    Err(Error::input(cause).help("leave the editable install out: the copy is tested without it"))
}

pub async fn lead_imports_to_the_copy(spec: &mut Spec, dirs: &Dirs) -> Result<()> {
    let needed = folders_to_put_first(spec, dirs).await;
    check_the_gate_heeds(&needed, spec)?;
    let launcher = Launcher::new(spec, dirs);
    // A script, a shim or a manager may get to an interpreter that cannot be asked.
    let is_opaque = named_interpreters(spec, &launcher).is_empty();
    let guessed = usual_folder(&spec.workdir).filter(|_| needed.is_empty() && is_opaque);
    if let Some(copy) = &mut spec.copy {
        copy.python_path = needed.iter().cloned().chain(guessed).collect();
    }
    if needed.is_empty() {
        return Ok(());
    }
    let imports = imports_from_the_original(spec, dirs).await;
    match imports.iter().flat_map(|it| &it.modules).next() {
        Some((name, place)) => Err(would_test_the_original(format!(
            "Python imports `{name}` from {}",
            place.display()
        ))),
        None => Ok(()),
    }
}

fn would_test_the_original(why: String) -> Error {
    let cause = format!("the gate would test the original and not the copy: {why}");
    Error::input(cause).help(OWN_ENVIRONMENT)
}

/// Refuses a gate that switches `PYTHONPATH` off, or replaces it with one that lacks these folders.
fn check_the_gate_heeds(needed: &[PathBuf], spec: &Spec) -> Result<()> {
    let words = words_of_the_gate(spec);
    let mut before = "";
    for word in &words {
        let is_left_out = |folder: &PathBuf| match word.strip_prefix("PYTHONPATH=") {
            Some(own) if own.contains("PYTHONPATH") => false,
            Some(own) => own.split(':').all(|it| spec.workdir.join(it) != *folder),
            None => before.contains("python") && ["-I", "-E"].contains(&word.as_str()),
        };
        if needed.iter().any(is_left_out) {
            return Err(would_test_the_original(format!(
                "`{word}` overrules our PYTHONPATH"
            )));
        }
        before = word;
    }
    Ok(())
}

/// Where a Python project usually keeps its packages.
fn usual_folder(project: &Path) -> Option<PathBuf> {
    let source = project.join("src");
    let has_a_source_folder = source.is_dir() && !source.join("__init__.py").exists();
    has_a_manifest(project).then(|| {
        if has_a_source_folder {
            source
        } else {
            project.to_owned()
        }
    })
}

fn has_a_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).exists())
}

/// The copy's folders that have to come before those which an editable install names.
async fn folders_to_put_first(spec: &Spec, dirs: &Dirs) -> Vec<PathBuf> {
    let Some(WorkingCopy { original, root, .. }) = &spec.copy else {
        return Vec::new();
    };
    let mut folders = Vec::new();
    for imports in imports_from_the_original(spec, dirs).await {
        let holders = imports.modules.values().filter_map(|place| place.parent());
        for folder in imports.roots.iter().map(PathBuf::as_path).chain(holders) {
            if let Ok(inside) = folder.strip_prefix(original)
                && !folders.contains(&root.join(inside))
            {
                folders.push(root.join(inside));
            }
        }
    }
    folders
}

/// Asks each interpreter that the gate may use. One that cannot answer is passed over.
async fn imports_from_the_original(spec: &Spec, dirs: &Dirs) -> Vec<Imports> {
    let Some(copy) = &spec.copy else {
        return Vec::new();
    };
    let launcher = Launcher::new(spec, dirs);
    let mut interpreters = named_interpreters(spec, &launcher);
    if interpreters.is_empty() {
        interpreters.extend(launcher.find_program(JobKind::Gate, "python3"));
    }
    let mut all = Vec::new();
    for python in interpreters {
        let job = Job::new(JobKind::Setup, python, Path::new("/"))
            .args(["-c", PROBE])
            .arg(&copy.original)
            .separate_stderr();
        if let Ok(output) = launcher.run(job, PROBE_TIME, |_| {}).await
            && let Ok(mut imports) = serde_json::from_str::<Imports>(&output.text)
        {
            // The copy may lie inside the original.
            imports.roots.retain(|place| !place.starts_with(&copy.root));
            imports
                .modules
                .retain(|_, place| !place.starts_with(&copy.root));
            all.push(imports);
        }
    }
    all
}

fn words_of_the_gate(spec: &Spec) -> Vec<String> {
    let commands = spec.commands().chain(spec.held_out.as_deref());
    commands
        .flat_map(|it| shlex::split(it).unwrap_or_default())
        .collect()
}

/// The interpreters of the programs that the gate names.
fn named_interpreters(spec: &Spec, launcher: &Launcher) -> BTreeSet<PathBuf> {
    if let Some(managed) = spec
        .copy
        .as_ref()
        .and_then(|it| it.python_environment.as_ref())
    {
        return [managed.join("bin/python")].into();
    }
    let words = words_of_the_gate(spec);
    // What follows `uv run` is not looked up on our `PATH`.
    let programs = words
        .iter()
        .take_while(|word| *word != "run")
        .filter_map(|word| {
            if word.contains('/') {
                return Some(spec.workdir.join(word));
            }
            launcher.find_program(JobKind::Gate, word)
        });
    programs.filter_map(|it| interpreter_of(&it)).collect()
}

/// A console script such as `pytest` lies beside the interpreter of its environment.
fn interpreter_of(program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?.to_str()?;
    if !program.is_file() {
        return None;
    }
    if name.starts_with("python") && !name.contains('_') && !name.ends_with(".py") {
        return Some(program.to_owned());
    }
    let environment = program.parent()?.parent()?;
    let is_one = ["pyvenv.cfg", "conda-meta"]
        .iter()
        .any(|sign| environment.join(sign).exists());
    is_one.then(|| program.with_file_name("python"))
}
