//! The start of a run, the phases of a step, its limits, and recovery from a crash.

use super::Next::*;
use super::story::Setting;
use super::{Story, run};
use crate::domain::{CallStatus, Cycles, Effect, Reason, TaskAccess, Usd};

pub fn with_invariant() -> Setting {
    run().programmed(
        r#"task { "Count." }
           state { count: 0 }
           invariant { state.count < 3 }
           until { state.count == 2 }"#,
    )
}

pub fn by_tasks(plan: Setting) -> Setting {
    plan.with(|spec| {
        spec.cycles = Some(Cycles {
            max_cycles: 2,
            no_progress_stop: 0,
            every_ms: 0,
            models: Default::default(),
        });
    })
}

fn one_step() -> Setting {
    run().with(|spec| spec.limits.max_steps = 1)
}

fn one_minute() -> Setting {
    run().with(|spec| spec.limits.timeout_ms = Some(60_000))
}

fn a_cent() -> Option<Usd> {
    "0.01".parse().ok()
}

fn broke_an_invariant() -> Story {
    with_invariant().opened().wrote().invariant_broke()
}

rules! {
    a_run_without_a_gate_opens_without_waiting_for_its_checkpoint:
        run().started().briefed() => CloseInSilence;
    the_first_verdict_waits_for_the_checkpoint:
        run().gated().started() => Baseline;
    the_gate_runs_before_the_first_step:
        run().gated().started().checkpointed() => Verify;
    the_opening_comes_after_the_first_verdict:
        run().gated().started().checkpointed().verified(2) => Brief;
    the_model_starts_from_the_first_verdict:
        run().gated().started().checkpointed().verified(2).briefed() => CloseWithVerdict;
    an_agent_is_not_let_in_before_the_checkpoint:
        run().by_agent().started() => Baseline;
    no_task_is_assigned_before_the_checkpoint:
        by_tasks(run()).started() => Baseline;

    a_model_thinks_while_the_checkpoint_is_taken:
        run().started().closed() => Think;
    a_call_waits_for_the_checkpoint:
        run().started().closed().asked_for(1) => Baseline;
    a_reply_with_a_call_has_it_run:
        run().opened().asked_for(1) => Call;
    all_calls_run_before_the_gate:
        run().gated().opened().asked_for(2).call_began(Effect::Opaque).call_ended() => Call;
    a_refused_call_is_passed_over:
        run().opened().asked_for(1).call_ended_as(CallStatus::Refused) => CloseInSilence;
    a_closed_step_is_followed_by_another:
        run().opened().looked().closed() => Think;

    invariants_are_checked_before_anything_else:
        with_invariant().started().checkpointed() => CheckInvariants;
    an_invariant_that_is_false_at_the_start_stops_the_run:
        with_invariant().started().checkpointed().invariant_broke() => Stop(Reason::Invariant);
    it_is_checked_again_when_that_run_is_resumed:
        with_invariant().started().checkpointed().invariant_broke().decided().decided().resumed()
            => CheckInvariants;
    invariants_are_checked_between_two_calls:
        with_invariant().opened().asked_for(2).call_began(Effect::Edits).call_ended()
            => CheckInvariants;
    skipping_the_next_call_does_not_skip_that_check:
        with_invariant().opened().asked_for(2).call_began(Effect::Edits).call_ended()
            .call_ended_as(CallStatus::Refused) => CheckInvariants;
    invariants_are_checked_after_an_agents_turn:
        with_invariant().by_agent().opened().stopped() => CheckInvariants;
    a_call_that_breaks_an_invariant_is_rolled_back:
        broke_an_invariant() => RollBack;
    it_is_rolled_back_even_if_the_run_was_cancelled_first:
        broke_an_invariant().stopping(Reason::Cancelled).decided().resumed() => RollBack;
    the_run_stops_after_the_rollback:
        broke_an_invariant().rolled_back() => Stop(Reason::Invariant);

    the_step_limit_holds_between_steps:
        one_step().opened().looked().closed() => Limit(Reason::MaxSteps);
    the_last_step_is_taken_whole:
        one_step().opened().asked_for(1) => Call;
    a_step_limit_of_zero_is_no_limit:
        run().with(|spec| spec.limits.max_steps = 0).opened().looked().closed() => Think;
    no_step_begins_after_the_time_limit:
        one_minute().opened().an_hour_later() => Limit(Reason::Timeout);
    no_call_begins_after_the_time_limit:
        one_minute().opened().asked_for(1).an_hour_later() => Limit(Reason::Timeout);
    no_gate_begins_after_the_time_limit:
        one_minute().gated().opened().wrote().an_hour_later() => Limit(Reason::Timeout);
    a_gate_that_passed_as_the_time_ran_out_counts:
        one_minute().gated().opened().wrote().verified(0).an_hour_later() => Secure;

    a_run_by_tasks_rests_until_it_has_one:
        by_tasks(run()).opened() => Rest;
    a_task_is_worked_on:
        by_tasks(run()).opened().assigned(TaskAccess::ReadWrite) => Think;
    a_task_out_of_steps_stops_without_asking:
        by_tasks(one_step()).opened().assigned(TaskAccess::ReadWrite).looked().closed()
            => Stop(Reason::MaxSteps);
    each_task_has_the_whole_step_limit:
        by_tasks(one_step()).opened().assigned(TaskAccess::ReadWrite).looked().closed()
            .decided().decided().assigned(TaskAccess::ReadOnly) => Think;

    a_request_that_a_crash_left_open_costs_what_was_reserved:
        run().opened().requested(a_cent()).resumed() => WriteOffRequest(a_cent());
    the_model_is_then_asked_again:
        run().opened().requested(a_cent()).resumed().decided() => Think;
    a_call_that_a_crash_left_open_is_not_run_again:
        run().opened().asked_for(1).call_began(Effect::Opaque).resumed() => WriteOffCall;
    the_gate_then_sees_what_it_may_have_done:
        run().gated().opened().asked_for(1).call_began(Effect::Opaque).resumed().decided()
            .closed().stopped() => Verify;
}
