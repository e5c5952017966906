//! The tool calls that have no result yet. A result comes with a later request, and other calls
//! may have become steps by then.

use std::collections::VecDeque;
use std::time::Instant;

use crate::domain::Call;
use crate::model::overheard::CarriedResult;

/// A call whose result has not come while this many later ones were made never gets one.
const MAX_AWAITED: usize = 256;
/// Parts of the names of the tools by which agents start sub-agents.
const SUB_AGENT_TOOLS: [&str; 3] = ["agent", "task", "delegate"];

/// The oldest comes first.
#[derive(Default)]
pub struct Awaited(VecDeque<AwaitedCall>);

pub struct AwaitedCall {
    pub step: usize,
    /// Its place among the step's calls.
    pub index: usize,
    pub id: String,
    pub made_at: Instant,
    tool: String,
    conversation: u64,
}

impl Awaited {
    pub fn has_any_after(&self, step: usize) -> bool {
        self.0.back().is_some_and(|call| call.step > step)
    }

    pub fn has_a_sub_agent(&self) -> bool {
        self.0.iter().any(AwaitedCall::starts_a_sub_agent)
    }

    /// Whether anything but a sub-agent is at work, which does not wait for the model.
    pub fn has_a_tool(&self) -> bool {
        !self.0.iter().all(AwaitedCall::starts_a_sub_agent)
    }

    pub fn add(&mut self, step: usize, conversation: u64, calls: &[Call]) {
        for (index, call) in calls.iter().enumerate() {
            self.0.push_back(AwaitedCall {
                step,
                index,
                id: call.id.clone(),
                made_at: Instant::now(),
                tool: call.name.clone(),
                conversation,
            });
        }
        let surplus = self.0.len().saturating_sub(MAX_AWAITED);
        self.0.drain(..surplus);
    }

    /// Pairs a request's results with their calls, in the order in which those were made.
    pub fn settle(
        &mut self,
        conversation: u64,
        results: Vec<CarriedResult>,
    ) -> Vec<(AwaitedCall, CarriedResult)> {
        let mut answered = Vec::new();
        for result in results {
            answered.extend(
                self.take_call_of(&result, conversation)
                    .map(|call| (call, result)),
            );
        }
        answered.sort_by_key(|(call, _)| (call.step, call.index));
        // The conversation has gone on without the others, as when a tool is interrupted.
        self.0.retain(|call| call.conversation != conversation);
        answered
    }

    /// Gemini and Ollama may give a call no id, and their clients then make one up or send none.
    fn take_call_of(&mut self, result: &CarriedResult, conversation: u64) -> Option<AwaitedCall> {
        let has_its_id = |call: &AwaitedCall| !call.id.is_empty() && call.id == result.id;
        let could_be_it = |call: &AwaitedCall| {
            let is_unnamed = result.tool.is_empty() && result.id.is_empty();
            call.conversation == conversation && (call.tool == result.tool || is_unnamed)
        };
        let by_id = self.0.iter().rposition(has_its_id);
        let index = by_id.or_else(|| self.0.iter().position(could_be_it))?;
        self.0.remove(index)
    }
}

impl AwaitedCall {
    fn starts_a_sub_agent(&self) -> bool {
        let tool = self.tool.to_lowercase();
        SUB_AGENT_TOOLS.iter().any(|part| tool.contains(part))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::domain::CallStatus;

    fn result(id: &str, tool: &str) -> CarriedResult {
        CarriedResult {
            id: id.to_owned(),
            tool: tool.to_owned(),
            status: CallStatus::Succeeded,
            output: format!("{id}{tool}"),
        }
    }

    fn outputs(answered: Vec<(AwaitedCall, CarriedResult)>) -> Vec<(usize, String)> {
        let pairs = answered.into_iter();
        pairs.map(|(call, it)| (call.index, it.output)).collect()
    }

    #[test]
    fn results_are_put_in_the_order_of_their_calls_and_an_old_one_is_passed_over() {
        let mut awaited = Awaited::default();
        awaited.add(1, 7, &["a", "b"].map(|id| Call::new(id, "ls", Value::Null)));

        let answered = awaited.settle(7, vec![result("old", ""), result("b", ""), result("a", "")]);

        assert_eq!(outputs(answered), [(0, "a".into()), (1, "b".into())]);
    }

    #[test]
    fn a_call_without_an_id_is_found_by_its_tool_and_only_in_its_own_conversation() {
        let mut awaited = Awaited::default();
        awaited.add(
            1,
            7,
            &["ls", "cat"].map(|tool| Call::new("", tool, Value::Null)),
        );

        let of_another = awaited.settle(8, vec![result("1", "cat")]);
        let of_its_own = awaited.settle(7, vec![result("1", "cat")]);

        assert!(of_another.is_empty() && !awaited.has_any_after(0));
        assert_eq!(outputs(of_its_own), [(1, "1cat".into())]);
    }
}
