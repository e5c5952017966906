//! A container engine that answers, and what it can enforce.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::client::{answer_to, complaint};
use crate::domain::json::{list, text};
use crate::domain::{Error, Result, Sandbox};

/// The commands that we can drive, in the order in which they are tried.
pub(super) const NAMES: [&str; 2] = ["docker", "podman"];

#[derive(Clone)]
pub(super) struct Engine {
    pub name: &'static str,
    pub program: PathBuf,
    /// Many systems have Podman under the name `docker`.
    pub is_podman: bool,
    /// It runs as the person, who is then root inside unless it is told otherwise.
    pub is_rootless: bool,
    pub can_limit_memory: bool,
    pub can_limit_processes: bool,
}

impl Engine {
    pub fn ask(name: &'static str, program: PathBuf) -> Result<Self> {
        let mut command = Command::new(&program);
        command.args(["info", "--format", "{{json .}}"]);
        let info = answer_to(command).and_then(|answer| parse_info(&answer));
        match info {
            Ok(info) => Ok(Self::described_by(&info, name, program)),
            Err(cause) => Err(
                Error::input(format!("{name} does not answer: {cause}")).help(format!(
                    "start it, and see that `{name} info` works for you"
                )),
            ),
        }
    }

    fn described_by(info: &Value, name: &'static str, program: PathBuf) -> Self {
        let podman = &info["host"];
        let has_controller = |wanted| {
            list(&podman["cgroupControllers"])
                .iter()
                .any(|it| it == wanted)
        };
        let says_rootless = |option: &Value| text(option).contains("name=rootless");
        Self {
            name,
            program,
            is_podman: podman.is_object(),
            is_rootless: podman["security"]["rootless"] == true
                || list(&info["SecurityOptions"]).iter().any(says_rootless),
            can_limit_memory: info["MemoryLimit"] == true || has_controller("memory"),
            can_limit_processes: info["PidsLimit"] == true || has_controller("pids"),
        }
    }

    pub fn command(&self) -> Command {
        Command::new(&self.program)
    }

    /// What it prints for these arguments. The error is its complaint.
    pub fn run(&self, arguments: &[&str]) -> io::Result<String> {
        let mut command = self.command();
        command.args(arguments);
        answer_to(command)
    }

    /// The limits that were asked for, and that it cannot enforce on this system.
    pub fn gaps(&self, settings: &Sandbox) -> Vec<String> {
        let mut gaps = Vec::new();
        if settings.memory_mib.is_some() && !self.can_limit_memory {
            gaps.push("memory".to_owned());
        }
        if settings.processes.is_some() && !self.can_limit_processes {
            gaps.push("the number of processes".to_owned());
        }
        gaps
    }
}

/// Some versions of `docker info` exit with 0 although the server is out of reach.
fn parse_info(answer: &str) -> io::Result<Value> {
    let info: Value = serde_json::from_str(answer)?;
    match list(&info["ServerErrors"]).first() {
        Some(error) => Err(complaint(text(error))),
        None => Ok(info),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn engine(info: &Value) -> Engine {
        Engine::described_by(info, "docker", PathBuf::new())
    }

    #[test]
    fn podman_is_known_by_its_answer_and_not_by_its_name() {
        let podman = engine(&json!({"host": {"security": {"rootless": true}}}));
        let docker = engine(&json!({"SecurityOptions": ["name=seccomp", "name=rootless"]}));

        assert!(podman.is_podman && podman.is_rootless);
        assert!(!docker.is_podman && docker.is_rootless);
    }

    #[test]
    fn a_limit_is_a_gap_only_if_it_was_asked_for_and_cannot_be_enforced() {
        let engine = engine(&json!({"host": {"cgroupControllers": ["pids"]}}));
        let both = Sandbox {
            memory_mib: Some(64),
            processes: Some(64),
            ..Sandbox::default()
        };

        assert_eq!(engine.gaps(&both), ["memory"]);
        assert!(engine.gaps(&Sandbox::default()).is_empty());
    }
}
