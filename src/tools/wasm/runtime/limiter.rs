//! The caps on a module's memory and tables.
//!
//! A module that asks for more is stopped, and not merely told no. It would otherwise exit with a
//! status of its own, which a `bool` tool would take for an answer.

use wasmi::ResourceLimiter;
use wasmi::errors::LimiterError;

use crate::tools::wasm::job::Fault;

/// Compilers make one or two tables, with an entry for each function whose address is taken.
const MAX_TABLES: usize = 4;
const MAX_TABLE_ENTRIES: usize = 1_000_000;

/// It keeps no totals, because a growth that pauses for fuel is asked for twice.
pub struct Limiter {
    memory_mib: u64,
    fault: Option<Fault>,
}

impl Limiter {
    pub fn new(memory_mib: u64) -> Self {
        Self {
            memory_mib,
            fault: None,
        }
    }

    /// There if it was a cap that stopped the module.
    pub fn into_fault(self) -> Option<Fault> {
        self.fault
    }

    fn stop(&mut self, fault: Fault) -> Result<bool, LimiterError> {
        self.fault = Some(fault);
        Err(LimiterError::ResourceLimiterDeniedAllocation)
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> Result<bool, LimiterError> {
        let mib = self.memory_mib;
        if desired as u64 > mib.saturating_mul(1 << 20) {
            return self.stop(Fault::OutOfMemory { mib });
        }
        Ok(true)
    }

    fn table_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> Result<bool, LimiterError> {
        if desired > MAX_TABLE_ENTRIES {
            let deed = format!("asked for a table of over {MAX_TABLE_ENTRIES} entries");
            return self.stop(Fault::Excess(deed));
        }
        Ok(true)
    }

    fn instances(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }

    fn memories(&self) -> usize {
        1
    }
}
