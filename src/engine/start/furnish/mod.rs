//! Makes a working copy or a container fit to run its gate, and makes sure that the gate tests the
//! copy's code.

mod python;
mod setup;

use std::path::Path;

use crate::domain::{Context, Error, LogFailure, PROJECT_FILE, Result, Spec, WorkingCopy};
use crate::gate::{self, globs};
use crate::host::{self, Dirs};
use crate::store::WorkdirLock;
use crate::workspace;

/// For a new run, whose copy has its source and nothing else yet. Returns what the person should
/// know.
pub async fn furnish(spec: &mut Spec, dirs: &Dirs) -> Result<Vec<String>> {
    let has_container = spec.sandbox.container.is_some();
    let Some(copy) = spec.copy.clone() else {
        if has_container {
            // This is the person's own folder, where another loop may be at work.
            let _held = WorkdirLock::take(dirs, &spec.workdir, "setup")?;
            setup::set_up_container(spec, dirs).await?;
        }
        return Ok(Vec::new());
    };
    check_no_command_leads_back(spec, &copy)?;
    workspace::lend_repository(&copy)?;
    let mut remarks = bring_files(spec, &copy, dirs)?;
    if host::extent_of(&copy.home) != copy.original {
        remarks
            .push("only the workdir is copied; `race --from` copies all of its repository".into());
    }

    if has_container {
        // The original is not there, so nothing can import it.
        setup::set_up_container(spec, dirs).await?;
        return Ok(remarks);
    }
    python::find_managed_environment(spec, dirs).await;
    if let Some(command) = spec.furnishing.setup.clone() {
        python::check_setup_spares_the_environment(&command, spec, dirs).await?;
        setup::run_setup(spec, dirs).await?;
    }
    python::lead_imports_to_the_copy(spec, dirs).await?;
    Ok(remarks)
}

/// Like [`furnish`], for a folder that the person gave us empty. They get it back so on a refusal,
/// and can try again.
pub async fn furnish_or_empty(spec: &mut Spec, dirs: &Dirs) -> Result<Vec<String>> {
    let furnished = furnish(spec, dirs).await;
    if furnished.is_err() {
        let entries = std::fs::read_dir(&spec.workdir).into_iter().flatten();
        for path in entries.flatten().map(|entry| entry.path()) {
            let removed = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
            removed.or_log("empty an unused copy");
        }
    }
    furnished
}

/// A whole path has been pointed at the copy already, but not one that the shell puts together.
fn check_no_command_leads_back(spec: &Spec, copy: &WorkingCopy) -> Result<()> {
    let Some(home) = host::home().and_then(|home| home.canonicalize().ok()) else {
        return Ok(());
    };
    let home = format!("{}/", home.display());
    for command in spec.commands().chain(spec.held_out.as_deref()) {
        let names = ["~/", "$HOME/", "${HOME}/"].iter();
        let spelt_out = names.fold(command.to_owned(), |text, name| text.replace(name, &home));
        if copy.relocate(&spelt_out) != spelt_out {
            let cause = format!("`{command}` would test the original and not the copy");
            return Err(Error::input(cause).help("write the project's paths from the workdir"));
        }
    }
    Ok(())
}

/// Brings the dependencies, what is to be carried, and the held-out check's files.
fn bring_files(spec: &Spec, copy: &WorkingCopy, dirs: &Dirs) -> Result<Vec<String>> {
    let carried = globs(&spec.furnishing.carry)?;
    let is_wanted = |path: &str| {
        // Like every other glob, these are from the workdir.
        let place = copy.root.join(path);
        carried.is_match(place.strip_prefix(&spec.workdir).unwrap_or(Path::new(path)))
    };
    let is_wanted = (!carried.is_empty()).then_some(&is_wanted as &dyn Fn(&str) -> bool);
    let brought = workspace::bring_dependencies(copy, &dirs.data, is_wanted)?;

    // These are often kept out of git.
    let at_home = Spec {
        workdir: copy.home.clone(),
        ..spec.clone()
    };
    let mut held_out = gate::withheld_paths(&at_home)?;
    held_out.retain(|path| path != PROJECT_FILE);
    let below = copy
        .home
        .strip_prefix(&copy.original)
        .or_failed("the copy is of another folder")?;
    let whole = |path: &String| below.join(path).display().to_string();
    workspace::bring(copy, held_out.iter().map(whole).collect())?;

    let mut remarks = Vec::new();
    for folder in brought.immovable {
        remarks.push(format!(
            "{folder} is tied to its place; --setup can make it anew here"
        ));
    }
    if !carried.is_empty() && brought.carried == 0 {
        remarks.push("--carry matches no ignored file".to_owned());
    }
    Ok(remarks)
}
