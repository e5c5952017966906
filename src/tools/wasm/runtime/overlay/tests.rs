//! The overlay on real folders.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use tempfile::TempDir;

use super::*;
use crate::host::Dirs;
use crate::tools::Draft;
use crate::workspace::{MAX_FILE, Workspace};

struct Bench {
    _home: TempDir,
    root: PathBuf,
    files: Overlay,
}

impl Bench {
    /// A repository with another inside it, and a withheld folder. Each file holds its own path.
    fn new(access: FileAccess) -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().canonicalize().unwrap().join("project");
        for path in [
            "a.txt",
            "lib/b.txt",
            ".git/config",
            "lib/.git/config",
            "hidden/t",
            "../out",
        ] {
            let file = root.join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, path).unwrap();
        }
        let dirs = Dirs::at(home.path().join("data")).unwrap();
        let mut workspace = Workspace::create(&dirs, &root).unwrap();
        workspace.withhold(vec!["hidden".to_owned()]);
        Self {
            files: Overlay::new(workspace.files().try_clone().unwrap(), access),
            _home: home,
            root,
        }
    }

    fn read(&self, given: &str) -> Result<String, Denial> {
        let mut bytes = [0; 100];
        let contents = self.files.read(&self.files.resolve(given)?)?;
        let length = contents.read_at(0, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes[..length]).into_owned())
    }

    fn write(&mut self, given: &str, text: &str) -> Result<(), Denial> {
        let buffer = self.files.edit(&self.files.resolve(given)?)?;
        self.files.resize(&buffer, 0)?;
        self.files.write_at(&buffer, 0, text.as_bytes())
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        self.files.list(folder).unwrap().into_keys().collect()
    }
}

fn is_refused<T>(result: Result<T, Denial>) -> bool {
    matches!(result, Err(Denial::Refused(_)))
}

fn draft(path: &str, text: Option<&str>, moved_from: Option<&str>) -> Draft {
    Draft {
        path: path.to_owned(),
        contents: text.map(Vec::from),
        moved_from: moved_from.map(String::from),
    }
}

#[test]
fn a_module_sees_its_own_changes_and_the_disk_does_not() {
    let mut bench = Bench::new(FileAccess::Write);

    bench.write("a.txt", "new").unwrap();
    bench.files.make_folder("made").unwrap();
    bench.write("made/c.txt", "c").unwrap();
    bench.files.remove_file("lib/b.txt").unwrap();

    assert_eq!(bench.read("a.txt").unwrap(), "new");
    assert_eq!(bench.names_in(""), ["a.txt", "lib", "made"]);
    let checkpointed = ["hidden/t", "lib/b.txt", "gone"].map(String::from);
    let listed = bench.files.files_below("", &checkpointed).unwrap();
    assert_eq!(Vec::from_iter(listed), ["a.txt", "made/c.txt"]);
    assert_eq!(fs::read(bench.root.join("a.txt")).unwrap(), b"a.txt");
    let drafts = [
        draft("a.txt", Some("new"), None),
        draft("lib/b.txt", None, None),
        draft("made/c.txt", Some("c"), None),
    ];
    assert_eq!(bench.files.into_drafts(), drafts);
}

#[test]
fn what_ends_as_it_began_is_no_draft() {
    let mut bench = Bench::new(FileAccess::Write);

    bench.write("a.txt", "a.txt").unwrap();
    bench.write("scratch", "x").unwrap();
    bench.files.remove_file("scratch").unwrap();
    bench.files.make_folder("empty").unwrap();
    bench.files.rename("lib/b.txt", "lib/b.txt").unwrap();

    assert_eq!(bench.files.into_drafts(), []);
}

#[test]
fn git_withheld_files_and_the_outside_are_out_of_reach_by_any_path() {
    let mut bench = Bench::new(FileAccess::Write);
    for (link, target) in [("g", ".git"), ("h", "hidden/t"), ("up", ".."), ("l", "lib")] {
        symlink(target, bench.root.join(link)).unwrap();
    }
    let outside = bench.root.join("../out").display().to_string();
    let in_git = [
        ".git/config",
        "lib/.git/config",
        ".GIT/x",
        "lib/../.git/x",
        "g/config",
    ];

    for given in [
        &in_git[..],
        &["hidden/t", "h", "../out", "up/out", &outside],
    ]
    .concat()
    {
        assert!(is_refused(bench.read(given)), "{given}");
        assert!(is_refused(bench.write(given, "x")), "{given}");
    }
    assert_eq!(bench.read("l/b.txt").unwrap(), "lib/b.txt");
    assert!(bench.write(".gitignore", "x").is_ok());
}

#[test]
fn a_listing_leaves_out_what_is_out_of_reach() {
    let bench = Bench::new(FileAccess::Read);

    assert_eq!(bench.names_in(""), ["a.txt", "lib"]);
    assert_eq!(bench.names_in("lib"), ["b.txt"]);
}

#[test]
fn a_grant_to_read_changes_nothing() {
    let mut bench = Bench::new(FileAccess::Read);

    assert_eq!(bench.read("a.txt").unwrap(), "a.txt");
    assert!(is_refused(bench.write("a.txt", "x")));
    assert!(is_refused(bench.write("new", "x")));
    assert!(is_refused(bench.files.remove_file("a.txt")));
    assert!(is_refused(bench.files.rename("a.txt", "b")));
    assert!(is_refused(bench.files.make_folder("made")));
}

#[test]
fn a_file_can_be_moved_and_a_folder_cannot() {
    let mut bench = Bench::new(FileAccess::Write);

    assert!(is_refused(bench.files.rename("lib", "moved")));
    bench.files.rename("a.txt", "first").unwrap();
    bench.files.rename("first", "second").unwrap();

    let drafts = [
        draft("a.txt", None, None),
        draft("second", Some("a.txt"), Some("a.txt")),
    ];
    assert_eq!(bench.files.into_drafts(), drafts);
}

#[test]
fn a_folder_that_only_seems_empty_cannot_be_replaced_by_a_file() {
    let mut bench = Bench::new(FileAccess::Write);

    bench.files.remove_file("lib/b.txt").unwrap();
    bench.files.remove_folder("lib").unwrap();

    assert!(is_refused(bench.write("lib", "over its .git")));
    assert_eq!(bench.files.into_drafts(), [draft("lib/b.txt", None, None)]);
}

#[test]
fn a_hard_link_cannot_be_written_through() {
    let mut bench = Bench::new(FileAccess::Write);
    fs::hard_link(bench.root.join(".git/config"), bench.root.join("alias")).unwrap();

    assert!(is_refused(bench.write("alias", "x")));
    assert!(is_refused(bench.files.rename("a.txt", "alias")));
}

#[test]
fn removing_a_link_does_not_remove_what_it_leads_to() {
    let mut bench = Bench::new(FileAccess::Write);
    symlink("a.txt", bench.root.join("link")).unwrap();

    let entry = bench.files.resolve_entry("link").unwrap();

    assert!(is_refused(bench.files.remove_file(&entry)));
}

#[test]
fn a_pipe_is_never_opened() {
    let mut bench = Bench::new(FileAccess::Write);
    let mut mkfifo = std::process::Command::new("mkfifo");
    assert!(
        mkfifo
            .arg(bench.root.join("pipe"))
            .status()
            .unwrap()
            .success()
    );

    assert!(is_refused(bench.read("pipe")));
    assert!(is_refused(bench.write("pipe", "x")));
}

#[test]
fn a_file_too_large_for_a_checkpoint_can_only_be_read() {
    let mut bench = Bench::new(FileAccess::Write);
    let huge = fs::File::create(bench.root.join("huge")).unwrap();
    huge.set_len(MAX_FILE + 1).unwrap();

    assert!(bench.read("huge").is_ok());
    assert!(is_refused(bench.write("huge", "x")));
    assert!(is_refused(bench.files.remove_file("huge")));
}

#[test]
fn the_size_of_one_file_and_of_all_together_is_limited() {
    let mut bench = Bench::new(FileAccess::Write);
    let mut make = |name: &str, size: u64| {
        let buffer = bench.files.edit(name)?;
        bench.files.resize(&buffer, size)
    };

    assert!(matches!(make("0", MAX_FILE + 1), Err(Denial::Excess(_))));
    for name in ["1", "2", "3", "4"] {
        make(name, MAX_FILE).unwrap();
    }
    assert!(matches!(make("5", 1), Err(Denial::Excess(_))));
}

#[test]
fn the_number_of_changed_files_is_limited() {
    let mut bench = Bench::new(FileAccess::Write);

    let first_denied = (1..).find(|number| bench.write(&format!("{number}"), "").is_err());

    assert_eq!(first_denied, Some(2001));
}
