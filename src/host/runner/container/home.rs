//! The home folder that a run's containers share. It lies in our data folder.
//!
//! An image's files are read-only, so this is where `--setup` installs, and how what it has
//! installed reaches the run's container, the one that replaces that, and a resumed run.

use std::path::{Path, PathBuf};

use crate::domain::{Result, Spec};
use crate::host::runner::mounts::Access;
use crate::host::{self, Dirs};

/// Where a container finds it.
pub(super) const INSIDE: &str = "/home/.spinloop";

/// Where pip and npm install for one user. Programs there come first on `PATH`.
const PREFIX: &str = ".local";

/// Where tools keep what they fetch. Official images point these at folders that are now read-only.
const FETCHED: [(&str, &str); 2] = [("CARGO_HOME", ".cargo"), ("GOPATH", "go")];

/// Runs in one folder share it if they are set up alike, as they share its `node_modules`.
pub(in crate::host::runner) fn place(spec: &Spec, dirs: &Dirs) -> PathBuf {
    let mut recipe = String::new();
    // A copy has only one run, and its forks.
    if let (Some(container), None) = (&spec.sandbox.container, &spec.copy) {
        let setup = spec.furnishing.setup.as_deref().unwrap_or_default();
        recipe = format!("{}\n{setup}", container.image);
    }
    dirs.container_home(&spec.workdir, &recipe)
}

/// For a new run, which must not meet what the model of an earlier one has left there.
pub fn empty_home(spec: &Spec, dirs: &Dirs) -> Result<()> {
    host::fs::remove_tree(&place(spec, dirs))
}

/// Creates the parts that are mounted, and returns each from the home folder, outermost first.
///
/// After the set-up, programs and libraries are read-only: the model could otherwise replace the
/// test runner where no checkpoint looks. Their parent is a mount too, since renaming it would free
/// their paths.
pub(super) fn parts(home: &Path, is_for_setup: bool) -> Result<[(PathBuf, Access); 4]> {
    let installed = if is_for_setup {
        Access::Write
    } else {
        Access::Read
    };
    let prefix = Path::new(PREFIX);
    let parts = [
        (PathBuf::new(), Access::Write),
        (prefix.to_owned(), Access::Write),
        (prefix.join("bin"), installed),
        (prefix.join("lib"), installed),
    ];
    for (part, _) in &parts {
        host::fs::private_dir(&home.join(part))?;
    }
    Ok(parts)
}

/// The variables that lead programs there.
pub(super) fn variables(home: &Path, image_path: &str, has_network: bool) -> Vec<String> {
    let mut variables = vec![
        format!("HOME={INSIDE}"),
        format!("PATH={INSIDE}/{PREFIX}/bin:{image_path}"),
        format!("npm_config_prefix={INSIDE}/{PREFIX}"),
    ];
    for (name, folder) in FETCHED {
        // An image may have fetched everything already, for a run that cannot.
        if has_network || home.join(folder).exists() {
            variables.push(format!("{name}={INSIDE}/{folder}"));
        }
    }
    variables
}
