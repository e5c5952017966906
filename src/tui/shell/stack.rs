//! The open screens, one over the other. The top one is drawn and gets the keys.
//!
//! A run or a race that this process drives ends when its screen closes, and its outcome is kept
//! here to become the process's own.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::app::race::RaceResult;
use crate::domain::{Error, Result};
use crate::state::RunState;
use crate::tui::compare::CompareScreen;
use crate::tui::parts::highlight::Highlighter;
use crate::tui::picker::Picker;
use crate::tui::race::RaceScreen;
use crate::tui::request::ScreenRequest;
use crate::tui::run::RunScreen;
use crate::tui::theme::Theme;

#[derive(Default)]
pub struct ScreenStack {
    screens: Vec<OpenScreen>,
    outcome: Option<Result<Driven>>,
    applied: Vec<String>,
    leaves_it_going: bool,
}

/// What the person leaves behind when they quit.
pub struct Departure {
    /// The last thing that this process drove.
    pub driven: Option<Driven>,
    /// They want another process to go on with that.
    pub leaves_it_going: bool,
    /// What each `apply` has said.
    pub applied: Vec<String>,
}

pub enum Driven {
    Run(Box<RunState>),
    Race(RaceResult),
}

impl ScreenStack {
    pub fn depth(&self) -> usize {
        self.screens.len()
    }

    pub fn is_empty(&self) -> bool {
        self.screens.is_empty()
    }

    pub fn top(&self) -> Option<&OpenScreen> {
        self.screens.last()
    }

    pub fn top_mut(&mut self) -> Option<&mut OpenScreen> {
        self.screens.last_mut()
    }

    /// The uppermost run, even while another screen lies over it.
    pub fn run(&self) -> Option<&RunScreen> {
        self.screens.iter().rev().find_map(|screen| match screen {
            OpenScreen::Run(run) => Some(&**run),
            _ => None,
        })
    }

    pub fn runs_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut RunScreen> {
        self.screens.iter_mut().filter_map(|screen| match screen {
            OpenScreen::Run(run) => Some(&mut **run),
            _ => None,
        })
    }

    pub fn run_mut(&mut self) -> Option<&mut RunScreen> {
        self.runs_mut().next_back()
    }

    pub fn push(&mut self, screen: OpenScreen) {
        self.screens.push(screen);
    }

    pub fn close_top(&mut self) {
        match self.screens.pop() {
            Some(OpenScreen::Run(run)) if run.was_driven_here() => {
                let mut feed = run.into_feed();
                let state = feed.close().map(|()| Box::new(feed.into_state()));
                self.outcome = Some(state.map(Driven::Run));
            }
            Some(OpenScreen::Race(race)) => {
                let (feed, applied) = race.into_parts();
                self.applied.extend(applied);
                if let Some(result) = feed.close() {
                    self.outcome = Some(result.map(Driven::Race));
                }
            }
            _ => {}
        }
    }

    /// Says why, if the top screen's race could not start.
    pub fn close_a_refused_race(&mut self) -> Option<Error> {
        if !matches!(self.top()?, OpenScreen::Race(race) if race.is_refused()) {
            return None;
        }
        self.close_top();
        self.outcome.take()?.err()
    }

    pub fn has_a_race(&self) -> bool {
        self.screens.iter().any(OpenScreen::is_a_race)
    }

    /// Whether there is a race below the top screen.
    pub fn lies_over_a_race(&self) -> bool {
        self.screens.iter().rev().skip(1).any(OpenScreen::is_a_race)
    }

    /// Closes whatever lies over the uppermost race, and everything if there is none.
    pub fn close_down_to_a_race(&mut self) {
        while self.top().is_some_and(|top| !top.is_a_race()) {
            self.close_top();
        }
    }

    pub fn leave_it_going(&mut self) {
        self.leaves_it_going = true;
    }

    /// Closes whatever lies over the uppermost run, if there is a run.
    pub fn uncover_run(&mut self) {
        while self.run().is_some() && !matches!(self.top(), Some(OpenScreen::Run(_))) {
            self.close_top();
        }
    }

    /// Makes an error the outcome of the process.
    pub fn fail(&mut self, error: Error) {
        self.outcome = Some(Err(error));
    }

    /// Closes every screen.
    pub fn finish(mut self) -> Result<Departure> {
        while !self.is_empty() {
            self.close_top();
        }
        Ok(Departure {
            driven: self.outcome.transpose()?,
            leaves_it_going: self.leaves_it_going,
            applied: self.applied,
        })
    }
}

pub enum OpenScreen {
    Picker(Box<Picker>),
    Run(Box<RunScreen>),
    Race(Box<RaceScreen>),
    Compare(Box<CompareScreen>),
}

impl OpenScreen {
    fn is_a_race(&self) -> bool {
        matches!(self, Self::Race(_))
    }

    /// Something on the screen changes by itself.
    pub fn is_moving(&self) -> bool {
        match self {
            Self::Run(run) => run.is_moving(),
            Self::Race(race) => race.is_moving(),
            Self::Picker(_) | Self::Compare(_) => false,
        }
    }

    /// Takes in what has happened elsewhere, and says whether the next frame will differ.
    pub fn tick(&mut self) -> bool {
        match self {
            Self::Picker(picker) => picker.tick(),
            Self::Run(run) => run.tick(),
            Self::Race(race) => race.tick(),
            Self::Compare(_) => false,
        }
    }

    pub fn input(&mut self, event: &Event) -> Result<ScreenRequest> {
        match self {
            Self::Picker(picker) => picker.input(event),
            Self::Run(run) => run.input(event),
            Self::Race(race) => race.input(event),
            Self::Compare(compare) => Ok(compare.input(event)),
        }
    }

    pub fn fit(&mut self, area: Rect, theme: &Theme, highlighter: &mut Highlighter) {
        match self {
            Self::Picker(picker) => picker.fit(area),
            Self::Run(run) => run.fit(area, theme, highlighter),
            Self::Race(race) => race.fit(area, theme, highlighter),
            Self::Compare(compare) => compare.fit(area, theme, highlighter),
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        match self {
            Self::Picker(picker) => picker.draw(area, buffer, theme),
            Self::Run(run) => run.draw(area, buffer, theme),
            Self::Race(race) => race.draw(area, buffer, theme),
            Self::Compare(compare) => compare.draw(area, buffer, theme),
        }
    }
}
