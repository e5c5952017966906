//! Commits a copy's work, and none of what the person has staged or edited beside it.
//!
//! So the work is merged twice more: into the last commit's files, and into the staged ones.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use git2::{Index, IndexEntry, IndexTime, Oid, Repository, RepositoryState};

use super::work::Work;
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
        let needs = |what: &str| {
            Error::input(format!("--commit needs {what}")).help("mend that, or drop --commit")
        };
        let repository = Repository::discover(&work.home)
            .map_err(|_| needs("a git repository that libgit2 can read"))?;
        if repository.state() != RepositoryState::Clean {
            return Err(needs("a repository with no merge or rebase under way"));
        }
        repository
            .signature()
            .map_err(|_| needs("git's user.name and user.email"))?;
        let mut committed = Index::new().or_failed("cannot make an index")?;
        let last = repository.head().and_then(|head| head.peel_to_tree());
        last.and_then(|tree| committed.read_tree(&tree))
            .map_err(|_| needs("a first commit"))?;
        let mut staged = repository.index().or_failed("cannot read git's index")?;

        let below_top = repository
            .workdir()
            .and_then(|top| work.home.strip_prefix(top).ok());
        let below_top = below_top.map_or(PathBuf::new(), Path::to_owned);
        for (path, (base, theirs)) in &work.files {
            let path = below_top.join(path);
            let is_tracked = staged.get_path(&path, 0).is_some();
            if !is_tracked && repository.is_path_ignored(&path) == Ok(true) {
                continue;
            }
            for index in [&mut committed, &mut staged] {
                merge_into(index, &repository, &path, base.as_ref(), theirs.as_ref())?;
            }
        }
        Ok(Self {
            tree: committed
                .write_tree_to(&repository)
                .or_failed("cannot store the commit's files")?,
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
        let parent = repository.head()?.peel_to_commit()?;
        if parent.tree_id() == self.tree {
            return Ok(None);
        }
        let (person, tree) = (repository.signature()?, repository.find_tree(self.tree)?);
        // Another git may hold the index, so this goes first: it is the likelier to fail.
        self.staged.write()?;
        let id = repository.commit(
            Some("HEAD"),
            &person,
            &person,
            &self.message,
            &tree,
            &[&parent],
        )?;
        Ok(Some(id.to_string()[..SHORT_ID_CHARS].to_owned()))
    }
}

fn merge_into(
    index: &mut Index,
    repository: &Repository,
    path: &Path,
    base: Option<&Contents>,
    theirs: Option<&Contents>,
) -> Result<()> {
    let doing = format!("cannot commit {}", path.display());
    let ours = match index.get_path(path, 0) {
        Some(entry) => Some(Contents {
            bytes: repository
                .find_blob(entry.id)
                .or_failed(&doing)?
                .content()
                .to_vec(),
            mode: entry.mode,
        }),
        None => None,
    };
    match merge(base, ours.as_ref(), theirs) {
        Err(Conflict(_)) => Err(Error::input(format!(
            "the run's change to {} builds on work that you have not committed",
            path.display()
        ))
        .help("commit that first, or drop --commit")),
        Ok(merged) if merged == ours => Ok(()),
        Ok(None) => index.remove_path(path).or_failed(doing),
        Ok(Some(merged)) => {
            let blob = repository.blob(&merged.bytes).or_failed(&doing)?;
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
