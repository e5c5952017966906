//! An agent in a process of its own, which calls on us when it has finished a turn.
//!
//! The work is on the disk by then, so its turn here is only to record it.

use async_trait::async_trait;

use super::{Actor, NO_WORDS, Request, TurnContext, TurnEnd};
use crate::domain::{
    Author, Billing, Event, ModelInfo, ModelSpec, Price, Purpose, Reply, Result, Usd,
};

pub struct OutsideActor {
    info: ModelInfo,
    /// How the turn ended that has been handed in and not yet recorded.
    last_words: Option<String>,
}

impl OutsideActor {
    /// A watched agent never hands a turn in. Each of its calls names a model of its own.
    pub fn watched(name: &str) -> Self {
        let info = ModelInfo {
            spec: name.into(),
            billing: Billing::Priced(Price::default()),
            ..ModelInfo::default()
        };
        let last_words = None;
        Self { info, last_words }
    }

    pub fn new(last_words: Option<String>) -> Self {
        let info = ModelInfo {
            spec: ModelSpec::HOOKED.into(),
            // It is paid for by whoever started it, and we never see the bill.
            billing: Billing::Plan,
            ..ModelInfo::default()
        };
        Self { info, last_words }
    }
}

#[async_trait(?Send)]
impl Actor for OutsideActor {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    fn is_ready(&self) -> bool {
        self.last_words.is_some()
    }

    async fn take_turn(&mut self, _: &Request, context: &mut TurnContext) -> Result<TurnEnd> {
        context.open_step(Purpose::Act)?;
        context.checkpoints.take(context.recorder, Author::Model)?;
        let reply = match self.last_words.take() {
            Some(words) if !words.trim().is_empty() => Reply::saying(words),
            _ => Reply::saying(NO_WORDS),
        };
        context.recorder.record(Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost: Some(Usd::ZERO),
            ms: 0,
        })?;
        Ok(TurnEnd::Replied)
    }
}
