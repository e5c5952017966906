//! What a person has asked to run. Describing a launch touches nothing; `start` carries it out.

use crate::domain::{Answer, Record, Spec};
use crate::engine::{Amendments, Branch, Closures, Observer};
use crate::options::{FurnishingOptions, LimitOptions, ModelOptions, SettingOptions};
use crate::state::RunState;

/// A run that is about to start, go on or branch, and how this process follows it.
pub struct Launch {
    pub(super) plan: LaunchPlan,
    /// What changes for a stored run. A new run has it all in its spec.
    pub(super) amendments: Amendments,
    pub(super) paused: bool,
    pub(super) breakpoints: Vec<String>,
    pub(super) observers: Vec<Observer>,
    pub(super) closures: Closures,
    pub(super) is_demo: bool,
}

pub(super) enum LaunchPlan {
    New(Box<NewRun>),
    Resume { id: String },
    Branch { id: String, branch: Branch },
}

/// A run from a spec. It may still turn out to carry on a session or a prompt cycle.
pub struct NewRun {
    pub spec: Spec,
    /// It gets a git worktree of its own.
    pub in_worktree: bool,
    pub session_use: SessionUse,
}

/// What becomes of the session that a spec names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SessionUse {
    /// It goes on where it was, or starts if it is unknown.
    Continue,
    /// It must be known. Its state and spend go to a fresh conversation.
    Switch,
}

impl Launch {
    fn of(plan: LaunchPlan) -> Self {
        Self {
            plan,
            amendments: Amendments::default(),
            paused: false,
            breakpoints: Vec::new(),
            observers: Vec::new(),
            closures: Closures::default(),
            is_demo: false,
        }
    }

    /// Goes on with a stored run from its end.
    pub fn resume(id: impl Into<String>) -> Self {
        Self::of(LaunchPlan::Resume { id: id.into() })
    }

    /// Branches from a step of a stored run.
    pub fn branch(id: impl Into<String>, branch: Branch) -> Self {
        let id = id.into();
        Self::of(LaunchPlan::Branch { id, branch })
    }

    /// Pauses before the first phase.
    pub fn paused(mut self) -> Self {
        self.paused = true;
        self
    }

    /// Pauses wherever one of these conditions holds.
    pub fn with_breakpoints(mut self, breakpoints: Vec<String>) -> Self {
        self.breakpoints = breakpoints;
        self
    }

    /// Adds an observer, which is shown each record with the state after it.
    pub fn observed_by(
        mut self,
        observer: impl FnMut(&Record, &RunState) + Send + 'static,
    ) -> Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// Lays options over those that a stored run has.
    pub fn amended_by(mut self, model: &ModelOptions, limits: &LimitOptions) -> Self {
        self.amendments.model = model.model.clone();
        self.amendments.price = model.price;
        self.amendments.limits = limits.conditions();
        self
    }

    /// Lays settings over those that a stored run has.
    pub fn with_settings(mut self, settings: SettingOptions) -> Self {
        self.amendments.settings = settings;
        self
    }

    /// Says what a fork's new copy gets, beyond what its parent's spec says.
    pub fn furnished_with(mut self, furnishing: FurnishingOptions) -> Self {
        self.amendments.furnishing = furnishing;
        self
    }

    /// Lets the tests of a stored run fail whose names contain one of these.
    pub fn allowing_to_fail(mut self, patterns: Vec<String>) -> Self {
        self.amendments.allow_failing = patterns;
        self
    }

    /// Tells a stored run's model this, or answers its question. An empty message is none.
    pub fn with_message(self, message: impl Into<String>) -> Self {
        let message = message.into();
        if message.is_empty() {
            return self;
        }
        self.with_verbatim_message(message)
    }

    /// Like [`Self::with_message`], but an empty message is still an answer.
    pub fn with_verbatim_message(mut self, message: String) -> Self {
        self.amendments.message = Some(message);
        self
    }

    /// Brings the person's verdict to a stored run that waits at the human gate or on a doubt.
    pub fn with_review(mut self, review: Answer) -> Self {
        self.amendments.review = Some(review);
        self
    }

    /// A model still has to be chosen, for the run or for one of its roles.
    pub fn lacks_model(&self) -> bool {
        let LaunchPlan::New(new) = &self.plan else {
            return false;
        };
        let mut role_models = new.spec.cycles.iter().flat_map(|cycles| &cycles.models);
        new.spec.model.is_empty() || role_models.any(String::is_empty)
    }

    /// Gives a stored run another model, and a new run a model wherever it lacks one.
    pub fn with_model(mut self, model: &str) -> Self {
        match &mut self.plan {
            LaunchPlan::New(new) => fill_in_model(&mut new.spec, model),
            LaunchPlan::Resume { .. } | LaunchPlan::Branch { .. } => {
                self.amendments.model = Some(model.to_owned());
            }
        }
        self
    }
}

fn fill_in_model(spec: &mut Spec, model: &str) {
    if let Some(cycles) = &mut spec.cycles {
        for role_model in &mut cycles.models {
            if role_model.is_empty() {
                *role_model = model.to_owned();
            }
        }
        // A prompt cycle opens with its first role.
        spec.model = cycles.models[0].clone();
    } else if spec.model.is_empty() {
        spec.model = model.to_owned();
    }
}

impl From<NewRun> for Launch {
    fn from(new: NewRun) -> Self {
        Self::of(LaunchPlan::New(Box::new(new)))
    }
}

impl From<Spec> for Launch {
    fn from(spec: Spec) -> Self {
        Self::from(NewRun {
            spec,
            in_worktree: false,
            session_use: SessionUse::Continue,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Cycles;

    #[test]
    fn a_chosen_model_goes_only_to_the_roles_that_lack_one() {
        let mut spec = Spec {
            cycles: Some(Cycles {
                max_cycles: 1,
                no_progress_stop: 0,
                every_ms: 0,
                models: ["", "ollama:own", ""].map(String::from),
            }),
            ..Spec::default()
        };

        fill_in_model(&mut spec, "ollama:chosen");

        assert_eq!(spec.model, "ollama:chosen");
        let expected = ["ollama:chosen", "ollama:own", "ollama:chosen"];
        assert_eq!(spec.cycles.unwrap().models, expected);
    }

    #[test]
    fn a_new_run_lacks_a_model_until_one_is_chosen() {
        let launch = Launch::from(Spec::default());
        assert!(launch.lacks_model());

        assert!(!launch.with_model("ollama:qwen3").lacks_model());
    }

    #[test]
    fn a_stored_run_has_its_model() {
        assert!(!Launch::resume("3f2a").lacks_model());
    }
}
