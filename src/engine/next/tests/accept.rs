//! From a green gate to done.

use super::Next::*;
use super::step::with_invariant;
use super::{Story, run};
use crate::domain::{Author, Event, Reason, StopAt};
use crate::gate::missing_proof;

fn turned_green() -> Story {
    run().gated().opened().wrote().verified(0)
}

/// The gate has turned green, the model has been told, and the step is closed.
pub fn secured() -> Story {
    turned_green().decided().decided()
}

fn stopping_at_green() -> Story {
    let setting = run().gated().with(|spec| spec.stop_at = StopAt::Green);
    setting.opened().wrote().verified(0)
}

fn green_at_start() -> Story {
    run().gated().opened_with(0)
}

fn without_proof() -> Event {
    let stage = missing_proof();
    Event::Reviewed { stage }
}

rules! {
    the_first_green_is_secured:
        turned_green() => Secure;
    the_model_is_told_of_it:
        turned_green().decided() => CloseWithVerdict;
    the_model_goes_on:
        secured() => Think;
    it_is_not_told_again_while_the_gate_stays_green:
        secured().wrote().verified(0).decided() => CloseInSilence;
    its_stop_has_the_work_confirmed:
        secured().stopped() => Confirm;
    confirmed_work_is_done:
        secured().stopped().confirmed() => Stop(Reason::GoalMet);
    after_green_an_empty_reply_is_a_stop:
        secured().said("").confirmed() => Stop(Reason::GoalMet);
    overturned_work_goes_back_to_the_model:
        secured().stopped().overturned() => CloseWithVerdict;
    work_without_the_required_proof_goes_back_to_the_model:
        secured().stopped().then(without_proof()) => CloseWithVerdict;
    a_confirmation_does_not_cover_later_edits:
        secured().stopped().confirmed().changed_by(Author::Person).verified(0) => Confirm;

    a_run_that_stops_at_green_is_done_without_another_turn:
        stopping_at_green().confirmed() => Stop(Reason::GoalMet);
    so_is_a_program_with_until:
        with_invariant().opened().wrote().invariants_hold().verified(0) => Stop(Reason::GoalMet);

    an_unread_message_keeps_a_green_run_going:
        run().gated().opened().wrote().told_by_person().verified(0) => CloseWithVerdict;
    after_such_a_message_green_is_not_secured:
        run().gated().opened().wrote().told_by_person().verified(0).decided().wrote().verified(0)
            => CloseInSilence;

    a_gate_that_was_green_at_the_start_secures_nothing:
        green_at_start().wrote().verified(0) => CloseInSilence;
    it_is_done_when_the_model_stops_after_some_work:
        green_at_start().wrote().verified(0).closed().stopped().confirmed()
            => Stop(Reason::GoalMet);
    an_empty_reply_before_any_work_is_not_a_stop:
        green_at_start().said("") => CloseWithReminder;
    a_model_that_stops_without_trying_is_asked_once_more:
        green_at_start().stopped() => CloseWithReminder;
    it_is_not_asked_a_third_time:
        green_at_start().stopped().decided().stopped().confirmed() => Stop(Reason::GoalMet);
}
