//! What a screen asks of the shell in answer to a key.
//!
//! A screen never opens, closes or calls another. It returns a request, and so depends neither
//! on the shell nor on the other screens.

use crate::app::compare::Comparison;
use crate::app::race::{Race, RaceFeed};
use crate::app::{App, Feed, Launch};
use crate::domain::Result;

pub enum ScreenRequest {
    Nothing,
    /// Closes this screen, and quits if it was the last.
    Back,
    /// Closes this screen if there is another below it.
    BackUnlessLast,
    /// Quits, or goes back to the race from a screen that was opened there.
    Quit,
    /// Quits, and has another process go on with the run or the race.
    LeaveGoing,
    NextTheme,
    /// Puts text on the clipboard.
    Copy(String),
    /// Starts a run, and first asks for a model if it lacks one.
    Launch(Box<Launch>),
    /// Closes this screen, and then starts a run.
    BackAndLaunch(Box<Launch>),
    /// Ends the run that this process drives, and starts a race.
    Race(Box<Race>),
    ChooseModel(ModelUse),
    /// Closes this screen, and gives the run below it another model.
    BackAndSwitchModel(String),
    /// Compares two stored runs or trace files, by name.
    Compare {
        left: String,
        right: String,
    },
    Background(BackgroundJob),
}

/// What a model is chosen for.
pub enum ModelUse {
    Launch(Box<Launch>),
    /// The live run goes on with it.
    Switch,
}

/// A screen to open, with what it shows.
pub enum Opening {
    Picker,
    /// The picker, with only the stored runs.
    Runs,
    /// The picker, for the model that a launch lacks.
    ChooseModel(Box<Launch>),
    Run(Box<Feed>),
    Race(Box<RaceFeed>),
    Compare(Box<Comparison>),
}

impl Opening {
    pub(super) fn run(feed: Feed) -> Self {
        Self::Run(Box::new(feed))
    }

    /// Starts a race that has been admitted.
    pub fn race(app: &App, race: Race) -> Result<Self> {
        Ok(Self::Race(Box::new(RaceFeed::own(&app.dirs, race)?)))
    }
}

/// Work that is too slow for the thread that draws. A popup shows its progress meanwhile.
pub struct BackgroundJob {
    pub title: String,
    pub work: Box<JobWork>,
}

type JobWork = dyn FnOnce(&App, &dyn Fn(JobProgress)) -> Result<JobOutcome> + Send;

impl BackgroundJob {
    /// `work` is given a function through which it can report its progress.
    pub fn new(
        title: impl Into<String>,
        work: impl FnOnce(&App, &dyn Fn(JobProgress)) -> Result<JobOutcome> + Send + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            work: Box::new(work),
        }
    }

    /// A job that only has to load a screen's contents.
    pub fn opening(
        title: &str,
        load: impl FnOnce(&App) -> Result<Opening> + Send + 'static,
    ) -> Self {
        Self::new(title, |app, _| load(app).map(JobOutcome::Open))
    }
}

#[derive(Default)]
pub struct JobProgress {
    pub words: String,
    /// How much is done, from 0 to 1, if the job can tell.
    pub share: Option<f64>,
}

pub enum JobOutcome {
    Open(Opening),
    /// There may be other models to offer, so the picker has to look again.
    ModelsChanged,
}
