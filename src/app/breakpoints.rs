//! Reads the breakpoints that a person types into a front end.

use crate::domain::{Result, Spec};
use crate::engine::Breakpoint;

/// Splits text into breakpoints, and refuses any that the run could not use.
pub fn parse(typed: &str, spec: &Spec) -> Result<Vec<String>> {
    let mut breakpoints = Vec::new();
    for line in typed.lines() {
        // An expression has spaces of its own, so only a line of simple conditions is split.
        if line.split_whitespace().all(is_simple) {
            breakpoints.extend(line.split_whitespace().map(String::from));
        } else {
            breakpoints.push(line.trim().to_owned());
        }
    }
    Breakpoint::check_all(&breakpoints, spec)?;
    Ok(breakpoints)
}

/// A condition such as `step:3`, which needs no program.
fn is_simple(word: &str) -> bool {
    Breakpoint::check_all(&[word.to_owned()], &Spec::default()).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Checked;

    #[test]
    fn simple_conditions_may_share_a_line() {
        let parsed = parse("step:3 error\n\ntool:shell", &Spec::default());

        assert_eq!(parsed.unwrap(), ["step:3", "error", "tool:shell"]);
    }

    #[test]
    fn an_expression_keeps_its_line() {
        let source = r#"task { "Go." } state { tries: 0 } verify { "true" }"#;
        let program = Checked::source("test.loop", source).into_spec().unwrap();

        let parsed = parse(" state.tries > 2 ", &program);

        assert_eq!(parsed.unwrap(), ["state.tries > 2"]);
    }

    #[test]
    fn an_expression_is_refused_without_a_program() {
        let refusal = parse("state.tries > 2", &Spec::default()).unwrap_err();

        assert!(refusal.is_bad_input());
    }
}
