//! Points the variables that lead into the original at its working copy.
//!
//! An active virtual environment is on `PATH`, and would have every copy test the original's code.

use crate::domain::WorkingCopy;
use crate::host;

/// These hold a path or a list of them, and decide which programs and code are used.
const PLACES: [&str; 8] = [
    "PATH",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "UV_PROJECT_ENVIRONMENT",
    "NODE_PATH",
    "GOWORK",
    "LD_LIBRARY_PATH",
    "CLASSPATH",
];

pub(super) fn variables_for(copy: &WorkingCopy) -> Vec<(&'static str, String)> {
    let mut variables = Vec::new();
    for name in PLACES {
        if let Some(value) = host::var(name)
            && copy.relocate(&value) != value
        {
            variables.push((name, copy.relocate(&value)));
        }
    }

    if let Some(environment) = &copy.python_environment {
        variables.push(("VIRTUAL_ENV", environment.display().to_string()));
    }
    // uv would install the copy into that environment, in place of the original.
    let uv_environment = host::var("UV_PROJECT_ENVIRONMENT");
    if uv_environment.is_some_and(|it| it.starts_with('/') && copy.relocate(&it) == it) {
        variables.push(("UV_NO_SYNC", "1".to_owned()));
    }

    let own = copy.python_path.iter().map(|it| it.display().to_string());
    let persons = host::var("PYTHONPATH").map(|value| copy.relocate(&value));
    let python_path: Vec<String> = own.chain(persons).collect();
    if !python_path.is_empty() {
        variables.push(("PYTHONPATH", python_path.join(":")));
    }

    // Copies that built into one folder could run each other's programs.
    if host::var("CARGO_TARGET_DIR").is_some() {
        let own = copy.workdir().join("target");
        variables.push(("CARGO_TARGET_DIR", own.display().to_string()));
    }
    variables
}
