//! The start and the end of a run that only watches an agent.

use super::Next::*;
use super::story::Setting;
use super::{Story, run};
use crate::domain::Reason;

fn watched() -> Setting {
    run().with(|spec| spec.watched = Some("claude".into()))
}

/// The gate was red, and the agent has changed a file and ended.
fn exited() -> Story {
    let story = watched().gated().opened().wrote();
    story.stopping(Reason::ModelFinished)
}

rules! {
    the_first_checkpoint_comes_before_the_agent:
        watched().started() => Baseline;
    so_does_the_first_verdict:
        watched().gated().started().checkpointed() => Verify;
    while_the_agent_runs_nothing_is_due:
        watched().gated().opened().wrote() => Rest;

    the_gate_looks_at_the_final_files:
        exited() => Verify;
    it_does_so_even_if_no_file_has_changed:
        watched().gated().opened_with(0).stopping(Reason::ModelFinished) => Verify;
    green_is_confirmed:
        exited().verified(0) => Confirm;
    and_is_then_done:
        exited().verified(0).confirmed() => Stop(Reason::GoalMet);
    worse_work_is_left_as_it_is:
        exited().verified(9).closed() => End(Reason::ModelFinished);
    work_that_the_original_tests_refute_is_not_done:
        exited().verified(0).overturned().closed() => End(Reason::ModelFinished);
    an_agent_that_ran_out_of_money_can_still_be_done:
        watched().gated().opened().wrote().stopping(Reason::Budget) => Verify;
    one_that_was_cancelled_is_not_checked:
        watched().gated().opened().wrote().stopping(Reason::Cancelled).closed()
            => End(Reason::Cancelled);
    without_a_gate_it_is_never_done:
        watched().opened().wrote().stopping(Reason::ModelFinished).closed()
            => End(Reason::ModelFinished);
}
