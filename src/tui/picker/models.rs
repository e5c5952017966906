//! The picker's first page.

use super::list::Item;
use super::{Page, Picker, Purpose};
use crate::app::models::{self, Availability, FIRST_PULL, Offer, OfferSource};
use crate::tui::Go;

#[derive(Clone)]
pub enum Choice {
    Scripted,
    Model(String),
    StartOllama,
    Pull,
    Nothing,
}

impl Picker {
    pub(super) fn list_models(&mut self) {
        let groups = OfferSource::providers().into_iter().map(OfferSource::title);
        let clis = OfferSource::AgentClis.offers(&self.app);
        let served =
            self.offers.iter().zip(groups).flat_map(|(offers, group)| {
                offers.iter().flatten().map(move |offer| (group, offer))
            });
        let (usable, others): (Vec<_>, Vec<_>) = served
            .chain(clis.iter().map(|offer| ("Agent CLIs", offer)))
            .partition(|(_, offer)| offer.is_available());
        let mut items: Vec<_> = usable
            .into_iter()
            .map(|(group, offer)| usable_item(group, offer))
            .collect();
        if matches!(self.purpose, Purpose::Start) {
            let about = "Scripted replies over the real engine, tools, gate and checkpoints. It needs no model, no key and no network.";
            items.push(
                Item::new(
                    "No model needed",
                    "tour",
                    "scripted replies, real everything else",
                    Choice::Scripted,
                )
                .about(about),
            );
        }
        let waiting = OfferSource::providers()
            .into_iter()
            .zip(&self.offers)
            .filter(|(_, offers)| offers.is_none());
        let waiting = waiting.map(|(provider, _)| Item {
            usable: false,
            ..Item::new(
                "Not available",
                provider.name(),
                "looking…",
                Choice::Nothing,
            )
        });
        let (set_up, others): (Vec<_>, Vec<_>) = others
            .into_iter()
            .map(|(_, offer)| other_item(offer))
            .chain(waiting)
            .partition(|item| item.usable);
        // Ollama keeps its place at the top, but Enter alone never starts a server or a download.
        let first = items.first().map(|item| item.label.clone());
        let top = usize::from(matches!(
            items.first(),
            Some(Item {
                value: Choice::Scripted,
                ..
            })
        ));
        items.splice(top..top, set_up);
        items.extend(others);
        self.models.set(items);
        if !self.models.moved && self.models.filter.is_empty() {
            self.models.select(first.as_deref());
            self.models.select(
                models::remembered(&self.app)
                    .or_else(|| self.app.default_model())
                    .as_deref(),
            );
        }
    }

    pub(super) fn choose_model(&mut self) -> Go {
        // A whole name works even when no listing has it.
        let typed = self.models.filter.trim();
        let listed = self
            .models
            .selected()
            .filter(|item| item.usable || !models::is_model_spec(typed))
            .map(|item| item.value.clone());
        self.model = match listed.unwrap_or_else(|| {
            if models::is_model_spec(typed) {
                Choice::Model(typed.to_owned())
            } else {
                Choice::Nothing
            }
        }) {
            Choice::Nothing => return Go::Stay,
            Choice::StartOllama => {
                return Go::Work(
                    "Starting Ollama".into(),
                    Box::new(|app, _| models::start_ollama(app).map(|()| None)),
                );
            }
            Choice::Pull => {
                let pull = |app: &_, progress: &mut dyn FnMut(&str, Option<f64>)| {
                    models::pull_first(app, progress).map(|()| None)
                };
                return Go::Work(format!("Pulling {FIRST_PULL}"), Box::new(pull));
            }
            Choice::Scripted => None,
            Choice::Model(spec) => Some(spec),
        };
        self.model
            .iter()
            .for_each(|model| models::remember(&self.app, model));
        match (
            std::mem::replace(&mut self.purpose, Purpose::Start),
            self.model.clone(),
        ) {
            (Purpose::Launch(launch), Some(model)) => {
                return Go::Replace(Box::new(launch.with_model(&model)));
            }
            (Purpose::Switch, Some(model)) => return Go::SwitchModel(model),
            _ => self.page = Page::Task,
        }
        Go::Stay
    }
}

fn usable_item(group: &'static str, offer: &Offer) -> Item<Choice> {
    let about = match offer.spec.split(':').next() {
        Some("ollama") if offer.tools => "Runs on your own machine, for free.",
        Some("ollama") => {
            "Runs on your own machine, for free. It has no tool calls of its own, so it is driven through a JSON schema."
        }
        Some("cli") => {
            "The agent takes a whole step by itself; our checkpoint, protection, gate and ratchet follow each one."
        }
        _ => {
            "Prices are dollars per million tokens. Set a budget, and no call is sent that could exceed it."
        }
    };
    let item = Item::new(
        group,
        &offer.spec,
        &offer.note,
        Choice::Model(offer.spec.clone()),
    )
    .about(about);
    Item {
        tag: if offer.recommended { "recommended" } else { "" },
        ..item
    }
}

fn other_item(offer: &Offer) -> Item<Choice> {
    match offer.availability {
        Availability::OllamaStopped => Item::new(
            "Set up",
            "start Ollama",
            "it is installed, but not running",
            Choice::StartOllama,
        )
        .about("Runs `ollama serve`, which stays after you quit."),
        Availability::OllamaEmpty => Item::new(
            "Set up",
            format!("pull {FIRST_PULL}"),
            "Ollama is running, but has no model",
            Choice::Pull,
        )
        .about("Downloads a small model that can call tools."),
        _ => Item {
            usable: false,
            ..Item::new("Not available", &offer.spec, &offer.note, Choice::Nothing)
                .about(format!("To use it, {}.", offer.note))
        },
    }
}
