//! The one control point between actions, where a person pauses, steps, steers and answers.

use super::control::Pace;
use super::next::Action;
use super::{Breakpoint, Driver, words};
use crate::domain::{
    Answer, Author, Billing, Directive, Error, Event, Limits, PauseCause, Question, Reason, Result,
    Speaker,
};

impl Driver {
    /// Returns true if anything happened here, after which the action has to be decided again.
    pub(super) async fn control_point(&mut self, action: &Action) -> Result<bool> {
        if let Some(command) = self.control.take() {
            return self.obey(command).await.map(|()| true);
        }
        let stopping = self
            .state()
            .stopping
            .as_ref()
            .map(|stopping| stopping.reason);
        if self.control.cancelled && !matches!(stopping, Some(Reason::Cancelled | Reason::GoalMet))
        {
            return self.stop(Reason::Cancelled, "").map(|()| true);
        }
        let Some(phase) = action.activity(self.state()) else {
            return Ok(false);
        };
        let hit = self.control.hits.first_new(self.journal.state(), action);
        if std::mem::take(&mut self.control.released) || stopping.is_some() {
            return Ok(false);
        }
        let step_is_over = self.control.pace == Pace::Step && !self.state().step_is_open();
        if hit.is_none() && self.control.pace != Pace::Pause && !step_is_over {
            return Ok(false);
        }
        self.control.pace = Pace::Pause;

        if self
            .state()
            .paused
            .as_ref()
            .is_none_or(|paused| paused.before != phase)
        {
            self.record(Event::paused(PauseCause {
                before: phase,
                breakpoint: hit.clone(),
            }))?;
            if hit.is_some() {
                self.notify();
            }
        }
        let command = self.control.wait().await;
        self.obey(command).await.map(|()| true)
    }

    fn notify(&self) {
        if let Some(notifying) = self.start_notification() {
            tokio::spawn(notifying);
        }
    }

    /// Puts a question to the person. `None` means that nobody answered: the run is then on its way out.
    pub(super) async fn ask(&mut self, question: Question) -> Result<Option<Answer>> {
        let brought = self
            .answer
            .take_if(|_| matches!(question, Question::Model(_) | Question::Review));
        self.record(Event::Asked {
            question: question.clone(),
        })?;
        let answer = match (brought, question) {
            (Some(answer), _) => answer,
            (None, Question::Model(question)) if !self.setup.attendance.is_attended() => {
                return self.stop(Reason::NeedsHuman, question).map(|()| None);
            }
            (None, _) if !self.setup.attendance.is_attended() => {
                return self
                    .stop(Reason::NeedsHuman, "the work waits for a review")
                    .map(|()| None);
            }
            (None, _) => {
                self.notify();
                loop {
                    match self.control.wait().await {
                        Directive::Answer(answer) => break answer,
                        // These would pull the call away from under its own question.
                        Directive::EditCall(_) | Directive::SkipCall(_) => {}
                        command => self.obey(command).await?,
                    }
                    if self.control.cancelled {
                        return Ok(None);
                    }
                }
            }
        };
        self.record(Event::Answered {
            answer: answer.clone(),
        })?;
        Ok(Some(answer))
    }

    /// A command that cannot be followed is answered with a note, and the run goes on.
    async fn obey(&mut self, command: Directive) -> Result<()> {
        match self.follow(command).await {
            Err(error) if error.is_bad_input() => self.note(error.to_string()),
            followed => followed,
        }
    }

    async fn follow(&mut self, command: Directive) -> Result<()> {
        let has_call = self.state().pending_call().is_some();
        match command {
            Directive::Pause => (self.control.pace, self.control.released) = (Pace::Pause, false),
            Directive::Continue => self.go(Pace::Run)?,
            Directive::Step => self.go(Pace::Step)?,
            Directive::Phase => self.go(Pace::Pause)?,
            Directive::Cancel => self.control.cancelled = true,
            Directive::Message(text) => self.record(Event::Told {
                source: Speaker::Person,
                text,
            })?,
            Directive::SwitchModel(name) => self.choose_model(&name, true).await?,
            Directive::SetLimits(limits) => self.set_limits(limits)?,
            Directive::SetState(fields) => {
                let program = self
                    .state()
                    .spec
                    .program
                    .as_ref()
                    .ok_or_else(|| Error::input("only a .loop program has state"))?;
                let state = program
                    .update(&self.state().vars, &fields)
                    .map_err(Error::input)?;
                let text = format!("A person changed the state. {}", words::vars(&state));
                self.record(Event::StateSet {
                    state,
                    by: Author::Person,
                })?;
                self.record(Event::Told {
                    source: Speaker::Engine,
                    text,
                })?;
            }
            Directive::SetBreakpoints(breakpoints) => {
                Breakpoint::check_all(&breakpoints, &self.state().spec)?;
                self.record(Event::BreakpointsSet { breakpoints })?;
            }
            Directive::EditCall(arguments) if has_call => {
                let text = format!("A person changed the arguments of your call to {arguments}");
                self.record(Event::CallEdited { arguments })?;
                self.record(Event::Told {
                    source: Speaker::Engine,
                    text,
                })?;
            }
            Directive::SkipCall(note) if has_call => {
                self.refuse(format!("the person skipped this call. {note}").trim())?
            }
            Directive::EditCall(_)
            | Directive::SkipCall(_)
            | Directive::Interrupt
            | Directive::Answer(_) => {}
        }
        Ok(())
    }

    fn go(&mut self, pace: Pace) -> Result<()> {
        self.control.pace = pace;
        if self.state().paused.is_some() {
            self.control.released = true;
            // Checking the files comes first, so that the person's edits show while the run still reads as paused.
            self.notice_person()?;
            self.record(Event::Continued {})?;
        }
        Ok(())
    }

    pub(super) fn set_limits(&mut self, limits: Limits) -> Result<()> {
        crate::domain::Spec {
            limits,
            ..self.state().spec.clone()
        }
        .validate()?;
        if limits.budget.is_some() && self.state().model.billing == Billing::Unknown {
            return Err(super::meter::unknown_price(
                self.state().model.spec.as_str(),
            ));
        }
        self.record(Event::LimitsSet { limits })
    }
}
