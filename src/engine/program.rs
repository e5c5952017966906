//! The parts of a step that only a `.loop` program has: conditions, `last_tool_output` and rollback.

use serde_json::Value;

use super::act::Observation;
use super::{Driver, words};
use crate::domain::expr::{AnsweredCall, ConditionCall, Expr};
use crate::domain::{Author, Call, Condition, Event, LAST_OUTPUT, Result, Speaker, Type};
use crate::tools::{self, Access, Invocation, Look};

impl Driver {
    pub(super) async fn check_invariants(&mut self) -> Result<()> {
        let mut invariants = Vec::new();
        for invariant in self
            .state()
            .spec
            .program
            .as_ref()
            .map(|program| program.invariants.clone())
            .unwrap_or_default()
        {
            let Some(condition) = self.evaluate(&invariant).await? else {
                return Ok(());
            };
            invariants.push(condition);
        }
        self.record(Event::InvariantsChecked { invariants })
    }

    /// `None` when it was interrupted.
    pub(super) async fn evaluate(&mut self, expression: &Expr) -> Result<Option<Condition>> {
        let mut results = Vec::new();
        loop {
            match expression.test(&self.state().vars, &results) {
                Ok(condition) => return Ok(Some(condition)),
                Err(call) => {
                    let Some(result) = self.call_for_condition(&call).await? else {
                        return Ok(None);
                    };
                    results.push(AnsweredCall { call, result });
                }
            }
        }
    }

    async fn call_for_condition(
        &mut self,
        ConditionCall {
            tool: name,
            arguments: values,
        }: &ConditionCall,
    ) -> Result<Option<Result<Value, String>>> {
        let spec = &self.state().spec;
        let Some(tool) = tools::declaration(spec, name).cloned() else {
            return Ok(Some(Err(format!("`{name}` is not declared"))));
        };
        let arguments = tool
            .parameters
            .iter()
            .map(|(name, _)| name.clone())
            .zip(values.iter().cloned())
            .collect();
        let call = Call::new("", name, Value::Object(arguments));
        let observation = match tools::resolve(spec, &tools::offered(spec, Access::Full), &call) {
            // A condition sees the whole file, however little of it would fit the model's window.
            Ok(Invocation::Look(look @ Look::Read { .. })) => {
                look.run(self.workspace.files(), usize::MAX)
            }
            // The model can put text into the state, so a command built from it is confined like the model's own.
            Ok(invocation) => match self.invoke_tool(&call, invocation, false).await? {
                Ok(observation) => observation,
                Err(halt) => {
                    return self
                        .note(format!("a condition was {}", halt.words()))
                        .map(|()| None);
                }
            },
            Err(why) => Err(why),
        };
        Ok(Some(
            typed(&observation, tool.returns.as_ref().unwrap_or(&Type::String))
                .map_err(|why| format!("{name}: {why}")),
        ))
    }

    /// Sets `state.last_tool_output`, if the result has the type that the program gave that field.
    pub(super) fn remember_output(
        &mut self,
        call: &Call,
        succeeded: bool,
        output: &str,
    ) -> Result<()> {
        let Some(program) = &self.state().spec.program else {
            return Ok(());
        };
        let returns = tools::declaration(&self.state().spec, &call.name)
            .and_then(|tool| tool.returns.as_ref());
        let observation = if succeeded {
            Ok(output.to_owned())
        } else {
            Err(output.to_owned())
        };
        let value = match Type::of(&program.state[LAST_OUTPUT]) {
            Type::String => Some(output.into()),
            wanted => returns.and_then(|ty| wanted.accept(&typed(&observation, ty).ok()?)),
        };
        let mut state = (*self.state().vars).clone();
        match value.zip(state.get_mut(LAST_OUTPUT)) {
            Some((value, field)) if value != *field => *field = value,
            _ => return Ok(()),
        }
        self.record(Event::StateSet {
            state,
            by: Author::Gate,
        })
    }

    pub(super) fn roll_back(&mut self) -> Result<()> {
        self.notice_person()?;
        let undo = self.state().turn.before_call.clone();
        let (mark, state) = (undo.mark, undo.vars);
        self.put(Author::Revert, &self.state().files.undo_since(mark).target)?;
        let why = match &self.state().turn.phase {
            crate::state::Phase::Violated(broken) => words::violation(broken),
            _ => String::new(),
        };
        self.record(Event::Told {
            source: Speaker::Engine,
            text: format!("Your last call was rolled back, because {why}"),
        })?;
        self.record(Event::RolledBack {
            state: (*state).clone(),
        })
    }
}

/// A bool is whether the tool succeeded, unless it printed `false` itself.
fn typed(observation: &Observation, ty: &Type) -> Result<Value, String> {
    match (observation, ty) {
        (_, Type::Bool) => Ok(observation
            .as_ref()
            .is_ok_and(|output| output != "false")
            .into()),
        (Ok(output), ty) => ty
            .read(output)
            .ok_or_else(|| format!("the output is not {ty}")),
        (Err(why), _) => Err(crate::domain::text::headline(why, 200)),
    }
}
