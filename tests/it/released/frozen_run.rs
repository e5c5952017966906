//! Loads a folder of `tests/fixtures/format-1/runs`, whose README describes its parts.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Project, Reply, repository_path};

pub const FOLDER: &str = "tests/fixtures/format-1/runs";

/// Where the released binary made every run.
pub const FROZEN_ROOT: &str = "/tmp/fixture";

/// The text of each file in a workdir, by its path.
pub type Files = BTreeMap<String, String>;

pub struct FrozenRun {
    folder: PathBuf,
    pub case: Case,
}

/// What the released binary did with the run.
#[derive(Deserialize)]
pub struct Case {
    pub run: String,
    /// What `runs --json` printed.
    pub listing: Value,
    /// The files after restoring step 0, then step 1, and so on.
    pub restored: Vec<Files>,
    pub resumed: Resumed,
}

#[derive(Deserialize)]
pub struct Resumed {
    /// What a hooked agent wrote before the command.
    pub edits: Files,
    pub command: String,
    pub stdin: String,
    /// The replies of the model server.
    pub served: Vec<Reply>,
    pub status: i32,
    pub files: Files,
    pub result: Value,
}

impl FrozenRun {
    pub fn load(name: &str) -> Self {
        let folder = repository_path(FOLDER).join(name);
        let case = fs::read_to_string(folder.join("case.json")).unwrap();
        Self {
            case: serde_json::from_str(&case).unwrap(),
            folder,
        }
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    /// A project that holds the stored run byte for byte, which is enough to look at it.
    pub fn copy_as_it_is(&self) -> Project {
        let project = Project::empty();
        copy_folder(&self.folder.join("root"), project.root());
        project
    }

    /// A project in which the run might have been made, so that it can be restored and resumed.
    pub fn thaw(&self) -> Project {
        let project = self.copy_as_it_is();
        let runs = project.path("../data/runs");
        for file in files_below(&runs) {
            let stored = fs::read_to_string(runs.join(&file)).unwrap();
            fs::write(runs.join(file), relocate(&stored, &project)).unwrap();
        }
        copy_folder(&self.folder.join("checkpoints"), &make_store(&project));
        project
    }
}

/// Points the paths in frozen text at the project.
pub fn relocate(text: &str, project: &Project) -> String {
    text.replace(FROZEN_ROOT, project.root().to_str().unwrap())
}

/// The opposite of [`relocate`].
pub fn as_frozen(text: &str, project: &Project) -> String {
    text.replace(project.root().to_str().unwrap(), FROZEN_ROOT)
}

pub fn workdir_files(project: &Project) -> Files {
    let mut files = Files::new();
    for path in files_below(&project.path("")) {
        let path = path.display().to_string();
        let text = as_frozen(&project.read(&path), project);
        files.insert(path, text);
    }
    files
}

/// Makes an empty checkpoint store where version 0.1 kept the workdir's, and returns the folder
/// around it. That folder is named by the FNV-1a hash of the workdir's path.
pub fn make_store(project: &Project) -> PathBuf {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for byte in project.path("../work").to_str().unwrap().bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    let folder = project.path(&format!("../data/checkpoints/{hash:016x}"));
    let store = folder.join("store.git");
    fs::create_dir_all(store.join("objects/pack")).unwrap();
    fs::create_dir_all(store.join("refs")).unwrap();
    fs::write(store.join("HEAD"), "ref: refs/heads/main\n").unwrap();
    folder
}

/// Checkpoints record modes, so the copies get the released ones whatever the umask is.
pub fn copy_folder(source: &Path, target: &Path) {
    for file in files_below(source) {
        let copy = target.join(&file);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(source.join(&file), &copy).unwrap();
        let is_program = copy.metadata().unwrap().permissions().mode() & 0o100 != 0;
        let mode = if is_program { 0o755 } else { 0o644 };
        fs::set_permissions(copy, fs::Permissions::from_mode(mode)).unwrap();
    }
}

/// The paths are relative to the folder. A folder that is not there has none.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    walk.flatten()
        .filter(|entry| entry.path().is_file())
        .map(|entry| entry.path().strip_prefix(folder).unwrap().to_owned())
        .collect()
}
