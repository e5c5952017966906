//! When work is reverted, and when it is left to be in progress.

use super::Next::*;
use super::story::Setting;
use super::{Story, run};
use crate::domain::{Author, Event, Ratchet};

fn ratchet(ratchet: Ratchet) -> Setting {
    run().gated().with(|spec| spec.ratchet = Some(ratchet))
}

pub fn made_it_worse(story: Story) -> Story {
    story.wrote().verified(5).closed()
}

/// A first change that is worse, and then this many that rework it to no effect.
fn dug(times: usize) -> Story {
    run().gated().opened().repeated(1 + times, made_it_worse)
}

rules! {
    a_patient_ratchet_allows_two_futile_steps:
        dug(1).wrote().verified(5) => CloseWithVerdict;
    the_third_is_confirmed_first:
        dug(2).wrote().verified(5) => Verify;
    it_is_then_reverted:
        dug(2).wrote().verified(5).verified(5) => Revert;
    reaching_a_new_file_is_progress:
        dug(2).wrote_to("caller.txt").verified(6) => CloseWithVerdict;
    repairing_some_of_the_damage_is_progress:
        dug(2).wrote().verified(4) => CloseWithVerdict;
    breaking_and_mending_the_same_thing_is_not:
        dug(1).wrote().verified(6).closed().wrote().verified(5).closed().wrote().verified(6)
            => Verify;
    doubted_work_is_never_reverted:
        ratchet(Ratchet::Strict).opened().wrote().doubted() => CloseWithVerdict;
    a_doubt_does_not_make_the_ratchet_forget_its_measure:
        ratchet(Ratchet::Strict).opened().wrote().doubted().closed().wrote().verified(5)
            .verified(5) => Revert;
    work_that_the_person_keeps_is_not_put_to_them_again:
        dug(2).wrote().verified(5).verified(5).then(Event::RevertDeclined {}) => CloseWithVerdict;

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
}
