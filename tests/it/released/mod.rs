//! What version 0.1 stored, accepted and exported keeps working.
//!
//! The expectations here were taken from the released binary, so a red test means that the code
//! has broken a promise. Never mend one by changing a fixture.

mod command_line;
mod exit_status;
mod frozen_run;
mod program_run;
mod runs;
mod rust_api;

use serde_json::{Value, json};

/// Asserts that `actual` is `released`, apart from fields that objects have gained.
#[track_caller]
fn assert_only_gained_fields(actual: &Value, released: &Value) {
    if let Err(difference) = compare("", actual, released) {
        panic!("{difference}\nin {actual:#}");
    }
}

fn compare(place: &str, actual: &Value, released: &Value) -> Result<(), String> {
    match (actual, released) {
        (Value::Object(actual), Value::Object(released)) => {
            for (name, released) in released {
                let place = format!("{place}/{name}");
                let Some(actual) = actual.get(name) else {
                    return Err(format!("{place} is gone"));
                };
                compare(&place, actual, released)?;
            }
            Ok(())
        }
        (Value::Array(actual), Value::Array(released)) if actual.len() == released.len() => {
            for (index, released) in released.iter().enumerate() {
                compare(&format!("{place}/{index}"), &actual[index], released)?;
            }
            Ok(())
        }
        _ if actual == released => Ok(()),
        _ => Err(format!("{place} was {released} and is now {actual}")),
    }
}

#[test]
fn the_comparison_allows_a_new_field_and_nothing_else() {
    let released = json!({"steps": [{"cost": null}]});
    let allows = |actual| compare("", &actual, &released).is_ok();

    assert!(allows(json!({"steps": [{"cost": null, "new": 1}]})));
    assert!(!allows(json!({"steps": [{}]})));
    assert!(!allows(json!({"steps": [{"cost": 0}]})));
    assert!(!allows(json!({"steps": [{"cost": null}, {"cost": null}]})));
}
