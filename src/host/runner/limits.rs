//! Limits on each of a confined job's processes: memory, processor time and open files.
//!
//! Setting them between fork and exec would take `unsafe`, so a shell sets them and then becomes
//! the job.

use rustix::process::Signal;

use crate::domain::Sandbox;
use crate::host::{Completion, Hindrance, Job};

const KIB_PER_MIB: u64 = 1024;

/// At its limit on processor time a process gets a signal that tells why. It is killed outright
/// only if it goes on for this much longer.
pub(super) const GRACE_SECONDS: u64 = 1;

/// Whether a job has ended at its limit on processor time.
pub(super) fn exceeded(completion: Completion, settings: &Sandbox) -> Option<Hindrance> {
    let limit_seconds = settings.cpu_seconds?;
    (completion == Completion::by_signal(Signal::XCPU.as_raw()))
        .then_some(Hindrance::OutOfProcessorTime { limit_seconds })
}

pub(super) fn apply(job: Job, settings: &Sandbox) -> Job {
    let mut script = String::new();
    if let Some(mib) = settings.memory_mib {
        // This limits data and not address space, of which Node and Go reserve far more than
        // they use.
        script += &format!("ulimit -d {} && ", mib.saturating_mul(KIB_PER_MIB));
    }
    if let Some(seconds) = settings.cpu_seconds {
        let last_resort = seconds.saturating_add(GRACE_SECONDS);
        // That signal would leave a core file in the workdir.
        script += &format!("ulimit -c 0 && ulimit -t {last_resort} && ulimit -S -t {seconds} && ");
    }
    if let Some(files) = settings.open_files {
        script += &format!("ulimit -n {files} && ");
    }
    if script.is_empty() {
        return job;
    }
    job.wrapped_in_script(&format!(r#"{script}exec "$@""#))
}
