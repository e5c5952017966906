//! What the builder has gathered, and how that is run.
//!
//! A library's loop reads no config: its options lie directly over the goal or the program. Nothing
//! here blocks, because the caller's executor may have other work.

use std::path::PathBuf;

use tokio::sync::oneshot;

use crate::domain::{Error, Result, Spec, ToolDef};
use crate::engine::{Attendance, Closures, Driver, LiveRun, Observer, Setup};
use crate::host::{self, Dirs};
use crate::model;
use crate::options::Options;
use crate::state::Outcome;
use crate::store::Reader;
use crate::tools::ToolFn;

/// Shows a run that has started, and returns the id of the run that was on show at the end.
type ShowRun = fn(LiveRun, Dirs) -> Result<String>;

#[derive(Default)]
pub(crate) struct Parts {
    /// The goal or the program, with the builder's tools and stages.
    pub spec: Spec,
    pub closures: Closures,
    /// Prints the steps, if that was asked for.
    pub printer: Option<Observer>,
    /// A person attends the run exactly when it has a screen.
    pub screen: Option<ShowRun>,
    pub(super) options: Options,
    pub(super) home: Option<PathBuf>,
    /// The first bad value.
    mistake: Option<Error>,
}

impl Parts {
    pub(super) fn new(spec: Spec) -> Self {
        Self {
            spec,
            ..Self::default()
        }
    }

    /// Makes `run` fail with this, unless it has an earlier mistake to report.
    pub(super) fn refuse(&mut self, mistake: Error) {
        self.mistake.get_or_insert(mistake);
    }

    /// Adds a tool, in place of any earlier one of that name.
    pub(super) fn add_tool(&mut self, definition: ToolDef, function: ToolFn) {
        let name = definition.name.clone();
        self.spec.functions.retain(|earlier| earlier.name != name);
        self.spec.functions.push(definition);
        self.closures.tools.insert(name, function);
    }

    pub(super) async fn run(self) -> Result<Outcome> {
        host::log::init();
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        let spec = complete(self.spec, &self.options)?;
        let dirs = match self.home {
            Some(home) => Dirs::at(home)?,
            None => Dirs::find()?,
        };
        let setup = Setup {
            attendance: match self.screen {
                Some(_) => Attendance::Attended,
                None => Attendance::Unattended,
            },
            closures: self.closures,
            observers: self.printer.into_iter().collect(),
            ..Setup::new(dirs.clone(), model::Settings::from_env())
        };
        let run = LiveRun::spawn(
            async move || Driver::create(spec, None, setup).await,
            async |driver| driver.drive().await,
        )
        .await?;
        if let Some(show) = self.screen {
            return on_screen(show, run, dirs).await;
        }
        let state = run.finish().await?;
        Reader::load(&dirs.journal(&state.id))?.outcome_as(&state)
    }
}

/// Lays the options over the spec, and finds it a model if it still has none.
fn complete(mut spec: Spec, options: &Options) -> Result<Spec> {
    options.apply_to(&mut spec);
    if spec.model.is_empty() {
        spec.model = host::var("SPINLOOP_MODEL").ok_or_else(|| {
            Error::input("the loop has no model")
                .help("call .model(\"ollama:NAME\"), or set SPINLOOP_MODEL")
        })?;
    }
    Ok(spec)
}

/// The screen blocks until the person quits, so it gets a thread of its own.
async fn on_screen(show: ShowRun, run: LiveRun, dirs: Dirs) -> Result<Outcome> {
    let (sender, closed) = oneshot::channel();
    std::thread::spawn(move || {
        let shown = show(run, dirs.clone());
        let outcome = shown.and_then(|id| Reader::load(&dirs.journal(&id))?.outcome());
        if sender.send(outcome).is_err() {
            log::debug!("the screen closed, but its loop is no longer awaited");
        }
    });
    closed
        .await
        .map_err(|_| Error::failed("the screen stopped on a fault"))?
}
