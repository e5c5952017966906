//! The picker's first page: the models that can be used, and what would make the others usable.

use std::collections::HashMap;

use crossterm::event::Event;

use crate::app::models::{self, Availability, FIRST_PULL, Offer, OfferSource};
use crate::domain::Style;
use crate::tui::key::Key;
use crate::tui::parts::list::FilterList;
use crate::tui::parts::list_item::ListItem;
use crate::tui::request::{BackgroundJob, JobOutcome, JobProgress};

const SET_UP: &str = "Set up";
const NOT_AVAILABLE: &str = "Not available";

pub struct ModelPage {
    pub list: FilterList<ModelEntry>,
    /// The offers of each provider that has answered, by its name.
    served: HashMap<&'static str, Vec<Offer>>,
    agent_clis: Vec<Offer>,
    has_tour: bool,
    /// The cursor goes to this model when it is listed, unless the person got there first.
    preferred: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ModelEntry {
    Model(String),
    Scripted,
    StartOllama,
    PullFirstModel,
    Unavailable,
}

/// What Enter has chosen.
pub enum ModelPick {
    Model(String),
    Scripted,
    /// A job that makes models available.
    SetUp(BackgroundJob),
}

impl ModelPage {
    pub fn new() -> Self {
        Self {
            list: FilterList::new(),
            served: HashMap::new(),
            agent_clis: Vec::new(),
            has_tour: false,
            preferred: None,
        }
    }

    /// Adds the choice of no model at all.
    pub fn offer_the_tour(&mut self) {
        self.has_tour = true;
        self.relist();
    }

    /// Forgets what the person typed. The providers' offers stay until they answer again.
    pub fn start_over(&mut self, agent_clis: Vec<Offer>, preferred: Option<String>) {
        self.agent_clis = agent_clis;
        self.preferred = preferred;
        self.list.forget_input();
        self.relist();
    }

    pub fn add(&mut self, provider: OfferSource, offers: Vec<Offer>) {
        self.served.insert(provider.name(), offers);
        self.relist();
    }

    pub fn input(&mut self, event: &Event) -> Option<ModelPick> {
        if Key::of(event) != Some(Key::Enter) {
            self.list.input(event);
            return None;
        }
        match self.chosen() {
            ModelEntry::Model(model) => Some(ModelPick::Model(model)),
            ModelEntry::Scripted => Some(ModelPick::Scripted),
            ModelEntry::StartOllama => Some(ModelPick::SetUp(starting_ollama())),
            ModelEntry::PullFirstModel => Some(ModelPick::SetUp(pulling_first_model())),
            ModelEntry::Unavailable => None,
        }
    }

    /// A whole name that was typed works even when no listing has it.
    fn chosen(&self) -> ModelEntry {
        let typed = self.list.filter().trim();
        match self.list.selected() {
            Some(item) if item.is_usable => item.value.clone(),
            _ if models::is_model_spec(typed) => ModelEntry::Model(typed.to_owned()),
            _ => ModelEntry::Unavailable,
        }
    }

    fn relist(&mut self) {
        let ModelGroups {
            mut ready,
            set_up,
            unavailable,
        } = self.groups();
        // Setting Ollama up keeps Ollama's place at the top, unless only the tour would be there.
        let set_up_place = if ready.is_empty() && self.has_tour {
            1
        } else {
            0
        };
        if self.has_tour {
            ready.push(tour());
        }
        let first_ready = ready.first().map(|item| item.label.clone());
        let mut items = ready;
        items.splice(set_up_place..set_up_place, set_up);
        items.extend(unavailable);
        self.list.set(items);

        // The cursor passes over setting up, so Enter alone never starts a server or a download.
        if self.list.is_untouched() {
            for label in [&first_ready, &self.preferred].into_iter().flatten() {
                self.list.select(label);
            }
        }
    }

    fn groups(&self) -> ModelGroups {
        let mut groups = ModelGroups::default();
        let mut awaited = Vec::new();
        for provider in OfferSource::providers() {
            match self.served.get(provider.name()) {
                Some(offers) => groups.extend(offers),
                None if provider.is_only_looked_for() => {}
                None => awaited.push(unavailable(provider.name(), "looking…")),
            }
        }
        groups.extend(&self.agent_clis);
        groups.unavailable.extend(awaited);
        groups
    }
}

#[derive(Default)]
struct ModelGroups {
    ready: Vec<ListItem<ModelEntry>>,
    set_up: Vec<ListItem<ModelEntry>>,
    unavailable: Vec<ListItem<ModelEntry>>,
}

impl ModelGroups {
    fn extend(&mut self, offers: &[Offer]) {
        for offer in offers {
            match offer.availability {
                Availability::Ready => self.ready.push(ready(offer)),
                Availability::OllamaStopped => self.set_up.push(start_ollama()),
                Availability::OllamaEmpty => self.set_up.push(pull_first_model()),
                Availability::Missing => {
                    let fix = format!("To use it, {}.", offer.note);
                    let item = unavailable(&offer.spec, &offer.note).about(fix);
                    self.unavailable.push(item);
                }
            }
        }
    }
}

fn ready(offer: &Offer) -> ListItem<ModelEntry> {
    let entry = ModelEntry::Model(offer.spec.clone());
    ListItem::new(offer.source.title(), &offer.spec, &offer.note, entry)
        .about(how_it_runs(offer))
        .tagged(if offer.recommended { "recommended" } else { "" })
}

fn how_it_runs(offer: &Offer) -> &'static str {
    if offer.source == OfferSource::AgentClis {
        "The agent takes a whole step by itself; our checkpoint, protection, gate and ratchet \
         follow each one."
    } else if !offer.source.is_local() {
        "Prices are dollars per million tokens. Set a budget, and no call is sent that could \
         exceed it."
    } else if offer.style == Style::Calls {
        "Runs on your own machine, for free."
    } else {
        "Runs on your own machine, for free. It is shown the code and answers in code blocks, \
         so name the file or the function in your goal."
    }
}

fn tour() -> ListItem<ModelEntry> {
    let summary = "scripted replies, real everything else";
    ListItem::new("No model needed", "tour", summary, ModelEntry::Scripted).about(
        "Scripted replies over the real engine, tools, gate and checkpoints. It needs no model, \
         no key and no network.",
    )
}

fn start_ollama() -> ListItem<ModelEntry> {
    let summary = "it is installed, but not running";
    ListItem::new(SET_UP, "start Ollama", summary, ModelEntry::StartOllama)
        .about("Runs `ollama serve`, which stays after you quit.")
}

fn pull_first_model() -> ListItem<ModelEntry> {
    let label = format!("pull {FIRST_PULL}");
    let summary = "Ollama is running, but has no model";
    ListItem::new(SET_UP, label, summary, ModelEntry::PullFirstModel)
        .about("Downloads a small model that can call tools.")
}

fn unavailable(name: &str, why: &str) -> ListItem<ModelEntry> {
    ListItem::new(NOT_AVAILABLE, name, why, ModelEntry::Unavailable).unusable()
}

fn starting_ollama() -> BackgroundJob {
    BackgroundJob::new("Starting Ollama", |app, _| {
        models::start_ollama(app)?;
        Ok(JobOutcome::ModelsChanged)
    })
}

fn pulling_first_model() -> BackgroundJob {
    BackgroundJob::new(format!("Pulling {FIRST_PULL}"), |app, report| {
        models::pull_first(app, &mut |status, share| {
            let words = status.to_owned();
            report(JobProgress { words, share });
        })?;
        Ok(JobOutcome::ModelsChanged)
    })
}
