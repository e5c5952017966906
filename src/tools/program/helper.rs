//! A program's tool whose body is a compiled module or a script.
//!
//! Its arguments are one JSON object on standard input, and its output is read as a shell body's.

use std::sync::Arc;

use async_trait::async_trait;

use super::{MAX_QUOTED_CHARS, typed_output, with_body};
use crate::domain::{Helper, HelperKind, ProgramTool, Result, Type, text};
use crate::tools::Drafted;
use crate::tools::arguments::Arguments;
use crate::tools::tool::{Behaviour, Observation, Sandboxed, Tool, ToolContext};
use crate::tools::wasm::{Exited, Printed};

pub fn tool(declaration: &ProgramTool, helper: &Helper) -> Tool {
    let body = HelperBody {
        helper: helper.clone(),
        returns: declaration.returns.clone().unwrap_or(Type::String),
    };
    with_body(
        declaration,
        Behaviour::Sandboxed(helper.files, Arc::new(body)),
    )
}

struct HelperBody {
    helper: Helper,
    returns: Type,
}

#[async_trait]
impl Sandboxed for HelperBody {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Drafted> {
        let input = format!("{}\n", arguments.to_json());
        let modules = context.modules;
        let exited = match modules.run_helper(&self.helper, input, context).await? {
            Ok(exited) => exited,
            Err(failure) => return Ok(Err(failure.to_string()).into()),
        };
        let observation = self.result(&exited);
        if exited.status != 0 || observation.is_err() {
            return Ok(observation.into());
        }
        Ok(Drafted {
            observation,
            drafts: exited.drafts,
        })
    }
}

impl HelperBody {
    fn result(&self, exited: &Exited) -> Observation {
        let printed = &exited.printed;
        match (&self.returns, exited.status) {
            (Type::Bool, 0) => self.yes_or_no(printed.stdout.trim()),
            (Type::Bool, _) if is_a_plain_no(printed) => Ok(false.to_string()),
            (returns, 0) => typed_output(returns, &printed.stdout),
            _ => Err(exited.complaint_with_error_first()),
        }
    }

    /// This may end a run as done, so nothing doubtful counts as a yes.
    fn yes_or_no(&self, output: &str) -> Observation {
        let wanted = "a bool helper must print just `true` or `false`";
        match (output, self.helper.kind) {
            ("true" | "false", _) => Ok(output.to_owned()),
            // A command answers by its status, but a script ends with 0 when it forgets to answer.
            ("", HelperKind::Wasm) => Ok(true.to_string()),
            ("", HelperKind::Script) => Err(format!("{wanted}, and it printed nothing")),
            _ => {
                let quoted = text::headline(&format!("{output:?}"), MAX_QUOTED_CHARS);
                Err(format!("{wanted}, and it printed {quoted}"))
            }
        }
    }
}

/// A panic and an uncaught exception are exit statuses too, and must not pass for a no.
fn is_a_plain_no(printed: &Printed) -> bool {
    matches!(printed.stdout.trim(), "" | "false")
        && printed.stderr.trim().is_empty()
        && printed.refusal.is_none()
}
