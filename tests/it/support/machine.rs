//! The few things that a test may take from outside its scratch folder.

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A test must never reach a copy of these that the person has installed and logged in to.
const WITHHELD_PROGRAMS: [&str; 8] = [
    "docker",
    "podman",
    "claude",
    "codex",
    "opencode",
    "copilot",
    "ollama",
    "spinloop-tui",
];

/// A folder of links to the system's programs, without the withheld ones.
pub fn system_tools() -> &'static str {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let folder = format!("{}/system-tools", env!("CARGO_TARGET_TMPDIR"));
        fs::create_dir_all(&folder).unwrap();
        for source in ["/usr/bin", "/bin"] {
            link_programs(Path::new(source), Path::new(&folder));
        }
        folder
    });
    &FOLDER
}

fn link_programs(source: &Path, folder: &Path) {
    let Ok(programs) = fs::read_dir(source) else {
        return;
    };
    for program in programs.flatten() {
        let name = program.file_name();
        if WITHHELD_PROGRAMS.iter().any(|withheld| name == *withheld) {
            continue;
        }
        // The folder outlives a test run, and the two sources are often the same.
        if let Err(error) = symlink(program.path(), folder.join(name)) {
            assert_eq!(error.kind(), ErrorKind::AlreadyExists, "{error}");
        }
    }
}

/// A path in this repository.
pub fn repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_repository_file(path: &str) -> String {
    fs::read_to_string(repository_path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The folder of other authors' recordings, which may not be copied into this repository.
///
/// Without one this says that the calling test is skipped, and the test is to return.
pub fn corpus() -> Option<PathBuf> {
    if let Some(folder) = std::env::var_os("SPINLOOP_CORPUS")
        && !folder.is_empty()
    {
        return Some(folder.into());
    }
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // The harness hides what `eprintln!` prints in a test that passes.
    let line = format!("skipped {test}: $SPINLOOP_CORPUS names no folder of recordings\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    None
}
