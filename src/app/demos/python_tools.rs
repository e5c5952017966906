//! Installs ruff, mypy and pytest for the Python demo, in a venv of our own.
//!
//! The person's Python is never changed, and the venv is made only once for each set of versions.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::domain::{Context, Error, Result, text};
use crate::host::{self, Dirs, Job, JobKind, Plain, Runner};

const REQUIREMENTS: &str = asset!("iterate_code/requirements.txt");
/// The venv's name in the data folder.
const VENV: &str = "demo-venv";
const HELP: &str = "install Python 3.10 or later with its venv module, or try `demo tour`";
/// Enough for pip on a slow line.
const TIMEOUT: Duration = Duration::from_secs(15 * 60);
/// A line of progress has to fit a line of the terminal.
const PROGRESS_WIDTH: usize = 100;
/// Python says what went wrong in its last few lines.
const SHOWN_ERROR_BYTES: usize = 600;

/// Returns the folder that holds the tools. `progress` hears what Python prints.
pub(super) fn install(dirs: &Dirs, progress: &mut dyn FnMut(&str)) -> Result<PathBuf> {
    let bin = dirs.data.join(VENV).join("bin");
    // This is written last, so an installation that broke off is done again.
    let receipt = dirs.data.join(VENV).join("installed.txt");
    if std::fs::read_to_string(&receipt).is_ok_and(|installed| installed == REQUIREMENTS) {
        return Ok(bin);
    }
    let Some(python) = host::find_program("python3") else {
        return Err(Error::input("this demo needs python3").help(HELP));
    };
    host::fs::private_dir(&dirs.data)?;
    run_python(dirs, &python, &["-m", "venv", VENV], progress)?;

    let mut pip_install = vec!["-m", "pip", "install", "--disable-pip-version-check"];
    pip_install.extend(REQUIREMENTS.lines());
    run_python(dirs, &bin.join("python"), &pip_install, progress)?;
    host::fs::write_whole(&receipt, REQUIREMENTS.as_bytes())?;
    Ok(bin)
}

fn run_python(
    dirs: &Dirs,
    python: &Path,
    arguments: &[&str],
    progress: &mut dyn FnMut(&str),
) -> Result<()> {
    let job = Job::new(JobKind::Setup, python, &dirs.data)
        .args(arguments)
        .env("PYTHONUNBUFFERED", "1");
    let watch = |printed: &[u8]| {
        let printed = String::from_utf8_lossy(printed);
        progress(&text::headline(&printed, PROGRESS_WIDTH));
    };
    let output = host::block_on(async {
        let process = Plain.spawn(job).or_failed("cannot run Python")?;
        process.finish(TIMEOUT, watch).await
    })?;
    if output.succeeded() {
        return Ok(());
    }
    let last_words = text::tail(&output.text, SHOWN_ERROR_BYTES);
    let message = format!("ruff, mypy and pytest could not be installed:\n{last_words}");
    Err(Error::failed(message).help(HELP))
}
