//! Holds a watched agent to the budget: what a request may cost, and whether that is left.

use std::collections::HashMap;

use bytes::Bytes;

use super::call::SentCall;
use super::{SeatedRequest, UnreadRequest};
use crate::domain::{Billing, ModelInfo, ModelSpec, Price, Reason, Reply, Spec, Usage, Usd};
use crate::engine::budget::{REPLY_WORTH_WAITING_FOR, Reservation};
use crate::engine::quote::{self, MIN_REPLY_TOKENS, Quote};
use crate::model::overheard::{OverheardRequest, Wire};
use crate::model::prices::{self, PriceListing};
use crate::model::{self, OUTPUT_CAP};
use crate::state::RunState;
use crate::store::SharedEnds;

/// No model's window is larger.
const LARGEST_WINDOW: u64 = 2_000_000;

pub struct Purse<'a> {
    models: &'a model::Settings,
    /// The last answered request of each chain.
    samples: HashMap<usize, Sample>,
    /// The most tokens that a request and its reply have had together.
    longest_exchange: Option<Usage>,
    /// A reply has been cut off, so this agent needs more than a modest cap.
    writes_at_length: bool,
}

struct Sample {
    model: ModelSpec,
    body: Bytes,
    bytes_beyond_tokens: usize,
    usage: Usage,
}

/// Money that is not in the run's totals, and not to be had either.
#[derive(Clone, Copy)]
pub struct Commitments {
    /// Spent on calls that are yet to be written as steps.
    pub unrecorded: Usd,
    /// Reserved for the calls that are under way.
    pub set_aside: Usd,
}

pub enum Decision {
    Send(Box<Terms>),
    /// Until a call that is under way has given back what it did not need.
    Wait,
    Refuse(Refusal),
}

pub struct Refusal {
    pub reason: Reason,
    pub why: String,
    pub lacks_a_price: bool,
}

impl Refusal {
    pub fn new(reason: Reason, why: impl Into<String>) -> Self {
        Self {
            reason,
            why: why.into(),
            lacks_a_price: false,
        }
    }
}

/// On which a request is sent.
pub struct Terms {
    pub model: ModelInfo,
    pub quote: Quote,
    /// What the budget has set aside. `None` if there is no budget.
    pub reserved: Option<Usd>,
    /// The cap that the request has to be given for that to hold.
    pub cap: Option<u64>,
}

impl<'a> Purse<'a> {
    pub fn new(models: &'a model::Settings) -> Self {
        Self {
            models,
            samples: HashMap::new(),
            longest_exchange: None,
            writes_at_length: false,
        }
    }

    pub fn decide(
        &self,
        state: &RunState,
        seated: &SeatedRequest,
        commitments: Commitments,
    ) -> Decision {
        let request = &seated.request;
        let listing = prices::lookup(&request.model);
        let model = self.model_of(&state.spec, seated, listing);
        let mut terms = Box::new(Terms {
            quote: Quote {
                billing: model.billing,
                most_input_tokens: self.most_input_tokens(seated, &model),
            },
            model,
            reserved: None,
            cap: None,
        });
        let budget = match (state.spec.limits.budget, terms.model.billing) {
            (None, _) | (_, Billing::Free | Billing::Plan) => return Decision::Send(terms),
            (Some(_), Billing::Unknown) => return Decision::Refuse(no_price(&request.model)),
            (Some(budget), Billing::Priced(_)) => budget,
        };

        let spent = state.totals.cost + commitments.unrecorded;
        let of_the_model = listing.and_then(|it| it.max_output);
        let own_cap = request.output_cap().or(of_the_model).unwrap_or(OUTPUT_CAP);
        let fit = |left| self.fit(request, own_cap, terms.quote, left);
        let Some(hoped_for) = fit(budget - spent) else {
            return Decision::Refuse(out_of_money(budget, spent, terms.quote));
        };
        let enough = hoped_for.max_output.min(REPLY_WORTH_WAITING_FOR);
        let reservation = fit(budget - spent - commitments.set_aside);
        let Some(reservation) = reservation.filter(|it| it.max_output >= enough) else {
            return Decision::Wait;
        };
        terms.reserved = reservation.worst_case;
        if request.takes_a_cap {
            terms.cap = Some(reservation.max_output / request.replies());
        }
        Decision::Send(terms)
    }

    pub fn learn(&mut self, sent: &SentCall, reply: &Reply) {
        self.writes_at_length |= reply.cut_off;
        let Some(usage) = reply.usage else { return };
        let total = |usage: &Usage| usage.input_tokens + usage.output_tokens;
        let exchanges = self.longest_exchange.into_iter().chain([usage]);
        self.longest_exchange = exchanges.max_by_key(total);
        let sample = Sample {
            model: sent.terms.model.spec.clone(),
            body: sent.body_as_it_came.clone(),
            bytes_beyond_tokens: sent.bytes_beyond_tokens,
            usage,
        };
        self.samples.insert(sent.seat.chain, sample);
    }

    fn model_of(
        &self,
        run: &Spec,
        seated: &SeatedRequest,
        listing: Option<PriceListing>,
    ) -> ModelInfo {
        let request = &seated.request;
        let spec = format!("{}:{}", seated.upstream, request.model);
        ModelInfo {
            window: listing.and_then(|it| it.window),
            billing: self.billing_of(run, &spec, seated, listing.map(|it| it.price)),
            spec: spec.into(),
            ..ModelInfo::default()
        }
    }

    /// By `--price`, else the config, else our table.
    fn billing_of(
        &self,
        run: &Spec,
        spec: &str,
        seated: &SeatedRequest,
        listed: Option<Price>,
    ) -> Billing {
        let request = &seated.request;
        let configured = self.models.configured_price(spec, &request.model);
        let is_local = request.wire == Wire::Ollama || seated.upstream == "ollama";
        // A plan can run into paid use, so a budget counts its calls as if they were.
        if request.is_on_a_plan && run.price.is_none() && run.limits.budget.is_none() {
            return Billing::Plan;
        }
        let mut price = match (run.price.or(configured), listed) {
            (Some(given), Some(listed)) => given.with_surcharges_of(listed),
            (Some(given), None) => given,
            (None, _) if is_local => return Billing::Free,
            (None, Some(listed)) => listed,
            (None, None) => return Billing::Unknown,
        };
        if request.caches_for_an_hour() {
            price.cache_write = Some(price.input.times(2));
        }
        Billing::Priced(price)
    }

    /// What a request shares with an earlier one, at its start and its end, counts what it did.
    fn most_input_tokens(&self, seated: &SeatedRequest, model: &ModelInfo) -> u64 {
        let request = &seated.request;
        let beyond_tokens = request.bytes_beyond_tokens;
        let bytes = request.body.len().saturating_sub(beyond_tokens);
        let whole_window = model.window.unwrap_or(LARGEST_WINDOW);
        if request.has_stored_input() {
            return whole_window;
        }
        if request.follows_a_stored_reply() {
            let after = |longest| quote::most_tokens_after(longest, bytes);
            return self.longest_exchange.map_or(whole_window, after);
        }
        let from_scratch = quote::most_tokens_of(bytes);
        let sample = self.samples.get(&seated.seat.chain);
        let sample = sample.filter(|sample| sample.model == model.spec);
        let Some(sample) = sample.filter(|_| !request.loads_a_deferred_tool()) else {
            return from_scratch;
        };
        let shared = SharedEnds::of(&sample.body, &request.body);
        let new_pictures = beyond_tokens.saturating_sub(sample.bytes_beyond_tokens);
        let added = (request.body.len() - shared.bytes()).saturating_sub(new_pictures);
        from_scratch.min(quote::most_tokens_after(sample.usage, added))
    }

    /// `own_cap` is how long each reply could be if there were no budget.
    fn fit(
        &self,
        request: &OverheardRequest,
        own_cap: u64,
        quote: Quote,
        left: Usd,
    ) -> Option<Reservation> {
        let mut cap = own_cap.saturating_mul(request.replies());
        if !self.writes_at_length {
            // An agent's prompt is so long that it would leave the reply nothing of its share.
            let of_the_reply_alone = Quote {
                most_input_tokens: 0,
                ..quote
            };
            cap = cap.min(of_the_reply_alone.modest_cap(Some(left))?);
        }
        let reservation = quote.fit(cap, Some(left))?;
        // A model that thinks has to be left something beyond its least allowance for that.
        let for_each_reply = reservation.max_output / request.replies();
        (for_each_reply > MIN_REPLY_TOKENS || for_each_reply >= own_cap).then_some(reservation)
    }
}

pub fn refusal_of_unread(state: &RunState, unread: &UnreadRequest) -> Option<Refusal> {
    state.spec.limits.budget?;
    let UnreadRequest { route, why } = unread;
    let why =
        format!("{route} cannot be held to the budget, because {why}; drop --budget to send it");
    Some(Refusal::new(Reason::Budget, why))
}

fn no_price(model: &str) -> Refusal {
    let why = format!(
        "no price is known for `{model}`, so the budget cannot be enforced; \
         give --price IN,OUT in dollars per million tokens, or add it to [prices] in config.toml"
    );
    Refusal {
        lacks_a_price: true,
        ..Refusal::new(Reason::Budget, why)
    }
}

fn out_of_money(budget: Usd, spent: Usd, quote: Quote) -> Refusal {
    let needed = quote.worst_case(MIN_REPLY_TOKENS).unwrap_or_default();
    let standing = if spent.is_zero() {
        "is too small:".to_owned()
    } else {
        format!("is used up: {spent} is spent, and")
    };
    let why = format!(
        "the budget of {budget} {standing} \
         the next call could cost {needed} even with a short reply"
    );
    Refusal::new(Reason::Budget, why)
}
