//! The exit status. Scripts depend on these numbers, so none of them ever changes its meaning.

use std::process::ExitCode;

use crate::app::race::RaceResult;
use crate::domain::{Error, Reason};
use crate::state::RunState;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    /// The goal was met, or a command that runs no loop did its job.
    Done = 0,
    NotDone = 1,
    /// Nothing was run or spent. Clap uses the same number for a wrong flag.
    BadInput = 2,
    NeedsHuman = 3,
    Failed = 4,
    /// What a shell reports for a program that Ctrl-C ended.
    Cancelled = 130,
}

impl Exit {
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
        Self::from(exit as u8)
    }
}
