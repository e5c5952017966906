//! A scratch project with a home, a data folder and a `PATH` of its own.
//!
//! Nothing that runs in it inherits the environment, so no test can see the person's keys,
//! settings or histories.

use std::cell::Cell;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use super::{Output, Reply, system_tools, until};

const LOCAL_SERVER_VARIABLES: [&str; 3] =
    ["LLAMA_CPP_API_BASE", "LM_STUDIO_API_BASE", "VLLM_API_BASE"];

/// Paths are relative to the workdir. Beside it lie `../home`, `../data`, `../bin` and `../tmp`,
/// and `../NAME` is free for whatever the loop must not see.
pub struct Project {
    root: PathBuf,
    /// A later entry wins over an earlier one of the same name.
    pub env: Vec<(String, String)>,
    scripts_saved: Cell<usize>,
    _deleted_on_drop: TempDir,
}

impl Project {
    pub fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        // The binary records real paths, and the temporary folder of macOS is behind a link.
        let root = scratch.path().canonicalize().unwrap();
        for folder in ["work", "home", "bin", "tmp"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        let place = root.display().to_string();
        let project = Self {
            root,
            env: Vec::new(),
            scripts_saved: Cell::new(0),
            _deleted_on_drop: scratch,
        };
        // Nothing listens on port 0, so no test finds a server that the machine's owner runs.
        LOCAL_SERVER_VARIABLES
            .iter()
            .fold(project, |project, name| {
                project.env(name, "http://127.0.0.1:0")
            })
            .env("HOME", &format!("{place}/home"))
            .env("SPINLOOP_HOME", &format!("{place}/data"))
            .env("TMPDIR", &format!("{place}/tmp"))
            .env("PATH", &format!("{place}/bin:{}", system_tools()))
            .env("LANG", "C.UTF-8")
    }

    /// A project with these paths and their texts.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// A project whose [`TODO`](super::TODO) gate counts one failure for each of these lines.
    pub fn todo(lines: &str) -> Self {
        Self::with(&[("todo.txt", lines)])
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Puts the tools that `.ci/run` installs on the project's `PATH`.
    pub fn with_tools(self) -> Self {
        let tools = std::env::var("SPINLOOP_TEST_BIN").expect("`.ci/run` sets SPINLOOP_TEST_BIN");
        self.with_programs_of(Path::new(&tools))
    }

    pub fn with_programs_of(self, folder: &Path) -> Self {
        let own = self.path("../bin");
        let path = format!("{}:{}:{}", own.display(), folder.display(), system_tools());
        self.env("PATH", &path)
    }

    /// The folder that holds the workdir and everything beside it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, path: &str) -> PathBuf {
        match path.strip_prefix("../") {
            Some(beside) => self.root.join(beside),
            None => self.root.join("work").join(path),
        }
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn write_config(&self, toml: &str) {
        self.write("../data/config.toml", toml);
    }

    /// Makes a file of this size that takes no room on the disk.
    pub fn write_sparse(&self, path: &str, bytes: u64) {
        let file = fs::File::create(self.path(path)).unwrap();
        file.set_len(bytes).unwrap();
    }

    pub fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), Permissions::from_mode(mode)).unwrap();
    }

    /// The file's text, or a mark such as `<NotFound>` that reads well in a failed assertion.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| format!("<{:?}>", error.kind()))
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Waits for a command to write its process id to this file, and returns the id.
    #[track_caller]
    pub fn wait_for_pid(&self, path: &str) -> String {
        until("the command's start", || self.read(path).ends_with('\n'));
        self.read(path)
    }

    /// Saves scripted replies, and returns the model spec that plays them.
    pub fn script(&self, replies: &[Reply]) -> String {
        let number = self.scripts_saved.get();
        self.scripts_saved.set(number + 1);
        let name = format!("../script-{number}.json");
        self.write(&name, json!(replies).to_string());
        format!("script:{}", self.path(&name).display())
    }

    /// Any program, ready to run in the workdir with the project's environment alone.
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

    /// Runs a shell script that has to succeed, and returns its standard output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let output = Output::of(&mut self.command("/bin/sh", &["-ec", script]));
        assert_eq!(output.status, 0, "{script}: {}", output.stderr);
        output.stdout
    }

    /// Makes the workdir a git repository whose one commit, "first", holds every file.
    pub fn commit_all(&self) {
        self.sh("git init -q .");
        self.sh("git config user.name t; git config user.email t@example.com");
        self.sh("git add -A; git commit -qm first");
    }
}

/// The text as a redirection in Windows PowerShell saves it.
pub fn utf16_with_bom(text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
