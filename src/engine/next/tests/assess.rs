//! The checks, the ratchet, stalls, and what makes a run done.

use super::Next::*;
use super::step::{by_tasks, with_invariant};
use super::story::Setting;
use super::{Story, run};
use crate::domain::{Author, Ratchet, Reason, TaskAccess, VerifyWhen};

pub fn put_off() -> Setting {
    run()
        .gated()
        .with(|spec| spec.verify_when = Some(VerifyWhen::Finish))
}

fn ratchet(ratchet: Ratchet) -> Setting {
    run().gated().with(|spec| spec.ratchet = Some(ratchet))
}

pub fn made_it_worse(story: Story) -> Story {
    story.wrote().verified(5).closed()
}

fn looked_again(story: Story) -> Story {
    story.looked().closed()
}

/// The same call four times: once as news, and three times without.
fn repeating(plan: Setting) -> Story {
    plan.opened().repeated(3, looked_again).looked()
}

fn stall_check_off() -> Setting {
    run().with(|spec| spec.stall_patience = 0)
}

rules! {
    an_edit_runs_the_gate:
        run().gated().opened().wrote() => Verify;
    a_command_runs_the_gate_though_no_file_changed:
        run().gated().opened().ran_a_command() => Verify;
    a_look_does_not_run_the_gate:
        run().gated().opened().looked() => CloseInSilence;
    until_is_read_in_every_step:
        with_invariant().opened().looked().invariants_hold() => Verify;
    a_gate_that_is_put_off_lets_an_edit_pass:
        put_off().opened().wrote() => CloseInSilence;
    a_stop_on_a_stale_verdict_runs_the_gate:
        put_off().opened().wrote().closed().stopped() => Verify;
    a_slow_gate_is_put_off_by_itself:
        run().gated().started().checkpointed().verified_in(61_000, 2).closed().wrote()
            => CloseInSilence;

    a_red_verdict_goes_to_the_model:
        run().gated().opened().wrote().verified(1) => CloseWithVerdict;
    a_stop_on_a_red_gate_is_refused:
        run().gated().opened().stopped() => CloseWithVerdict;
    a_green_gate_is_done_without_another_turn:
        run().gated().opened().wrote().verified(0) => Stop(Reason::GoalMet);
    an_edit_by_the_person_makes_a_green_verdict_stale:
        run().gated().opened().wrote().verified(0).changed_by(Author::Person) => Verify;
    an_unread_message_keeps_a_green_run_going:
        run().gated().opened().wrote().told_by_person().verified(0) => CloseInSilence;
    after_such_a_message_green_waits_for_the_model_to_stop:
        run().gated().opened().wrote().told_by_person().verified(0).closed().wrote().verified(0)
            => CloseInSilence;
    without_a_gate_a_stop_is_not_done:
        run().opened().stopped() => Stop(Reason::ModelFinished);
    an_empty_reply_is_not_a_stop:
        run().opened().said("") => CloseWithReminder;

    a_gate_that_was_green_at_the_start_waits_for_the_model_to_stop:
        run().gated().opened_with(0).wrote().verified(0) => CloseInSilence;
    it_is_done_when_the_model_stops_after_some_work:
        run().gated().opened_with(0).wrote().verified(0).closed().stopped()
            => Stop(Reason::GoalMet);
    a_model_that_stops_without_trying_is_asked_once_more:
        run().gated().opened_with(0).stopped() => CloseWithReminder;
    it_is_not_asked_a_third_time:
        run().gated().opened_with(0).stopped().decided().stopped() => Stop(Reason::GoalMet);

    a_patient_ratchet_allows_two_worse_steps:
        run().gated().opened().repeated(1, made_it_worse).wrote().verified(5) => CloseWithVerdict;
    a_third_worse_step_is_confirmed_first:
        run().gated().opened().repeated(2, made_it_worse).wrote().verified(5) => Verify;
    a_confirmed_regression_is_reverted:
        ratchet(Ratchet::Strict).opened().wrote().verified(5).verified(5) => Revert;
    a_flaky_regression_is_not:
        ratchet(Ratchet::Strict).opened().wrote().verified(5).verified(2) => CloseWithVerdict;
    an_agent_gets_a_strict_ratchet:
        run().gated().by_agent().opened().stopped().verified(5).verified(5) => Revert;
    a_ratchet_that_is_off_never_reverts:
        ratchet(Ratchet::Off).opened().repeated(3, made_it_worse).wrote().verified(5)
            => CloseWithVerdict;
    a_revert_to_green_does_not_make_the_stop_before_it_done:
        run().gated().by_agent().opened_with(0).stopped().changed_by(Author::Model)
            .verified(5).verified(5).reverted() => CloseInSilence;
    a_revert_around_the_persons_edits_is_measured_again:
        ratchet(Ratchet::Strict).opened().wrote().verified(5).verified(5)
            .changed_by(Author::Person).reverted() => Verify;

    two_repeats_are_not_a_stall:
        run().opened().repeated(2, looked_again).looked() => CloseInSilence;
    three_repeats_get_a_nudge:
        repeating(run()) => Nudge;
    a_nudge_closes_the_step:
        repeating(run()).decided() => CloseInSilence;
    a_nudged_model_gets_another_chance:
        repeating(run()).decided().closed().looked() => CloseInSilence;
    two_more_repeats_stop_the_run:
        repeating(run()).decided().closed().looked().closed().looked() => Stop(Reason::Stalled);
    the_stall_check_can_be_turned_off:
        repeating(stall_check_off()) => CloseInSilence;
    empty_replies_are_a_stall_even_then:
        stall_check_off().opened().repeated(3, |story| story.said("").closed()).said("") => Nudge;

    a_task_may_stop_on_a_red_gate:
        by_tasks(run().gated()).opened().assigned(TaskAccess::ReadWrite).stopped()
            => Stop(Reason::ModelFinished);
    a_task_that_only_looks_is_never_done_by_the_gate:
        by_tasks(run().gated()).opened_with(0).assigned(TaskAccess::ReadOnly).stopped()
            => Stop(Reason::ModelFinished);
    a_task_that_only_looks_has_one_answer:
        by_tasks(run()).opened().assigned(TaskAccess::ReadOnly).said("")
            => Stop(Reason::ModelFinished);
}
