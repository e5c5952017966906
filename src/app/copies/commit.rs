//! Commits a copy's work, and none of what the person has staged or edited beside it.
//!
//! So the work is merged twice more: into the last commit's files, and into the staged ones.

use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use git2::{
    AttrCheckFlags, FileMode, Index, IndexEntry, IndexTime, Oid, Repository, RepositoryState,
};

use super::work::{FileWork, Work};
use crate::app::report::Report;
use crate::domain::{Context, Error, Result, text};
use crate::state::RunState;
use crate::workspace::{Conflict, Contents, merge, mode_in_git};

const SUBJECT_CHARS: usize = 72;
const SHORT_ID_CHARS: usize = 8;

/// Everything that can be refused has been checked, and the repository's branch and index are as
/// they were.
pub struct PreparedCommit {
    repository: Repository,
    tree: Oid,
    staged: Index,
    message: String,
}

impl PreparedCommit {
    pub fn of(work: &Work, state: &RunState) -> Result<Self> {
        let repository = open_for_a_commit(&work.home)?;
        let mut committed = Index::new().or_failed("cannot make an index")?;
        let last = repository.head().and_then(|head| head.peel_to_tree());
        last.and_then(|tree| committed.read_tree(&tree))
            .map_err(|_| needs("a first commit"))?;
        let mut staged = repository.index().or_failed("cannot read git's index")?;

        let below_top = path_below_top(&repository, &work.home);
        for (path, file) in &work.files {
            let path = below_top.join(path);
            let is_tracked = staged.get_path(&path, 0).is_some();
            if !is_tracked && repository.is_path_ignored(&path) == Ok(true) {
                continue;
            }
            check_can_commit(&repository, &staged, &path)?;
            for index in [&mut committed, &mut staged] {
                merge_into(index, &repository, &path, file)?;
            }
        }
        let tree = committed.write_tree_to(&repository);
        Ok(Self {
            tree: tree.or_failed("cannot store the commit's files")?,
            repository,
            staged,
            message: message_for(state),
        })
    }

    /// The commit's short id. `None` if the last commit has the work already.
    pub fn make(mut self) -> Result<Option<String>> {
        self.write().or_failed("cannot commit")
    }

    fn write(&mut self) -> Result<Option<String>, git2::Error> {
        let repository = &self.repository;
        let head = repository.head()?;
        let parent = head.peel_to_commit()?;
        if parent.tree_id() == self.tree {
            return Ok(None);
        }
        let (person, tree) = (repository.signature()?, repository.find_tree(self.tree)?);
        let id = repository.commit(None, &person, &person, &self.message, &tree, &[&parent])?;

        // Another git may hold the branch or the index, so neither moves until we hold both.
        let branch = String::from_utf8_lossy(head.name_bytes());
        let mut transaction = repository.transaction()?;
        transaction.lock_ref(&branch)?;
        transaction.set_target(&branch, id, None, "commit: spinloop-tui apply")?;
        self.staged.write()?;
        transaction.commit()?;
        Ok(Some(id.to_string()[..SHORT_ID_CHARS].to_owned()))
    }
}

/// The blob that the last commit has for a file of this folder.
pub fn committed_blob(folder: &Path, path: &str) -> Option<String> {
    let repository = Repository::discover(folder).ok()?;
    let tree = repository.head().ok()?.peel_to_tree().ok()?;
    let entry = tree.get_path(&path_below_top(&repository, folder).join(path));
    Some(entry.ok()?.id().to_string())
}

fn path_below_top(repository: &Repository, folder: &Path) -> PathBuf {
    let below = repository
        .workdir()
        .and_then(|top| folder.strip_prefix(top).ok());
    below.map_or(PathBuf::new(), Path::to_owned)
}

fn open_for_a_commit(folder: &Path) -> Result<Repository> {
    let repository = Repository::discover(folder);
    let repository = repository.map_err(|_| needs("a git repository that libgit2 can read"))?;
    if repository.state() != RepositoryState::Clean {
        return Err(needs("a repository with no merge or rebase under way"));
    }
    if repository.signature().is_err() {
        return Err(needs("git's user.name and user.email"));
    }
    Ok(repository)
}

fn needs(what: &str) -> Error {
    Error::input(format!("--commit needs {what}")).help("mend that, or drop --commit")
}

/// Without its filter, such as git-crypt's or that of LFS, a file would be committed as it is.
fn check_can_commit(repository: &Repository, staged: &Index, path: &Path) -> Result<()> {
    let filter = repository.get_attr_bytes(path, "filter", AttrCheckFlags::default());
    let mut folders = path
        .ancestors()
        .skip(1)
        .filter(|it| !it.as_os_str().is_empty());
    let is_a_submodule = |folder| {
        let entry = staged.get_path(folder, 0);
        entry.is_some_and(|it| it.mode == u32::from(FileMode::Commit))
    };
    let obstacle = if matches!(filter, Ok(Some(_))) {
        "has a git filter"
    } else if folders.any(is_a_submodule) {
        "is in a submodule"
    } else {
        return Ok(());
    };
    let cause = format!("--commit cannot take {}, which {obstacle}", path.display());
    Err(Error::input(cause).help("drop --commit, and commit with git"))
}

fn merge_into(
    index: &mut Index,
    repository: &Repository,
    path: &Path,
    file: &FileWork,
) -> Result<()> {
    let doing = format!("cannot commit {}", path.display());
    let mut ours = None;
    if let Some(entry) = index.get_path(path, 0) {
        let blob = repository.find_blob(entry.id).or_failed(&doing)?;
        let (bytes, mode) = (blob.content().to_vec(), entry.mode);
        ours = Some(Contents { bytes, mode });
    }
    match merge(file.before.as_ref(), ours.as_ref(), file.after.as_ref()) {
        Err(Conflict(_)) => {
            let path = path.display();
            let cause = format!("the run's change to {path} builds on work that is not committed");
            Err(Error::input(cause).help("commit that first, or drop --commit"))
        }
        Ok(merged) if merged == ours => Ok(()),
        Ok(None) => index.remove_path(path).or_failed(doing),
        Ok(Some(merged)) => {
            // Given the path, this converts line ends as git would.
            let mut writer = repository.blob_writer(Some(path)).or_failed(&doing)?;
            writer.write_all(&merged.bytes).or_failed(&doing)?;
            let blob = writer.commit().or_failed(&doing)?;
            index
                .add(&entry_for(path, blob, merged.mode))
                .or_failed(doing)
        }
    }
}

/// Without times or a size, it has git look at the file again.
fn entry_for(path: &Path, id: Oid, mode: u32) -> IndexEntry {
    IndexEntry {
        ctime: IndexTime::new(0, 0),
        mtime: IndexTime::new(0, 0),
        dev: 0,
        ino: 0,
        mode: mode_in_git(mode).into(),
        uid: 0,
        gid: 0,
        file_size: 0,
        id,
        flags: 0,
        flags_extended: 0,
        path: path.as_os_str().as_bytes().to_vec(),
    }
}

fn message_for(state: &RunState) -> String {
    let goal = text::plain(state.spec.goal.trim());
    let subject = text::headline(&goal, SUBJECT_CHARS);
    let mut parts = vec![subject.clone()];
    if subject != goal {
        parts.push(goal);
    }
    let report = Report::of(state);
    let mut evidence = format!("Run {}: {}", state.id, report.conclusion);
    for command in state.spec.commands() {
        evidence += &format!("\nGate: {}", text::plain(command));
    }
    parts.push(format!("{evidence}\n{}", report.totals));
    parts.join("\n\n") + "\n"
}
