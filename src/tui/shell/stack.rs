//! The open screens, one over the other. The top one is drawn and gets the keys.
//!
//! A run that this process drives ends when its screen closes, and its outcome is kept here to
//! become the process's own.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::domain::{Error, Result};
use crate::state::RunState;
use crate::tui::compare::CompareScreen;
use crate::tui::parts::highlight::Highlighter;
use crate::tui::picker::Picker;
use crate::tui::request::ScreenRequest;
use crate::tui::run::RunScreen;
use crate::tui::theme::Theme;

#[derive(Default)]
pub struct ScreenStack {
    screens: Vec<OpenScreen>,
    outcome: Option<Result<RunState>>,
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
        if let Some(OpenScreen::Run(run)) = self.screens.pop()
            && run.was_driven_here()
        {
            let mut feed = run.into_feed();
            self.outcome = Some(feed.close().map(|()| feed.into_state()));
        }
    }

    pub fn close_all(&mut self) {
        while !self.is_empty() {
            self.close_top();
        }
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

    /// Closes every screen, and returns the last run that this process drove.
    pub fn finish(mut self) -> Result<Option<RunState>> {
        self.close_all();
        self.outcome.transpose()
    }
}

pub enum OpenScreen {
    Picker(Box<Picker>),
    Run(Box<RunScreen>),
    Compare(Box<CompareScreen>),
}

impl OpenScreen {
    /// Takes in what has happened elsewhere, and says whether the next frame will differ.
    pub fn tick(&mut self) -> bool {
        match self {
            Self::Picker(picker) => picker.tick(),
            Self::Run(run) => run.tick(),
            Self::Compare(_) => false,
        }
    }

    pub fn input(&mut self, event: &Event) -> Result<ScreenRequest> {
        match self {
            Self::Picker(picker) => picker.input(event),
            Self::Run(run) => run.input(event),
            Self::Compare(compare) => Ok(compare.input(event)),
        }
    }

    pub fn fit(&mut self, area: Rect, theme: &Theme, highlighter: &mut Highlighter) {
        match self {
            Self::Picker(picker) => picker.fit(area),
            Self::Run(run) => run.fit(area, theme, highlighter),
            Self::Compare(compare) => compare.fit(area, theme, highlighter),
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        match self {
            Self::Picker(picker) => picker.draw(area, buffer, theme),
            Self::Run(run) => run.draw(area, buffer, theme),
            Self::Compare(compare) => compare.draw(area, buffer, theme),
        }
    }
}
