//! What the model is shown, folded from the journal. It only grows, except when a batch is masked.

use crate::domain::{Event, Purpose, Reply, Speaker};

const MASKED: &str = "[masked to fit the context window; call the tool again if you need this]";

#[derive(Clone, Debug, PartialEq)]
pub struct Conversation {
    /// The first has no reply and opens with the goal.
    pub exchanges: Vec<Exchange>,
    /// Changes whenever anything before the last exchange does, so that encoders can keep their work.
    pub epoch: u64,
}

/// One reply of the model, with everything that it was told in return.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exchange {
    pub reply: Option<Reply>,
    results: Vec<String>,
    failures: Vec<bool>,
    notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq)]
struct Note {
    text: String,
    kind: NoteKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NoteKind {
    /// The goal and the person's words, which are never masked.
    Pinned,
    Verdict,
    Other,
}

impl Exchange {
    /// The result of the reply's call number `index`. Every call has one, as providers demand.
    pub fn result(&self, index: usize) -> &str {
        match self.results.get(index).map(String::as_str) {
            Some("") => "(no output)",
            Some(result) => result,
            None => "error: this call was not run",
        }
    }

    /// Whether call number `index` failed, was refused or was never run.
    pub fn failed(&self, index: usize) -> bool {
        self.failures.get(index).copied().unwrap_or(true) && self.result(index) != MASKED
    }

    /// What follows the results. An exchange never ends on the model's own words.
    pub fn message(&self) -> Option<String> {
        let text = self
            .notes
            .iter()
            .map(|note| note.text.as_str())
            .collect::<Vec<_>>()
            .join("\n\n");
        match (
            text.is_empty(),
            self.reply
                .as_ref()
                .is_some_and(|reply| !reply.calls.is_empty()),
        ) {
            (false, _) => Some(text),
            (true, true) => None,
            (true, false) => Some("Go on.".to_owned()),
        }
    }

    /// Roughly its bytes as it is, and once masked.
    pub fn sizes(&self) -> (usize, usize) {
        let reply = self.reply.as_ref().map_or(0, |reply| {
            reply.text.len()
                + reply
                    .calls
                    .iter()
                    .map(|call| call.arguments.to_string().len() + 160)
                    .sum::<usize>()
        });
        let lengths = self
            .results
            .iter()
            .map(String::len)
            .chain(self.notes.iter().map(|note| note.text.len()));
        lengths.fold((reply + 60, reply + 60), |(whole, masked), len| {
            (whole + len, masked + len.min(MASKED.len()))
        })
    }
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
        conversation.note(NoteKind::Pinned, text);
        conversation
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Started { spec, .. } => self.restart(&spec.goal),
            Event::Assigned { task } => self.restart(&task.prompt),
            Event::Replied {
                purpose: Purpose::Act,
                reply,
                ..
            } => {
                let reply = Some(Reply {
                    raw: None,
                    ..reply.clone()
                });
                self.exchanges.push(Exchange {
                    reply,
                    ..Exchange::default()
                });
            }
            Event::CallFinished { output, status, .. } => {
                self.last().results.push(output.clone());
                self.last().failures.push(status.is_failure());
            }
            Event::StepEnded {
                message: Some(message),
                verdict,
            } => {
                self.note(
                    if *verdict {
                        NoteKind::Verdict
                    } else {
                        NoteKind::Other
                    },
                    message,
                );
            }
            Event::Told {
                source: Speaker::Person,
                text,
            } => self.note(NoteKind::Pinned, text),
            Event::RoundStarted { message, .. } => self.note(NoteKind::Verdict, message),
            Event::Told { text: message, .. }
            | Event::Reverted { message, .. }
            | Event::Nudged { message } => {
                self.note(NoteKind::Other, message);
            }
            Event::Masked { exchanges, dropped } => self.mask(*exchanges, *dropped),
            // The tools on offer may differ from here on, and signed reasoning is bound to them.
            Event::Resumed {} | Event::Forked { .. } => self.drop_reasoning(),
            _ => {}
        }
    }

    /// The person's messages, and whatever was said after the model's last reply.
    pub fn briefing(&self) -> Vec<&str> {
        let last = self.exchanges.len() - 1;
        let notes = self
            .exchanges
            .iter()
            .enumerate()
            .flat_map(|(at, e)| e.notes.iter().map(move |note| (at, note)));
        notes
            .filter(|(at, note)| *at == last || note.kind == NoteKind::Pinned)
            .map(|(_, note)| &*note.text)
            .collect()
    }

    pub fn drop_reasoning(&mut self) {
        self.exchanges
            .iter_mut()
            .filter_map(|exchange| exchange.reply.as_mut())
            .for_each(|reply| reply.native = None);
        self.epoch += 1;
    }

    fn restart(&mut self, goal: &str) {
        *self = Self {
            epoch: self.epoch + 1,
            ..Self::of(goal)
        };
    }

    fn last(&mut self) -> &mut Exchange {
        let last = self.exchanges.len() - 1;
        &mut self.exchanges[last]
    }

    fn note(&mut self, kind: NoteKind, text: &str) {
        self.last().notes.push(Note {
            text: text.to_owned(),
            kind,
        });
    }

    fn mask(&mut self, exchanges: usize, dropped: usize) {
        let is_verdict = |note: &Note| note.kind == NoteKind::Verdict;
        let last_verdict = self
            .exchanges
            .iter()
            .rposition(|exchange| exchange.notes.iter().any(is_verdict));
        for (at, exchange) in self
            .exchanges
            .iter_mut()
            .enumerate()
            .take(exchanges.saturating_add(1))
        {
            for result in exchange
                .results
                .iter_mut()
                .filter(|result| result.len() > MASKED.len())
            {
                *result = MASKED.to_owned();
            }
            let stays = |note: &Note| {
                at == 0 && note.kind == NoteKind::Other || note.kind == NoteKind::Pinned
            };
            exchange
                .notes
                .retain(|note| stays(note) || is_verdict(note) && Some(at) == last_verdict);
        }
        let dropped = dropped.min(self.exchanges.len() - 1);
        let kept: Vec<Note> = self
            .exchanges
            .drain(1..=dropped)
            .flat_map(|exchange| exchange.notes)
            .collect();
        self.exchanges[0].notes.extend(kept);
        self.drop_reasoning();
    }
}
