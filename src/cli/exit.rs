//! The exit status. Scripts depend on these numbers, so none of them ever changes its meaning.

use std::process::ExitCode;

use crate::app::race::RaceResult;
use crate::domain::{Error, Reason};
use crate::state::RunState;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    /// The goal was met, or a command that runs no loop did its job.
    Done,
    NotDone,
    /// Nothing was run or spent. Clap uses the same number for a wrong flag.
    BadInput,
    NeedsHuman,
    Failed,
    /// What a shell reports for a program that Ctrl-C ended.
    Cancelled,
    /// That of a watched agent, whatever became of its run.
    OfAgent(u8),
}

impl Exit {
    pub fn number(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::NotDone => 1,
            Self::BadInput => 2,
            Self::NeedsHuman => 3,
            Self::Failed => 4,
            Self::Cancelled => 130,
            Self::OfAgent(status) => status,
        }
    }

    /// Ends the process from any thread.
    pub fn now(self) -> ! {
        std::process::exit(self.number().into())
    }

    pub fn of_run(state: &RunState) -> Self {
        let Some(ending) = &state.ending else {
            return Self::NotDone;
        };
        match ending.reason {
            Reason::GoalMet => Self::Done,
            Reason::NeedsHuman => Self::NeedsHuman,
            Reason::Error => Self::Failed,
            Reason::Cancelled => Self::Cancelled,
            _ => Self::NotDone,
        }
    }

    pub fn of_race(race: &RaceResult) -> Self {
        match race.winner() {
            Some(_) => Self::Done,
            None if race.was_cancelled => Self::Cancelled,
            None => Self::NotDone,
        }
    }

    pub fn of_error(error: &Error) -> Self {
        if error.is_bad_input() {
            Self::BadInput
        } else {
            Self::Failed
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit.number())
    }
}
