//! A scratch project, scripted replies, and ways to run the real binary in it.

pub mod server;
pub mod terminal;

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_spinloop-tui");
/// A gate that counts one failure for each line of `todo.txt`.
pub const TODO: &str = r#"n=$(grep -c . todo.txt); echo "SPINLOOP_FAILS=$n"; test "$n" = 0"#;

/// A folder of links to the system's programs, without any agent CLI or Ollama that the machine has.
pub fn system_tools() -> &'static str {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let folder = format!("{}/system-tools", env!("CARGO_TARGET_TMPDIR"));
        fs::create_dir_all(&folder).unwrap();
        for program in ["/usr/bin", "/bin"]
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
        {
            let name = program.file_name().to_string_lossy().into_owned();
            if ![
                "claude",
                "codex",
                "opencode",
                "copilot",
                "ollama",
                "spinloop-tui",
            ]
            .contains(&&*name)
            {
                let _ = std::os::unix::fs::symlink(program.path(), format!("{folder}/{name}"));
            }
        }
        folder
    });
    &FOLDER
}

pub struct Project {
    root: TempDir,
    pub env: Vec<(String, String)>,
    scripts: Cell<usize>,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let root = TempDir::new().unwrap();
        ["work", "home", "bin", "tmp"]
            .iter()
            .for_each(|folder| fs::create_dir(root.path().join(folder)).unwrap());
        let at = |name: &str| root.path().join(name).display().to_string();
        let path = format!("{}:{}", at("bin"), system_tools());
        let env = [
            ("HOME", at("home")),
            ("SPINLOOP_HOME", at("data")),
            ("TMPDIR", at("tmp")),
            ("PATH", path),
        ];
        let project = Self {
            env: env.map(|(name, value)| (name.to_owned(), value)).into(),
            root,
            scripts: Cell::new(0),
        };
        files
            .iter()
            .for_each(|(path, text)| project.write(path, text));
        project.env("LANG", "C.UTF-8")
    }

    pub fn todo(lines: &str) -> Self {
        Self::with(&[("todo.txt", lines)])
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Puts the tools that `.ci/run` installs on the project's own PATH.
    pub fn with_tools(self) -> Self {
        let tools = std::env::var("SPINLOOP_TEST_BIN").expect("`.ci/run` sets SPINLOOP_TEST_BIN");
        let path = format!(
            "{}:{tools}:{}",
            self.path("../bin").display(),
            system_tools()
        );
        self.env("PATH", &path)
    }

    /// A path below the workdir; `../` leads to the scratch space beside it.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(
            || self.root.path().join("work").join(path),
            |beside| self.root.path().join(beside),
        )
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(
            self.path(path),
            std::os::unix::fs::PermissionsExt::from_mode(mode),
        )
        .unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|cause| format!("<{:?}>", cause.kind()))
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Saves scripted replies, and returns the model spec that plays them.
    pub fn script(&self, replies: &[Value]) -> String {
        let name = format!(
            "../script-{}.json",
            self.scripts.replace(self.scripts.get() + 1)
        );
        self.write(&name, json!(replies).to_string());
        format!("script:{}", self.path(&name).display())
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(self.path(""))
            .env_clear()
            .envs(self.env.clone())
            .stdin(Stdio::null());
        command
    }

    pub fn cli(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(BINARY, args))
    }

    pub fn sh(&self, script: &str) -> String {
        let ran = Ran::of(&mut self.command("/bin/sh", &["-ec", script]));
        assert_eq!(ran.code, 0, "{script}: {}", ran.err);
        ran.out
    }

    pub fn commit_all(&self) {
        self.sh("git init -q . && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm first");
    }

    /// Runs a command with `--json`, and returns its result.
    pub fn json(&self, args: &[&str]) -> Value {
        self.cli(&[args, &["--json"]].concat()).result()
    }

    pub fn run(&self, replies: &[Value], args: &[&str]) -> Value {
        self.json(&[&["run", "Do it.", "-m", &self.script(replies)], args].concat())
    }

    /// Starts a command in the background.
    pub fn spawn(&self, args: &[&str]) -> std::process::Child {
        self.command(BINARY, args)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    }

    pub fn journal_path(&self, run: &Value) -> String {
        format!("../data/runs/{}/events.jsonl", id(run))
    }

    pub fn journal(&self, run: &Value) -> String {
        self.read(&self.journal_path(run))
    }

    /// The text of every journal so far.
    pub fn journals(&self) -> String {
        let runs = fs::read_dir(self.path("../data/runs"))
            .into_iter()
            .flatten()
            .flatten();
        runs.filter_map(|run| fs::read_to_string(run.path().join("events.jsonl")).ok())
            .collect()
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }

    pub fn result(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| {
            panic!(
                "exit {} without a result:\n{}{}",
                self.code, self.out, self.err
            )
        })
    }

    /// Asserts that the command was refused as bad input, with these words.
    #[track_caller]
    pub fn refused(&self, words: &[&str]) {
        assert_eq!(self.code, 2, "{}", self.err);
        words.iter().for_each(|words| shows(&self.err, words));
    }
}

#[track_caller]
pub fn shows(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "`{words}` is not in:\n{text}");
}

pub fn id(result: &Value) -> &str {
    result["run"].as_str().unwrap()
}

/// One field of every step.
pub fn each(result: &Value, field: &str) -> Vec<Value> {
    result["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| {
            step.pointer(&format!("/{field}"))
                .cloned()
                .unwrap_or_default()
        })
        .collect()
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !happened() {
        assert!(Instant::now() < deadline, "{what} never happened");
        std::thread::park_timeout(Duration::from_millis(5));
    }
}

pub fn is_alive(pid: &str) -> bool {
    let listed = Command::new("ps")
        .args(["-o", "stat=", "-p", pid.trim()])
        .output();
    let state = listed.map_or_else(
        |_| fs::read(format!("/proc/{}/cmdline", pid.trim())).unwrap_or_default(),
        |listed| listed.stdout,
    );
    !state.is_empty() && !state.trim_ascii().starts_with(b"Z")
}

pub fn call(name: &str, arguments: Value) -> Value {
    json!({"thought": format!("Next, {name}."), "tool_calls": [{"name": name, "arguments": arguments}]})
}

pub fn write(path: &str, content: &str) -> Value {
    call("write_file", json!({"path": path, "content": content}))
}

pub fn todo(lines: &str) -> Value {
    write("todo.txt", lines)
}

pub fn read(path: &str) -> Value {
    call("read_file", json!({"path": path}))
}

pub fn shell(command: &str) -> Value {
    call("shell", json!({"command": command}))
}

pub fn say(thought: &str) -> Value {
    json!({"thought": thought})
}

/// Flags for tests of commands that are not about the sandbox, and so run on any system.
pub const UNCONFINED: [&str; 3] = ["--autonomous", "--sandbox", "off"];

pub fn corpus(path: &str) -> String {
    format!(
        "{}/{path}",
        std::env::var("SPINLOOP_CORPUS").expect("`.ci/run` sets SPINLOOP_CORPUS")
    )
}
