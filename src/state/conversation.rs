//! What the model is shown, folded from the journal.
//!
//! It only grows at its end, so that a provider can cache its prefix. The exception is masking,
//! which is rare and takes a large batch at once.

use crate::domain::{CallStatus, Event, Purpose, Reply, Speaker};

/// What stands in the place of an old observation.
pub const MASKED: &str = "[masked to fit the context window; call the tool again if you need this]";
/// Roughly the JSON that a provider wraps around a call with its result, and around an exchange.
const BYTES_AROUND_CALL: usize = 160;
const BYTES_AROUND_EXCHANGE: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Conversation {
    /// Never empty. The first has no reply and opens with the goal.
    pub exchanges: Vec<Exchange>,
    /// Changes whenever anything before the last exchange does, so encoders can keep their work.
    pub epoch: u64,
}

/// One reply of the model, with everything that it was told in return.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exchange {
    pub reply: Option<Reply>,
    results: Vec<CallResult>,
    messages: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq)]
struct CallResult {
    output: String,
    status: CallStatus,
}

#[derive(Clone, Debug, PartialEq)]
struct Message {
    text: String,
    lifetime: Lifetime,
}

/// What masking does to a message.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lifetime {
    /// The goal and the person's words are never masked.
    Pinned,
    /// A verdict stays until there is a later one.
    WhileLatest,
    Passing,
    /// Files as they were at the start, which the model can read again as they are.
    UntilMasked,
}

/// Roughly how many bytes an exchange adds to a request.
#[derive(Clone, Copy, Debug)]
pub struct ExchangeSize {
    pub whole: usize,
    pub masked: usize,
}

impl Default for Conversation {
    fn default() -> Self {
        Self {
            exchanges: vec![Exchange::default()],
            epoch: 0,
        }
    }
}

impl Conversation {
    /// A conversation of one message.
    pub fn of(text: &str) -> Self {
        let mut conversation = Self::default();
        conversation.say(text, Lifetime::Pinned);
        conversation
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Started { spec, .. } => self.restart(&spec.goal),
            Event::Briefed { opening } => {
                if let Some(instructions) = &opening.instructions {
                    self.say(&instructions.message(), Lifetime::Passing);
                }
                if !opening.overview.is_empty() {
                    self.say(&opening.overview, Lifetime::UntilMasked);
                }
            }
            Event::Assigned { task } => self.restart(&task.prompt),
            Event::Replied {
                purpose: Purpose::Act,
                reply,
                ..
            } => self.begin_exchange(reply),
            Event::CallFinished { output, status, .. } => self.last().results.push(CallResult {
                output: output.clone(),
                status: *status,
            }),
            Event::Told {
                source: Speaker::Person,
                text,
            } => self.say(text, Lifetime::Pinned),
            Event::StepEnded {
                message: Some(message),
                verdict: true,
            }
            | Event::RoundStarted { message, .. } => self.say(message, Lifetime::WhileLatest),
            Event::StepEnded {
                message: Some(message),
                ..
            }
            | Event::Told { text: message, .. }
            | Event::Reverted { message, .. }
            | Event::Unshelved { message, .. }
            | Event::Nudged { message } => self.say(message, Lifetime::Passing),
            Event::Masked { exchanges, dropped } => {
                self.mask(*exchanges);
                self.drop_oldest(*dropped);
                self.drop_reasoning();
            }
            // The tools on offer may differ from here on, and signed reasoning is bound to them.
            Event::Resumed {} | Event::Forked { .. } => self.drop_reasoning(),
            _ => {}
        }
    }

    /// For an agent that keeps no memory: the goal, the person's messages, and whatever was said
    /// after its last reply.
    pub fn briefing(&self) -> Vec<&str> {
        let mut briefing = Vec::new();
        for (index, exchange) in self.exchanges.iter().enumerate() {
            let is_last = index + 1 == self.exchanges.len();
            for message in &exchange.messages {
                if is_last || message.lifetime == Lifetime::Pinned {
                    briefing.push(message.text.as_str());
                }
            }
        }
        briefing
    }

    /// Forgets signed reasoning, which a provider refuses once anything before it has changed.
    pub fn drop_reasoning(&mut self) {
        for exchange in &mut self.exchanges {
            if let Some(reply) = &mut exchange.reply {
                reply.native = None;
            }
        }
        self.epoch += 1;
    }

    fn restart(&mut self, goal: &str) {
        *self = Self {
            epoch: self.epoch + 1,
            ..Self::of(goal)
        };
    }

    fn begin_exchange(&mut self, reply: &Reply) {
        let reply = Reply {
            raw: None,
            ..reply.clone()
        };
        self.exchanges.push(Exchange {
            reply: Some(reply),
            ..Exchange::default()
        });
    }

    fn last(&mut self) -> &mut Exchange {
        let last = self.exchanges.len() - 1;
        &mut self.exchanges[last]
    }

    fn say(&mut self, text: &str, lifetime: Lifetime) {
        self.last().messages.push(Message {
            text: text.to_owned(),
            lifetime,
        });
    }

    /// Masks the opening and the `count` exchanges after it.
    fn mask(&mut self, count: usize) {
        let latest_verdict = self.exchanges.iter().rposition(Exchange::has_verdict);
        let older = self.exchanges.iter_mut().take(count.saturating_add(1));
        for (index, exchange) in older.enumerate() {
            for result in &mut exchange.results {
                if result.output.len() > MASKED.len() {
                    result.output = MASKED.to_owned();
                }
            }
            exchange.messages.retain(|message| match message.lifetime {
                Lifetime::Pinned => true,
                Lifetime::WhileLatest => Some(index) == latest_verdict,
                // What was said before the first reply belongs with the goal.
                Lifetime::Passing => index == 0,
                Lifetime::UntilMasked => false,
            });
        }
    }

    /// The messages that masking has spared in them move to the opening.
    fn drop_oldest(&mut self, count: usize) {
        let count = count.min(self.exchanges.len() - 1);
        let spared: Vec<Message> = self
            .exchanges
            .drain(1..=count)
            .flat_map(|exchange| exchange.messages)
            .collect();
        self.exchanges[0].messages.extend(spared);
    }
}

impl Exchange {
    /// The result of the reply's call number `index`. Every call has one, as providers demand.
    pub fn result(&self, index: usize) -> &str {
        match self.results.get(index) {
            Some(result) if result.output.is_empty() => "(no output)",
            Some(result) => &result.output,
            None => "error: this call was not run",
        }
    }

    /// Whether [`Self::result`] tells of a failure. A masked result tells of nothing.
    pub fn failed(&self, index: usize) -> bool {
        match self.results.get(index) {
            Some(result) => result.status.is_failure() && result.output != MASKED,
            None => true,
        }
    }

    /// What follows the results. An exchange never ends on the model's own words.
    pub fn message(&self) -> Option<String> {
        let texts: Vec<&str> = self.messages.iter().map(|said| &*said.text).collect();
        let text = texts.join("\n\n");
        if !text.is_empty() {
            Some(text)
        } else if self.has_calls() {
            None
        } else {
            Some("Go on.".to_owned())
        }
    }

    pub fn size(&self) -> ExchangeSize {
        let mut unmaskable = BYTES_AROUND_EXCHANGE;
        if let Some(reply) = &self.reply {
            unmaskable += reply.text.len();
            for call in &reply.calls {
                unmaskable += call.arguments.to_string().len() + BYTES_AROUND_CALL;
            }
        }
        let mut size = ExchangeSize {
            whole: unmaskable,
            masked: unmaskable,
        };
        let results = self.results.iter().map(|result| &result.output);
        let messages = self.messages.iter().map(|message| &message.text);
        for text in results.chain(messages) {
            size.whole += text.len();
            size.masked += text.len().min(MASKED.len());
        }
        size
    }

    fn has_calls(&self) -> bool {
        self.reply
            .as_ref()
            .is_some_and(|reply| !reply.calls.is_empty())
    }

    fn has_verdict(&self) -> bool {
        self.messages
            .iter()
            .any(|message| message.lifetime == Lifetime::WhileLatest)
    }
}
