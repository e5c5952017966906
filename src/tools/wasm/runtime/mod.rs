//! Runs a WASI command in the wasmi interpreter, on a thread of its own.
//!
//! The interpreter is given fuel in slices, and each call to the host is a stop as well. At every
//! stop the [`Leash`] is checked, so a module outlives its time or its caller by at most a slice.

mod compile;
mod leash;
mod limiter;
mod overlay;
#[cfg(test)]
mod tests;
mod wasi;

use std::thread;

use tokio::sync::oneshot;
use wasmi::{Module, Store, TrapCode, TypedResumableCall};

use super::job::{Exited, Failure, Fault, Job};
use crate::domain::{Context, FileAccess, Result};
use leash::Leash;
use limiter::Limiter;
use overlay::Overlay;
use wasi::Process;

/// About one unit for each instruction, so a slice takes a few milliseconds.
const FUEL_SLICE: u64 = 2_000_000;

/// The function that makes a module a command.
const ENTRY_POINT: &str = "_start";

/// A valid module that asks for nothing but WASI.
pub struct Command {
    module: Module,
}

pub fn check_is_built_in() -> Result<()> {
    Ok(())
}

/// What the interpreter keeps for a module while it runs.
struct Guest {
    process: Process,
    limiter: Limiter,
}

impl wasmi::errors::HostError for Fault {}

impl Command {
    /// Dropping the future ends the module. The outer error is a fault of ours or the machine's.
    pub async fn run(&self, job: Job<'_>) -> Result<Result<Exited, Failure>> {
        let workdir = match job.access {
            FileAccess::None => None,
            _ => Some(
                job.workdir
                    .try_clone()
                    .or_failed("cannot open the workdir")?,
            ),
        };
        let (leash, _hold) = Leash::new(job.time_limit);
        let (sender, ended) = oneshot::channel();
        let module = self.module.clone();
        let work = move || {
            let files = workdir.map(|workdir| Overlay::new(workdir, job.access));
            let guest = Guest {
                process: Process::new(job.arguments, job.input, job.attachments, files, leash),
                limiter: Limiter::new(job.memory_mib),
            };
            if sender.send(run_guest(&module, guest)).is_err() {
                log::debug!("a module has ended, but is no longer awaited");
            }
        };
        let thread = thread::Builder::new().name("wasm".to_owned());
        thread.spawn(work).or_failed("cannot start a module")?;
        // A panic in the interpreter is the tool's failure, and not the run's.
        Ok(ended.await.unwrap_or_else(|_| {
            Err(Failure {
                fault: Fault::Trapped("the interpreter failed".to_owned()),
                printed: Default::default(),
            })
        }))
    }
}

fn run_guest(module: &Module, guest: Guest) -> Result<Exited, Failure> {
    let mut store = Store::new(module.engine(), guest);
    store.limiter(|guest| &mut guest.limiter);
    let ran = run_in_slices(module, &mut store);
    let Guest { process, limiter } = store.into_data();
    let status = match ran {
        Ok(()) => Ok(0),
        Err(error) => match error.i32_exit_status() {
            Some(status) => Ok(status.cast_unsigned()),
            None => Err(limiter.into_fault().unwrap_or_else(|| fault_of(&error))),
        },
    };
    let (printed, drafts) = process.into_results();
    match status {
        Ok(status) => Ok(Exited {
            status,
            printed,
            drafts,
        }),
        Err(fault) => Err(Failure { fault, printed }),
    }
}

fn run_in_slices(module: &Module, store: &mut Store<Guest>) -> Result<(), wasmi::Error> {
    store.set_fuel(FUEL_SLICE)?;
    let instance = wasi::linker(module.engine())?.instantiate_and_start(&mut *store, module)?;
    let start = instance.get_typed_func::<(), ()>(&*store, ENTRY_POINT)?;
    let mut call = start.call_resumable(&mut *store, ())?;
    loop {
        match call {
            TypedResumableCall::Finished(()) => return Ok(()),
            TypedResumableCall::HostTrap(stop) => return Err(copy_of(stop.host_error())),
            TypedResumableCall::OutOfFuel(pause) => {
                let leash = &store.data().process.leash;
                leash.check().map_err(wasmi::Error::host)?;
                // One instruction, such as a large copy, can need more than a slice.
                store.set_fuel(FUEL_SLICE.max(pause.required_fuel()))?;
                call = pause.resume(&mut *store)?;
            }
        }
    }
}

/// A paused call only lends the error with which the host stopped it.
fn copy_of(error: &wasmi::Error) -> wasmi::Error {
    match error.i32_exit_status() {
        Some(status) => wasmi::Error::i32_exit(status),
        None => wasmi::Error::host(fault_of(error)),
    }
}

fn fault_of(error: &wasmi::Error) -> Fault {
    if let Some(fault) = error.downcast_ref::<Fault>() {
        return fault.clone();
    }
    match error.as_trap_code() {
        Some(TrapCode::StackOverflow) => Fault::StackOverflow,
        // A compiled program keeps a second stack in its memory, and can run off the end of that.
        Some(TrapCode::MemoryOutOfBounds) => {
            Fault::Trapped(format!("{error}, which too deep a recursion can cause"))
        }
        _ => Fault::Trapped(error.to_string()),
    }
}
