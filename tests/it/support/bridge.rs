// BRIDGE: use `Project::spinloop`, `Project::replay`, `Project::runs` and `Project::journal_of`.
#![allow(dead_code)]

use std::process::{Child, Stdio};

use serde_json::Value;

use super::{BINARY, Output, Project};

impl Project {
    pub fn json(&self, args: &[&str]) -> Value {
        Output::of(self.command(BINARY, args).arg("--json")).json()
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        let mut command = self.command(BINARY, args);
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn().unwrap()
    }

    pub fn journal(&self, run: &Value) -> String {
        self.journal_text(id(run))
    }

    pub fn journals(&self) -> String {
        let runs = std::fs::read_dir(self.path("../data/runs"));
        let runs = runs.into_iter().flatten().flatten();
        runs.filter_map(|run| std::fs::read_to_string(run.path().join("events.jsonl")).ok())
            .collect()
    }
}

pub fn id(result: &Value) -> &str {
    result["run"].as_str().unwrap()
}
