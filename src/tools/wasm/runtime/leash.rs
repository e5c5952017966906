//! What ends a module from outside: its deadline, or the end of the wait for it.

use std::convert::Infallible;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::time::{Duration, Instant};

use crate::tools::wasm::job::Fault;

pub struct Leash {
    started: Instant,
    time_limit: Duration,
    /// Nothing is ever sent, so it only tells when the [`Hold`] is gone.
    hold: Receiver<Infallible>,
}

/// The module may run for as long as this is kept.
pub struct Hold {
    _sender: Sender<Infallible>,
}

impl Leash {
    pub fn new(time_limit: Duration) -> (Self, Hold) {
        let (sender, hold) = mpsc::channel();
        let leash = Self {
            started: Instant::now(),
            time_limit,
            hold,
        };
        (leash, Hold { _sender: sender })
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn check(&self) -> Result<(), Fault> {
        if self.hold.try_recv() == Err(TryRecvError::Disconnected) {
            return Err(Fault::Abandoned);
        }
        if self.elapsed() >= self.time_limit {
            return Err(Fault::TimedOut(self.time_limit));
        }
        Ok(())
    }

    /// Sleeping burns no fuel, so it is here that a sleeping module is stopped.
    pub fn sleep(&self, time: Duration) -> Result<(), Fault> {
        let time_left = self.time_limit.saturating_sub(self.elapsed());
        match self.hold.recv_timeout(time.min(time_left)) {
            Err(RecvTimeoutError::Timeout) => self.check(),
            Err(RecvTimeoutError::Disconnected) => Err(Fault::Abandoned),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letting_go_wakes_a_module_that_would_sleep_for_ever() {
        let (leash, hold) = Leash::new(Duration::MAX);
        let sleeper = std::thread::spawn(move || leash.sleep(Duration::MAX));

        drop(hold);

        assert_eq!(sleeper.join().unwrap(), Err(Fault::Abandoned));
    }
}
