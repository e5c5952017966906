//! The files that a command runs as programs, which the model must therefore not change.
//!
//! A file that the command merely examines is the work itself, and must not be among them.

use std::path::{Path, PathBuf};

use super::words::{base_name, simple_commands};

/// Words that come before the program that really runs.
const WRAPPERS: &[&str] = &[
    "!", "env", "exec", "time", "timeout", "nice", "uv", "poetry", "run", "npx", "pipenv",
];

/// Programs that run the first file that they are given.
const INTERPRETERS: &[&str] = &[
    "sh", "bash", "dash", "zsh", "python", "node", "ruby", "perl", "php", "tsx", "source", ".",
];

const MAKEFILES: &[&str] = &["Makefile", "makefile", "GNUmakefile"];
const JUSTFILES: &[&str] = &["justfile", "Justfile"];

/// The scripts inside the workdir, as paths from it. They need not exist.
pub fn scripts(command: &str, workdir: &Path) -> Vec<String> {
    let mut folder = workdir.to_owned();
    let mut found = Vec::new();
    for words in command.lines().flat_map(simple_commands) {
        let words: Vec<&str> = words
            .iter()
            .map(String::as_str)
            .skip_while(|word| is_wrapping(word))
            .collect();
        let Some((program, arguments)) = words.split_first() else {
            continue;
        };
        if family_of(program) == "cd" {
            folder.extend(arguments.first());
            continue;
        }
        for script in scripts_of(program, arguments, &folder) {
            found.extend(path_within(workdir, &folder.join(script)));
        }
    }
    found
}

/// A wrapper, or one of a wrapper's arguments, as in `env CI=1` and `timeout 60`.
fn is_wrapping(word: &str) -> bool {
    WRAPPERS.contains(&word) || word.contains('=') || word.starts_with(char::is_numeric)
}

/// A program's name without its version, so `python` for `/usr/bin/python3.11`.
fn family_of(program: &str) -> &str {
    match base_name(program) {
        "." => ".",
        name => name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.'),
    }
}

/// What one simple command runs, as paths from `folder`.
fn scripts_of(program: &str, arguments: &[&str], folder: &Path) -> Vec<String> {
    let files: &[&str] = match family_of(program) {
        "make" => MAKEFILES,
        "just" => JUSTFILES,
        family if INTERPRETERS.contains(&family) => return interpreted(arguments, folder),
        _ if program.contains('/') => &[program],
        _ => &[],
    };
    files.iter().map(ToString::to_string).collect()
}

fn interpreted(arguments: &[&str], folder: &Path) -> Vec<String> {
    match arguments {
        [] | ["-m" | "-c"] => Vec::new(),
        ["-m", module, ..] => vec![format!("{}.py", module.replace('.', "/"))],
        ["-c", command, ..] => scripts(command, folder),
        [flag, rest @ ..] if flag.starts_with('-') => interpreted(rest, folder),
        [script, ..] => vec![script.to_string()],
    }
}

fn path_within(workdir: &Path, file: &Path) -> Option<String> {
    // A file that does not exist has no real path, but can still lose its `./`.
    let real: PathBuf = file
        .canonicalize()
        .unwrap_or_else(|_| file.components().collect());
    let within = real.strip_prefix(workdir).ok()?;
    Some(within.to_str()?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scripts_in(command: &str) -> Vec<String> {
        scripts(command, Path::new("/no/such"))
    }

    #[test]
    fn a_script_is_found_behind_its_wrappers() {
        let scripts = scripts_in("CI=1 timeout 60 ./verify.sh out.txt | tail");

        assert_eq!(scripts, ["verify.sh"]);
    }

    #[test]
    fn an_interpreted_script_is_found_in_the_folder_that_the_command_moved_to() {
        let scripts = scripts_in("cd web && python3.11 -u check.py app.py; bash -c 'sh b.sh'");

        assert_eq!(scripts, ["web/check.py", "web/b.sh"]);
    }

    #[test]
    fn a_file_that_is_only_examined_is_no_script() {
        assert!(scripts_in("grep -q hello a.txt && ruff check calc.py").is_empty());
    }
}
