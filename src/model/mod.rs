//! Models that answer one request at a time: one transport, and a pure codec for each wire format.

mod anthropic;
pub mod catalog;
mod chat;
mod codec;
mod endpoint;
#[cfg(test)]
mod example;
mod failure;
mod gemini;
mod ollama;
pub mod prices;
#[cfg(test)]
mod recordings;
mod responses;
mod script;
mod stream;
mod text_calls;

use std::collections::HashMap;
use std::time::Duration;

use bytes::Bytes;
pub use codec::Prompt;
use codec::{Codec, Encoder};
use endpoint::Endpoint;
pub use failure::{Failure, Remedy};
use script::Script;
use serde_json::{Map, Value};

use crate::domain::{Billing, Error, ModelChoice, ModelInfo, Price, Provider, Reply, Result, Spec};

/// Assumed for a model that nothing describes.
const DEFAULT_WINDOW: u64 = 128_000;
/// No reply may be longer, so that an endless one ends.
const OUTPUT_CAP: u64 = 16_384;

/// What the config and the command say about models.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By model spec or bare name.
    pub prices: HashMap<String, Price>,
    pub ollama_options: Map<String, Value>,
    /// The pause between the words of a scripted reply.
    pub pace: Duration,
}

pub struct Model {
    pub info: ModelInfo,
    pub max_output: u64,
    codec: Box<dyn Codec>,
    /// For a server that turns out to lack the first codec's path.
    fallback: Option<Box<dyn Codec>>,
    encoder: Encoder,
    source: Source,
}

enum Source {
    Script(Script),
    Server(Endpoint),
}

impl Model {
    /// Checks that the model can be used, and learns its window and price. Spends nothing.
    pub async fn open(name: &str, run: &Spec, settings: &Settings) -> Result<Self> {
        let (provider, model) = match ModelChoice::parse(name)? {
            ModelChoice::Served(provider, model) => (provider, model),
            ModelChoice::Script(path) => {
                let source = Source::Script(Script::load(&path, settings.pace)?);
                let window = Some(run.context.unwrap_or(DEFAULT_WINDOW));
                let info = ModelInfo {
                    spec: name.into(),
                    window,
                    billing: Billing::Free,
                    scripted: true,
                };
                return Ok(Self::new(
                    info,
                    OUTPUT_CAP,
                    Box::new(chat::Chat::plain("scripted")),
                    source,
                ));
            }
            ModelChoice::Cli(..) | ModelChoice::Hooked => {
                return Err(Error::input(format!(
                    "`{name}` is an agent, and cannot answer a single request"
                )));
            }
        };
        let endpoint = Endpoint::of(provider)?;
        let facts = catalog::facts(provider, &model, &endpoint).await?;
        let configured = settings
            .prices
            .get(name)
            .or(settings.prices.get(&model))
            .copied();
        // `--price` is for the run's own model, and for any other that nothing else prices.
        let given = run.price.filter(|_| {
            name == run.model || configured.is_none() && facts.billing == Billing::Unknown
        });
        let billing = given.or(configured).map_or(facts.billing, Billing::Priced);
        let window = match (run.context, provider) {
            (Some(window), _) => window,
            (None, Provider::Ollama) => facts.window.unwrap_or(4096).min(32_768),
            (None, _) => facts.window.unwrap_or(DEFAULT_WINDOW),
        };
        let has_fallback = provider == Provider::OpenAi && endpoint.is_custom;
        let fallback = has_fallback.then(|| Box::new(chat::Chat::plain(&model)) as Box<dyn Codec>);
        let codec: Box<dyn Codec> = match provider {
            Provider::Ollama => {
                let options = settings.ollama_options.clone();
                Box::new(ollama::Ollama {
                    model,
                    window,
                    tools: facts.tools,
                    thinks: facts.thinks,
                    options,
                })
            }
            Provider::OpenAi => Box::new(responses::Responses { model }),
            Provider::Anthropic => Box::new(anthropic::Anthropic { model }),
            Provider::Gemini => Box::new(gemini::Gemini { model }),
            Provider::OpenRouter => Box::new(chat::Chat::open_router(&model, billing)),
            Provider::LiteLlm => Box::new(chat::Chat::plain(&model)),
        };
        let info = ModelInfo {
            spec: name.into(),
            window: Some(window),
            billing,
            scripted: false,
        };
        let max_output = facts.max_output.unwrap_or(OUTPUT_CAP).min(OUTPUT_CAP);
        Ok(Self {
            fallback,
            ..Self::new(info, max_output, codec, Source::Server(endpoint))
        })
    }

    fn new(info: ModelInfo, max_output: u64, codec: Box<dyn Codec>, source: Source) -> Self {
        let max_output = max_output.min(info.window.unwrap_or(u64::MAX) / 4);
        Self {
            info,
            max_output,
            codec,
            fallback: None,
            encoder: Encoder::default(),
            source,
        }
    }

    /// Encodes the prompt up to its output cap, and returns the size so far.
    pub fn prepare(&mut self, prompt: &Prompt) -> usize {
        self.encoder
            .prepare(&*self.codec, self.info.spec.as_str(), prompt)
    }

    /// The whole body of the [prepared](Self::prepare) request.
    pub fn body(&mut self, max_output: u64) -> Bytes {
        self.encoder.body(&*self.codec, max_output)
    }

    /// Sends a body. `watch` sees the reply as it grows, and `turn` is where a script goes on.
    pub async fn send(
        &mut self,
        body: Bytes,
        prompt: &Prompt<'_>,
        turn: usize,
        watch: impl FnMut(&Reply),
    ) -> Result<Reply, Failure> {
        let mut reply = match &self.source {
            Source::Script(script) => script.play(turn, watch).await,
            Source::Server(endpoint) => {
                match stream::exchange(endpoint, &*self.codec, body, watch).await {
                    Ok(reply) => reply,
                    Err(failure) => return Err(self.adapt(failure)),
                }
            }
        };
        if let Some(native) = &mut reply.native {
            native.model = self.info.spec.to_string();
        }
        text_calls::settle(&mut reply, prompt.tools);
        Ok(reply)
    }

    fn adapt(&mut self, failure: Failure) -> Failure {
        let Some(codec) = self
            .fallback
            .take_if(|_| matches!(failure.status, Some(404 | 405 | 501)))
        else {
            return failure;
        };
        (self.codec, self.encoder) = (codec, Encoder::default());
        let message = "the server has no /responses, so Chat Completions is used".to_owned();
        Failure {
            message,
            remedy: Remedy::Retry(Some(Duration::ZERO)),
            ..failure
        }
    }
}
