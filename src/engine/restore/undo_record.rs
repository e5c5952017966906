//! Records a restore as a run of one step, so that it can be restored in turn.

use super::Restored;
use crate::domain::{Author, Change, Displaced, Error, Event, Parent, Result, Spec, Usd, units};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, Journal};
use crate::workspace::Workspace;

pub struct UndoRecord<'a> {
    /// The run whose files come back.
    pub run: &'a RunState,
    pub wanted: Wanted,
    /// What the restore overwrites that may be the person's. The run's own id finds these again,
    /// in case the process is killed before it has said the record's.
    pub displaced: Vec<Displaced>,
}

/// Which of a run's files are written.
#[derive(Clone, Copy)]
pub enum Wanted {
    Step(usize),
    Displaced,
    /// Its work, in the folder that its own is a copy of.
    Apply,
}

impl UndoRecord<'_> {
    /// No file changes before the record is whole.
    pub fn write_and_apply(
        self,
        dirs: &Dirs,
        workspace: &mut Workspace,
        changes: Vec<Change>,
    ) -> Result<Restored> {
        if changes.is_empty() {
            return Ok(Restored::default());
        }
        let id = store::new_undo_id(dirs);
        if let Err(error) = self.write(dirs, &id, workspace, &changes) {
            store::discard(dirs, &id);
            let fix = "no file was changed; free some disk space, and try again";
            return Err(Error::failed(error.message()).help(fix));
        }

        let all = units::plural(changes.len(), "file");
        let applied = workspace.apply(changes);
        if let Err(error) = applied.check_is_whole() {
            if matches!(self.wanted, Wanted::Apply) {
                super::take_back(workspace, &applied.changes)?;
                store::discard(dirs, &id);
                return Err(error.help("no file was changed; mend that and try again"));
            }
            let restored = applied.changes.len();
            return Err(error.help(format!(
                "{restored} of {all} came back; mend that and try again, \
                 or undo it with `spinloop-tui restore {id} --at 0`"
            )));
        }
        Ok(Restored {
            changes: applied.changes,
            undo: Some(id),
            displaced: self.displaced,
            left_alone: Vec::new(),
        })
    }

    fn write(
        &self,
        dirs: &Dirs,
        id: &str,
        workspace: &Workspace,
        changes: &[Change],
    ) -> Result<()> {
        let run = &self.run.id;
        let goal = match self.wanted {
            Wanted::Step(step) => format!("restore {run} --at {step}"),
            Wanted::Displaced => format!("restore {run} --displaced"),
            Wanted::Apply => format!("apply {run}"),
        };
        let workdir = workspace.files().root().to_owned();
        let spec = Spec {
            goal,
            workdir: workdir.clone(),
            ..Spec::default()
        };
        let mut journal = Journal::create(dirs, id)?;
        journal.append(Event::Started {
            spec: Box::new(spec),
            requires: Vec::new(),
        })?;
        if let Wanted::Step(step) = self.wanted {
            let run = run.clone();
            journal.append(Event::Forked {
                parent: Parent { run, step },
                workdir,
                carried: Usd::ZERO,
                copy: None,
                race: None,
            })?;
        }
        journal.append(Event::StepStarted {})?;
        if !self.displaced.is_empty() {
            let files = self.displaced.clone();
            journal.append(Event::Displaced { files })?;
        }
        journal.append(Event::Changed {
            by: Author::Revert,
            changes: changes.to_vec(),
        })?;
        journal.save_summary();
        Ok(())
    }
}
