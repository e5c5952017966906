//! The actors that a run has opened. Each is opened once, and then keeps what it has learnt.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::Actor;
use super::agent::AgentActor;
use super::model::ModelActor;
use super::outside::OutsideActor;
use crate::agent_cli::Agent;
use crate::domain::{Billing, Error, Limits, ModelInfo, ModelSpec, Purpose, Result, Spec};
use crate::host::Launcher;
use crate::model::{self, Model, ModelChoice};
use crate::state::RunState;

pub struct Actors {
    opened: HashMap<Seat, Box<dyn Actor>>,
    settings: model::Settings,
}

impl Actors {
    pub fn new(settings: model::Settings) -> Self {
        Self {
            opened: HashMap::new(),
            settings,
        }
    }

    /// What the actor of this name states of itself. It is opened if it is not open.
    pub async fn info(
        &mut self,
        name: &str,
        purpose: Purpose,
        spec: &Spec,
        launcher: &Launcher,
    ) -> Result<ModelInfo> {
        let actor = self.get(name, purpose, spec, launcher).await?;
        Ok(actor.info().clone())
    }

    pub(super) async fn get(
        &mut self,
        name: &str,
        purpose: Purpose,
        spec: &Spec,
        launcher: &Launcher,
    ) -> Result<&mut Box<dyn Actor>> {
        Ok(match self.opened.entry(Seat::new(name, purpose)) {
            Entry::Occupied(seat) => seat.into_mut(),
            Entry::Vacant(seat) => seat.insert(open(name, spec, &self.settings, launcher).await?),
        })
    }

    /// Opens an actor afresh, for a person who may have edited its script or its server.
    pub async fn reopen(
        &mut self,
        name: &str,
        spec: &Spec,
        launcher: &Launcher,
    ) -> Result<ModelInfo> {
        let actor = open(name, spec, &self.settings, launcher).await?;
        let info = actor.info().clone();
        self.opened.insert(Seat::new(name, Purpose::Act), actor);
        Ok(info)
    }

    /// Whether the run's current actor can take a turn now.
    pub fn is_ready(&self, state: &RunState) -> bool {
        let seat = Seat::new(state.model.spec.as_str(), Purpose::Act);
        self.opened.get(&seat).is_none_or(|actor| actor.is_ready())
    }

    pub fn hand_in_turn(&mut self, last_words: &str) {
        let actor = OutsideActor::new(Some(last_words.to_owned()));
        let seat = Seat::new(ModelSpec::HOOKED, Purpose::Act);
        self.opened.insert(seat, Box::new(actor));
    }
}

/// Opens the actor that a name stands for. A new kind of actor gets its row here.
async fn open(
    name: &str,
    spec: &Spec,
    settings: &model::Settings,
    launcher: &Launcher,
) -> Result<Box<dyn Actor>> {
    if spec.is_watched() {
        return Ok(Box::new(OutsideActor::watched(name)));
    }
    let actor: Box<dyn Actor> = match ModelChoice::parse(name)? {
        ModelChoice::Served { .. } | ModelChoice::Script(_) => {
            Box::new(ModelActor::new(Model::open(name, spec, settings).await?))
        }
        ModelChoice::Agent { cli, model } => Box::new(AgentActor::new(Agent::open(
            name, cli, model, spec, launcher,
        )?)),
        ModelChoice::Outside => Box::new(OutsideActor::new(None)),
    };
    let is_a_next_model = spec.next_models.iter().any(|next| next == name);
    match check_price_is_known(actor.info(), &spec.limits) {
        Err(refusal) if is_a_next_model => {
            Err(Error::input(refusal.message())
                .help(format!("add [prices.\"{name}\"] to config.toml")))
        }
        checked => checked.map(|()| actor),
    }
}

/// A budget that cannot be enforced is refused, and not quietly ignored.
pub fn check_price_is_known(model: &ModelInfo, limits: &Limits) -> Result<()> {
    if limits.budget.is_none() || model.billing != Billing::Unknown {
        return Ok(());
    }
    let name = &model.spec;
    let cause = format!("no price is known for `{name}`, so the budget cannot be enforced");
    Err(Error::input(cause).help(
        "give --price IN,OUT in dollars per million tokens, \
         add it under [prices] in config.toml, or drop --budget",
    ))
}

/// A model that judges its own work is opened twice, so that each keeps its own conversation.
#[derive(PartialEq, Eq, Hash)]
struct Seat {
    name: String,
    is_judge: bool,
}

impl Seat {
    fn new(name: &str, purpose: Purpose) -> Self {
        Self {
            name: name.to_owned(),
            is_judge: purpose == Purpose::Judge,
        }
    }
}
