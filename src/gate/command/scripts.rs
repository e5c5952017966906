//! The files that a command runs as programs, which the model must therefore not change.
//!
//! A file that the command merely examines is the work itself, and must not be among them.

use std::path::{Path, PathBuf};

use super::words::{base_name, simple_commands};

/// Words that come before the program that really runs.
const WRAPPERS: &[&str] = &[
    "!",
    "env",
    "exec",
    "time",
    "timeout",
    "nice",
    "uv",
    "poetry",
    "run",
    "npx",
    "pipenv",
    "cross-env",
    "c8",
    "nyc",
];

/// Programs that run the first file that they are given.
const INTERPRETERS: &[&str] = &[
    "sh",
    "bash",
    "dash",
    "zsh",
    "python",
    "node",
    "ruby",
    "perl",
    "php",
    "tsx",
    "source",
    ".",
    "ts-node",
    "babel-node",
];

/// Test runners, with the options by which each is given its settings, or code to load first.
const RUNNERS: &[(&str, &[&str])] = &[
    ("pytest", &["-c", "--config-file"]),
    ("jest", &["-c", "--config"]),
    ("vitest", &["-c", "--config"]),
    ("ava", &["--config"]),
    ("jasmine", &["--config"]),
    ("mocha", &["--config", "-r", "--require", "--file"]),
    ("node", &["-r", "--require", "--import"]),
];

/// Runners whose arguments are test files, whatever those are called.
const RUNNERS_OF_FILES: &[&str] = &["mocha", "ava", "tap", "tape", "jasmine"];

const MAKEFILES: &[&str] = &["Makefile", "makefile", "GNUmakefile"];
const JUSTFILES: &[&str] = &["justfile", "Justfile"];

/// The scripts inside the workdir, as paths from it. They need not exist.
pub fn scripts(command: &str, workdir: &Path) -> Vec<String> {
    scripts_from(command, workdir, workdir)
}

/// Like [`scripts`], for a command that starts in `folder`.
pub fn scripts_from(command: &str, folder: &Path, workdir: &Path) -> Vec<String> {
    paths_in(command, folder, workdir, scripts_of)
}

/// The files or globs that the command hands to a JavaScript runner as its tests.
pub fn tests_named_by(command: &str, folder: &Path, workdir: &Path) -> Vec<String> {
    paths_in(command, folder, workdir, |program, arguments, _| {
        let runs_files = RUNNERS_OF_FILES.contains(&family_of(program));
        if !runs_files && !arguments.contains(&"--test") {
            return Vec::new();
        }
        let mut tests = Vec::new();
        let mut previous = "";
        for argument in arguments {
            // What follows an option may be its value, such as the source to watch.
            let may_be_a_value = previous.starts_with('-') && previous != "--test";
            if !may_be_a_value && !argument.starts_with('-') && argument.contains('.') {
                tests.push(argument.to_string());
            }
            previous = argument;
        }
        tests
    })
}

/// The words of each simple command in some lines. Scripts often have no space around `&&`.
pub fn commands_in(lines: &str) -> Vec<Vec<String>> {
    let spaced = lines.replace("&&", " && ").replace("||", " || ");
    spaced.lines().flat_map(simple_commands).collect()
}

/// Follows `cd`, and gathers the paths that `find` sees in each program and its arguments.
fn paths_in(
    command: &str,
    folder: &Path,
    workdir: &Path,
    find: impl Fn(&str, &[&str], &Path) -> Vec<String>,
) -> Vec<String> {
    let mut folder = folder.to_owned();
    let mut found = Vec::new();
    for words in commands_in(command) {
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
        for path in find(program, arguments, &folder) {
            found.extend(path_within(workdir, &folder.join(path)));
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
    let family = family_of(program);
    let mut found = settings_given_to(family, arguments);
    let files: &[&str] = match family {
        "make" => MAKEFILES,
        "just" => JUSTFILES,
        "nox" => &["noxfile.py"],
        _ if INTERPRETERS.contains(&family) => {
            found.extend(interpreted(arguments, folder));
            &[]
        }
        _ if program.contains('/') => &[program],
        _ => &[],
    };
    found.extend(files.iter().map(ToString::to_string));
    found
}

fn interpreted(arguments: &[&str], folder: &Path) -> Vec<String> {
    match arguments {
        [] | ["-m" | "-c"] | ["--test" | "--run" | "--check", ..] => Vec::new(),
        ["-m", module, rest @ ..] => {
            let mut found = settings_given_to(module, rest);
            found.push(format!("{}.py", module.replace('.', "/")));
            found
        }
        ["-c", command, ..] => scripts(command, folder),
        ["-r" | "--require" | "--import" | "--loader", _, rest @ ..] => interpreted(rest, folder),
        [flag, rest @ ..] if flag.starts_with('-') => interpreted(rest, folder),
        [script, ..] => vec![script.to_string()],
    }
}

fn settings_given_to(runner: &str, arguments: &[&str]) -> Vec<String> {
    let Some((_, options)) = RUNNERS.iter().find(|(name, _)| *name == runner) else {
        return Vec::new();
    };
    let mut files = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let (option, value) = match argument.split_once('=') {
            Some((option, value)) => (option, Some(value)),
            None => (*argument, arguments.get(index + 1).copied()),
        };
        if options.contains(&option) {
            files.extend(value.map(String::from));
        }
    }
    files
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
    fn the_settings_that_a_runner_is_given_count_as_scripts() {
        let scripts = scripts_in("npx jest --config=ci.json&&node -r ./setup.js check.js a.js");

        assert_eq!(scripts, ["ci.json", "setup.js", "check.js"]);
    }

    #[test]
    fn a_runner_s_arguments_are_tests_but_its_options_values_are_not() {
        let workdir = Path::new("/no/such");
        let command = "mocha --watch-files calc.js 'checks/*.js' && node --test a.js b.js";

        let tests = tests_named_by(command, &workdir.join("web"), workdir);

        assert_eq!(tests, ["web/checks/*.js", "web/a.js", "web/b.js"]);
    }

    #[test]
    fn a_file_that_is_only_examined_is_no_script() {
        assert!(scripts_in("grep -q hello a.txt && ruff check calc.py").is_empty());
        assert!(scripts_in("node --check index.js").is_empty());
    }
}
