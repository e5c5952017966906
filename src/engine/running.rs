//! A run on a thread of its own, so that neither a screen nor a caller's executor can hold it up.

use tokio::sync::oneshot;

use super::{Driver, Handle};
use crate::domain::{Context, Directive, Error, Result};
use crate::state::RunState;

/// Dropping it cancels the run.
pub struct LiveRun {
    pub id: String,
    pub handle: Handle,
    finished: oneshot::Receiver<RunState>,
    result: Option<Result<RunState>>,
}

impl LiveRun {
    /// Resolves once `open` has admitted or refused the run. `conduct` then drives it.
    pub fn spawn(
        open: impl AsyncFnOnce() -> Result<Driver> + Send + 'static,
        conduct: impl AsyncFnOnce(&mut Driver) + Send + 'static,
    ) -> impl Future<Output = Result<Self>> + Send {
        let (opened, admitted) = oneshot::channel();
        let work = move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .or_failed("cannot start the run");
            let (runtime, mut driver) = match runtime
                .and_then(|runtime| runtime.block_on(open()).map(|driver| (runtime, driver)))
            {
                Ok(both) => both,
                Err(error) => return drop(opened.send(Err(error))),
            };
            let (finish, finished) = oneshot::channel();
            let _ = opened.send(Ok(Self {
                id: driver.state().id.clone(),
                handle: driver.handle(),
                finished,
                result: None,
            }));
            runtime.block_on(conduct(&mut driver));
            // The locks are let go of before anyone hears that the run is over.
            let state = driver.into_state();
            let _ = finish.send(state);
            runtime.shutdown_background();
        };
        let spawned = std::thread::Builder::new()
            .name("run".into())
            .stack_size(16 << 20)
            .spawn(work)
            .or_failed("cannot start the run");
        async move { spawned.and(admitted.await.map_err(|_| crashed())?) }
    }

    /// The final state.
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
                Err(oneshot::error::TryRecvError::Empty) => None,
                received => Some(received.map_err(|_| crashed())),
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

fn crashed() -> Error {
    Error::failed("the run stopped on a fault in spinloop itself")
        .help("its journal is whole, so `spinloop-tui resume last` goes on")
}
