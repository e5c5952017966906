//! What the model is shown, folded from the journal.
//!
//! It only grows at its end, so that a provider can cache its prefix. The exception is masking,
//! which is rare and takes a large batch at once, and a restart.

use crate::domain::{Answer, CallStatus, Event, Purpose, Question, Reply, Speaker, text};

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
    /// The model's question, while it waits for the person.
    open_question: Option<String>,
    /// What the person has answered. A restart keeps it, although it was the result of a call.
    answers: Vec<String>,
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
            open_question: None,
            answers: Vec::new(),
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
            Event::Started { spec, .. } => self.begin(&spec.goal),
            Event::Restarted { .. } => self.keep_only_the_persons_words(),
            Event::Asked { question } => self.asked(question),
            Event::Answered { answer } => self.answered(answer),
            Event::Briefed { opening } => {
                if let Some(instructions) = &opening.instructions {
                    self.say(&instructions.message(), Lifetime::Passing);
                }
                if !opening.overview.is_empty() {
                    self.say(&opening.overview, Lifetime::UntilMasked);
                }
            }
            Event::Assigned { task } => self.begin(&task.prompt),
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
            Event::Masked {
                exchanges,
                spared,
                dropped,
            } => {
                self.mask(*exchanges, spared);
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

    fn keep_only_the_persons_words(&mut self) {
        let exchanges = std::mem::take(&mut self.exchanges).into_iter();
        let mut messages: Vec<Message> = exchanges.flat_map(|it| it.messages).collect();
        messages.retain(|message| message.lifetime == Lifetime::Pinned);
        self.exchanges.push(Exchange {
            messages,
            ..Exchange::default()
        });
        for answer in std::mem::take(&mut self.answers) {
            self.say(&answer, Lifetime::Pinned);
        }
        self.epoch += 1;
    }

    fn asked(&mut self, question: &Question) {
        self.open_question = match question {
            Question::Model(question) => Some(question.clone()),
            _ => None,
        };
    }

    fn answered(&mut self, answer: &Answer) {
        let words = match answer {
            Answer::Yes | Answer::Always => "Yes.".to_owned(),
            Answer::No(note) => format!("No. {note}"),
            Answer::Text(text) => text.clone(),
        };
        if let Some(question) = self.open_question.take() {
            let answer = format!("The person was asked: {question}\nThey answered: {words}");
            self.answers.push(answer);
        }
    }

    fn begin(&mut self, goal: &str) {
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
        let unplaced = reply.unplaced.join("\n");
        self.exchanges.push(Exchange {
            reply: Some(reply),
            ..Exchange::default()
        });
        self.say(&unplaced, Lifetime::Passing);
    }

    fn last(&mut self) -> &mut Exchange {
        let last = self.exchanges.len() - 1;
        &mut self.exchanges[last]
    }

    fn say(&mut self, text: &str, lifetime: Lifetime) {
        if text.is_empty() {
            return;
        }
        self.last().messages.push(Message {
            text: text.to_owned(),
            lifetime,
        });
    }

    /// Masks the opening and the `count` exchanges after it, but for those that are `spared`.
    fn mask(&mut self, count: usize, spared: &[usize]) {
        let latest_verdict = self.exchanges.iter().rposition(Exchange::has_verdict);
        let older = self.exchanges.iter_mut().take(count.saturating_add(1));
        for (index, exchange) in older
            .enumerate()
            .filter(|(index, _)| !spared.contains(index))
        {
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

    /// As it is told to a model that makes no calls: its own words, and then what came of them.
    pub fn in_words(&self) -> Self {
        let mut exchange = self.clone();
        let calls = exchange
            .reply
            .as_mut()
            .map(|it| std::mem::take(&mut it.calls));
        let results = calls.iter().flatten().enumerate().map(|(index, call)| {
            let result = self.result(index);
            let text = if call.name == "read_file" && !self.failed(index) {
                format!("{}:\n{}", call.subject(), text::fenced(result))
            } else if self.failed(index) {
                result.to_owned()
            } else {
                // The numbered lines of an edit would come back in the next block.
                result.lines().next().unwrap_or_default().to_owned()
            };
            let lifetime = Lifetime::Passing;
            Message { text, lifetime }
        });
        exchange.messages.splice(0..0, results);
        exchange.messages.dedup();
        exchange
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
