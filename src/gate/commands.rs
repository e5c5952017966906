//! What can be told about a gate's command without running it.

use std::path::{Path, PathBuf};

use crate::domain::{Error, Result};
use crate::host;

const SHELL_WORDS: [&str; 34] = [
    "if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "case", "esac", "[",
    "[[", "test", "true", "false", "echo", "printf", "exit", "cd", "set", "unset", "export",
    "eval", "read", "command", "type", "trap", "wait", "ulimit", "umask", "source", ".",
];
/// Words that come before the program that really runs.
const WRAPPERS: [&str; 11] = [
    "!", "env", "exec", "time", "timeout", "nice", "uv", "poetry", "run", "npx", "pipenv",
];
const INTERPRETERS: [&str; 12] = [
    "sh", "bash", "dash", "zsh", "python", "node", "ruby", "perl", "php", "tsx", "source", ".",
];

/// The words of each simple command, without its variable assignments.
fn simple_commands(command: &str) -> Vec<Vec<String>> {
    let mut commands = vec![Vec::new()];
    for word in shlex::split(command).unwrap_or_default() {
        let (bare, last) = (word.trim_end_matches(';'), commands.len() - 1);
        let separates = ["&&", "||", "|", ""].contains(&bare);
        let assigns = commands[last].is_empty() && bare.contains('=');
        if !separates && !assigns {
            commands[last].push(bare.to_owned());
        }
        if separates && !word.is_empty() || bare.len() < word.len() {
            commands.push(Vec::new());
        }
    }
    commands
}

/// Refuses a command whose program is not there, which would be red whatever the model did.
pub fn check_exists(command: &str, workdir: &Path, bin_dir: Option<&Path>) -> Result<()> {
    if command.trim().is_empty() {
        return Err(Error::input("a verify command is empty")
            .help("give --verify a command, like \"pytest -q\""));
    }
    // Past an expansion or a change of PATH, only the shell knows what runs.
    let plain = command
        .split(['$', '`', '(', '{', '\n', '<'])
        .next()
        .filter(|plain| !plain.contains("PATH="));
    for (at, words) in simple_commands(plain.unwrap_or_default())
        .iter()
        .enumerate()
    {
        let word = words
            .iter()
            .find(|word| *word != "!")
            .and_then(|word| word.split(['|', '&', ';', '>']).next());
        let Some(program) = word.filter(|word| word.parse::<u8>().is_err() && !word.is_empty())
        else {
            continue;
        };
        if ["source", ".", "eval", "case", "command", "type", "which"].contains(&program) {
            break;
        }
        let found = match program.contains('/') {
            // An earlier part may build it, or change the folder.
            true => at > 0 || program.starts_with('~') || workdir.join(program).exists(),
            false => {
                [":", "exec", "time"].contains(&program)
                    || SHELL_WORDS.contains(&program)
                    || host::find_program(program, bin_dir).is_some()
            }
        };
        if !found {
            return Err(Error::input(format!(
                "the verify command `{command}` cannot run: `{program}` was not found"
            ))
            .help("install it, activate its environment, or correct the name"));
        }
    }
    Ok(())
}

/// Whether the command, or its script, plainly runs a Python test runner with its output in view.
/// Python code can end the process with status 0, and then only the missing summary shows it.
pub fn must_report(command: &str, workdir: &Path) -> bool {
    let is_runner = |words: &Vec<String>| {
        let names: Vec<_> = words
            .iter()
            .map(|word| word.rsplit('/').next().unwrap_or(word))
            .collect();
        matches!(
            names[..],
            ["pytest", ..] | [_, "-m", "pytest" | "unittest", ..] | [_, "run", "pytest", ..]
        )
    };
    let in_view = |line: &&str| {
        !line.contains(['>', '|', '$', '`'])
            && !line.starts_with([' ', '\t'])
            && !line.contains("--no-summary")
    };
    let own = scripts(command, workdir)
        .into_iter()
        .filter(|script| script.ends_with(".sh") && in_view(&command));
    let texts: Vec<_> = own
        .filter_map(|script| std::fs::read_to_string(workdir.join(script)).ok())
        .chain([command.to_owned()])
        .collect();
    texts
        .iter()
        .flat_map(|text| text.lines())
        .filter(in_view)
        .flat_map(simple_commands)
        .any(|words| is_runner(&words))
}

/// The files that a command runs as programs. A file that it merely examines is not among them.
pub fn scripts(command: &str, workdir: &Path) -> Vec<String> {
    let (mut folder, mut found) = (workdir.to_owned(), Vec::<PathBuf>::new());
    for words in command.lines().flat_map(simple_commands) {
        let is_wrapper = |word: &&String| {
            WRAPPERS.contains(&word.as_str())
                || word.contains('=')
                || word.starts_with(char::is_numeric)
        };
        let mut words = words.iter().skip_while(is_wrapper).map(String::as_str);
        let Some(program) = words.next() else {
            continue;
        };
        let name = program.rsplit('/').next().unwrap_or(program);
        let family = if name == "." {
            name
        } else {
            name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
        };
        match family {
            "cd" => folder.push(words.next().unwrap_or_default()),
            "make" => {
                found.extend(["Makefile", "makefile", "GNUmakefile"].map(|file| folder.join(file)))
            }
            "just" => found.extend(["justfile", "Justfile"].map(|file| folder.join(file))),
            _ if INTERPRETERS.contains(&family) => {
                match words.find(|word| ["-c", "-m"].contains(word) || !word.starts_with('-')) {
                    Some("-m") => found.extend(
                        words
                            .next()
                            .map(|module| folder.join(module.replace('.', "/") + ".py")),
                    ),
                    Some("-c") => found.extend(
                        scripts(words.next().unwrap_or_default(), &folder)
                            .iter()
                            .map(|file| folder.join(file)),
                    ),
                    script => found.extend(script.map(|script| folder.join(script))),
                }
            }
            _ if program.contains('/') => found.push(folder.join(program)),
            _ => {}
        }
    }
    let inside = |file: &PathBuf| {
        let real = file
            .canonicalize()
            .unwrap_or_else(|_| file.components().collect());
        Some(real.strip_prefix(workdir).ok()?.to_str()?.to_owned())
    };
    found.iter().filter_map(inside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_runs_is_told_from_a_file_that_is_examined() {
        let scripts = |command| scripts(command, Path::new("/no/such"));
        assert_eq!(
            scripts("CI=1 timeout 60 ./verify.sh out.txt | tail"),
            ["verify.sh"]
        );
        assert_eq!(
            scripts("cd web && python3.11 -u check.py app.py; bash -c 'sh b.sh'"),
            ["web/check.py", "web/b.sh"]
        );
        assert!(scripts("grep -q hello a.txt && ruff check calc.py").is_empty());
    }

    #[test]
    fn only_a_program_that_is_surely_missing_is_refused() {
        let refused = |command| check_exists(command, Path::new("/"), None).is_err();
        assert!(
            refused("no-such-tool -q")
                && refused("cd x && no-such-tool")
                && refused("./no-such.sh")
        );
        assert!(
            [
                "true|cat",
                "true&&true",
                "true;true",
                "ls>/dev/null",
                "2>&1 ls"
            ]
            .iter()
            .all(|command| !refused(command))
        );
        assert!(
            !refused("! grep -q 'a | b' f; test $(cat n) = 3")
                && !refused(". v/activate && no-such-tool")
        );
    }
}
