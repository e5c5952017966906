//! A run on a thread of its own, so that neither a screen nor a caller's executor can hold it up.

use tokio::sync::oneshot::{self, error::TryRecvError};

use super::{Driver, Handle};
use crate::domain::{Context, Directive, Error, Result};
use crate::host;
use crate::state::RunState;

/// A caller's closures run on this stack, and so does the reading of deeply nested JSON.
const STACK_BYTES: usize = 16 << 20;

/// Dropping it cancels the run.
pub struct LiveRun {
    pub id: String,
    pub handle: Handle,
    finished: oneshot::Receiver<RunState>,
    /// What `finished` has delivered, if [`Self::result`] has seen it.
    result: Option<Result<RunState>>,
}

impl LiveRun {
    /// Resolves once `open` has admitted or refused the run. `conduct` then drives it.
    pub fn spawn(
        open: impl AsyncFnOnce() -> Result<Driver> + Send + 'static,
        conduct: impl AsyncFnOnce(&mut Driver) + Send + 'static,
    ) -> impl Future<Output = Result<Self>> + Send {
        let (admit, admission) = oneshot::channel();
        let thread = std::thread::Builder::new()
            .name("run".into())
            .stack_size(STACK_BYTES)
            .spawn(move || run_to_the_end(open, conduct, admit));
        async move {
            thread.or_failed("cannot start the run")?;
            admission.await.map_err(|_| crashed())?
        }
    }

    /// Waits for the final state.
    pub async fn finish(mut self) -> Result<RunState> {
        match self.result.take() {
            Some(result) => result,
            None => (&mut self.finished).await.map_err(|_| crashed()),
        }
    }

    /// The final state, if the run's thread is over.
    pub fn result(&mut self) -> Option<&Result<RunState>> {
        if self.result.is_none() {
            self.result = match self.finished.try_recv() {
                Ok(state) => Some(Ok(state)),
                Err(TryRecvError::Closed) => Some(Err(crashed())),
                Err(TryRecvError::Empty) => None,
            };
        }
        self.result.as_ref()
    }
}

impl Drop for LiveRun {
    fn drop(&mut self) {
        self.handle.send(Directive::Cancel);
    }
}

/// The body of the run's thread.
fn run_to_the_end(
    open: impl AsyncFnOnce() -> Result<Driver>,
    conduct: impl AsyncFnOnce(&mut Driver),
    admit: oneshot::Sender<Result<LiveRun>>,
) {
    let opened = host::new_runtime().and_then(|runtime| Ok((runtime.block_on(open())?, runtime)));
    let (mut driver, runtime) = match opened {
        Ok(opened) => opened,
        Err(refusal) => return deliver(admit, Err(refusal)),
    };
    let (finish, finished) = oneshot::channel();
    let live_run = LiveRun {
        id: driver.state().id.clone(),
        handle: driver.handle(),
        finished,
        result: None,
    };
    deliver(admit, Ok(live_run));

    runtime.block_on(conduct(&mut driver));
    // The locks are let go of before anyone hears that the run is over.
    deliver(finish, driver.into_state());
    runtime.shutdown_background();
}

/// The caller may have gone. The value is then dropped, which for a [`LiveRun`] cancels it.
fn deliver<T>(caller: oneshot::Sender<T>, value: T) {
    if caller.send(value).is_err() {
        log::debug!("nobody waits for this run any more");
    }
}

fn crashed() -> Error {
    Error::failed("the run stopped on a fault in spinloop itself")
        .help("its journal is whole, so `spinloop-tui resume last` goes on")
}
