//! Finds an engine that has the image, or has one pull it.

use std::io::{self, BufRead, BufReader};
use std::process::Stdio;

use super::client::complaint;
use super::engine::{self, Engine};
use crate::domain::{Context, Error, Result, text};
use crate::host::runner::RunSite;

/// An image, and the engine that has it.
pub(super) struct Image {
    pub engine: Engine,
    pub name: String,
    /// The variables that it sets, each as `NAME=value`.
    environment: Vec<String>,
}

impl Image {
    /// `show` is given each line of a pull's progress.
    pub fn get(name: &str, site: &RunSite, show: &mut dyn FnMut(&str)) -> Result<Self> {
        check_name(name)?;
        let mut answers = Vec::new();
        for engine_name in engine::NAMES {
            let Some(program) = site.find_trusted_program(engine_name) else {
                continue;
            };
            let answer = Engine::ask(engine_name, program);
            if let Ok(engine) = &answer
                && let Ok(image) = Self::inspect(engine, name)
            {
                return Ok(image);
            }
            answers.push(answer);
        }

        // The first that works pulls it. If none does, the first says why.
        answers.sort_by_key(Result::is_err);
        let engine = answers.into_iter().next().ok_or_else(no_engine)??;
        show(&format!("pulling {name} with {}", engine.name));
        pull(&engine, name, show).map_err(|cause| {
            let engine = engine.name;
            Error::input(format!(
                "{engine} has no image `{name}`, and cannot pull it: {cause}"
            ))
            .help(format!(
                "correct the name, or get the image with `{engine} pull` or `{engine} build`"
            ))
        })?;
        Self::inspect(&engine, name).or_input(format_args!("cannot use the image `{name}`"))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        let mut entries = self.environment.iter();
        entries.find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
    }

    fn inspect(engine: &Engine, name: &str) -> io::Result<Self> {
        let answer = engine.run(&["image", "inspect", "--format", "{{json .Config}}", name])?;
        let config: serde_json::Value = serde_json::from_str(&answer)?;
        let environment: Option<Vec<String>> = serde_json::from_value(config["Env"].clone())?;
        Ok(Self {
            engine: engine.clone(),
            name: name.to_owned(),
            environment: environment.unwrap_or_default(),
        })
    }
}

/// The name may come from a project's file, and the engine must not take it for a flag.
fn check_name(name: &str) -> Result<()> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-/:@[]".contains(letter);
    if !name.is_empty() && !name.starts_with('-') && name.chars().all(is_allowed) {
        return Ok(());
    }
    let cause = format!("`{}` is not the name of an image", text::plain(name));
    Err(Error::input(cause).help("give one such as python:3.13, or `devcontainer`"))
}

fn no_engine() -> Error {
    Error::input("this run needs a container, and neither `docker` nor `podman` is on PATH")
        .help("install Docker or Podman; a new run can do without, with --container none")
}

/// It has no time limit, and stays in our process group so that Ctrl-C ends it.
fn pull(engine: &Engine, name: &str, show: &mut dyn FnMut(&str)) -> io::Result<()> {
    // Docker reports progress on its standard output, and Podman on its standard error.
    let (progress, writer) = io::pipe()?;
    let mut child = engine
        .command()
        .args(["pull", name])
        .stdin(Stdio::null())
        .stderr(writer.try_clone()?)
        .stdout(writer)
        .spawn()?;
    let mut last_line = String::new();
    for line in BufReader::new(progress).split(b'\n') {
        last_line = text::plain(&String::from_utf8_lossy(&line?));
        show(&last_line);
    }
    if child.wait()?.success() {
        Ok(())
    } else {
        Err(complaint(&last_line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_have_a_registry_a_tag_and_a_digest_but_may_not_be_a_flag() {
        for name in ["python", "localhost:5000/team/app_1:3.13-slim@sha256:0a1b"] {
            assert_eq!(check_name(name), Ok(()));
        }
        for name in [
            "",
            "--privileged",
            "python --privileged",
            "${localEnv:IMAGE}",
        ] {
            assert!(check_name(name).unwrap_err().is_bad_input(), "{name}");
        }
    }
}
