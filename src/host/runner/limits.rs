//! Limits on each of a confined job's processes: memory, processor time and open files.
//!
//! Setting them between fork and exec would take `unsafe`, so a shell sets them and then becomes
//! the job.

use crate::domain::Sandbox;
use crate::host::Job;

const KIB_PER_MIB: u64 = 1024;

pub(super) fn apply(job: Job, settings: &Sandbox) -> Job {
    let mut script = String::new();
    if let Some(mib) = settings.memory_mib {
        // This limits data and not address space, of which Node and Go reserve far more than
        // they use.
        script += &format!("ulimit -d {} && ", mib.saturating_mul(KIB_PER_MIB));
    }
    if let Some(seconds) = settings.cpu_seconds {
        script += &format!("ulimit -t {seconds} && ");
    }
    if let Some(files) = settings.open_files {
        script += &format!("ulimit -n {files} && ");
    }
    if script.is_empty() {
        return job;
    }
    job.wrapped_in_script(&format!(r#"{script}exec "$@""#))
}
