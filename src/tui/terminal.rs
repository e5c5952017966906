//! Takes the terminal over, and gives it back as it was whatever happens.

use std::io::{BufWriter, Stdout, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen, SetTitle};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;

use super::Message;
use crate::domain::text;
use crate::host;

/// Clicks and the wheel. Crossterm's own switch also reports every movement, which would wake us for nothing.
const MOUSE: [&str; 2] = ["\x1b[?1000h\x1b[?1006h", "\x1b[?1006l\x1b[?1000l"];
const SAVE_TITLE: [&str; 2] = ["\x1b[22;0t", "\x1b[23;0t"];

type Canvas = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

pub struct Terminal {
    /// Never dropped, because its own clean-up panics on a terminal that has gone.
    pub canvas: std::mem::ManuallyDrop<Canvas>,
    open: Arc<AtomicBool>,
    title: String,
}

impl Terminal {
    /// Input and the terminal's going away arrive as messages.
    pub fn open(messages: &Sender<Message>) -> std::io::Result<Self> {
        let canvas = std::mem::ManuallyDrop::new(Canvas::new(CrosstermBackend::new(
            BufWriter::with_capacity(64 << 10, stdout()),
        ))?);
        let terminal = Self {
            canvas,
            open: Arc::new(AtomicBool::new(true)),
            title: String::new(),
        };
        enter()?;

        let (earlier, ours, open) = (
            std::panic::take_hook(),
            std::thread::current().id(),
            terminal.open.clone(),
        );
        std::panic::set_hook(Box::new(move |info| {
            // Another thread's panic is reported on the screen, by whoever was waiting for it.
            if std::thread::current().id() == ours && open.swap(false, Ordering::SeqCst) {
                leave();
            }
            if !open.load(Ordering::SeqCst) {
                earlier(info);
            }
        }));

        let (input, open) = (messages.clone(), terminal.open.clone());
        std::thread::spawn(move || {
            while open.load(Ordering::SeqCst) {
                match event::poll(Duration::from_millis(250))
                    .and_then(|ready| ready.then(event::read).transpose())
                {
                    Ok(event) => event
                        .into_iter()
                        .for_each(|event| drop(input.send(Message::Input(event)))),
                    Err(_) => return drop(input.send(Message::Quit)),
                }
            }
        });
        let hangup = messages.clone();
        std::thread::spawn(move || {
            host::terminal::wait_for_hangup();
            hangup.send(Message::Quit)
        });
        Ok(terminal)
    }

    pub fn suspend(&mut self) -> std::io::Result<()> {
        leave();
        host::terminal::suspend();
        self.title.clear();
        enter()?;
        let area = self.canvas.size()?.into();
        self.canvas.resize(area)
    }

    pub fn set_title(&mut self, title: &str) {
        if self.title != title {
            title.clone_into(&mut self.title);
            let _ = execute!(stdout(), SetTitle(text::headline(title, 80)));
        }
    }
}

pub fn ring() {
    let _ = execute!(stdout(), Print('\x07'));
}

pub fn copy(text: &str) {
    let _ = execute!(stdout(), CopyToClipboard::to_clipboard_from(text));
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.open.swap(false, Ordering::SeqCst) {
            leave();
        }
    }
}

fn enter() -> std::io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(
        stdout(),
        EnterAlternateScreen,
        Print(SAVE_TITLE[0]),
        Print(MOUSE[0]),
        EnableBracketedPaste
    )
}

fn leave() {
    let _ = execute!(
        stdout(),
        DisableBracketedPaste,
        Print(MOUSE[1]),
        Print(SAVE_TITLE[1]),
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}
