//! Reads a trajectory of mini-swe-agent, which is the list of its chat messages.
//!
//! Most of a message repeats its content in other forms. Parsing only the fields that are named
//! here is what makes a long trajectory quick to open.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::converter::{Converter, TraceOrigin};
use super::step::{Aside, ForeignResult, ForeignStep, timestamp};
use super::swe;
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{Call, Reply, Usage};

#[derive(Default)]
pub struct MiniTrajectory {
    /// The latest step, which waits here for the results of its calls.
    open_step: Option<ForeignStep>,
    /// Any list of chat messages looks much like this one, until it shows what only this has.
    has_own_marks: bool,
}

impl MiniTrajectory {
    pub fn read_message(&mut self, message: MiniMessage, converter: &mut Converter) {
        let role = message.role();
        self.has_own_marks |= message.lists_actions();
        // A reply in the wrong format is recorded as a user's message, and was still paid for.
        if role == MiniRole::Assistant || message.usage().is_some() {
            if let Some(finished) = self.open_step.replace(message.into_step()) {
                converter.write_step(finished);
            }
            return;
        }
        match (role, &mut self.open_step) {
            // Without tool calling, a command's result comes back as the user's message.
            (MiniRole::Tool | MiniRole::User, Some(step))
                if step.awaits_results() && !message.is_interruption() =>
            {
                self.has_own_marks = self.has_own_marks || message.has_return_code();
                message.answer(step);
            }
            (MiniRole::User, Some(step)) => {
                step.asides.push(Aside::Person(words(message.content)));
            }
            (MiniRole::User, None) => converter.person_said(words(message.content)),
            (MiniRole::Unshown, _) => {}
            _ => converter.facts.skipped += 1,
        }
    }

    pub fn is_recognised(&self, root: &Value) -> bool {
        self.has_own_marks
            || root["info"]["mini_version"].is_string()
            || text(&root["trajectory_format"]).starts_with("mini-swe-agent")
    }

    pub fn finish(self, root: &Value, converter: &mut Converter) {
        converter.facts.origin = Some(TraceOrigin::MiniSweAgent);
        if let Some(step) = self.open_step {
            converter.write_step(step);
        }
        if let Some(model) = root["info"]["config"]["model"]["model_name"].as_str() {
            converter.facts.model = model.to_owned();
        }
        swe::read_info(&root["info"], converter);
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum MiniRole {
    Assistant,
    Tool,
    User,
    /// The system prompt, and the closing message that repeats the trajectory's `info`.
    #[serde(rename = "system", alias = "exit")]
    Unshown,
    #[serde(other)]
    Unknown,
}

/// The large parts are boxed, because a message is moved several times on its way to a step.
#[derive(Deserialize)]
pub struct MiniMessage {
    role: Option<MiniRole>,
    #[serde(default)]
    content: Value,
    reasoning_content: Option<String>,
    tool_call_id: Option<String>,
    extra: Option<Box<MiniExtra>>,

    // A model behind the Responses API has these instead, and no role.
    #[serde(default)]
    output: Value,
    call_id: Option<String>,
    usage: Option<Box<MiniTokens>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MiniExtra {
    timestamp: Value,
    interrupt_type: Option<String>,

    // A reply has these.
    actions: Option<Vec<MiniAction>>,
    cost: Value,
    response: MiniResponse,

    // A result has these.
    returncode: Value,
    exception_info: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MiniAction {
    command: Option<String>,
    tool_call_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MiniResponse {
    usage: Option<Box<MiniTokens>>,
    model: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MiniTokens {
    prompt_tokens: Value,
    completion_tokens: Value,
    prompt_tokens_details: Option<MiniTokenDetails>,

    // The Responses API has these names for the same counts. Some records hold both.
    input_tokens: Value,
    output_tokens: Value,
    input_tokens_details: Option<MiniTokenDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MiniTokenDetails {
    cached_tokens: Value,
}

impl MiniMessage {
    fn role(&self) -> MiniRole {
        match self.role {
            Some(role) => role,
            None if self.call_id.is_some() => MiniRole::Tool,
            None if self.output.is_array() => MiniRole::Assistant,
            None => MiniRole::Unknown,
        }
    }

    fn usage(&self) -> Option<Usage> {
        let tokens = match &self.usage {
            Some(tokens) => tokens,
            None => self.extra.as_ref()?.response.usage.as_ref()?,
        };
        let details = tokens.prompt_tokens_details.as_ref();
        let details = details.or(tokens.input_tokens_details.as_ref());
        Some(Usage {
            input_tokens: number(&tokens.prompt_tokens).max(number(&tokens.input_tokens)),
            cached_tokens: details.map_or(0, |details| number(&details.cached_tokens)),
            output_tokens: number(&tokens.completion_tokens).max(number(&tokens.output_tokens)),
            cache_write_tokens: 0,
        })
    }

    fn lists_actions(&self) -> bool {
        let extra = self.extra.as_ref();
        extra.is_some_and(|extra| extra.actions.is_some())
    }

    fn has_return_code(&self) -> bool {
        let is_in_extra = |extra: &MiniExtra| extra.returncode.is_number();
        self.extra.as_deref().is_some_and(is_in_extra)
            || content(&self.content).contains("<returncode>")
    }

    fn is_interruption(&self) -> bool {
        let extra = self.extra.as_ref();
        extra.is_some_and(|extra| extra.interrupt_type.is_some())
    }

    fn into_step(self) -> ForeignStep {
        let usage = self.usage();
        let extra = self.extra.unwrap_or_default();
        let mut step = ForeignStep {
            at: timestamp(&extra.timestamp),
            reply: Reply {
                thinking: self.reasoning_content.unwrap_or_default(),
                usage,
                ..Reply::saying(words(self.content))
            },
            cost: dollars(&extra.cost),
            model: extra.response.model.unwrap_or_default(),
            ..ForeignStep::default()
        };
        // Version 1 records no actions: the command is a fenced block of the reply.
        if extra.actions.is_none()
            && let Some(command) = fenced_command(&step.reply.text)
        {
            step.add_call(bash_call(String::new(), command.into()));
        }
        for action in extra.actions.unwrap_or_default() {
            let id = action.tool_call_id.unwrap_or_default();
            step.add_call(bash_call(id, action.command.unwrap_or_default()));
        }
        for item in list(&self.output) {
            if item["type"] == "message" {
                step.reply.text += &content(&item["content"]);
            }
        }
        step
    }

    /// Gives this message to the step as a result. With an id that no call has, it goes to the
    /// first call that has no result.
    fn answer(self, step: &mut ForeignStep) {
        let id = self.tool_call_id.or(self.call_id);
        let id = id.filter(|id| step.reply.calls.iter().any(|call| call.id == *id));
        let output = words(self.content) + &content(&self.output);
        let exit_code = exit_code(&self.extra.unwrap_or_default(), &output);
        step.answer(id.as_deref(), ForeignResult::of_command(exit_code, output));
    }
}

/// Like [`content`], without copying a plain string.
fn words(value: Value) -> String {
    match value {
        Value::String(words) => words,
        other => content(&other),
    }
}

fn fenced_command(reply: &str) -> Option<&str> {
    let mut fences = ["```bash\n", "```mswea_bash_command\n"].into_iter();
    let (_, from_fence) = fences.find_map(|fence| reply.split_once(fence))?;
    let (command, _) = from_fence.split_once("\n```")?;
    Some(command)
}

fn bash_call(id: String, command: String) -> Call {
    let arguments = Map::from_iter([("command".to_owned(), command.into())]);
    Call {
        id,
        name: "bash".to_owned(),
        arguments: arguments.into(),
    }
}

fn exit_code(extra: &MiniExtra, output: &str) -> Option<i64> {
    // The command that submits the work is logged like this, with a code of -1 that is no failure.
    if extra.exception_info == "action was not executed" {
        return None;
    }
    if let Some(code) = extra.returncode.as_i64() {
        return Some(code);
    }
    // Version 1 has the code only in what it showed to the model.
    let (code, _) = output.strip_prefix("<returncode>")?.split_once('<')?;
    code.parse().ok()
}
