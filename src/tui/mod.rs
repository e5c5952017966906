//! The full screen: the picker, the run and race screens and the comparison, inside one shell.
//!
//! What must stay true:
//!
//! - A frame is drawn only when something has changed, and only what is visible is laid out.
//! - Drawing does no I/O and changes nothing. `tick` reads, `fit` settles sizes, `draw` paints.
//! - A fault in a screen neither ends a live run nor leaves the terminal raw.
//! - Runs, models and files are reached only through `app`.
//!
//! Imports go one way: `event_loop` uses `shell`, which uses the screens (`picker`, `run`, `race`
//! and `compare`), which use `parts` and `layout`. A screen answers the shell with a `request`.

mod abilities;
mod compare;
mod event_loop;
mod fault;
mod inquiry;
mod key;
mod layout;
mod parts;
mod picker;
mod race;
mod request;
mod run;
mod shell;
mod slash;
#[cfg(test)]
mod sweep;
mod terminal;
mod theme;
mod wakeup;

pub use self::inquiry::{Inquiry, ask};
pub use self::request::Opening;
use self::shell::ScreenShell;
pub use self::shell::{Departure, Driven};
use self::terminal::Terminal;
use self::theme::Theme;
use self::wakeup::Wakeup;
use crate::app::{App, Feed};
use crate::domain::{Context, Error, LogFailure, Result};
use crate::{Loop, host};

/// Who answers the signals that ask the process to end.
#[derive(Clone, Copy, PartialEq)]
pub enum SignalOwner {
    /// The screen quits, which saves a live run.
    Screen,
    /// The program that uses the library keeps them.
    Caller,
}

/// Shows screens until the person quits. Whatever this process drove has ended by then.
pub fn show(app: &App, opening: Opening, signals: SignalOwner) -> Result<Departure> {
    let (sender, wakeups) = wakeup::channel();
    let mut shell = ScreenShell::new(app.clone(), configured_theme(app)?, sender.clone());
    shell.open(opening);
    if signals == SignalOwner::Screen {
        let sender = sender.clone();
        host::on_termination(move |_| sender.send(Wakeup::Quit))
            .or_failed("cannot listen for signals")?;
    }
    match Terminal::open(&sender) {
        Ok(terminal) => {
            // A terminal that cannot be drawn on has gone. The run is then saved as after a quit.
            event_loop::run(&mut shell, terminal, &wakeups).or_log("draw on the terminal");
            shell.finish()
        }
        Err(cause) => {
            shell.finish().or_log("end the run");
            Err(Error::input(format!(
                "the screen needs a terminal: {cause}"
            )))
        }
    }
}

/// Refuses a theme that is missing or broken, before anything has been started.
pub fn check_theme(app: &App) -> Result<()> {
    if let Some(name) = &app.config.theme {
        Theme::load(&app.dirs, name)?;
    }
    Ok(())
}

fn configured_theme(app: &App) -> Result<Theme> {
    let name = app.config.theme.as_deref().unwrap_or(theme::DEFAULT_NAME);
    Theme::load(&app.dirs, name)
}

impl<S> Loop<S> {
    /// Opens the full screen for this loop. The run's result is returned when the person quits.
    pub fn screen(mut self) -> Self {
        self.parts.screen = Some(|run, dirs| {
            let first_id = run.id.clone();
            let feed = Feed::own(&dirs, run)?;
            let app = App::at(dirs)?;
            // After a rewind or a fork, the person ends on another run than they began with.
            Ok(
                match show(&app, Opening::run(feed), SignalOwner::Caller)?.driven {
                    Some(Driven::Run(state)) => state.id,
                    Some(Driven::Race(_)) | None => first_id,
                },
            )
        });
        self
    }
}
