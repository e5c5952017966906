//! Takes a container's image from the project's `devcontainer.json`, and nothing else.
//!
//! Its other keys can run commands on this machine, or undo the isolation, as `initializeCommand`,
//! `runArgs`, `mounts` and `privileged` do.

use std::fs;
use std::path::{Path, PathBuf};

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde_json::{Map, Value};

use crate::domain::{Container, Context, Error, Result, Spec};
use crate::host;

/// Far more than anyone writes by hand.
const MAX_FILE_MIB: u64 = 1;

/// These change nothing about a container, so nobody needs to hear that they were passed over.
const LABELS: [&str; 2] = ["name", "$schema"];

const NAME_AN_IMAGE: &str = "give --container the name of an image";

/// Replaces `--container devcontainer` with the image itself. The spec is stored with that, so
/// the file is read once, before the model can edit it.
pub fn resolve_devcontainer(spec: &mut Spec) -> Result<()> {
    let container = spec.sandbox.container.as_ref();
    if container.is_none_or(|it| it.image != Container::DEVCONTAINER) {
        return Ok(());
    }
    // A worktree lacks the file if it is not committed.
    let file = find(spec.home().unwrap_or(&spec.workdir))?;
    let text = host::fs::read_text(&file, "the file", MAX_FILE_MIB)?;
    let container = parse(&text).map_err(|error| error.context(file.display()))?;
    spec.sandbox.container = Some(container);
    Ok(())
}

/// The nearest one, from the workdir up to the top of its project.
fn find(workdir: &Path) -> Result<PathBuf> {
    let top = host::extent_of(workdir);
    for folder in workdir.ancestors().take_while(|it| it.starts_with(top)) {
        match &files_in(folder)[..] {
            [] => {}
            [only] => return Ok(only.clone()),
            several => {
                let count = several.len();
                let cause = format!("{} has {count} dev containers", folder.display());
                return Err(Error::input(cause).help(NAME_AN_IMAGE));
            }
        }
    }
    let cause = format!(
        "{} has no .devcontainer/devcontainer.json",
        workdir.display()
    );
    Err(Error::input(cause).help(NAME_AN_IMAGE))
}

/// The main file, or else those in folders of their own.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let own_folder = folder.join(".devcontainer");
    for main in [
        own_folder.join("devcontainer.json"),
        folder.join(".devcontainer.json"),
    ] {
        if main.is_file() {
            return vec![main];
        }
    }
    let entries = fs::read_dir(own_folder).into_iter().flatten().flatten();
    let files = entries.map(|entry| entry.path().join("devcontainer.json"));
    files.filter(|file| file.is_file()).collect()
}

fn parse(text: &str) -> Result<Container> {
    let parsed: Result<Map<String, Value>, _> =
        parse_to_serde_value(text, &ParseOptions::default());
    let mut keys = parsed
        .or_input("it is broken")
        .map_err(|error| error.help(format!("correct it, or {NAME_AN_IMAGE}")))?;
    let Some(Value::String(image)) = keys.shift_remove("image") else {
        return Err(
            Error::input("it names no `image`, and nothing else in it is used")
                .help(format!("{NAME_AN_IMAGE}; build any Dockerfile first")),
        );
    };
    let ignored = keys.into_iter().map(|(key, _)| key);
    Ok(Container {
        image,
        ignored_keys: ignored
            .filter(|it| !LABELS.contains(&it.as_str()))
            .collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_trailing_commas_are_allowed_and_other_keys_are_named() {
        let text = r#"// From a template.
            {"name": "App", "image": "python:3", /* risky */ "privileged": true, "mounts": [],}"#;

        let container = parse(text).unwrap();

        assert_eq!(container.image, "python:3");
        assert_eq!(container.ignored_keys, ["privileged", "mounts"]);
    }

    #[test]
    fn a_file_that_gives_no_image_is_refused_with_a_fix() {
        let nested = format!(r#"{{"image": {}"#, "[".repeat(100_000));

        for text in [
            r#"{"build": {}}"#,
            r#"{"image": 3}"#,
            "{",
            "",
            "[]",
            &nested,
        ] {
            let refusal = parse(text).unwrap_err();

            assert!(refusal.is_bad_input());
            assert!(refusal.fixes()[0].contains("--container"));
        }
    }
}
