//! What a shell command does, as far as its words tell. Every agent has its own name for the tool.

use serde_json::Value;

use crate::domain::{Call, json};
use crate::gate::{base_name, simple_commands};

/// These only look at files or move them about, whatever their arguments are called.
const RUNS_NOTHING: [&str; 24] = [
    "cat", "cd", "cp", "echo", "find", "git", "grep", "head", "ls", "mkdir", "mv", "nl", "printf",
    "rg", "rm", "sed", "tail", "touch", "wc", "diff", "chmod", "open", "test", "[",
];

const SIGNS_OF_TESTS: [&str; 8] = [
    "test", "spec", "check", "verify", "jest", "mocha", "tox", "make",
];

/// A command line, without the text of its here-documents.
pub struct ShellCommand {
    pub line: String,
    /// The words of each simple command in it.
    parts: Vec<Vec<String>>,
}

impl ShellCommand {
    pub fn of(call: &Call) -> Option<Self> {
        let mut given = ["command", "cmd", "keystrokes"]
            .iter()
            .map(|it| &call.arguments[it]);
        let whole = match given.find(|it| !it.is_null())? {
            Value::String(line) => line.clone(),
            Value::Array(words) => match &words[..] {
                [_, flag, script] if json::text(flag).ends_with('c') => json::text(script).into(),
                _ => shlex::try_join(words.iter().map(json::text)).ok()?,
            },
            _ => return None,
        };
        let line = without_here_documents(&whole);
        let parts = line
            .lines()
            .flat_map(simple_commands)
            .filter(|it| !it.is_empty());
        Some(Self {
            parts: parts.collect(),
            line,
        })
    }

    /// Each program's name, with its arguments.
    pub fn programs(&self) -> impl Iterator<Item = (&str, &[String])> {
        let parts = self.parts.iter().filter_map(|words| words.split_first());
        parts.map(|(program, arguments)| (base_name(program), arguments))
    }

    /// It errs towards yes, since a test run that is missed would make a wrong finding.
    pub fn may_run_tests(&self) -> bool {
        let has_a_sign = |word: &str| SIGNS_OF_TESTS.iter().any(|sign| word.contains(sign));
        if self.parts.is_empty() {
            return has_a_sign(&self.line);
        }
        let mut programs = self
            .programs()
            .filter(|(name, _)| !RUNS_NOTHING.contains(name));
        programs
            .any(|(name, arguments)| has_a_sign(name) || arguments.iter().any(|it| has_a_sign(it)))
    }

    /// Whether it is one of the usual ways to change a file from a shell.
    pub fn may_edit(&self) -> bool {
        self.programs().any(|(program, arguments)| {
            let is_in_place = arguments
                .iter()
                .any(|it| it.starts_with("-i") || it == "-pi");
            ["patch", "mv", "cp", "rm", "tee"].contains(&program)
                || (["sed", "perl"].contains(&program) && is_in_place)
                || arguments
                    .windows(2)
                    .any(|it| it[0].starts_with('>') && !it[1].starts_with("/dev/"))
        })
    }

    /// The files that it redirects into from their start, or removes.
    pub fn files_replaced(&self) -> Vec<&str> {
        let mut files = Vec::new();
        for (program, arguments) in self.programs() {
            let redirections = arguments.windows(2).filter(|pair| pair[0] == ">");
            files.extend(redirections.map(|pair| pair[1].as_str()));
            if program == "rm" {
                files.extend(
                    arguments
                        .iter()
                        .map(String::as_str)
                        .filter(|it| !it.starts_with('-')),
                );
            }
        }
        files
    }
}

fn without_here_documents(command: &str) -> String {
    let mut kept = Vec::new();
    let mut lines = command.lines();
    while let Some(line) = lines.next() {
        kept.push(line);
        if let Some((_, after)) = line.split_once("<<")
            && let Some(word) = after.trim_start_matches('-').split_whitespace().next()
            && !word.starts_with('<')
        {
            let end = word.trim_matches(['\'', '"']);
            lines.find(|line| line.trim() == end);
        }
    }
    kept.join("\n")
}
