//! The commands that a person may want after a run, ready to paste into a shell.

use crate::domain::{Question, Reason, Worktree};
use crate::state::RunState;

/// One line for a shell, and what it does.
#[derive(Clone, Debug, PartialEq)]
pub struct NextCommand {
    pub kind: NextKind,
    pub line: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextKind {
    Replay,
    /// Brings a copy's work into the person's files.
    Apply,
    Undo,
    GoOn,
    /// Tries several times from the best step.
    Race,
    /// Brings back what was displaced.
    Rescue,
    /// Takes a worktree's work into the person's branch.
    Merge,
    /// Throws a worktree away.
    Drop,
}

impl NextKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Replay => "replay",
            Self::Apply => "apply",
            Self::Undo => "undo",
            Self::GoOn => "go on",
            Self::Race => "race",
            Self::Rescue => "rescue",
            Self::Merge => "merge",
            Self::Drop => "drop",
        }
    }

    fn by(self, line: String) -> NextCommand {
        NextCommand { kind: self, line }
    }
}

/// The commands that would work on this run as it stands.
pub(super) fn after(state: &RunState) -> Vec<NextCommand> {
    let id = &state.id;
    let mut commands = vec![NextKind::Replay.by(format!("spinloop-tui replay {id}"))];
    if !state.files.drift().is_empty() {
        if state.spec.home().is_some() {
            commands.push(NextKind::Apply.by(format!("spinloop-tui apply {id}")));
        }
        commands.push(NextKind::Undo.by(format!("spinloop-tui restore {id} --at 0")));
    }
    if let Some(flags) = flags_to_resume(state) {
        commands.push(NextKind::GoOn.by(format!("spinloop-tui resume {id}{flags}")));
    }
    if let Some(step) = step_to_race_from(state) {
        let line = format!("spinloop-tui race --from {id} --at {step} --attempts 3");
        commands.push(NextKind::Race.by(line));
    }
    if !state.safekeeping.displaced().is_empty() {
        commands.push(NextKind::Rescue.by(format!("spinloop-tui restore {id} --displaced")));
    }
    if let Some(worktree) = &state.spec.worktree {
        commands.extend(for_worktree(worktree));
    }
    commands
}

/// The best step of a run that has stalled, where another attempt may have more luck.
fn step_to_race_from(state: &RunState) -> Option<usize> {
    let has_stalled = state.ending.as_ref()?.reason == Reason::Stalled;
    let can_be_raced = state.spec.has_gate() && state.spec.can_go_on_elsewhere();
    let best = state.gate.ratchet.best.as_ref();
    (has_stalled && can_be_raced).then(|| best.map_or(0, |best| best.step))
}

/// What `resume` needs to get past the run's ending. `None` if resuming would not help.
fn flags_to_resume(state: &RunState) -> Option<&'static str> {
    if !state.spec.can_go_on_elsewhere() {
        return None;
    }
    let Some(ending) = &state.ending else {
        return Some("");
    };
    let awaits_approval = matches!(state.question, Some(Question::Review | Question::Doubt(_)));
    // A run that fell back on its last green files is done, and still has work to go on with.
    let shelved_by = state.gate.shelf.as_ref().and_then(|shelf| shelf.cause);
    match shelved_by.unwrap_or(ending.reason) {
        Reason::NeedsHuman if awaits_approval => Some(" --approve (or --reject NOTE)"),
        Reason::NeedsHuman => Some(" --message ANSWER"),
        // A prompt cycle ends this way when it is out of cycles, which more steps do not mend.
        Reason::MaxSteps if state.spec.cycles.is_none() => Some(" --max-steps N"),
        Reason::Budget => Some(" --budget X"),
        Reason::Timeout => Some(" --timeout T"),
        Reason::Cancelled | Reason::Error => Some(""),
        Reason::Stalled if shelved_by.is_some() => Some(" --message HINT"),
        _ => None,
    }
}

fn for_worktree(worktree: &Worktree) -> [NextCommand; 2] {
    let path = quote(&worktree.path.to_string_lossy());
    let branch = &worktree.branch;
    let merge = format!("git -C {path} add -A && git -C {path} commit && git merge {branch}");
    let drop = format!("git worktree remove --force {path} && git branch -D {branch}");
    [NextKind::Merge.by(merge), NextKind::Drop.by(drop)]
}

/// A word as a shell needs it typed.
pub fn quote(word: &str) -> String {
    match shlex::try_quote(word) {
        Ok(quoted) => quoted.into_owned(),
        // Only a word with a NUL in it is refused, and no quoting would help that.
        Err(_) => word.to_owned(),
    }
}
