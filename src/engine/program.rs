//! The parts of a step that only a `.loop` program has: conditions, `last_tool_output` and rollback.

use serde_json::Value;

use super::{Driver, words};
use crate::domain::expr::{AnsweredCall, ConditionCall, Expr};
use crate::domain::{Author, Call, Condition, Event, Result, Speaker};
use crate::tools::{self, Approval, Observation};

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

    /// `None` when it was interrupted.
    async fn call_for_condition(
        &mut self,
        ConditionCall {
            tool: name,
            arguments: values,
        }: &ConditionCall,
    ) -> Result<Option<Result<Value, String>>> {
        let observation = match self.toolbox.resolve_for_condition(name, values) {
            // A condition sees a whole file, however little of it would fit the model's window.
            Ok(execution) => match self
                .execute(&execution, Approval::NotAsked, usize::MAX)
                .await?
            {
                Ok(observation) => observation,
                Err(halt) => {
                    self.note(format!("a condition was {}", halt.words()))?;
                    return Ok(None);
                }
            },
            Err(refusal) => Err(refusal),
        };
        let value = match &self.state().spec.program {
            Some(program) => tools::condition_value(program, name, &observation),
            None => Err(format!("`{name}` is not declared")),
        };
        Ok(Some(value))
    }

    /// Keeps what the model is shown of a call in a program's `state.last_tool_output`.
    pub(super) fn remember_output(&mut self, call: &Call, shown: &Observation) -> Result<()> {
        let current = &self.state().vars;
        if let Some(program) = &self.state().spec.program
            && let Some(state) = tools::state_with_last_output(program, current, &call.name, shown)
        {
            let by = Author::Gate;
            self.record(Event::StateSet { state, by })?;
        }
        Ok(())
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
