//! Models that answer one request at a time.
//!
//! A [`Provider`] says where a service is and which [codec](codec) it speaks. All providers share
//! one transport. Nothing here retries, waits or spends on its own: each call of [`Model::send`]
//! is one request, which the engine has reserved money for and recorded.

pub mod call_ids;
mod catalog;
mod choice;
mod codec;
mod connection;
mod encoder;
mod endpoint;
#[cfg(test)]
mod example;
mod failure;
mod framing;
mod overflow;
pub mod overheard;
pub mod prices;
mod provider;
#[cfg(test)]
mod recordings;
mod retry_after;
mod script;
mod settings;
mod stream;
mod style;
#[cfg(test)]
mod testing;
mod text_calls;

use std::path::Path;

use bytes::Bytes;
use reqwest::StatusCode;

pub use self::catalog::{ModelFacts, Obstacle};
pub use self::choice::{ModelChoice, located};
pub use self::codec::Prompt;
pub use self::codec::responses::call_in_item;
pub use self::connection::client_for;
pub use self::endpoint::Endpoints;
pub use self::failure::{Charge, Remedy, RequestFailure};
pub use self::provider::{EndpointTable, Provider, add_endpoints, ollama};
pub use self::settings::Settings;

use self::codec::Codec;
use self::codec::chat::ChatCodec;
use self::codec::tuned::TunedCodec;
use self::connection::Connection;
use self::encoder::Encoder;
pub use self::failure::FailureKind;
use self::provider::ServedModel;
use self::script::Script;
use crate::domain::{Billing, Error, ModelInfo, Reply, Result, Spec, Style, Tuning};

/// Assumed for a model that nothing describes. Few hosted models have less.
const DEFAULT_WINDOW: u64 = 128_000;
/// No reply may have more tokens, so that an endless one ends.
pub const OUTPUT_CAP: u64 = 16_384;
/// A reply may take this fraction of the window at most, so that a small window holds a prompt.
const WINDOW_PARTS_PER_REPLY: u64 = 4;

/// How servers say that they have no such path.
const NO_SUCH_PATH: [StatusCode; 3] = [
    StatusCode::NOT_FOUND,
    StatusCode::METHOD_NOT_ALLOWED,
    StatusCode::NOT_IMPLEMENTED,
];

/// And that they cannot take a request as it is written.
const BAD_REQUEST: [StatusCode; 2] = [StatusCode::BAD_REQUEST, StatusCode::UNPROCESSABLE_ENTITY];

/// A model that is ready to be asked.
pub struct Model {
    pub info: ModelInfo,
    /// The most tokens that one reply may have.
    pub max_output: u64,
    codec: TunedCodec,
    /// Takes over if the server turns out to lack the first codec's path.
    chat_fallback: Option<TunedCodec>,
    encoder: Encoder,
    responder: Responder,
}

/// Where a model's replies come from.
enum Responder {
    Script(Script),
    Server(Connection),
}

impl Model {
    /// Checks that the model can be used, and learns its window and price. Spends nothing.
    pub async fn open(spec: &str, run: &Spec, settings: &Settings) -> Result<Self> {
        match ModelChoice::parse(spec)? {
            ModelChoice::Served { provider, name } => {
                Self::served(provider, &name, run, settings).await
            }
            ModelChoice::Script(path) => Self::scripted(spec, &path, run, settings),
            ModelChoice::Agent { .. } | ModelChoice::Outside => Err(Error::input(format!(
                "`{spec}` is an agent, and cannot answer a single request"
            ))),
        }
    }

    /// True when the model runs on the person's own machine, where loading it and reading a
    /// prompt take long enough to be worth showing.
    pub fn is_local(&self) -> bool {
        match &self.responder {
            Responder::Script(_) => false,
            Responder::Server(connection) => connection.endpoint().provider.is_local(),
        }
    }

    /// Encodes all of the prompt but its output cap, and returns the size so far.
    pub fn prepare(&mut self, prompt: &Prompt) -> usize {
        self.encoder.prepare(&self.codec, &self.info, prompt)
    }

    /// The whole body of the [prepared](Self::prepare) request.
    pub fn body(&mut self, max_output: u64) -> Bytes {
        self.encoder.body(&self.codec, max_output)
    }

    /// Takes the window that a refusal states. False unless that is less than was thought.
    pub fn learn_window(&mut self, window: u64) -> bool {
        let is_news = self.info.window.is_none_or(|assumed| window < assumed);
        if is_news {
            self.info.window = Some(window);
            self.max_output = self.max_output.min(window / WINDOW_PARTS_PER_REPLY);
        }
        is_news
    }

    /// Sends the [body](Self::body) of a prompt. `watch` sees the reply as it grows.
    pub async fn send(
        &mut self,
        body: Bytes,
        prompt: &Prompt<'_>,
        script_position: usize,
        watch: impl FnMut(&Reply),
    ) -> Result<Reply, RequestFailure> {
        let answer = match &self.responder {
            Responder::Script(script) => {
                let mut reply = script.play(script_position, watch).await;
                if self.info.billing != Billing::Free {
                    reply.usage = Some(script::made_up_usage(&body, &reply));
                }
                Ok(reply)
            }
            Responder::Server(connection) => {
                connection.request_reply(&self.codec, body, watch).await
            }
        };
        let mut reply = answer.map_err(|failure| self.adapt_after(failure, prompt))?;
        text_calls::extract(&mut reply, prompt.tools);
        call_ids::make_portable(&mut reply);
        // Reasoning that was cut short may be incomplete, and its provider would refuse it.
        if reply.cut_off {
            reply.native = None;
        }
        if let Some(native) = &mut reply.native {
            native.model = self.info.spec.to_string();
        }
        Ok(reply)
    }

    async fn served(
        provider: &'static Provider,
        name: &str,
        run: &Spec,
        settings: &Settings,
    ) -> Result<Self> {
        let connection = Connection::open(settings.endpoints.of(provider)?)?;
        let facts = provider.catalog.describe(&connection, name).await?;
        let window = run.context.unwrap_or_else(|| provider.window_for(&facts));
        let billing = settings.billing_in(run, provider, name, facts.billing);
        let codec = (provider.codec)(&ServedModel {
            name,
            facts: &facts,
            window,
            billing,
            settings,
        });
        let codec = TunedCodec::new(codec, run.tuning);
        let max_output = output_cap(window, run.tuning).min(facts.max_output.unwrap_or(u64::MAX));
        let mut chat_fallback = None;
        if provider.falls_back_to_chat && connection.endpoint().is_custom {
            chat_fallback = Some(TunedCodec::new(Box::new(ChatCodec::new(name)), run.tuning));
        }
        Ok(Self {
            info: ModelInfo {
                spec: provider.spec_of(name).into(),
                window: Some(window),
                billing,
                scripted: false,
                style: style::style_in(run, facts.usual_style()),
                small: facts.is_small(),
                unused_flags: codec.unused_flags(max_output),
            },
            max_output,
            codec,
            chat_fallback,
            encoder: Encoder::default(),
            responder: Responder::Server(connection),
        })
    }

    fn scripted(spec: &str, path: &Path, run: &Spec, settings: &Settings) -> Result<Self> {
        let window = run.context.unwrap_or(DEFAULT_WINDOW);
        Ok(Self {
            info: ModelInfo {
                spec: spec.into(),
                window: Some(window),
                billing: settings.script_price.map_or(Billing::Free, Billing::Priced),
                scripted: true,
                style: style::style_in(run, Style::Calls),
                ..ModelInfo::default()
            },
            max_output: output_cap(window, run.tuning),
            // Nobody receives these requests, but they are recorded and shown like any other.
            codec: TunedCodec::new(Box::new(ChatCodec::new("scripted")), run.tuning),
            chat_fallback: None,
            encoder: Encoder::default(),
            responder: Responder::Script(Script::load(path, settings.pace)?),
        })
    }

    /// Changes how requests are written if that can mend the failure, and then asks for a retry.
    fn adapt_after(&mut self, failure: RequestFailure, prompt: &Prompt) -> RequestFailure {
        let Some(message) = self.adapt_to(&failure, prompt) else {
            return failure;
        };
        self.encoder = Encoder::default();
        RequestFailure {
            message,
            help: Vec::new(),
            remedy: Remedy::SendAnew,
            ..failure
        }
    }

    /// Says what has changed. Each change can be made only once, so the retries come to an end.
    fn adapt_to(&mut self, failure: &RequestFailure, prompt: &Prompt) -> Option<String> {
        let FailureKind::Refused(status) = failure.kind else {
            return None;
        };
        if NO_SUCH_PATH.contains(&status) {
            let missing = std::mem::replace(&mut self.codec, self.chat_fallback.take()?).path();
            return Some(format!(
                "the server has no {missing}, so Chat Completions is used"
            ));
        }
        if !BAD_REQUEST.contains(&status) || failure.remedy != Remedy::GiveUp {
            return None;
        }
        let words = &failure.message;
        if let Some(cap) = overflow::cap_stated_in(words, self.max_output) {
            self.max_output = cap;
            return Some(format!(
                "replies are capped at {cap} tokens, because {words}"
            ));
        }
        if self.codec.rename_cap_if_asked_in(words) {
            return Some(format!("the cap goes by its newer name, because {words}"));
        }
        let field = self
            .codec
            .drop_field_named_in(words, prompt, self.max_output)?;
        Some(format!(
            "`{field}` is left out from now on, because {words}"
        ))
    }
}

/// A person may give a reply up to half of the window.
fn output_cap(window: u64, tuning: Tuning) -> u64 {
    match tuning.max_output {
        Some(tokens) => tokens.min(window / 2),
        None => OUTPUT_CAP.min(window / WINDOW_PARTS_PER_REPLY),
    }
}
