//! What each provider offers, and what it says about a model.

use serde_json::{Value, json};

use super::codec::{list, number, text};
use super::{Endpoint, Failure, prices};
use crate::domain::{Billing, Error, Price, Provider, Result, Usd};
use crate::host::Secrets;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub name: String,
    pub billing: Billing,
    pub window: Option<u64>,
    pub max_output: Option<u64>,
    pub tools: bool,
    pub thinks: bool,
    /// Bytes on disk, for a local model.
    pub size: Option<u64>,
}

impl Facts {
    fn from_table(name: &str) -> Self {
        let listing = prices::lookup(name);
        Self {
            name: name.to_owned(),
            billing: listing.map_or(Billing::Unknown, |listing| Billing::Priced(listing.price)),
            window: listing.and_then(|listing| listing.window),
            max_output: listing.and_then(|listing| listing.max_output),
            tools: true,
            ..Self::default()
        }
    }
}

pub(super) async fn facts(provider: Provider, model: &str, endpoint: &Endpoint) -> Result<Facts> {
    let listed = match provider {
        Provider::Ollama => return show(endpoint, model).await,
        Provider::OpenRouter => open_router(endpoint).await.unwrap_or_default(),
        Provider::LiteLlm => lite_llm(endpoint).await.unwrap_or_default(),
        Provider::OpenAi | Provider::Anthropic | Provider::Gemini => Vec::new(),
    };
    let priced = listed
        .into_iter()
        .find(|facts| facts.name == model && facts.billing != Billing::Unknown);
    Ok(priced.unwrap_or_else(|| Facts::from_table(model)))
}

/// The models that a provider's key or server can use for a loop.
pub async fn models(provider: Provider) -> Result<Vec<Facts>> {
    let endpoint = &Endpoint::of(provider)?;
    let by_id = |page: Value| -> Vec<Facts> {
        let other_kinds = [
            "embed",
            "whisper",
            "tts",
            "dall-e",
            "image",
            "audio",
            "realtime",
            "moderation",
            "transcribe",
        ];
        let ids = list(&page["data"]).iter().map(|model| text(&model["id"]));
        ids.filter(|id| !other_kinds.iter().any(|kind| id.contains(kind)))
            .map(Facts::from_table)
            .collect()
    };
    let listed = match provider {
        Provider::Ollama => installed(endpoint).await,
        Provider::OpenRouter => open_router(endpoint).await,
        Provider::Anthropic | Provider::Gemini => paged(provider, endpoint).await,
        Provider::LiteLlm if let Ok(groups) = lite_llm(endpoint).await => Ok(groups),
        Provider::OpenAi | Provider::LiteLlm => {
            endpoint.ask(endpoint.get("/models")).await.map(by_id)
        }
    };
    listed.map_err(refused)
}

fn refused(failure: Failure) -> Error {
    Error::input(Secrets::from_env().scrub(&failure.message))
}

async fn installed(endpoint: &Endpoint) -> Result<Vec<Facts>, Failure> {
    let tags = endpoint.ask(endpoint.get("/api/tags")).await?;
    let described = list(&tags["models"]).iter().map(|tag| async {
        let facts = show(endpoint, text(&tag["name"]).trim_end_matches(":latest"))
            .await
            .ok()?;
        Some(Facts {
            size: tag["size"].as_u64(),
            ..facts
        })
    });
    Ok(futures_util::future::join_all(described)
        .await
        .into_iter()
        .flatten()
        .collect())
}

async fn show(endpoint: &Endpoint, model: &str) -> Result<Facts> {
    let asked = endpoint
        .ask(
            endpoint
                .post("/api/show")
                .body(json!({"model": model}).to_string()),
        )
        .await;
    let shown = asked.map_err(|failure| match failure.status {
        Some(404) => Error::input(format!("Ollama has no model `{model}`"))
            .help(format!("run `ollama pull {model}`")),
        _ => refused(failure),
    })?;
    let can = |what: &str| {
        list(&shown["capabilities"])
            .iter()
            .any(|capability| capability == what)
    };
    if can("embedding") && !can("completion") {
        return Err(Error::input(format!(
            "`{model}` is an embedding model, and cannot run a loop"
        ))
        .help("`spinloop-tui models` lists those that can"));
    }
    let mut info = shown["model_info"].as_object().into_iter().flatten();
    let own = format!(
        "{}.context_length",
        text(&shown["model_info"]["general.architecture"])
    );
    Ok(Facts {
        name: model.to_owned(),
        billing: if shown["remote_host"].is_string() {
            Billing::Plan
        } else {
            Billing::Free
        },
        window: info
            .find(|(key, _)| key.ends_with(&own))
            .and_then(|(_, window)| window.as_u64()),
        tools: can("tools") || shown["capabilities"].is_null(),
        thinks: can("thinking"),
        ..Facts::default()
    })
}

/// Downloads a model. `progress` gets the status, and the bytes done and in all.
pub async fn pull(model: &str, mut progress: impl FnMut(&str, u64, u64)) -> Result<()> {
    let endpoint = Endpoint::of(Provider::Ollama)?;
    let sent = endpoint
        .post("/api/pull")
        .body(json!({"model": model}).to_string())
        .send()
        .await;
    let mut response = sent.map_err(|cause| refused(endpoint.unreachable(cause)))?;
    let mut unread = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await {
        unread.extend(chunk);
        let mut lines = serde_json::Deserializer::from_slice(&unread).into_iter::<Value>();
        while let Some(Ok(line)) = lines.next() {
            match (line["error"].as_str(), text(&line["status"])) {
                (Some(error), _) => {
                    return Err(Error::failed(format!("cannot pull {model}: {error}")));
                }
                (None, "success") => return Ok(()),
                (None, status) => {
                    progress(status, number(&line["completed"]), number(&line["total"]))
                }
            }
        }
        let read = lines.byte_offset();
        unread.drain(..read);
    }
    Err(Error::failed(format!("the download of {model} broke off"))
        .help("try again; it goes on where it was"))
}

async fn paged(provider: Provider, endpoint: &Endpoint) -> Result<Vec<Facts>, Failure> {
    let (size, cursor_name) = if provider == Provider::Gemini {
        ("pageSize", "pageToken")
    } else {
        ("limit", "after_id")
    };
    let (mut found, mut after) = (Vec::new(), String::new());
    for _ in 0..20 {
        let page = endpoint
            .ask(endpoint.get(&format!("/models?{size}=1000{after}")))
            .await?;
        let chats = |model: &&Value| {
            list(&model["supportedGenerationMethods"]).contains(&"generateContent".into())
        };
        let gemini = list(&page["models"])
            .iter()
            .filter(chats)
            .map(|model| text(&model["name"]));
        let names = gemini.chain(list(&page["data"]).iter().map(|model| text(&model["id"])));
        found.extend(names.map(|name| Facts::from_table(name.trim_start_matches("models/"))));
        let next = page["nextPageToken"].as_str().or(page["last_id"]
            .as_str()
            .filter(|_| page["has_more"] == true));
        let Some(cursor) = next.filter(|cursor| !cursor.is_empty()) else {
            break;
        };
        let escape = |byte: u8| match byte {
            b'_' | b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        after = format!(
            "&{cursor_name}={}",
            cursor.bytes().map(escape).collect::<String>()
        );
    }
    Ok(found)
}

/// Reads prices per token, in the order input, output, cache read and cache write.
fn billing(rates: [&Value; 4], name: &str) -> Billing {
    let [input, output, cached, cache_write] = rates.map(|rate| {
        let per_token: Usd = rate
            .as_str()
            .map_or_else(|| rate.to_string(), String::from)
            .parse()
            .ok()?;
        Some(per_token.times(1_000_000))
    });
    // Listings leave out the long-context tier, which the reservation must still cover.
    let known = prices::lookup(name)
        .map(|listing| listing.price)
        .filter(|price| Some(price.input) == input);
    let (long, cache_write) = known.map_or((None, cache_write), |price| {
        (price.long, cache_write.or(price.cache_write))
    });
    input
        .zip(output)
        .map_or(Billing::Unknown, |(input, output)| {
            Billing::Priced(Price {
                input,
                output,
                cached,
                cache_write,
                long,
            })
        })
}

async fn open_router(endpoint: &Endpoint) -> Result<Vec<Facts>, Failure> {
    let describe = |model: &Value| Facts {
        name: text(&model["id"]).to_owned(),
        billing: billing(
            [
                "prompt",
                "completion",
                "input_cache_read",
                "input_cache_write",
            ]
            .map(|rate| &model["pricing"][rate]),
            text(&model["id"]),
        ),
        window: model["context_length"].as_u64(),
        max_output: model["top_provider"]["max_completion_tokens"].as_u64(),
        tools: model["supported_parameters"]
            .as_array()
            .is_none_or(|offered| offered.contains(&"tools".into())),
        ..Facts::default()
    };
    Ok(list(&endpoint.ask(endpoint.get("/models")).await?["data"])
        .iter()
        .map(describe)
        .collect())
}

async fn lite_llm(endpoint: &Endpoint) -> Result<Vec<Facts>, Failure> {
    let rates = [
        "input_cost_per_token",
        "output_cost_per_token",
        "cache_read_input_token_cost",
        "cache_creation_input_token_cost",
    ];
    let describe = |group: &Value| Facts {
        name: text(&group["model_group"]).to_owned(),
        billing: billing(rates.map(|rate| &group[rate]), text(&group["model_group"])),
        window: group["max_input_tokens"]
            .as_f64()
            .map(|tokens| tokens as u64),
        max_output: group["max_output_tokens"]
            .as_f64()
            .map(|tokens| tokens as u64),
        tools: true,
        ..Facts::default()
    };
    let groups = endpoint.ask(endpoint.get("/model_group/info")).await?;
    Ok(list(&groups["data"])
        .iter()
        .filter(|group| group["mode"] != "embedding")
        .map(describe)
        .collect())
}
