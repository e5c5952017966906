//! What a shell command does, as far as its words tell. Every agent has its own name for the tool.

use serde_json::Value;

use crate::domain::{Call, json};
use crate::gate::{base_name, simple_commands};

/// These look at files, move them about or lint them, whatever their arguments are called.
const RUNS_NO_CODE: &str = "[ awk black cat cd chmod cp diff echo eslint find git grep head ls \
    mkdir mv mypy nl open prettier printf pwd rg rm ruff sed sort tail tee test touch tsc wc which";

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
        let parts = simple_commands(&on_one_line(&line)).into_iter();
        let parts = parts.filter(|words| !words.is_empty());
        Some(Self {
            parts: parts.collect(),
            line,
        })
    }

    /// Each program's name, with its arguments.
    pub fn programs(&self) -> impl Iterator<Item = (&str, &[String])> {
        let parts = self.parts.iter().filter_map(|words| match &words[..] {
            [sudo, rest @ ..] if sudo == "sudo" => rest.split_first(),
            all => all.split_first(),
        });
        parts.map(|(program, arguments)| (base_name(program), arguments))
    }

    /// Any such command may have tested the work, for all that we know.
    pub fn runs_code(&self) -> bool {
        self.parts.is_empty() || self.programs_that_run_code().next().is_some()
    }

    pub fn looks_like_tests(&self) -> bool {
        let has_a_sign = |word: &str| SIGNS_OF_TESTS.iter().any(|sign| word.contains(sign));
        let mut programs = self.programs_that_run_code();
        programs
            .any(|(name, arguments)| has_a_sign(name) || arguments.iter().any(|it| has_a_sign(it)))
    }

    /// The same for two commands that differ only in what they do with the output.
    pub fn gist(&self) -> String {
        let words = self
            .programs_that_run_code()
            .flat_map(|(_, arguments)| arguments);
        let words = words.filter(|it| !it.starts_with('-') && !it.contains('>'));
        Vec::from_iter(words.map(String::as_str)).join(" ")
    }

    /// Whether it has git put other versions of the files in place.
    pub fn swaps_files(&self) -> bool {
        let swaps = |word: &String| {
            [
                "stash", "checkout", "switch", "pull", "merge", "rebase", "restore",
            ]
            .contains(&word.as_str())
        };
        self.programs()
            .any(|(name, arguments)| name == "git" && arguments.first().is_some_and(swaps))
    }

    fn programs_that_run_code(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.programs().filter(|(name, arguments)| {
            RUNS_NO_CODE.split(' ').all(|it| it != *name)
                || arguments.iter().any(|it| it == "-exec")
        })
    }

    /// Whether it is one of the usual ways to change a file from a shell.
    pub fn may_edit(&self) -> bool {
        self.programs().any(|(program, arguments)| {
            let is_in_place = arguments
                .iter()
                .any(|it| it.starts_with("-i") || it == "-pi");
            ["patch", "mv", "cp", "tee"].contains(&program)
                || (["sed", "perl"].contains(&program) && is_in_place)
                || arguments
                    .windows(2)
                    .any(|it| it[0].starts_with('>') && !it[1].starts_with("/dev/"))
        })
    }

    /// The files that it writes from their start, or removes.
    pub fn files_replaced(&self) -> Vec<&str> {
        let mut files = Vec::new();
        for (program, arguments) in self.programs() {
            let redirections = arguments.windows(2).filter(|pair| pair[0] == ">");
            files.extend(redirections.map(|pair| pair[1].as_str()));
            if program == "rm" || (program == "tee" && arguments.iter().all(|it| it != "-a")) {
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

/// A line's end parts two commands, unless it is in quotes or after a backslash.
fn on_one_line(command: &str) -> String {
    let (mut line, mut quote) = (String::new(), None);
    for letter in command.replace("\\\n", " ").chars() {
        match (letter, quote) {
            ('\n', None) => line += " ; ",
            ('\'' | '"', _) if !line.ends_with('\\') && quote.is_none_or(|it| it == letter) => {
                quote = quote.xor(Some(letter));
                line.push(letter);
            }
            _ => line.push(letter),
        }
    }
    line
}
