//! What each key does on the race screen.

use crossterm::event::Event;

use super::RaceScreen;
use super::question::{Choice, Question};
use crate::app::Feed;
use crate::app::copies::{self, Application};
use crate::app::report::Report;
use crate::app::view::race::standing;
use crate::domain::{Directive, Result, text};
use crate::tui::key::{Key, Movement};
use crate::tui::layout::Hint;
use crate::tui::parts::toast::Toast;
use crate::tui::request::{BackgroundJob, Opening, ScreenRequest};

const STOP: Key = Key::Char('x');
const COMPARE: Key = Key::Char('c');
const APPLY: Key = Key::Char('a');
const THEME: Key = Key::Char('t');
const QUIT: Key = Key::Char('q');
const INTERRUPT: Key = Key::Ctrl('c');

const FILES_NAMED: usize = 12;

impl RaceScreen {
    pub fn input(&mut self, event: &Event) -> Result<ScreenRequest> {
        let Some(key) = Key::of(event) else {
            return Ok(ScreenRequest::Nothing);
        };
        self.toast = None;
        if let Some(question) = self.question.take() {
            // Ctrl-C twice gets out. `q` does not, since it is also the way back from a lane.
            let offers_to_quit = |(.., choice): &(_, _, Choice)| matches!(choice, Choice::Quit);
            if key == INTERRUPT && question.choices.iter().any(offers_to_quit) {
                return Ok(ScreenRequest::Quit);
            }
            return match question.answer(key) {
                Some(choice) => self.carry_out(choice),
                None => Ok(ScreenRequest::Nothing),
            };
        }
        match key {
            QUIT | INTERRUPT => return Ok(self.quit()),
            THEME => return Ok(ScreenRequest::NextTheme),
            Key::Enter => return Ok(self.open()),
            COMPARE => return Ok(self.compare()),
            Key::SPACE => self.pause_or_continue()?,
            STOP => self.send(Directive::Cancel)?,
            APPLY => self.offer_to_apply(),
            Key::PageUp | Key::PageDown => self.changes.press(key),
            _ => self.select(key),
        }
        Ok(ScreenRequest::Nothing)
    }

    pub(super) fn hints(&self) -> Vec<Hint> {
        if let Some(question) = &self.question {
            return question.hints();
        }
        let mut hints = vec![Hint::pair(Key::Char('j'), Key::Char('k'), "select")];
        if let Some(run) = self.selected_run() {
            hints.push(Hint::new(Key::Enter, "open"));
            if run.is_live() {
                let is_paused = run.state().paused.is_some();
                hints.push(Hint::new(
                    Key::SPACE,
                    if is_paused { "continue" } else { "pause" },
                ));
                hints.push(Hint::new(STOP, "stop"));
            } else {
                hints.push(Hint::new(APPLY, "apply"));
            }
            hints.push(Hint::new(COMPARE, "compare"));
            if self.shows_changes {
                hints.push(Hint::pair(Key::PageUp, Key::PageDown, "changes"));
            }
        }
        hints.extend([Hint::new(THEME, "theme"), Hint::new(QUIT, "quit")]);
        hints
    }

    fn select(&mut self, key: Key) {
        let last = self.race.lanes().len().saturating_sub(1);
        if let Some(movement) = Movement::of(key) {
            self.selected = movement.apply(self.selected, last, 1);
        }
    }

    fn say(&mut self, words: &str) -> ScreenRequest {
        self.toast = Some(Toast::new(words));
        ScreenRequest::Nothing
    }

    pub(super) fn id_of(&self, lane: usize) -> Option<String> {
        let run = self.race.lanes().get(lane)?.run.as_ref()?;
        Some(run.state().id.clone())
    }

    fn open(&mut self) -> ScreenRequest {
        let Some(id) = self.id_of(self.selected) else {
            return self.say("this branch has not started");
        };
        ScreenRequest::Background(BackgroundJob::opening("Opening", move |app| {
            Feed::attach(&app.dirs, &id).map(Opening::run)
        }))
    }

    /// Marks the selected lane, and asks for the comparison once two are marked.
    fn compare(&mut self) -> ScreenRequest {
        let Some(right) = self.id_of(self.selected) else {
            return self.say("this branch has not started");
        };
        match self.marked.take().and_then(|lane| self.id_of(lane)) {
            Some(left) if left == right => ScreenRequest::Nothing,
            Some(left) => ScreenRequest::Compare { left, right },
            None => {
                self.marked = Some(self.selected);
                self.say("select the other branch, and press c again")
            }
        }
    }

    fn pause_or_continue(&mut self) -> Result<()> {
        let run = self.selected_run();
        if run.is_some_and(|run| run.state().paused.is_some()) {
            return self.send(Directive::Continue);
        }
        self.say("it pauses when the phase in flight ends");
        self.send(Directive::Pause)
    }

    fn send(&mut self, directive: Directive) -> Result<()> {
        match self.selected_run().filter(|run| run.is_live()) {
            Some(run) => run.send(directive)?,
            None => drop(self.say("this branch is not at work")),
        }
        Ok(())
    }

    fn offer_to_apply(&mut self) {
        let Some(state) = self
            .selected_run()
            .filter(|run| !run.is_live())
            .map(Feed::state)
        else {
            self.say("only a branch that has ended can be applied");
            return;
        };
        let report = Report::of(state);
        if report.changed.is_empty() {
            self.say("this branch has changed no file");
            return;
        }
        let apply = |commits| Choice::Apply {
            run: state.id.clone(),
            commits,
        };
        self.question = Some(Question {
            title: format!("Apply branch {}?", self.selected + 1),
            words: format!(
                "{}\nthe gate: {}\n\n\
                 Its changes to {} are merged into your files. That can be undone.",
                report.conclusion,
                standing(state),
                text::some_of(&report.changed, FILES_NAMED)
            ),
            choices: vec![
                ('y', "apply", apply(false)),
                ('C', "apply and commit", apply(true)),
            ],
        });
    }

    /// Quitting ends a race of our own, and leaves one that another process conducts.
    fn quit(&mut self) -> ScreenRequest {
        if !(self.race.is_own() && self.race.is_going()) {
            return ScreenRequest::Quit;
        }
        let mut choices = vec![('y', "cancel the race and quit", Choice::Quit)];
        if self.app.can_leave_work_going() && !self.is_over_a_race {
            choices.push(('d', "leave it going", Choice::LeaveGoing));
        }
        self.question = Some(Question {
            title: "Quit?".to_owned(),
            words: "The race is still going. If you cancel it, its copies stay, and it can be \
                    resumed. If you leave it going, each request in flight is charged at its worst \
                    case and sent again, and paused branches go on."
                .to_owned(),
            choices,
        });
        ScreenRequest::Nothing
    }

    fn carry_out(&mut self, choice: Choice) -> Result<ScreenRequest> {
        match choice {
            Choice::Quit => return Ok(ScreenRequest::Quit),
            Choice::LeaveGoing => return Ok(ScreenRequest::LeaveGoing),
            Choice::Apply { run, commits } => self.apply(&run, commits)?,
        }
        Ok(ScreenRequest::Nothing)
    }

    fn apply(&mut self, run: &str, commits: bool) -> Result<()> {
        let applied = match copies::apply(&self.app.dirs, run, commits)? {
            Application::Made(applied) => applied.to_string(),
            Application::Conflicts(conflicts) => return Err(conflicts),
        };
        self.question = Some(Question::notice("Applied", applied.clone()));
        self.applied.push(applied);
        self.applied_runs.push(run.to_owned());
        Ok(())
    }
}
