//! The simple commands that a command line comes to, once its scripts are written out.
//!
//! It reads shell scripts, the scripts of a `package.json` and the recipes of a `Makefile`, and
//! knows nothing of conditions or variables.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::scripts::{commands_in, scripts};
use super::words::base_name;

/// Scripts may call each other in a circle.
const MAX_DEPTH: usize = 4;

const PACKAGE_MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun"];

/// The words of each command, in the order in which they would run.
pub fn commands_run_by(lines: &str, folder: &Path) -> Vec<Vec<String>> {
    expand(lines, folder, MAX_DEPTH)
}

fn expand(lines: &str, folder: &Path, depth_left: usize) -> Vec<Vec<String>> {
    let mut folder = folder.to_owned();
    let mut expanded = Vec::new();
    for words in commands_in(&lines.replace("\\\n", " ")) {
        if let [program, target] = &words[..]
            && program == "cd"
        {
            folder.push(target);
        }
        match text_run_by(&words, &folder) {
            Some(text) if depth_left > 0 => expanded.extend(expand(&text, &folder, depth_left - 1)),
            _ if words.is_empty() => {}
            _ => expanded.push(words),
        }
    }
    expanded
}

fn text_run_by(words: &[String], folder: &Path) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let arguments = arguments.iter().map(String::as_str);
    let mut names = arguments.filter(|word| !word.starts_with('-') && *word != "run");
    match base_name(program) {
        "make" => recipe(names.next()?, folder),
        manager if PACKAGE_MANAGERS.contains(&manager) => package_script(names.next()?, folder),
        _ => shell_script(words, folder),
    }
}

fn shell_script(words: &[String], folder: &Path) -> Option<String> {
    let line = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    let mut scripts = scripts(&line, folder).into_iter();
    let script = scripts.find(|path| path.ends_with(".sh"))?;
    fs::read_to_string(folder.join(script)).ok()
}

/// With its `post` script, which runs only after it has passed.
fn package_script(name: &str, folder: &Path) -> Option<String> {
    let text = fs::read_to_string(folder.join("package.json")).ok()?;
    let package: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let script = package["scripts"][name].as_str()?;
    let post = package["scripts"][format!("post{name}")].as_str();
    Some(format!("{script}\n{}", post.unwrap_or_default()))
}

/// After a `make` of each of the target's prerequisites.
fn recipe(target: &str, folder: &Path) -> Option<String> {
    let text = fs::read_to_string(folder.join("Makefile")).ok()?;
    let mut lines = text.lines();
    let prerequisites = lines.find_map(|line| line.strip_prefix(target)?.strip_prefix(':'))?;

    let mut commands = Vec::new();
    for prerequisite in prerequisites.split_whitespace() {
        if prerequisite.starts_with('#') {
            break;
        }
        commands.push(format!("make {prerequisite}"));
    }
    for line in lines.take_while(|line| line.starts_with('\t')) {
        commands.push(line.trim_start_matches(['\t', '@', '-']).to_owned());
    }
    Some(commands.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programs_run_by(command: &str, files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let commands = commands_run_by(command, &folder.path().canonicalize().unwrap());
        commands.into_iter().map(|words| words[0].clone()).collect()
    }

    #[test]
    fn scripts_and_recipes_are_written_out_in_order() {
        let package = r#"{"scripts": {"test": "jest", "posttest": "eslint .", "docs": "jsdoc"}}"#;
        let makefile = "check: lint ## All.\n\t@pytest\n\nlint:\n\truff check\n";
        let files = [
            ("verify.sh", "#!/bin/sh\nmake check \\\n -s\nnpm run test\n"),
            ("Makefile", makefile),
            ("package.json", package),
        ];

        let programs = programs_run_by("./verify.sh && mypy", &files);

        assert_eq!(programs, ["ruff", "pytest", "jest", "eslint", "mypy"]);
    }

    #[test]
    fn a_script_that_calls_itself_comes_to_an_end() {
        assert_eq!(programs_run_by("sh a.sh", &[("a.sh", "sh a.sh")]), ["sh"]);
    }
}
