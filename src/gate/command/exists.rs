//! Refuses a command whose program is not there, which would be red whatever the model did.
//!
//! A wrong refusal would block a gate that works, so only what is surely missing is refused.

use std::path::Path;

use super::words::simple_commands;
use crate::domain::{Error, Result};
use crate::host::{JobKind, Launcher};

/// Words that a shell understands by itself.
const SHELL_WORDS: &[&str] = &[
    "if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "esac", "[", "[[",
    "test", "true", "false", "echo", "printf", "exit", "cd", "set", "unset", "export", "read",
    "trap", "wait", "ulimit", "umask", ":", "exec", "time",
];

/// Commands after which a missing program proves nothing: they may supply it, or test for it.
const OPAQUE_COMMANDS: &[&str] = &["source", ".", "eval", "case", "command", "type", "which"];

/// These begin an expansion, a group, another line or a here-document.
const OPAQUE_SYNTAX: [char; 6] = ['$', '`', '(', '{', '\n', '<'];

pub fn check_exists(command: &str, workdir: &Path, launcher: &Launcher) -> Result<()> {
    if command.trim().is_empty() {
        return Err(Error::input("a verify command is empty")
            .help("give --verify or --held-out a command, like \"pytest -q\""));
    }
    let Some(program) = missing_program(command, workdir, launcher) else {
        return Ok(());
    };
    let problem = format!("the verify command `{command}` cannot run: `{program}` was not found");
    let fix = if launcher.has_container() {
        "install it with --setup or in the image, or correct the name"
    } else {
        "install it, activate its environment, or correct the name"
    };
    Err(Error::input(problem).help(fix))
}

fn missing_program(command: &str, workdir: &Path, launcher: &Launcher) -> Option<String> {
    // Past such syntax, or a change of PATH, only the shell knows what runs.
    let plain_start = command.split(OPAQUE_SYNTAX).next()?;
    let mut words = plain_start.split([' ', '\t', ';', '&', '|']);
    if words.any(|word| word.starts_with("PATH=")) {
        return None;
    }
    for (position, words) in simple_commands(plain_start).iter().enumerate() {
        let Some(program) = program_of(words) else {
            continue;
        };
        if OPAQUE_COMMANDS.contains(&program) {
            return None;
        }
        let may_exist = if program.contains('/') {
            // An earlier command may build it or change the folder, and the shell expands `~`.
            position > 0 || program.starts_with('~') || workdir.join(program).exists()
        } else {
            SHELL_WORDS.contains(&program)
                || launcher.find_program(JobKind::Gate, program).is_some()
        };
        if !may_exist {
            return Some(program.to_owned());
        }
    }
    None
}

/// `None` for a command that begins with a redirection.
fn program_of(words: &[String]) -> Option<&str> {
    let first = words.iter().find(|word| *word != "!")?;
    // An operator without space around it is still part of the word, as in `ls>/dev/null`.
    let program = first.split(['|', '&', ';', '>']).next()?;
    let is_file_descriptor = program.parse::<u8>().is_ok();
    if program.is_empty() || is_file_descriptor {
        return None;
    }
    Some(program)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Spec;
    use crate::host::Dirs;

    fn missing(command: &str) -> Option<String> {
        let launcher = Launcher::new(&Spec::default(), &Dirs::at("/nowhere".into()).unwrap());
        missing_program(command, Path::new("/"), &launcher)
    }

    #[test]
    fn a_program_that_is_surely_missing_is_named() {
        assert_eq!(missing("no-such-tool -q").unwrap(), "no-such-tool");
        assert_eq!(missing("cd x && no-such-tool").unwrap(), "no-such-tool");
        assert_eq!(missing("./no-such.sh").unwrap(), "./no-such.sh");
    }

    #[test]
    fn only_a_change_of_the_path_itself_can_supply_a_program() {
        assert_eq!(missing("true;PATH=bin no-such-tool"), None);
        assert!(missing("PYTHONPATH=. no-such-tool").is_some());
    }

    #[test]
    fn an_operator_without_space_is_no_part_of_a_name() {
        for command in [
            "true|cat",
            "true&&true",
            "true;true",
            "ls>/dev/null",
            "2>&1 ls",
        ] {
            assert_eq!(missing(command), None, "{command}");
        }
    }

    #[test]
    fn what_only_the_shell_can_know_is_let_through() {
        assert_eq!(missing("! grep -q 'a | b' f; test $(cat n) = 3"), None);
        assert_eq!(missing(". v/activate && no-such-tool"), None);
    }
}
