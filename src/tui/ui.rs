//! The stack of screens, and the work that they ask for in the background.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::compare::CompareScreen;
use super::highlight::Highlighter;
use super::picker::{Picker, Purpose};
use super::run::RunScreen;
use super::{Go, Message, Opening, Theme, keys, layout};
use crate::app::{App, Launch};
use crate::domain::{Directive, Result};
use crate::state::RunState;

const ANIMATING: Duration = Duration::from_millis(80);
/// Just after a key, the run's answer to it is about to arrive.
const EXPECTING: Duration = Duration::from_millis(15);
const IDLE: Duration = Duration::from_millis(300);

enum Screen {
    Picker(Box<Picker>),
    Run(Box<RunScreen>),
    Compare(CompareScreen),
}

pub struct Ui {
    app: App,
    theme: Theme,
    highlighter: Highlighter,
    sender: Sender<Message>,
    screens: Vec<Screen>,
    /// What is being done in the background, its latest word, and how far it has got.
    busy: Option<(String, String, Option<f64>)>,
    error: Option<crate::domain::Error>,
    last_input: Instant,
    last_own_run: Option<Result<RunState>>,
    quit: bool,
}

impl Ui {
    pub fn new(app: App, theme: Theme, sender: Sender<Message>) -> Self {
        let (highlighter, screens, busy, error, last_own_run) = Default::default();
        Self {
            app,
            theme,
            highlighter,
            sender,
            screens,
            busy,
            error,
            last_input: Instant::now(),
            last_own_run,
            quit: false,
        }
    }

    pub fn has_quit(&self) -> bool {
        self.quit
    }

    pub fn open(&mut self, opening: Opening) {
        let picker = |purpose| {
            Screen::Picker(Box::new(Picker::new(
                &self.app,
                purpose,
                self.sender.clone(),
            )))
        };
        let screen = match opening {
            Opening::Picker => picker(Purpose::Start),
            Opening::Runs => picker(Purpose::Browse),
            Opening::ChooseModel(launch) => picker(Purpose::Launch(launch)),
            Opening::Compare(comparison) => Screen::Compare(CompareScreen::new(*comparison)),
            Opening::Run(feed) => {
                while feed.is_own() && !self.screens.is_empty() {
                    self.pop();
                }
                Screen::Run(Box::new(RunScreen::new(self.app.clone(), *feed)))
            }
        };
        self.screens.push(screen);
    }

    fn pop(&mut self) {
        if let Some(Screen::Run(mut run)) = self
            .screens
            .pop()
            .filter(|screen| matches!(screen, Screen::Run(run) if run.drove))
        {
            self.last_own_run = Some(run.feed.close().map(|()| run.feed.into_state()));
        }
    }

    /// Ends any run of our own.
    pub fn close(mut self) -> Result<Option<RunState>> {
        while !self.screens.is_empty() {
            self.pop();
        }
        self.last_own_run.transpose()
    }

    pub fn title(&self) -> String {
        let status = self.screens.iter().rev().find_map(|screen| {
            if let Screen::Run(run) = screen {
                Some(run.title())
            } else {
                None
            }
        });
        status.map_or("spinloop".into(), |status| format!("spinloop: {status}"))
    }

    pub fn patience(&self) -> Duration {
        match self.screens.last() {
            _ if self.last_input.elapsed() < IDLE || self.highlighter.is_busy() => EXPECTING,
            Some(Screen::Run(run)) if run.is_moving() => ANIMATING,
            _ => IDLE,
        }
    }

    /// Takes in what has happened elsewhere, and says whether the screen has to be drawn again.
    pub fn tick(&mut self) -> bool {
        let mut changed = self.highlighter.collect();
        if let Some(Screen::Run(run)) = self.screens.last_mut() {
            changed |= run.tick();
        }
        changed
    }

    pub fn hear(&mut self, message: Message) {
        match message {
            Message::Quit => self.quit = true,
            Message::Input(event) => self.input(&event),
            Message::Progress(words, done) => self
                .busy
                .iter_mut()
                .for_each(|busy| (busy.1, busy.2) = (words.clone(), done)),
            Message::Found(found) => {
                if let Some(Screen::Picker(picker)) = self
                    .screens
                    .iter_mut()
                    .rfind(|screen| matches!(screen, Screen::Picker(_)))
                {
                    picker.add(found);
                }
            }
            Message::Done(result) => {
                self.busy = None;
                match (result, self.screens.last_mut()) {
                    (Ok(Some(opening)), _) => self.open(opening),
                    (Ok(None), Some(Screen::Picker(picker))) => picker.probe(),
                    (Ok(None), _) => {}
                    (Err(error), _) => self.error = Some(error),
                }
            }
        }
    }

    fn input(&mut self, event: &Event) {
        let key = event.as_key_press_event().map(keys::name);
        if event.is_resize() || event.is_key() && key.is_none() {
            return;
        }
        self.last_input = Instant::now();
        if self.busy.is_some() || self.error.is_some() {
            self.quit |= self.busy.is_some() && key.as_deref() == Some("ctrl-c");
            // With no screen to go back to, the error is the process's own.
            if let Some(error) = self
                .error
                .take_if(|_| key.is_some())
                .filter(|_| self.screens.is_empty())
            {
                (self.last_own_run, self.quit) = (Some(Err(error)), true);
            }
            return;
        }
        let go = match self.screens.last_mut() {
            Some(Screen::Picker(picker)) => picker.input(event),
            Some(Screen::Run(run)) => run.input(event),
            Some(Screen::Compare(compare)) => Ok(compare.input(event)),
            None => Ok(Go::Quit),
        };
        if let Err(error) = go.and_then(|go| self.follow(go)) {
            self.error = Some(error);
        }
    }

    fn follow(&mut self, go: Go) -> Result<()> {
        match go {
            Go::Stay => {}
            Go::Quit => self.quit = true,
            Go::Back => {
                self.pop();
                self.quit = self.screens.is_empty();
            }
            Go::Leave if self.screens.len() > 1 => self.pop(),
            Go::Leave => {}
            Go::Replace(launch) => {
                self.pop();
                self.launch(launch)?;
            }
            Go::NextTheme => {
                self.theme = self.theme.next(&self.app.dirs);
                if let Some(Screen::Run(run)) = self.screens.last_mut() {
                    run.restyle(&self.theme);
                }
            }
            Go::ChooseModel(purpose) => self.screens.push(Screen::Picker(Box::new(Picker::new(
                &self.app,
                purpose,
                self.sender.clone(),
            )))),
            Go::SwitchModel(model) => {
                self.pop();
                if let Some(Screen::Run(run)) = self.screens.last_mut() {
                    run.feed.send(Directive::SwitchModel(model))?;
                }
            }
            Go::Launch(launch) => self.launch(launch)?,
            Go::Work(doing, work) => {
                let (app, sender) = (self.app.clone(), self.sender.clone());
                self.busy = Some((doing, String::new(), None));
                std::thread::spawn(move || {
                    let result = work(&app, &mut |words, done| {
                        drop(sender.send(Message::Progress(words.to_owned(), done)))
                    });
                    sender.send(Message::Done(result))
                });
            }
        }
        Ok(())
    }

    fn launch(&mut self, launch: Box<Launch>) -> Result<()> {
        if launch.lacks_model() {
            return self.follow(Go::ChooseModel(Purpose::Launch(launch)));
        }
        // A workdir takes one loop at a time.
        for screen in &mut self.screens {
            if let Screen::Run(run) = screen {
                run.feed.close()?;
            }
        }
        self.follow(Go::Work(
            "Starting".into(),
            Box::new(|app, _| start(app, *launch)),
        ))
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let theme = &self.theme;
        buffer.set_style(area, theme.text);
        if area.width < 30 || area.height < 8 {
            return Line::from("Too small").render(area, buffer);
        }
        match self.screens.last_mut() {
            Some(Screen::Picker(picker)) => picker.draw(area, buffer, theme),
            Some(Screen::Run(run)) => run.draw(area, buffer, theme, &mut self.highlighter),
            Some(Screen::Compare(compare)) => {
                compare.draw(area, buffer, theme, &mut self.highlighter)
            }
            None => {}
        }
        let width = area.width.min(84) as usize - 6;
        let (title, style, lines) = match (&self.error, &self.busy) {
            (Some(error), _) => (
                "That did not work",
                theme.fail,
                [
                    layout::wrap(&error.to_string(), width, theme.text),
                    vec![Line::styled("any key", theme.dim).right_aligned()],
                ]
                .concat(),
            ),
            (None, Some((doing, words, done))) => {
                let bar =
                    done.map(|done| Line::from(layout::gauge(done, width, theme.accent, theme)));
                (
                    doing.as_str(),
                    theme.accent,
                    [Line::from(layout::clipped(words, width))]
                        .into_iter()
                        .chain(bar)
                        .collect(),
                )
            }
            (None, None) => return,
        };
        let inner = layout::popup(area, buffer, (84, lines.len() + 2), title, style, theme);
        layout::lines(lines, inner, buffer);
    }
}

pub fn start(app: &App, launch: Launch) -> Result<Option<Opening>> {
    Ok(Some(Opening::Run(Box::new(app.attend(launch)?))))
}
