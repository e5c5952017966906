//! What changes when a run is resumed or forked. Each change becomes an event, as it would live.

use crate::domain::{
    Answer, Billing, Error, Event, ModelInfo, Price, Question, Result, Speaker, Spec,
    StopCondition, WorkingCopy,
};
use crate::engine::action;
use crate::engine::workbench::Workbench;
use crate::model::located;
use crate::options::{FurnishingOptions, SettingOptions};
use crate::state::RunState;

#[derive(Clone, Default)]
pub struct Amendments {
    pub model: Option<String>,
    pub price: Option<Price>,
    pub settings: SettingOptions,
    /// Words for the model, or the answer to the question that the run ended on.
    pub message: Option<String>,
    pub limits: Vec<StopCondition>,
    /// Parts of the names of further tests that may fail.
    pub allow_failing: Vec<String>,
    /// The person's verdict, for a run that waits at the human gate or on a doubt.
    pub review: Option<Answer>,
    /// For a fork into a new copy.
    pub furnishing: FurnishingOptions,
    /// For a fork that joins a race: the race's spec, whose limits and settings it takes.
    pub race: Option<Box<Spec>>,
    /// For a fork whose new folder is a part of a larger copy.
    pub copy: Option<WorkingCopy>,
}

impl Amendments {
    pub(super) fn check_review_is_awaited(&self, stored: &RunState) -> Result<()> {
        let is_awaited = matches!(stored.question, Some(Question::Review | Question::Doubt(_)));
        if self.review.is_some() && !is_awaited {
            let cause = format!("run {} is not waiting for a review", stored.id);
            return Err(Error::input(cause).help("drop --approve and --reject"));
        }
        Ok(())
    }

    /// The name of the model that takes the next step.
    pub(super) fn model_or(&self, stored: &ModelInfo) -> String {
        match &self.model {
            Some(name) => located(name),
            None => stored.spec.to_string(),
        }
    }

    /// The spec under which the run is checked and its models are opened. It is not stored.
    ///
    /// A spec's price is for its `model`, or for whichever is opened if it names none.
    pub(super) fn spec_for(&self, stored: &RunState, model: &str) -> Spec {
        let mut spec = stored.spec.clone();
        for condition in &self.limits {
            spec.limits.set(*condition);
        }
        if let Some(race) = &self.race {
            spec.limits = race.limits;
            spec.take_settings(&race.settings());
            spec.furnishing = race.furnishing.clone();
        }
        self.furnishing.apply_to(&mut spec);
        self.settings.apply_to(&mut spec);
        spec.next_models = spec.next_models.iter().map(|name| located(name)).collect();
        spec.allow_failing.extend_from_slice(&self.allow_failing);
        if self.price.is_some() {
            spec.price = self.price;
            spec.model = model.to_owned();
        } else if spec.price.is_none()
            && let Billing::Priced(price) = stored.model.billing
        {
            // A price that was given when the run was last resumed still holds for that model.
            spec.price = (model == stored.model.spec.as_str()).then_some(price);
            spec.model.clear();
        }
        spec
    }

    /// `awaited` is the question that the run ended on, if it did.
    pub(super) fn record(
        self,
        bench: &mut Workbench,
        amended: &Spec,
        model: ModelInfo,
        awaited: Option<&Question>,
    ) -> Result<()> {
        let settings = amended.settings();
        if settings != bench.state().spec.settings() {
            bench.record(Event::SettingsChanged { settings })?;
        }
        let limits = amended.limits;
        if limits != bench.state().spec.limits {
            bench.record(Event::LimitsSet { limits })?;
        }
        let fresh = self.model.is_some();
        // The same name can come back with another window or price.
        if fresh || model != *bench.state().model {
            bench.record(Event::ModelChosen { model, fresh })?;
        }

        action::excuse(bench, self.allow_failing, Vec::new())?;

        let needs_an_answer =
            self.review.is_none() && awaited.is_some_and(Question::outlasts_the_process);
        bench.control.brought_answer = self.review;
        match self.message {
            Some(text) if needs_an_answer => {
                bench.control.brought_answer = Some(Answer::Text(text));
            }
            Some(text) => bench.recorder.tell(Speaker::Person, text)?,
            None => {}
        }
        Ok(())
    }
}
