//! A tool's result as a typed value, for a program's `until` and invariants.

use serde_json::Value;

use super::{declaration_of, return_type};
use crate::domain::{Program, ProgramTool, Type, text};
use crate::tools::Observation;

/// A tool's error is shown among a condition's values, which share one line.
const MAX_ERROR_CHARS: usize = 200;

/// What a call to `tool` is worth in one of the program's conditions.
pub fn condition_value(
    program: &Program,
    tool: &str,
    observation: &Observation,
) -> Result<Value, String> {
    let wanted = return_type(program, tool).unwrap_or(&Type::String);
    let has_body = declaration_of(program, tool).is_some_and(ProgramTool::has_body);
    let value = match observation {
        // A body says no with `false`. Its error is no answer, so `!` must not make a yes of it.
        Err(problem) if has_body => Err(ending_and_cause(problem)),
        _ => typed_value(observation, wanted),
    };
    value.map_err(|problem| format!("{tool}: {problem}"))
}

/// A body's error says in its first line how it ended, as in `exit 1`, and only in the next why.
fn ending_and_cause(problem: &str) -> String {
    let lines = problem.lines().map(str::trim);
    let first_two: Vec<&str> = lines.filter(|line| !line.is_empty()).take(2).collect();
    text::headline(&first_two.join(": "), MAX_ERROR_CHARS)
}

pub fn typed_value(observation: &Observation, wanted: &Type) -> Result<Value, String> {
    // A bool is whether the tool succeeded, unless it said `false` itself.
    if *wanted == Type::Bool {
        let holds = matches!(observation, Ok(output) if output != "false");
        return Ok(Value::Bool(holds));
    }
    match observation {
        Ok(output) => wanted
            .read(output)
            .ok_or_else(|| format!("the output is not {wanted}")),
        Err(problem) => Err(text::headline(problem, MAX_ERROR_CHARS)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_bool_is_true_when_the_tool_succeeded_and_did_not_say_false() {
        let as_bool = |observation| typed_value(&observation, &Type::Bool).unwrap();

        assert_eq!(as_bool(Ok("3 passed".to_owned())), true);
        assert_eq!(as_bool(Ok("false".to_owned())), false);
        assert_eq!(as_bool(Err("exit 1".to_owned())), false);
    }

    #[test]
    fn any_other_type_is_read_from_the_output() {
        let as_int = |output: &str| typed_value(&Ok(output.to_owned()), &Type::Int);

        assert_eq!(as_int("42\n"), Ok(json!(42)));
        assert!(as_int("many").is_err());
    }
}
