//! Routes each key and click to the part that is on top, and carries out what that part asks for.

use crossterm::event::Event;

use super::{Overlay, RunScreen};
use crate::app::view::filter::{FilteredSteps, StepFilter};
use crate::app::view::inspector::InspectorTab;
use crate::app::view::{StepName, authorship, search, verdict_steps};
use crate::domain::{Result, units};
use crate::tui::key::{Key, Seek};
use crate::tui::parts::toast::Toast;
use crate::tui::request::ScreenRequest;
use crate::tui::run::bindings::{RunAction, Steering};
use crate::tui::run::dialog::{Dialog, DialogOutcome};
use crate::tui::run::excuse_list::ExcuseOutcome;
use crate::tui::run::explanation::{ExplanationPage, PageOutcome};
use crate::tui::run::filter_list::{FilterOutcome, StepFilterList};
use crate::tui::run::inspector::{Inspector, InspectorRequest};
use crate::tui::run::panes::Pane;
use crate::tui::run::steering::{self, Reaction, forms};

impl RunScreen {
    pub fn input(&mut self, event: &Event) -> Result<ScreenRequest> {
        if event.is_key() {
            self.toast = None;
        }
        let reaction = match self.overlay.take() {
            Some(Overlay::Dialog(dialog)) => self.input_in_dialog(dialog, event),
            Some(Overlay::Excuses(mut list)) => match list.input(event) {
                ExcuseOutcome::StillOpen => Reaction::PickExcuses(list),
                ExcuseOutcome::Cancelled => Reaction::Nothing,
                ExcuseOutcome::Chosen(tests) => steering::excuse(&self.run, tests),
            },
            Some(Overlay::Explanation(page)) => self.input_in_explanation(page, event),
            Some(Overlay::Filters(mut list)) => match list.input(event) {
                FilterOutcome::StillOpen => {
                    self.overlay = Some(Overlay::Filters(list));
                    Reaction::Nothing
                }
                FilterOutcome::Cancelled => Reaction::Nothing,
                FilterOutcome::Chosen(filter) => self.filter(filter),
            },
            Some(Overlay::Help) => {
                // Any key closes the help, and the mouse does not.
                if !event.is_key() {
                    self.overlay = Some(Overlay::Help);
                }
                Reaction::Nothing
            }
            None if self.inspector.is_some() => self.input_in_inspector(event)?,
            None => self.input_in_panes(event)?,
        };
        self.react(reaction)
    }

    fn react(&mut self, reaction: Reaction) -> Result<ScreenRequest> {
        match reaction {
            Reaction::Nothing => {}
            Reaction::Toast(words) => self.toast = Some(Toast::new(words)),
            Reaction::Open(dialog) => self.overlay = Some(Overlay::Dialog(dialog)),
            Reaction::PickExcuses(list) => self.overlay = Some(Overlay::Excuses(list)),
            Reaction::Search(query) => {
                self.query = query;
                let found = self.find(Seek::Forwards)?;
                return self.react(found);
            }
            Reaction::Request(request) => return Ok(request),
        }
        Ok(ScreenRequest::Nothing)
    }

    fn input_in_dialog(&mut self, mut dialog: Box<Dialog>, event: &Event) -> Reaction {
        let submission = match dialog.input(event, &self.app) {
            DialogOutcome::StillOpen => return Reaction::Open(dialog),
            DialogOutcome::Cancelled => return Reaction::Nothing,
            DialogOutcome::LeaveGoing => return ScreenRequest::LeaveGoing.into(),
            DialogOutcome::Confirmed(submission) => submission,
        };
        // An error leaves the dialog open, with what was typed.
        steering::submit(&self.app, &mut self.run, submission).unwrap_or_else(|error| {
            dialog.show_error(&error);
            Reaction::Open(dialog)
        })
    }

    fn input_in_explanation(&mut self, mut page: Box<ExplanationPage>, event: &Event) -> Reaction {
        let outcome = Key::of(event).map_or(PageOutcome::StillOpen, |key| page.press(key));
        if matches!(outcome, PageOutcome::StillOpen | PageOutcome::NextTheme) {
            self.overlay = Some(Overlay::Explanation(page));
        }
        match outcome {
            PageOutcome::NextTheme => return ScreenRequest::NextTheme.into(),
            PageOutcome::Jump(step) => self.panes.select(step, self.run.state()),
            PageOutcome::StillOpen | PageOutcome::Closed => {}
        }
        Reaction::Nothing
    }

    fn open_explanation(&mut self) {
        let mut page = Box::<ExplanationPage>::default();
        page.show(self.run.feed.explanation_so_far());
        self.overlay = Some(Overlay::Explanation(page));
    }

    fn input_in_inspector(&mut self, event: &Event) -> Result<Reaction> {
        let (Some(inspector), Some(key)) = (&mut self.inspector, Key::of(event)) else {
            return Ok(Reaction::Nothing);
        };
        match inspector.press(key) {
            None => {}
            Some(InspectorRequest::Close) => self.inspector = None,
            Some(InspectorRequest::Quit) => {
                self.inspector = None;
                return self.steer(Steering::Quit);
            }
            Some(InspectorRequest::Move(movement)) => {
                let state = self.run.state();
                let step = movement.apply(self.panes.cursor().step(state), state.step(), 1);
                self.panes.select(step, state);
                inspector.turn_to(&self.run.feed, step)?;
            }
            Some(InspectorRequest::Search) => return Ok(forms::search_the_page().into()),
            Some(InspectorRequest::Find(seek)) => return self.find(seek),
            Some(InspectorRequest::Copy(text)) => return Ok(self.copy(text)),
            Some(InspectorRequest::NextTheme) => return Ok(ScreenRequest::NextTheme.into()),
        }
        Ok(Reaction::Nothing)
    }

    fn input_in_panes(&mut self, event: &Event) -> Result<Reaction> {
        if event.is_mouse() {
            self.panes.use_mouse(event, self.run.state());
        } else if let Some(key) = Key::of(event) {
            // A pane may have keys of its own, beside those in the table.
            let action = self.keymap().action(key).unwrap_or(RunAction::Move);
            return self.perform(action, key);
        }
        Ok(Reaction::Nothing)
    }

    fn perform(&mut self, action: RunAction, key: Key) -> Result<Reaction> {
        match action {
            RunAction::Steer(steering) => return self.steer(steering),
            RunAction::Back => return Ok(self.back()),
            RunAction::Search => return Ok(forms::search_the_run().into()),
            RunAction::Find => return self.find(direction(key)),
            RunAction::Verdict => return Ok(self.jump_to_new_verdict(direction(key))),
            RunAction::Author => return self.jump_to_author(),
            RunAction::Copy => return Ok(self.copy(self.text_in_focus()?)),
            RunAction::Theme => return Ok(ScreenRequest::NextTheme.into()),
            RunAction::Play => self.panes.timeline.toggle_playing(),
            RunAction::Move => self.panes.press(key, self.run.state()),
            RunAction::Focus => self.panes.move_focus(key),
            RunAction::Zoom => self.panes.toggle_zoom(),
            RunAction::DiffScope => self.panes.toggle_diff_scope(),
            RunAction::Inspect => self.inspector = Some(self.inspect()?),
            RunAction::Explain => self.open_explanation(),
            RunAction::Filter => {
                let list = StepFilterList::of(self.run.state());
                self.overlay = Some(Overlay::Filters(Box::new(list)));
            }
            RunAction::Help => self.overlay = Some(Overlay::Help),
            // The event loop takes this key, on every screen, before it gets here.
            RunAction::Suspend => {}
        }
        Ok(Reaction::Nothing)
    }

    fn selected(&self) -> usize {
        self.panes.cursor().step(self.run.state())
    }

    fn steer(&mut self, steering: Steering) -> Result<Reaction> {
        // Whoever runs one step wants to see it.
        if matches!(steering, Steering::Step | Steering::Phase) {
            self.panes.timeline.follow();
        }
        let selected = self.selected();
        steering::steer(&self.app, &mut self.run, steering, selected)
    }

    /// Undoes the mildest thing first, so that a press too many does not cost a model's reply.
    fn back(&mut self) -> Reaction {
        if self.panes.timeline.clear_filter() {
            Reaction::Nothing
        } else if !self.panes.is_on_the_overview() || !self.query.is_empty() {
            self.panes.return_to_the_overview();
            self.query.clear();
            Reaction::Nothing
        } else if self.run.is_over_a_race && !self.run.was_driven_here {
            ScreenRequest::Back.into()
        } else if self.run.is_running() {
            steering::interrupt(&mut self.run)
        } else if self.run.feed.is_replay() {
            ScreenRequest::BackUnlessLast.into()
        } else {
            Reaction::Nothing
        }
    }

    fn inspect(&self) -> Result<Inspector> {
        let viewpoint = self.run.viewpoint(self.panes.cursor());
        let mut step = viewpoint.selected();
        let mut tab = InspectorTab::most_telling(viewpoint);
        // The verifier may show the verdict of an earlier step, which is then the one to open.
        if self.panes.focus() == Pane::Verifier
            && InspectorTab::holding_the_question(viewpoint).is_none()
        {
            step = verdict_steps::checked_step(viewpoint.state, step).unwrap_or(step);
            tab = InspectorTab::Verdict;
        }
        Inspector::open(&self.run.feed, step, tab)
    }

    /// Looks through the inspector's page if it is open, and otherwise through the run.
    fn find(&mut self, seek: Seek) -> Result<Reaction> {
        if self.query.is_empty() {
            return Ok(Reaction::Nothing);
        }
        let is_found = match &mut self.inspector {
            Some(inspector) => inspector.find(&self.query, seek),
            None => self.select_next_match(seek)?,
        };
        if is_found {
            return Ok(Reaction::Nothing);
        }
        Ok(Reaction::Toast(format!("no match for {}", self.query)))
    }

    fn select_next_match(&mut self, seek: Seek) -> Result<bool> {
        let state = self.run.state();
        let steps = seek.around(self.selected(), state.timeline.len());
        let found = search::find_step(self.run.feed.reader(), &self.query, steps)?;
        if let Some(step) = found {
            self.panes.select(step, state);
        }
        Ok(found.is_some())
    }

    fn jump_to_new_verdict(&mut self, seek: Seek) -> Reaction {
        let state = self.run.state();
        let found = match seek {
            Seek::Forwards => verdict_steps::next_new_verdict(state, self.selected()),
            Seek::Backwards => verdict_steps::previous_new_verdict(state, self.selected()),
        };
        let Some(step) = found else {
            return Reaction::Toast("the verdict does not change again".to_owned());
        };
        self.panes.select(step, state);
        Reaction::Nothing
    }

    fn filter(&mut self, filter: StepFilter) -> Reaction {
        let steps = FilteredSteps::of(self.run.latest(), filter);
        // In a live run, such a step may be yet to come.
        if steps.count() == 0 && !self.run.feed.is_live() {
            return Reaction::Toast(format!("no steps to show for {}", steps.filter));
        }
        self.panes.timeline.filter(steps, self.run.state());
        self.panes.return_to_the_overview();
        Reaction::Nothing
    }

    /// From anywhere but the whole run's diff, it first goes there.
    fn jump_to_author(&mut self) -> Result<Reaction> {
        if !self.panes.diff.has_cursor() {
            self.panes.focus_the_whole_diff();
            self.panes.read_diff(&self.run)?;
            return Ok(Reaction::Nothing);
        }
        let Some(line) = self.panes.diff.line_at_cursor() else {
            return Ok(Reaction::Toast(
                "move to an added or a removed line".to_owned(),
            ));
        };
        let reader = self.run.feed.reader();
        let Some(step) = authorship::step_that_wrote(reader, self.selected(), &line)? else {
            return Ok(Reaction::Toast("no step's patch has this line".to_owned()));
        };
        if authorship::holds_a_final_patch(reader.state(), step) {
            let words = "the trace has this line only in its final patch, and in no step";
            return Ok(Reaction::Toast(words.to_owned()));
        }
        let words = format!(
            "that line of {} is from {}",
            line.change.path,
            StepName(step)
        );
        self.panes.show_changes_of(step, self.run.state());
        self.read_for_the_panes()?;
        Ok(Reaction::Toast(words))
    }

    fn text_in_focus(&self) -> Result<String> {
        if let Some(text) = self.panes.text_of_side_pane() {
            return Ok(text);
        }
        let text = search::step_text(&self.run.feed.reader().detail(self.selected())?);
        Ok(match self.selected() {
            0 => format!("{}\n\n{text}", self.run.state().spec.goal),
            _ => text,
        })
    }

    fn copy(&mut self, text: String) -> Reaction {
        let lines = units::plural(text.lines().count(), "line");
        self.toast = Some(Toast::new(format!("copied {lines}")));
        ScreenRequest::Copy(text).into()
    }
}

/// Which way a key of a pair goes.
fn direction(key: Key) -> Seek {
    match key {
        Key::Char('N' | '[') => Seek::Backwards,
        _ => Seek::Forwards,
    }
}
