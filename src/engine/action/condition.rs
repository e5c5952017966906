//! Tests a `.loop` program's conditions, calling whatever tools they name.
//!
//! These calls are the program's and not the model's, so only the condition's result is recorded.

use serde_json::Value;

use super::call::execute;
use crate::domain::expr::{AnsweredCall, ConditionCall, Expr};
use crate::domain::{Condition, Event, Result};
use crate::engine::workbench::Workbench;
use crate::tools::{self, Approval};

/// A condition sees a whole file, however little of it would fit the model's window.
const ALL_BYTES: usize = usize::MAX;

pub async fn check_invariants(bench: &mut Workbench) -> Result<()> {
    let mut invariants = Vec::new();
    for invariant in bench.state().spec.invariants().to_vec() {
        let Some(tested) = test(bench, &invariant).await? else {
            return Ok(());
        };
        invariants.push(tested);
    }
    bench.record(Event::InvariantsChecked { invariants })
}

/// `None` when it was interrupted.
pub async fn test(bench: &mut Workbench, condition: &Expr) -> Result<Option<Condition>> {
    // Evaluating is pure. It stops at the first call without a result, and is then tried again.
    let mut results = Vec::new();
    loop {
        let call = match condition.test(&bench.state().vars, &results) {
            Ok(tested) => return Ok(Some(tested)),
            Err(call) => call,
        };
        let Some(result) = value_of(bench, &call).await? else {
            return Ok(None);
        };
        results.push(AnsweredCall { call, result });
    }
}

/// The tool's result as its declared type, or why it has none. `None` when it was interrupted.
async fn value_of(
    bench: &mut Workbench,
    call: &ConditionCall,
) -> Result<Option<Result<Value, String>>> {
    let name = &call.tool;
    let observation = match bench.toolbox.resolve_for_condition(name, &call.arguments) {
        // The model can put text into the state, so a command that is built from it is unread.
        Ok(execution) => match execute(bench, &execution, Approval::NotAsked, ALL_BYTES).await? {
            // A condition only asks, so what its tool would write is dropped.
            Ok(drafted) => drafted.observation,
            Err(halt) => {
                bench.recorder.remark(format!("a condition was {halt}"))?;
                return Ok(None);
            }
        },
        Err(refusal) => Err(refusal),
    };
    Ok(Some(match &bench.state().spec.program {
        Some(program) => tools::condition_value(program, name, &observation),
        None => Err(format!("`{name}` is not declared")),
    }))
}
