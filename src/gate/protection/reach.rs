//! What the gate's commands reach: the scripts and files that they run, and the tools they name.
//!
//! It is read from the person's versions of the files, so the model cannot move its bounds.

use std::collections::BTreeSet;
use std::path::Path;

use globset::GlobSet;
use serde_json::Value;

use super::manifest::Manifest;
use super::package_scripts::{called_by, reached};
use super::project::Project;
use super::rules::{Rule, folder, is_in};
use super::saved::Saved;
use crate::domain::Result;
use crate::gate::command::{scripts, scripts_from, tests_named_by};
use crate::gate::globs::{globs, without_anchor};

/// These run other tools, as their own settings say.
const TASK_RUNNERS: &[&str] = &["tox", "nox", "hatch", "poe", "pdm", "pre-commit"];

/// The keys of a `package.json` that name code which a runner loads before the tests.
const SETUP_KEYS: &[&str] = &[
    "/jest/setupFiles",
    "/jest/setupFilesAfterEnv",
    "/jest/globalSetup",
    "/mocha/require",
    "/mocha/file",
    "/ava/require",
];

/// A script may run the work itself, as in `node src/cli.js | diff - expected`.
const SOURCE_FOLDERS: &[&str] = &["src", "lib"];

#[derive(Default)]
pub struct Reach {
    /// The files that run as programs, or that a runner is given as its settings.
    scripts: BTreeSet<String>,
    test_patterns: Vec<String>,
    tests: GlobSet,
    /// The words that may name a script of a `package.json`.
    called: BTreeSet<String>,
    /// Every word of the commands, and of the scripts that they run.
    words: BTreeSet<String>,
}

impl Reach {
    /// As far as the commands themselves show it.
    pub fn of_commands(commands: &[String], workdir: &Path) -> Self {
        let mut reach = Self::default();
        for command in commands {
            reach.scripts.extend(scripts(command, workdir));
            reach.add_command(command, workdir, workdir);
        }
        reach.compile_tests();
        reach
    }

    /// Goes on into the gate's scripts, and the scripts of each `package.json`.
    pub fn follow(&mut self, workdir: &Path, project: &impl Project) -> Result<()> {
        let paths = project.paths();
        for script in self.scripts.clone() {
            // The files that such a script runs may be the work itself, so they stay free.
            if let Some(text) = original_text(project, &script)? {
                self.add_words(&text);
                for line in text.lines() {
                    self.called
                        .extend(called_by(line.trim_start_matches(['\t', '@'])));
                }
            }
        }

        let mut manifests: Vec<&str> = paths
            .into_iter()
            .filter(|path| Manifest::at(path) == Some(Manifest::Package))
            .collect();
        // The scripts at the top of a workspace call those of its packages.
        manifests.sort_by_key(|path| path.len());
        for path in manifests {
            let text = original_text(project, path)?.unwrap_or_default();
            if let Some(package) = Manifest::Package.parse(&text) {
                self.add_package(&package, folder(path), workdir);
            }
        }
        self.compile_tests();
        Ok(())
    }

    fn add_package(&mut self, package: &Value, folder: &str, workdir: &Path) {
        let start = workdir.join(folder);
        let mut files = Vec::new();
        for name in reached(package, &self.called) {
            if let Some(command) = package["scripts"][&name].as_str() {
                files.extend(scripts_from(command, &start, workdir));
                self.add_command(command, &start, workdir);
            }
        }
        let in_folder = |file: &str| {
            let file = without_anchor(file.trim_start_matches("<rootDir>"));
            format!("{folder}{file}")
        };
        for setting in SETUP_KEYS.iter().filter_map(|key| package.pointer(key)) {
            files.extend(strings_in(setting).into_iter().map(in_folder));
        }

        let mut entry_points = vec![in_folder("index.js")];
        for key in ["main", "bin", "exports"] {
            entry_points.extend(strings_in(&package[key]).into_iter().map(in_folder));
        }
        for file in files {
            // Node finds `check.js` by the name `check`.
            for file in [format!("{file}.js"), file] {
                let within = file.strip_prefix(folder).unwrap_or(&file);
                if !entry_points.contains(&file) && !is_in(within, SOURCE_FOLDERS) {
                    self.scripts.insert(file);
                }
            }
        }
    }

    fn add_command(&mut self, command: &str, folder: &Path, workdir: &Path) {
        self.add_words(command);
        self.called.extend(called_by(command));
        for test in tests_named_by(command, folder, workdir) {
            self.test_patterns.push(format!("/{test}"));
        }
    }

    fn add_words(&mut self, text: &str) {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        self.words.extend(words.map(String::from));
    }

    fn compile_tests(&mut self) {
        // An argument need not be a glob that we can read.
        self.test_patterns
            .retain(|pattern| globs(std::slice::from_ref(pattern)).is_ok());
        self.tests = globs(&self.test_patterns).unwrap_or_default();
    }

    pub fn scripts(&self) -> impl Iterator<Item = &String> {
        self.scripts.iter()
    }

    pub fn rule_for(&self, path: &str) -> Option<Rule> {
        if self.scripts.contains(path) {
            return Some(Rule::Settings);
        }
        self.tests.is_match(path).then_some(Rule::Test)
    }

    /// The names of the scripts in this `package.json` that are protected.
    pub fn scripts_of(&self, package: &Value) -> BTreeSet<String> {
        let test = BTreeSet::from(["test".to_owned()]);
        let mut scripts = reached(package, &self.called);
        // The gate may get to the package by a way that we cannot follow.
        if !scripts.iter().any(|it| package["scripts"][it].is_string()) {
            scripts.extend(reached(package, &test));
        }
        scripts.extend(test);
        scripts
    }

    pub fn may_run(&self, tool: &str) -> bool {
        if TASK_RUNNERS.contains(&tool) {
            return self.words.contains(tool);
        }
        let mut runners = TASK_RUNNERS.iter();
        self.words.contains(tool) || runners.any(|runner| self.words.contains(*runner))
    }

    pub fn may_measure_coverage(&self) -> bool {
        self.may_run("coverage") || self.words.contains("--cov")
    }
}

fn original_text(project: &impl Project, path: &str) -> Result<Option<String>> {
    let bytes = project.original(path)?;
    Ok(bytes.and_then(|bytes| Some(Saved::read(&bytes)?.text)))
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(string) => vec![string],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
