//! Which of the bindings work at this moment.

use super::bindings::{BINDINGS, KeyBinding, RunAction, Steering, When};
use super::panes::Panes;
use super::watched::WatchedRun;
use crate::app::view::excusable::excusable_tests;
use crate::domain::{Question, Reason};
use crate::tui::key::Key;
use crate::tui::layout::Hint;

pub struct Keymap<'a> {
    pub run: &'a WatchedRun,
    pub panes: &'a Panes,
    pub has_query: bool,
}

impl Keymap<'_> {
    pub fn action(&self, key: Key) -> Option<RunAction> {
        self.row_for(key).map(|row| BINDINGS[row].action)
    }

    fn row_for(&self, key: Key) -> Option<usize> {
        let acts = |binding: &KeyBinding| binding.keys.contains(&key) && self.holds(binding.when);
        BINDINGS.iter().position(acts)
    }

    pub fn footer_hints(&self) -> Vec<Hint> {
        let mut hints = Vec::new();
        for (row, binding) in BINDINGS.iter().enumerate() {
            if let (Some(words), Some(&key)) = (binding.footer, binding.keys.first())
                && self.row_for(key) == Some(row)
                && !self.distracts_from_the_question(binding.action)
            {
                hints.push(Hint::new(key, words));
            }
        }
        hints
    }

    /// Stepping gets nowhere until the question is answered.
    fn distracts_from_the_question(&self, action: RunAction) -> bool {
        let steps = matches!(action, RunAction::Steer(Steering::Step | Steering::Phase));
        steps && self.run.question().is_some()
    }

    fn holds(&self, when: When) -> bool {
        let run = self.run;
        let state = run.state();
        let is_live = run.feed.is_live();
        let is_paused = is_live && state.paused.is_some();
        let can_branch = || run.feed.check_can_branch().is_ok();
        match when {
            When::Always => true,
            When::AskedYesOrNo => !matches!(run.question(), None | Some(Question::Model(_))),
            When::AskedForLeave => run.question().is_some_and(Question::is_about_a_call),
            When::AskedForWords => matches!(run.question(), Some(Question::Model(_))),
            When::Running => run.is_running() && !run.is_pausing(),
            When::Paused => is_paused || run.is_pausing(),
            When::PausedAtCall => is_paused && state.pending_call().is_some(),
            When::Doubted => {
                let is_asked = matches!(run.question(), Some(Question::Doubt(_)));
                is_live && state.gate.doubt().is_some() && !is_asked
            }
            When::TestsFail => is_live && excusable_tests(state).next().is_some(),
            When::Live => is_live,
            When::NotLive => !is_live,
            When::HasState => is_live && state.spec.program.is_some(),
            When::CanBranch => can_branch(),
            When::CanResume => {
                let reason = state.ending.as_ref().map(|ending| ending.reason);
                let has_work_left = reason != Some(Reason::GoalMet) || state.gate.shelf.is_some();
                !is_live && has_work_left && can_branch()
            }
            When::Stalled => {
                let reason = state.ending.as_ref().map(|ending| ending.reason);
                reason == Some(Reason::Stalled) && self.holds(When::CanRace)
            }
            When::CanRace => {
                run.feed.is_stored() && state.spec.has_gate() && state.spec.can_go_on_elsewhere()
            }
            When::OverARace => run.is_over_a_race,
            When::CanSteer => (is_live && !state.spec.is_watched()) || can_branch(),
            When::HasParent => state.parent.is_some() && run.feed.is_stored(),
            When::Searched => self.has_query,
            When::Filtered => self.panes.timeline.filtered().is_some(),
            When::InTheWholeDiff => self.panes.diff.has_cursor(),
        }
    }
}
