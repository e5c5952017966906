//! The full screen. It draws only when something has changed, lays out only what is visible, and does no I/O while drawing.

mod abilities;
mod compare;
mod diff;
mod editor;
mod highlight;
mod key;
mod keys;
mod layout;
mod pager;
mod parts;
mod picker;
mod request;
mod run;
mod slash;
mod terminal;
mod theme;
mod ui;

use std::sync::mpsc::{self, RecvTimeoutError};

use abilities::Abilities;
use crossterm::event::Event;
use terminal::Terminal;
use theme::Theme;
use ui::Ui;

use crate::app::compare::Comparison;
use crate::app::{App, Feed, Launch};
use crate::domain::{Context, Error, Result};
use crate::state::RunState;
use crate::{Loop, host};

pub enum Opening {
    Picker,
    Runs,
    ChooseModel(Box<Launch>),
    Run(Box<Feed>),
    Compare(Box<Comparison>),
}

/// What the screen's thread hears from the others.
enum Message {
    Input(Event),
    /// A signal, or the terminal has gone.
    Quit,
    Progress(String, Option<f64>),
    Found(picker::Found),
    /// Work in the background is over.
    Done(Result<Option<Opening>>),
}

/// What a screen asks for in answer to a key.
enum Go {
    Stay,
    Back,
    /// Like `Back`, but never quits.
    Leave,
    Quit,
    NextTheme,
    /// Asks for a model first if it lacks one.
    Launch(Box<Launch>),
    /// Launches in place of the screen that asks.
    Replace(Box<Launch>),
    ChooseModel(picker::Purpose),
    SwitchModel(String),
    /// Slow work, which is given a way to report progress.
    Work(String, Work),
}

type Work =
    Box<dyn FnOnce(&App, &mut dyn FnMut(&str, Option<f64>)) -> Result<Option<Opening>> + Send>;

impl<S> Loop<S> {
    /// Opens the full screen for this loop. The run's result is returned when the person quits.
    pub fn screen(mut self) -> Self {
        self.parts.screen = Some(|running, dirs| {
            let (id, feed) = (running.id.clone(), Feed::own(&dirs, running)?);
            let app = App::at(dirs)?;
            Ok(show(&app, Opening::Run(Box::new(feed)), false)?.map_or(id, |state| state.id))
        });
        self
    }
}

pub fn check_theme(app: &App) -> Result<()> {
    app.config
        .theme
        .as_ref()
        .map_or(Ok(()), |name| Theme::load(&app.dirs, name).map(drop))
}

/// Shows screens until the person quits. Returns the last run that this process drove, which has ended by then.
pub fn show(app: &App, opening: Opening, owns_signals: bool) -> Result<Option<RunState>> {
    let (sender, messages) = mpsc::channel();
    let theme = Theme::load(&app.dirs, app.config.theme.as_deref().unwrap_or("default"))?;
    let mut ui = Ui::new(app.clone(), theme, sender.clone());
    ui.open(opening);
    if owns_signals {
        let sender = sender.clone();
        host::on_termination(move || drop(sender.send(Message::Quit)))
            .or_failed("cannot listen for signals")?;
    }
    let shown = Terminal::open(&sender)
        .map_err(|cause| Error::input(format!("the screen needs a terminal: {cause}")));
    // A terminal that cannot be drawn on any more has gone, and the run is then saved like after any quit.
    let shown = shown.map(|mut terminal| drop(event_loop(&mut ui, &mut terminal, &messages)));
    let last = ui.close();
    shown.and(last)
}

fn event_loop(
    ui: &mut Ui,
    terminal: &mut Terminal,
    messages: &mpsc::Receiver<Message>,
) -> std::io::Result<()> {
    let (abilities, mut dirty) = (Abilities::detect(), true);
    while !ui.has_quit() {
        if ui.tick() | dirty {
            terminal.canvas.draw(|frame| {
                ui.draw(frame.area(), frame.buffer_mut());
                abilities.reduce(frame.buffer_mut());
            })?;
            terminal.set_title(&ui.title());
        }
        let first = match messages.recv_timeout(ui.patience()) {
            Err(RecvTimeoutError::Disconnected) => break,
            received => received.ok(),
        };
        dirty = first.is_some();
        for message in first.into_iter().chain(messages.try_iter().take(1000)) {
            match message {
                Message::Input(Event::Key(key))
                    if key.is_press() && keys::name(key) == "ctrl-z" =>
                {
                    terminal.suspend()?
                }
                message => ui.hear(message),
            }
        }
    }
    Ok(())
}
