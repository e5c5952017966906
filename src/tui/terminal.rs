//! Takes the terminal over, and gives it back as it was, whatever happens.
//!
//! It is given back when [`Terminal`] is dropped, for the time of a Ctrl-Z, and before the
//! message of a panic that nobody catches.

use std::io::{self, BufWriter, Stdout, stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen, SetTitle};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use super::abilities::Abilities;
use super::fault;
use super::wakeup::{Wakeup, WakeupSender};
use crate::domain::{LogFailure, text};
use crate::host;

/// Reports clicks and the wheel. Crossterm's own switch also reports every movement of the
/// mouse, which would wake us for nothing.
const REPORT_MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
const STOP_REPORTING_MOUSE: &str = "\x1b[?1006l\x1b[?1000l";
const SAVE_TITLE: &str = "\x1b[22;0t";
const RESTORE_TITLE: &str = "\x1b[23;0t";
const BELL: char = '\x07';

/// More than a window's tab can show.
const MAX_TITLE_CHARS: usize = 80;

/// Holds a whole frame, so that the terminal never shows half of one.
const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

/// The thread that reads keys lets go of the input within this time after the screen closes.
const INPUT_POLL: Duration = Duration::from_millis(250);

pub struct Terminal {
    /// Never dropped, because its own clean-up panics on a terminal that has gone.
    canvas: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    abilities: Abilities,
    tenancy: Tenancy,
    title: String,
    /// A panic cut the last frame short, so the canvas does not know what the terminal shows.
    is_half_drawn: bool,
}

impl Terminal {
    /// Input, and the terminal's going away, arrive as wakeups from now on.
    pub fn open(wakeups: &WakeupSender) -> io::Result<Self> {
        let output = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, stdout());
        let canvas = ratatui::Terminal::new(CrosstermBackend::new(output))?;
        // This exists before anything is switched, so that a failure half way is undone too.
        let terminal = Self {
            canvas: ManuallyDrop::new(canvas),
            abilities: Abilities::detect(),
            tenancy: Tenancy::begin(),
            title: String::new(),
            is_half_drawn: false,
        };
        take_over()?;
        install_panic_hook(terminal.tenancy.clone());
        forward_input(terminal.tenancy.clone(), wakeups.clone());
        forward_hangup(wakeups.clone());
        Ok(terminal)
    }

    /// Shows the frame that `paint` puts into an empty buffer of the terminal's size.
    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        if self.is_half_drawn {
            self.start_afresh()?;
        }
        self.is_half_drawn = true;
        self.canvas.draw(|frame| {
            paint(frame.buffer_mut());
            self.abilities.reduce(frame.buffer_mut());
        })?;
        self.is_half_drawn = false;
        Ok(())
    }

    pub fn set_title(&mut self, title: String) {
        if self.title != title {
            let shown = text::headline(&title, MAX_TITLE_CHARS);
            execute!(stdout(), SetTitle(shown)).or_log("set the terminal's title");
            self.title = title;
        }
    }

    /// Stops the process as Ctrl-Z does, and returns when it is continued.
    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        host::terminal::suspend();
        take_over()?;
        self.title.clear();
        self.start_afresh()
    }

    /// Clears the terminal, and has the next frame drawn whole.
    fn start_afresh(&mut self) -> io::Result<()> {
        self.canvas.current_buffer_mut().reset();
        let area = self.canvas.size()?.into();
        self.canvas.resize(area)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tenancy.end();
    }
}

pub fn ring() {
    execute!(stdout(), Print(BELL)).or_log("ring the bell");
}

/// Asks the terminal to put text on the clipboard, which works over SSH too.
pub fn copy(text: &str) {
    execute!(stdout(), CopyToClipboard::to_clipboard_from(text)).or_log("copy to the clipboard");
}

/// Whether we hold the terminal. Whoever ends this first gives the terminal back.
#[derive(Clone)]
struct Tenancy(Arc<AtomicBool>);

impl Tenancy {
    fn begin() -> Self {
        Self(Arc::new(AtomicBool::new(true)))
    }

    fn lasts(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    fn end(&self) {
        if self.0.swap(false, Ordering::SeqCst) {
            give_back();
        }
    }
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(
        stdout(),
        EnterAlternateScreen,
        Print(SAVE_TITLE),
        Print(REPORT_MOUSE),
        EnableBracketedPaste
    )
}

/// Raw mode ends even if nothing can be written any more.
fn give_back() {
    let left = execute!(
        stdout(),
        DisableBracketedPaste,
        Print(STOP_REPORTING_MOUSE),
        Print(RESTORE_TITLE),
        LeaveAlternateScreen,
        cursor::Show
    );
    left.or_log("leave the full screen");
    terminal::disable_raw_mode().or_log("leave raw mode");
}

/// Keeps the message of a panic from being printed across the screen, or lost with it.
fn install_panic_hook(tenancy: Tenancy) {
    let earlier_hook = panic::take_hook();
    let drawing_thread = thread::current().id();
    panic::set_hook(Box::new(move |panic| {
        if fault::claim(panic) {
            return;
        }
        let ends_the_screen = thread::current().id() == drawing_thread || cfg!(panic = "abort");
        if ends_the_screen {
            tenancy.end();
        }
        if tenancy.lasts() {
            // Whoever was waiting for that thread reports its end on the screen.
            log::error!("a thread {panic}");
        } else {
            earlier_hook(panic);
        }
    }));
}

fn forward_input(tenancy: Tenancy, wakeups: WakeupSender) {
    thread::spawn(move || {
        while tenancy.lasts() {
            match next_event(&tenancy) {
                Ok(Some(event)) => wakeups.send(Wakeup::Input(event)),
                Ok(None) => {}
                Err(cause) => {
                    log::warn!("the terminal cannot be read any more: {cause}");
                    return wakeups.send(Wakeup::Quit);
                }
            }
        }
    });
}

/// A key that comes after the screen has closed is left for the next one.
fn next_event(tenancy: &Tenancy) -> io::Result<Option<Event>> {
    if event::poll(INPUT_POLL)? && tenancy.lasts() {
        event::read().map(Some)
    } else {
        Ok(None)
    }
}

/// No signal tells of the end of a terminal that is not the process's controlling one.
fn forward_hangup(wakeups: WakeupSender) {
    thread::spawn(move || {
        host::terminal::wait_for_hangup();
        wakeups.send(Wakeup::Quit);
    });
}
