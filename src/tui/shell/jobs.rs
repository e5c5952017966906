//! Runs a background job on a thread of its own, and holds the jobs that any screen can cause.

use crate::app::compare::Comparison;
use crate::app::{App, Feed, Launch};
use crate::domain::Error;
use crate::tui::fault;
use crate::tui::request::{BackgroundJob, Opening};
use crate::tui::wakeup::{Wakeup, WakeupSender};

/// The job's progress and its end arrive as wakeups.
pub fn spawn(job: BackgroundJob, app: App, wakeups: WakeupSender) {
    std::thread::spawn(move || {
        let report = |progress| wakeups.send(Wakeup::JobProgressed(progress));
        // A job that died in silence would leave its popup over the screen for ever.
        let outcome = match fault::catch(|| (job.work)(&app, &report)) {
            Ok(outcome) => outcome,
            Err(fault) => Err(Error::failed(format!("spinloop-tui {}", fault.account))),
        };
        wakeups.send(Wakeup::JobEnded(outcome));
    });
}

pub fn starting(launch: Box<Launch>) -> BackgroundJob {
    BackgroundJob::opening("Starting", |app| app.attend(*launch).map(Opening::run))
}

/// Each name is a stored run's, or a trace file's.
pub fn comparing(left: String, right: String) -> BackgroundJob {
    BackgroundJob::opening("Comparing", move |app| {
        let left = Feed::replay(&app.dirs, &left, ".".as_ref())?;
        let right = Feed::replay(&app.dirs, &right, ".".as_ref())?;
        Ok(Opening::Compare(Box::new(Comparison::of(&left, &right)?)))
    })
}
