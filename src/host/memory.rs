//! How much memory this machine has.

use sysinfo::System;

/// In bytes, within the limit of the container if there is one. `None` where the system hides it.
pub fn total_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let limit = system.cgroup_limits().map(|limits| limits.total_memory);
    Some(limit.unwrap_or(system.total_memory())).filter(|bytes| *bytes > 0)
}
