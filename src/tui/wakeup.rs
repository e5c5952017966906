//! What other threads tell the thread that draws, which sleeps until one of them does.

use std::sync::mpsc::{self, Receiver, Sender};

use crossterm::event::Event;

use super::request::{JobOutcome, JobProgress};
use crate::domain::{LogFailure, Result};

pub enum Wakeup {
    Input(Event),
    /// A signal has come, or the terminal has gone.
    Quit,
    /// A screen has something to take in at its next tick.
    Tick,
    JobProgressed(JobProgress),
    JobEnded(Result<JobOutcome>),
}

#[derive(Clone)]
pub struct WakeupSender(Sender<Wakeup>);

impl WakeupSender {
    /// A thread may outlive the screen, and then nobody is left to wake.
    pub fn send(&self, wakeup: Wakeup) {
        self.0.send(wakeup).or_log("wake the screen");
    }
}

pub fn channel() -> (WakeupSender, Receiver<Wakeup>) {
    let (sender, receiver) = mpsc::channel();
    (WakeupSender(sender), receiver)
}
