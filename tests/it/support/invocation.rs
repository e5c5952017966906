//! Running the real binary in a project.

use std::ffi::OsStr;
use std::fs::File;
use std::process::{Child, Command, Stdio};

use serde::de::DeserializeOwned;

use super::{ListedRun, Project, RaceResult, Reply, RunResult, shows_all};

pub const BINARY: &str = env!("CARGO_BIN_EXE_spinloop-tui");

/// A gate that counts one failure for each line of `todo.txt`.
pub const TODO: &str = r#"n=$(grep -c . todo.txt); echo "SPINLOOP_FAILS=$n"; test "$n" = 0"#;

const BAD_INPUT: i32 = 2;

/// One command line of `spinloop-tui`, while it is being put together.
#[must_use = "nothing has run yet"]
pub struct Invocation<'a> {
    project: &'a Project,
    command: Command,
}

impl Project {
    /// `line` is what follows the program's name, quoted as for a shell.
    pub fn spinloop(&self, line: &str) -> Invocation<'_> {
        let invocation = Invocation {
            project: self,
            command: self.command(BINARY, &[]),
        };
        invocation.flags(line)
    }

    /// A run towards the goal "Do it." on this model.
    pub fn run_model(&self, spec: &str) -> Invocation<'_> {
        self.spinloop("run 'Do it.'").model(spec)
    }

    /// A run towards the goal "Do it." on a model that gives these replies, and then nothing.
    pub fn run_script(&self, replies: &[Reply]) -> Invocation<'_> {
        self.run_model(&self.script(replies))
    }

    /// A race towards the goal "Do it.", with a scripted model for each of these lists of replies.
    pub fn race(&self, branches: &[&[Reply]]) -> Invocation<'_> {
        let race = self.spinloop("race 'Do it.'");
        branches
            .iter()
            .fold(race, |race, replies| race.replies(replies))
    }

    /// The id of the race that the newest run is a branch of.
    #[track_caller]
    pub fn latest_race(&self) -> String {
        self.runs().remove(0).race.unwrap()
    }

    /// The result of a stored run or of a trace file.
    #[track_caller]
    pub fn replay(&self, source: &str) -> RunResult {
        self.spinloop("replay").arg(source).result()
    }

    /// The stored runs, newest first.
    #[track_caller]
    pub fn runs(&self) -> Vec<ListedRun> {
        self.spinloop("runs").json()
    }
}

impl Invocation<'_> {
    /// Adds words, split as a shell would split them.
    pub fn flags(mut self, line: &str) -> Self {
        self.command.args(shlex::split(line).unwrap());
        self
    }

    /// Adds one word as it is.
    pub fn arg(mut self, word: impl AsRef<OsStr>) -> Self {
        self.command.arg(word);
        self
    }

    pub fn option(self, flag: &str, value: &str) -> Self {
        self.arg(flag).arg(value)
    }

    pub fn model(self, spec: &str) -> Self {
        self.option("--model", spec)
    }

    pub fn replies(self, replies: &[Reply]) -> Self {
        let spec = self.project.script(replies);
        self.model(&spec)
    }

    pub fn gate(self, command: &str) -> Self {
        self.option("--verify", command)
    }

    /// Allows commands without a sandbox, so that a test which is not about it runs on any system.
    pub fn unconfined(self) -> Self {
        self.flags("--autonomous --sandbox off")
    }

    pub fn stdin(mut self, text: &str) -> Self {
        self.project.write("../stdin", text);
        let file = File::open(self.project.path("../stdin")).unwrap();
        self.command.stdin(file);
        self
    }

    /// For a test that needs its own pipes.
    pub fn into_command(self) -> Command {
        self.command
    }

    /// Runs it to its end, whatever its exit status.
    pub fn output(mut self) -> Output {
        Output::of(&mut self.command)
    }

    /// Runs it, and asserts that it exits with 0.
    #[track_caller]
    pub fn succeeds(self) -> Output {
        let output = self.output();
        assert_eq!(output.status, 0, "{}", output.stderr);
        output
    }

    /// Runs it, and asserts that it is refused as bad input with each of these phrases.
    #[track_caller]
    pub fn gets_refused(self, phrases: &[&str]) {
        let output = self.output();
        assert_eq!(output.status, BAD_INPUT, "{}", output.stderr);
        shows_all(&output.stderr, phrases);
    }

    /// Runs it with `--json`, and reads what it prints.
    #[track_caller]
    pub fn json<T: DeserializeOwned>(self) -> T {
        self.arg("--json").output().json()
    }

    /// Runs a loop with `--json`, and reads its result.
    #[track_caller]
    pub fn result(self) -> RunResult {
        self.json()
    }

    /// Runs a race with `--json`, and reads its result.
    #[track_caller]
    pub fn race_result(self) -> RaceResult {
        self.json()
    }

    /// Starts it in the background.
    pub fn spawn(mut self) -> Background {
        self.command.stdout(Stdio::null()).stderr(Stdio::null());
        Background::start(&mut self.command)
    }
}

/// What a program left when it ended.
pub struct Output {
    /// -1 when a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn json<T: DeserializeOwned>(&self) -> T {
        match serde_json::from_str(&self.stdout) {
            Ok(parsed) => parsed,
            Err(error) => panic!(
                "exit {} without the expected JSON ({error}):\n{}{}",
                self.status, self.stdout, self.stderr
            ),
        }
    }

    #[track_caller]
    pub fn result(&self) -> RunResult {
        self.json()
    }
}

/// A process that ends with its test, even when the test fails.
pub struct Background {
    pub child: Child,
}

impl Background {
    pub fn start(command: &mut Command) -> Self {
        Self {
            child: command.spawn().unwrap(),
        }
    }

    /// Waits for it to end, and returns its exit status.
    pub fn wait(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    /// Ends it as a crash would, with `SIGKILL`.
    pub fn kill(self) {
        drop(self);
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // Neither call minds a child that has already ended.
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
