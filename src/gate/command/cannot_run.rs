//! Tells from a command's first run that it never got as far as checking anything.
//!
//! Such a gate stays red whatever the model does to the code. But what is missing may be the very
//! thing that the goal asks for, so a script or module of the project's own is never blamed, and
//! neither is anything that a test printed.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::words::{base_name, simple_commands};
use crate::domain::text;
use crate::gate::readers;

/// A program that gives up at the start says little. Longer output comes from real work.
const MAX_OUTPUT_BYTES: usize = 8 * 1024;

const MAX_NAME_CHARS: usize = 80;

const IN_ITS_FOLDER: &str = "start in the project's folder, or `cd` to it in the command";

/// Programs that check a project, and that no goal is likely to ask for.
const TOOLS: &[&str] = &[
    "ava", "biome", "black", "bun", "bundle", "c8", "cargo", "cmake", "coverage", "ctest",
    "dotnet", "eslint", "flake8", "go", "gradle", "jest", "make", "mocha", "mvn", "mypy", "node",
    "nox", "npm", "npx", "nyc", "phpunit", "pnpm", "poetry", "prettier", "pylint", "pyright",
    "pytest", "python", "python3", "rspec", "ruff", "tox", "tsc", "uv", "vitest", "yarn",
];

#[derive(Clone, Copy)]
enum Fault {
    NoProgram,
    NotExecutable,
    NoPythonModule,
    NoManifest,
    NoGoModule,
    NoScript,
    PlaceholderScript,
    NoMakeTarget,
    NoCargoCommand,
    NoFolder,
    UnknownOption,
}

/// The lines with which shells and tools give up. The first group is what they miss.
const COMPLAINTS: &[(Fault, &str)] = &[
    (
        Fault::NoProgram,
        r"^\S*sh: (?:(?:line )?\d+: )?(?:exec: )?(\S+): (?:command )?not found$",
    ),
    (
        Fault::NoProgram,
        r"^\S*sh: (?:line \d+: )?(\S+/\S+): No such file or directory$",
    ),
    (
        Fault::NoProgram,
        r"^make(?:\[\d+\])?: (\S+): (?:No such file or directory|Command not found)",
    ),
    (Fault::NoProgram, r"^error: Failed to spawn: `?([^\s`]+)"),
    (Fault::NoProgram, r"^(?:Command|command) not found: (\S+)$"),
    (
        Fault::NotExecutable,
        r"^\S*sh: (?:(?:line )?\d+: )?(\S+): Permission denied$",
    ),
    (
        Fault::NoPythonModule,
        r"^\S*[Pp]ython[\d.]*: No module named (\w+)$",
    ),
    (
        Fault::NoManifest,
        r"^error: could not find `(Cargo\.toml)` in ",
    ),
    (
        Fault::NoManifest,
        r"^npm .* Could not read (package\.json): Error: ENOENT",
    ),
    (
        Fault::NoManifest,
        r"^\W*ERR_PNPM_NO_\w+\W+No (package\.json)",
    ),
    (
        Fault::NoManifest,
        r"^error Couldn't find a (package\.json) file",
    ),
    (
        Fault::NoManifest,
        r"^Poetry could not find a (pyproject\.toml) file",
    ),
    (
        Fault::NoManifest,
        r"^\[ERROR\] The goal .* but there is no (POM) in this directory",
    ),
    (
        Fault::NoManifest,
        r"^make: \*\*\* No targets specified and no (makefile) found",
    ),
    (
        Fault::NoGoModule,
        r"^pattern (\S+): directory prefix \S+ does not contain main module",
    ),
    (
        Fault::NoScript,
        r#"^\W*(?:npm \S+|ERR_PNPM_NO_SCRIPT)\W+Missing script: "?([^\s"]+)"#,
    ),
    (
        Fault::NoScript,
        r#"^error (?:Command|Script) "(\S+)" not found"#,
    ),
    (
        Fault::NoScript,
        r#"^note: a package\.json script "(\S+)" was not found"#,
    ),
    (Fault::PlaceholderScript, r"^Error: no (test) specified$"),
    (
        Fault::NoMakeTarget,
        r"^make: \*\*\* No rule to make target [`'](\S+)'\.",
    ),
    (Fault::NoCargoCommand, r"^error: no such command: `(\S+)`"),
    (Fault::NoFolder, r"^\S*sh: \d+: cd: can't cd to (.+)"),
    (
        Fault::NoFolder,
        r"^\S*sh: (?:line \d+: )?cd: (.+): No such file or directory$",
    ),
    (
        Fault::UnknownOption,
        r"^(?:.*pytest|__main__\.py): error: unrecognized arguments: (\S+)",
    ),
    (Fault::UnknownOption, r"^\S*node: bad option: (\S+)"),
];

static COMPILED: LazyLock<Vec<(Fault, Regex)>> = LazyLock::new(|| {
    let compiled = |pattern| Regex::new(pattern).expect("the pattern is a constant, and tested");
    let complaints = COMPLAINTS.iter();
    complaints
        .map(|(fault, pattern)| (*fault, compiled(pattern)))
        .collect()
});

/// One sentence with the cause and the fix, or `None` if the command may have failed honestly.
///
/// `exit_code` is `None` for a command that was killed.
pub fn cannot_run(
    command: &str,
    exit_code: Option<i32>,
    plain_output: &str,
    workdir: &Path,
) -> Option<String> {
    let exit_code = exit_code?;
    if exit_code == 0 || plain_output.len() > MAX_OUTPUT_BYTES {
        return None;
    }
    let run = FirstRun {
        words: simple_commands(command).concat(),
        exit_code,
        workdir,
    };
    let has_run_tests = readers::read(plain_output).is_some_and(|reading| {
        reading.is_of_tests() && reading.ran().is_some_and(|tests| tests > 0)
    });
    if has_run_tests {
        return None;
    }
    for line in plain_output.lines() {
        for (fault, complaint) in COMPILED.iter() {
            if let Some(found) = complaint.captures(line)
                && let Some(cause) = run.explain(*fault, &text::headline(&found[1], MAX_NAME_CHARS))
            {
                let command = text::headline(command, MAX_NAME_CHARS);
                return Some(format!("`{command}` cannot run: {cause}"));
            }
        }
    }
    None
}

struct FirstRun<'a> {
    words: Vec<String>,
    exit_code: i32,
    workdir: &'a Path,
}

impl FirstRun<'_> {
    /// `None` if it may be the model's job to supply what is `missing`.
    fn explain(&self, fault: Fault, missing: &str) -> Option<String> {
        let cause = match fault {
            Fault::NoProgram => return self.explain_program(missing),
            Fault::NotExecutable if self.exit_code == 126 => {
                format!("`{missing}` may not be executed; run `chmod +x` on it")
            }
            Fault::NoPythonModule if TOOLS.contains(&missing) => format!(
                "this Python has no `{missing}`; install it, or use the Python of the project's \
                 environment"
            ),
            Fault::NotExecutable | Fault::NoPythonModule => return None,
            Fault::NoManifest => format!("there is no {missing} here; {IN_ITS_FOLDER}"),
            Fault::NoGoModule => format!("there is no go.mod here; {IN_ITS_FOLDER}"),
            Fault::NoScript => {
                format!("package.json has no `{missing}` script; add it, or name one that it has")
            }
            Fault::PlaceholderScript => {
                "the `test` script in package.json is npm's placeholder; put the runner there"
                    .into()
            }
            Fault::NoMakeTarget if self.is_named(missing) => format!(
                "no Makefile here has a `{missing}` target; add it, or name one that there is"
            ),
            Fault::NoMakeTarget => return None,
            Fault::NoCargoCommand => {
                format!("cargo has no `{missing}` command; install it, or correct the name")
            }
            Fault::NoFolder if self.is_named(missing) => {
                format!("there is no folder `{missing}`; give its path from the workdir")
            }
            Fault::NoFolder => return None,
            Fault::UnknownOption => format!(
                "the runner does not know `{missing}`; correct it, or install the plugin or the \
                 version that has it"
            ),
        };
        Some(cause)
    }

    fn explain_program(&self, program: &str) -> Option<String> {
        if program.contains('/') && self.workdir.join(program).is_file() {
            return Some(format!(
                "the interpreter on the first line of `{program}` was not found; correct that \
                 line, and save the file without Windows line ends"
            ));
        }
        let is_tool = TOOLS.contains(&base_name(program));
        if program.contains('/') && !is_tool {
            return None;
        }
        if let Some(manager) = self.manager_with_nothing_installed() {
            return Some(format!(
                "`{program}` was not found, and there is no node_modules; run `{manager} install`"
            ));
        }
        // A script of checks can go on after a program that the goal is to install is not found.
        let is_why_it_failed = is_tool || self.is_named(program) || self.exit_code == 127;
        is_why_it_failed
            .then(|| format!("`{program}` was not found; install it, or activate its environment"))
    }

    fn manager_with_nothing_installed(&self) -> Option<&'static str> {
        let mut folder = self.workdir.to_owned();
        for pair in self.words.windows(2) {
            if pair[0] == "cd" {
                folder.push(&pair[1]);
            }
        }
        if !folder.join("package.json").exists() || folder.join("node_modules").exists() {
            return None;
        }
        let mut managers = ["npm", "pnpm", "yarn", "bun"].into_iter();
        managers.find(|manager| self.is_named(manager))
    }

    fn is_named(&self, name: &str) -> bool {
        self.words.iter().any(|word| word == name)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// What is said of a run whose real output is in `tests/fixtures/cannot-run`.
    fn said(sample: &str, command: &str, exit_code: i32, files: &[&str]) -> Option<String> {
        let root = env!("CARGO_MANIFEST_DIR");
        let output = fs::read_to_string(format!("{root}/tests/fixtures/cannot-run/{sample}.txt"));
        let workdir = tempfile::tempdir().unwrap();
        for file in files {
            fs::write(workdir.path().join(file), "").unwrap();
        }
        let output = text::plain(&output.unwrap());
        cannot_run(command, Some(exit_code), &output, workdir.path())
    }

    #[test]
    fn a_tool_that_gives_up_at_the_start_is_explained() {
        let runs = [
            (
                "bash.no-program",
                "bash -c jest",
                127,
                "`jest` was not found",
            ),
            ("bun.no-script", "bun run test", 1, "no `test` script"),
            ("cargo.no-command", "cargo tarpaulin", 101, "no `tarpaulin`"),
            ("cargo.no-manifest", "cargo test", 101, "no Cargo.toml"),
            ("go.no-module", "go test ./...", 1, "no go.mod"),
            ("make.no-file-bare", "make", 2, "no makefile"),
            ("make.no-program", "make test", 2, "`jest` was not found"),
            ("make.no-target", "make test", 2, "a `test` target"),
            ("maven.no-pom", "mvn test", 1, "no POM"),
            ("node.bad-flag", "node --tset", 9, "`--tset`"),
            ("npm.no-manifest", "npm test", 254, "no package.json"),
            ("npm.no-script", "npm test", 1, "no `test` script"),
            ("npm.placeholder", "npm test", 1, "placeholder"),
            ("pnpm.no-manifest", "pnpm test", 1, "no package.json"),
            ("pnpm.no-script", "pnpm test", 1, "no `test` script"),
            (
                "poetry.no-program",
                "poetry run mocha2",
                1,
                "`mocha2` was not",
            ),
            (
                "poetry.no-project",
                "poetry run pytest",
                1,
                "no pyproject.toml",
            ),
            ("pytest.bad-flag", "pytest --cov", 4, "`--cov`"),
            ("python.no-module", "python3 -m pytest", 1, "no `pytest`"),
            ("sh.no-folder", "cd web && npm test", 2, "no folder `web`"),
            ("sh.not-executable", "./check.sh", 126, "chmod +x"),
            (
                "uv.no-program",
                "uv run mocha2",
                2,
                "`mocha2` was not found",
            ),
            ("yarn.no-manifest", "yarn test", 1, "no package.json"),
            ("yarn.no-script", "yarn test", 1, "no `test` script"),
        ];
        for (sample, command, exit_code, cause) in runs {
            let sentence = said(sample, command, exit_code, &[]).unwrap_or_default();

            assert!(sentence.contains(cause), "{sample}: {sentence}");
        }
    }

    #[test]
    fn a_project_without_its_packages_is_told_to_install_them_with_its_own_manager() {
        for (manager, exit_code) in [("npm", 127), ("pnpm", 1), ("yarn", 127), ("bun", 127)] {
            let sample = format!("{manager}.no-modules");
            let command = format!("{manager} run test");

            let sentence = said(&sample, &command, exit_code, &["package.json"]);

            let expected = format!(
                "`{command}` cannot run: `jest` was not found, and there is no node_modules; \
                 run `{manager} install`"
            );
            assert_eq!(sentence, Some(expected));
        }
    }

    #[test]
    fn a_script_that_is_not_found_is_blamed_only_if_it_is_there() {
        let with_script = said("sh.crlf", "./check.sh", 127, &["check.sh"]);

        assert!(with_script.unwrap().contains("Windows line ends"));
        assert_eq!(said("sh.crlf", "./check.sh", 127, &[]), None);
    }

    #[test]
    fn what_the_goal_may_be_to_write_is_not_blamed() {
        let runs = [
            ("make.no-source", "make test", 2),
            ("pytest.no-path", "pytest tests", 4),
            ("pytest.own-import", "pytest -q", 2),
            ("python.no-script", "python3 check.py", 2),
            ("python.own-module", "python3 -m calc", 1),
            ("sh.no-script", "sh check.sh", 2),
        ];
        for (sample, command, exit_code) in runs {
            assert_eq!(said(sample, command, exit_code, &[]), None, "{sample}");
        }
    }

    #[test]
    fn a_complaint_that_a_failing_test_printed_is_not_the_command_s() {
        assert_eq!(said("pytest.own-shell", "pytest -q", 1, &[]), None);
    }

    #[test]
    fn a_command_that_passed_has_run() {
        assert_eq!(said("bash.no-program", "jest || true", 0, &[]), None);
    }
}
