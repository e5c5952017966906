//! Makes a working copy fit to run its gate, and makes sure that the gate tests the copy's code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::domain::{Error, LogFailure, Result, Spec, WorkingCopy, text};
use crate::gate::globs;
use crate::host::{Completion, Dirs, Job, JobKind, Launcher};
use crate::workspace;

const PYTHON_PROBE: &str = include_str!("../../../assets/probes/python_imports.py");
const PYTHON_MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const PROBE_TIME: Duration = Duration::from_secs(60);

/// The end of a failed command's output, which says why.
const OUTPUT_BYTES_SHOWN: usize = 2000;

/// What one interpreter imports from the original.
#[derive(Default, Deserialize)]
struct Imports {
    roots: Vec<PathBuf>,
    /// Each editable package, with its folder or file.
    modules: BTreeMap<String, PathBuf>,
}

/// For a spec whose copy has its source, and nothing else yet. Returns what the person should know.
pub async fn furnish(spec: &mut Spec, dirs: &Dirs) -> Result<Vec<String>> {
    let Some(mut copy) = spec.copy.clone() else {
        return Ok(Vec::new());
    };
    let carried = globs(&spec.furnishing.carry)?;
    let is_carried = |path: &str| {
        // Like every other glob, these are from the workdir.
        let place = copy.root.join(path);
        carried.is_match(place.strip_prefix(&spec.workdir).unwrap_or(Path::new(path)))
    };
    let is_carried: Option<&dyn Fn(&str) -> bool> = if carried.is_empty() {
        None
    } else {
        Some(&is_carried)
    };
    workspace::lend_repository(&copy)?;
    let left_behind = workspace::bring_dependencies(&copy, &dirs.data, is_carried)?;

    run_setup(spec, dirs).await?;
    copy.python_path = python_path_for(&copy, spec, dirs).await;
    spec.copy = Some(copy.clone());
    check_no_import_leads_back(&copy, spec, dirs).await?;

    let remark = |folder| {
        format!(
            "{folder} is set up for its own place, and was not copied; --setup can make it anew"
        )
    };
    Ok(left_behind.into_iter().map(remark).collect())
}

/// Like [`furnish`], for a folder that the person gave us empty. They get it back so on a refusal,
/// and can try again.
pub async fn furnish_or_empty(spec: &mut Spec, dirs: &Dirs) -> Result<Vec<String>> {
    let furnished = furnish(spec, dirs).await;
    if furnished.is_err() {
        let entries = std::fs::read_dir(&spec.workdir)
            .into_iter()
            .flatten()
            .flatten();
        for path in entries.map(|entry| entry.path()) {
            let removed = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
            removed.or_log("empty an unused copy");
        }
    }
    furnished
}

async fn run_setup(spec: &Spec, dirs: &Dirs) -> Result<()> {
    let Some(command) = &spec.furnishing.setup else {
        return Ok(());
    };
    let launcher = Launcher::new(spec, dirs);
    let job = launcher.check_job(JobKind::Setup, command);
    let output = launcher.run(job, spec.verify_timeout(), |_| {}).await?;
    let how = match output.completion {
        Completion::Exited(0) => return Ok(()),
        Completion::Exited(code) => format!("exit {code}"),
        Completion::TimedOut => "timed out".to_owned(),
    };
    let end = text::tail(output.text.trim_end(), OUTPUT_BYTES_SHOWN);
    Err(
        Error::input(format!("--setup failed in the copy ({how}):\n{end}"))
            .help("mend that command; --carry brings ignored files that it needs"),
    )
}

/// The copy's folders that have to come before those which an editable install names.
async fn python_path_for(copy: &WorkingCopy, spec: &Spec, dirs: &Dirs) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for imports in imports_from_the_original(copy, spec, dirs).await {
        let holders = imports.modules.values().filter_map(|place| place.parent());
        for folder in imports.roots.iter().map(PathBuf::as_path).chain(holders) {
            if let Ok(inside) = folder.strip_prefix(&copy.original)
                && !folders.contains(&copy.root.join(inside))
            {
                folders.push(copy.root.join(inside));
            }
        }
    }
    folders
}

async fn check_no_import_leads_back(copy: &WorkingCopy, spec: &Spec, dirs: &Dirs) -> Result<()> {
    if copy.python_path.is_empty() {
        return Ok(());
    }
    let imports = imports_from_the_original(copy, spec, dirs).await;
    let Some((name, place)) = imports.iter().flat_map(|it| &it.modules).next() else {
        return Ok(());
    };
    let cause = format!(
        "the gate would test the original and not the copy: Python imports `{name}` from {}",
        place.display()
    );
    Err(Error::input(cause).help(
        "keep the environment inside the project, such as in .venv, or make one with --setup \
         and name its programs in --verify",
    ))
}

/// Asks each interpreter that the gate may use. One that cannot answer is passed over.
async fn imports_from_the_original(copy: &WorkingCopy, spec: &Spec, dirs: &Dirs) -> Vec<Imports> {
    let is_python = |folder: &Path| PYTHON_MANIFESTS.iter().any(|it| folder.join(it).exists());
    if !is_python(&spec.workdir) && !is_python(&copy.root) {
        return Vec::new();
    }
    let launcher = Launcher::new(spec, dirs);
    let mut all = Vec::new();
    for python in interpreters(spec, &launcher) {
        let job = Job::new(JobKind::Setup, python, Path::new("/"))
            .args(["-c", PYTHON_PROBE])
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

/// The interpreters of the programs that the gate names. A gate that names none may get to Python
/// through a script, and so to the first on `PATH`.
fn interpreters(spec: &Spec, launcher: &Launcher) -> BTreeSet<PathBuf> {
    let find = |word: &str| match word.contains('/') {
        true => Some(spec.workdir.join(word)),
        false => launcher.find_program(JobKind::Gate, word),
    };
    let commands = spec.commands().chain(spec.held_out.as_deref());
    let words = commands.flat_map(|command| shlex::split(command).unwrap_or_default());
    let programs = words.filter_map(|word| find(&word));
    let mut found: BTreeSet<_> = programs.filter_map(|it| interpreter_of(&it)).collect();
    if found.is_empty() {
        found.extend(find("python3"));
    }
    found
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
