//! The loop of the thread that draws: tick, draw if anything has changed, and wait.
//!
//! Every call into a screen is guarded. After a panic the loop goes on, and the shell shows a
//! plain notice in place of the screen.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use super::fault;
use super::key::Key;
use super::shell::ScreenShell;
use super::terminal::{self, Terminal};
use super::wakeup::Wakeup;

/// A burst of input is taken in before the next frame, but a flood cannot put that off for ever.
const MAX_WAKEUPS_PER_FRAME: usize = 1000;

/// Returns when the person quits, or with the error of a terminal that cannot be drawn on.
pub fn run(
    shell: &mut ScreenShell,
    terminal: Terminal,
    wakeups: &Receiver<Wakeup>,
) -> io::Result<()> {
    let mut event_loop = EventLoop {
        shell,
        terminal,
        needs_frame: true,
    };
    while !event_loop.shell.has_quit() {
        event_loop.tick();
        event_loop.draw_if_needed()?;
        event_loop.wait(wakeups)?;
    }
    Ok(())
}

struct EventLoop<'a> {
    shell: &'a mut ScreenShell,
    terminal: Terminal,
    needs_frame: bool,
}

impl EventLoop<'_> {
    fn tick(&mut self) {
        self.guard(|this| {
            this.needs_frame |= this.shell.tick();
            if this.shell.take_bell() {
                terminal::ring();
            }
        });
    }

    fn draw_if_needed(&mut self) -> io::Result<()> {
        if !self.needs_frame {
            return Ok(());
        }
        // If the first attempt panics, the second draws the notice that says so.
        let drawn = self.guard(Self::draw).or_else(|| self.guard(Self::draw));
        self.needs_frame = false;
        drawn.unwrap_or(Ok(()))
    }

    fn draw(&mut self) -> io::Result<()> {
        self.terminal.draw(|buffer| {
            self.shell.fit(buffer.area);
            self.shell.draw(buffer.area, buffer);
        })?;
        self.terminal.set_title(self.shell.title());
        Ok(())
    }

    fn wait(&mut self, wakeups: &Receiver<Wakeup>) -> io::Result<()> {
        let patience = self.guard(|this| this.shell.time_to_next_tick());
        match wakeups.recv_timeout(patience.unwrap_or_default()) {
            Ok(wakeup) => self.wake(wakeup)?,
            Err(RecvTimeoutError::Timeout) => return Ok(()),
            Err(RecvTimeoutError::Disconnected) => self.wake(Wakeup::Quit)?,
        }
        for wakeup in wakeups.try_iter().take(MAX_WAKEUPS_PER_FRAME) {
            self.wake(wakeup)?;
        }
        Ok(())
    }

    fn wake(&mut self, wakeup: Wakeup) -> io::Result<()> {
        self.needs_frame = true;
        // In raw mode the terminal leaves Ctrl-Z to us, and it has to work on every screen.
        if let Wakeup::Input(event) = &wakeup
            && Key::of(event) == Some(Key::Ctrl('z'))
        {
            return self.terminal.suspend();
        }
        self.guard(|this| this.shell.wake(wakeup));
        Ok(())
    }

    /// Runs `work`. If it panics, tells the shell and returns `None`.
    fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        match fault::catch(|| work(self)) {
            Ok(result) => Some(result),
            Err(fault) => {
                self.shell.show_fault(fault);
                self.needs_frame = true;
                None
            }
        }
    }
}
