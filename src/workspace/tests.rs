//! The workspace on real folders. Whole runs with checkpoints are tested through the binary.

use std::fs;

use tempfile::TempDir;

use super::*;

struct Bench {
    _home: TempDir,
    root: PathBuf,
    workspace: Workspace,
}

impl Bench {
    /// A workdir of these files, with its first checkpoint taken.
    fn with(files: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let dirs = Dirs::at(home.path().join("data")).unwrap();
        let mut bench = Self {
            workspace: Workspace::create(&dirs, &root).unwrap(),
            _home: home,
            root,
        };
        for (path, text) in files {
            bench.put(path, text);
        }
        bench.workspace.start_baseline(Vec::new());
        bench.workspace.finish_baseline().unwrap();
        bench
    }

    fn put(&self, path: &str, text: &str) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    fn changed_paths(&mut self) -> Vec<String> {
        let changes = self.workspace.scan().unwrap();
        changes.into_iter().map(|change| change.path).collect()
    }

    fn restore(&mut self, path: &str, entry: Option<Entry>) -> Result<()> {
        let plan = self.workspace.plan(&Files::from([(path.into(), entry)]))?;
        self.workspace.apply(plan.changes).check_is_whole()
    }
}

#[test]
fn a_scan_finds_what_was_edited_created_and_deleted() {
    let mut bench = Bench::with(&[("edited", "1"), ("gone", "1"), ("same", "1")]);
    bench.put("edited", "2");
    bench.put("new", "1");
    fs::remove_file(bench.root.join("gone")).unwrap();

    assert_eq!(bench.changed_paths(), ["edited", "gone", "new"]);
    assert!(bench.changed_paths().is_empty());
}

#[test]
fn an_ignored_file_stays_hidden_when_its_rule_is_removed() {
    let mut bench = Bench::with(&[(".gitignore", ".env\n"), (".env", "secret")]);
    bench.put(".gitignore", "");

    assert_eq!(bench.changed_paths(), [".gitignore"]);
}

#[test]
fn a_hidden_file_that_is_scanned_by_name_is_recorded_and_is_no_change() {
    let mut bench = Bench::with(&[(".gitignore", ".env\n"), (".env", "secret")]);

    assert_eq!(bench.workspace.scan_path(".env").unwrap(), []);
    assert!(bench.workspace.entry(".env").is_some());
}

#[test]
fn only_what_no_rule_ignores_counts_as_skipped() {
    let mut bench = Bench::with(&[
        (".gitignore", "out\n"),
        ("out/a", ""),
        ("node_modules/a", ""),
    ]);

    let left_out = bench.workspace.take_left_out();

    assert_eq!(left_out.hidden, ["out", "node_modules"]);
    assert_eq!(left_out.skipped, ["node_modules"]);
    assert_eq!(bench.workspace.take_left_out(), LeftOut::default());
}

#[test]
fn a_walk_that_is_shared_among_threads_finds_every_file() {
    let bench = Bench::with(&[]);
    let paths: Vec<_> = (10..50).map(|number| format!("{number}/in/a")).collect();
    for path in &paths {
        bench.put(path, "");
    }

    assert_eq!(list_files(&bench.root), paths);
}

#[test]
fn a_write_says_whether_it_changed_the_file() {
    let mut bench = Bench::with(&[("a", "1\n")]);

    let same = bench.workspace.write("a", b"1\n").unwrap();
    let other = bench.workspace.write("a", b"2\n").unwrap();

    assert!(matches!(same, Written::Unchanged));
    assert!(matches!(other, Written::Changed(changes) if changes[0].added == 1));
}

#[test]
fn a_write_that_fails_leaves_no_draft_behind() {
    let mut bench = Bench::with(&[("folder/a", "1")]);

    let written = bench.workspace.write("folder", b"text").unwrap();

    assert!(matches!(written, Written::Failed(_)));
    assert_eq!(list_files(&bench.root), ["folder/a"]);
}

#[test]
fn a_file_comes_back_where_a_folder_has_taken_its_place() {
    let mut bench = Bench::with(&[("a", "first")]);
    let first = bench.workspace.entry("a");
    fs::remove_file(bench.root.join("a")).unwrap();
    bench.put("a/inner", "later");

    bench.restore("a", first).unwrap();

    assert_eq!(fs::read_to_string(bench.root.join("a")).unwrap(), "first");
}

#[test]
fn a_file_that_is_saved_after_the_plan_stays_and_the_others_are_restored() {
    let mut bench = Bench::with(&[("a", "1"), ("b", "1")]);
    let target = Files::from([("a".into(), None), ("b".into(), None)]);
    let plan = bench.workspace.plan(&target).unwrap();
    bench.put("a", "saved just now");

    let failure = bench.workspace.apply(plan.changes).check_is_whole();

    let expected = "cannot restore a: it has just been changed";
    assert_eq!(failure.unwrap_err().message(), expected);
    assert_eq!(list_files(&bench.root), ["a"]);
}

#[test]
fn a_folder_that_becomes_empty_goes_unless_it_was_there_at_the_start() {
    let mut bench = Bench::with(&[("old/a", "1")]);
    bench.put("new/a", "1");

    bench.restore("old/a", None).unwrap();
    bench.restore("new/a", None).unwrap();

    assert!(bench.root.join("old").is_dir());
    assert!(!bench.root.join("new").exists());
}

#[test]
fn a_file_too_large_to_record_is_never_deleted() {
    let mut bench = Bench::with(&[]);
    let large = fs::File::create(bench.root.join("large")).unwrap();
    large.set_len(MAX_FILE + 1).unwrap();

    assert!(bench.restore("large", None).is_err());
    assert!(bench.root.join("large").exists());
}

#[test]
fn a_path_resolves_only_inside_the_workdir_and_outside_git() {
    let bench = Bench::with(&[]);
    let files = bench.workspace.files();

    assert_eq!(files.resolve("src/../.github/a"), Ok(".github/a".into()));
    for refused in ["../a", "~/a", "/a", ".git/config", "sub/.GIT/config"] {
        assert!(files.resolve(refused).is_err(), "{refused}");
    }
}
