//! From a reason to stop to the end.

use super::Next::*;
use super::accept::secured;
use super::assess::put_off;
use super::ratchet::made_it_worse;
use super::step::{by_tasks, with_invariant};
use super::story::Setting;
use super::{Story, run};
use crate::domain::{Author, Check, Evidence, Purpose, Reason, Reply, StageKind, TaskAccess};

fn with_fallback() -> Setting {
    run().programmed(
        r#"task { "Count." }
           state { count: 0 }
           until { state.count == 2 }
           fallback { "Say how far you got." }"#,
    )
}

fn out_of_steps(story: Story) -> Story {
    story.stopping(Reason::MaxSteps)
}

fn done(story: Story) -> Story {
    story.stopping(Reason::GoalMet).closed()
}

fn on_task(access: TaskAccess) -> Story {
    by_tasks(run().gated()).opened().assigned(access)
}

rules! {
    a_cancel_ends_at_once_and_reverts_nothing:
        made_it_worse(run().gated().opened()).stopping(Reason::Cancelled)
            => End(Reason::Cancelled);
    a_question_for_a_person_leaves_the_step_open:
        run().opened().looked().stopping(Reason::NeedsHuman) => End(Reason::NeedsHuman);
    a_finished_step_is_closed_first:
        run().opened().stopped().decided() => CloseInSilence;
    a_step_with_a_pending_call_stays_open:
        run().opened().asked_for(1).stopping(Reason::Timeout) => End(Reason::Timeout);
    a_step_that_the_gate_has_yet_to_see_stays_open:
        run().gated().opened().wrote().stopping(Reason::Timeout) => End(Reason::Timeout);
    an_ended_run_rests:
        out_of_steps(run().opened()).decided() => Rest;
    an_ended_run_goes_on_when_it_is_resumed:
        out_of_steps(run().opened()).decided().resumed() => Think;
    a_run_that_crashed_on_its_way_out_still_ends:
        out_of_steps(run().opened()).resumed() => End(Reason::MaxSteps);
    a_run_that_goes_on_from_done_waits_for_the_model_to_stop:
        done(secured().stopped()).decided().resumed().wrote().verified(0) => CloseInSilence;

    a_gate_that_was_put_off_runs_at_the_limit:
        out_of_steps(put_off().opened().wrote().closed()) => Verify;
    so_does_one_that_waited_after_a_command:
        out_of_steps(run().gated().opened().ran_a_command().closed()) => Verify;
    green_at_the_limit_is_confirmed:
        out_of_steps(put_off().opened().wrote().closed()).verified(0) => Confirm;
    the_run_is_then_done:
        out_of_steps(put_off().opened().wrote().closed()).verified(0).confirmed()
            => Stop(Reason::GoalMet);
    it_is_not_done_if_a_review_is_still_needed:
        out_of_steps(put_off().judged().opened().wrote().closed()).verified(0)
            => End(Reason::MaxSteps);
    it_is_not_done_if_the_gate_was_green_all_along:
        out_of_steps(put_off().opened_with(0).wrote().closed()).verified(0)
            => End(Reason::MaxSteps);

    secured_work_is_done_at_a_limit:
        out_of_steps(secured()).confirmed() => Stop(Reason::GoalMet);
    secured_work_is_done_after_a_stall:
        secured().stopping(Reason::Stalled).confirmed() => Stop(Reason::GoalMet);
    secured_work_is_done_after_a_model_error:
        secured().stopping(Reason::Error).confirmed() => Stop(Reason::GoalMet);
    secured_work_is_done_after_an_unanswered_question:
        secured().asked_for(1).stopping(Reason::NeedsHuman).confirmed() => Stop(Reason::GoalMet);
    secured_work_is_not_done_after_a_cancel:
        secured().stopping(Reason::Cancelled) => End(Reason::Cancelled);
    later_work_that_has_failed_only_once_is_checked_again:
        out_of_steps(made_it_worse(secured())) => Verify;
    later_work_that_fails_twice_gives_way_to_it:
        out_of_steps(made_it_worse(secured())).verified(5) => Revert;
    later_work_is_not_checked_once_the_time_is_up:
        secured().wrote().stopping(Reason::Timeout) => Revert;
    a_run_that_fell_back_on_it_can_do_so_again:
        out_of_steps(out_of_steps(secured()).confirmed().decided().decided().resumed())
            => Stop(Reason::GoalMet);
    the_run_is_done_on_those_files:
        out_of_steps(made_it_worse(secured())).shelved().confirmed() => Stop(Reason::GoalMet);
    they_are_checked_again_if_a_command_has_run_since:
        out_of_steps(made_it_worse(secured().ran_a_command().closed())).shelved() => Verify;
    secured_work_that_the_original_tests_overturn_is_not_done:
        out_of_steps(secured()).overturned() => End(Reason::MaxSteps);
    if_they_overturn_only_later_work_the_first_green_is_tried:
        out_of_steps(secured().wrote().verified(0).decided().closed()).overturned() => Revert;

    a_run_that_is_cut_short_goes_back_to_its_best:
        out_of_steps(made_it_worse(run().gated().opened())) => Revert;
    it_ends_after_that_revert:
        out_of_steps(made_it_worse(run().gated().opened())).reverted() => End(Reason::MaxSteps);
    it_goes_on_from_the_work_that_it_shelved:
        out_of_steps(made_it_worse(run().gated().opened())).shelved().decided().resumed()
            => Unshelve;
    files_that_the_person_has_edited_are_measured_after_it:
        out_of_steps(made_it_worse(put_off().opened().changed_by(Author::Person))).reverted()
            => Verify;
    green_after_that_revert_is_not_the_models_work_and_not_done:
        out_of_steps(made_it_worse(put_off().opened().changed_by(Author::Person))).reverted()
            .verified(0) => End(Reason::MaxSteps);
    a_missed_goal_gets_the_fallback:
        out_of_steps(with_fallback().opened()) => Fallback;
    an_agents_fallback_waits_for_the_checkpoint:
        with_fallback().by_agent().started().stopping(Reason::Timeout) => Baseline;
    the_fallback_has_one_turn:
        out_of_steps(with_fallback().opened()).replied(Purpose::Fallback, Reply::saying("To 1."))
            => End(Reason::MaxSteps);

    a_task_ends_in_a_report:
        on_task(TaskAccess::ReadWrite).stopped().decided().closed()
            => Report { text: "Done.".into(), verified: false };
    a_task_that_the_gate_passed_says_so:
        done(on_task(TaskAccess::ReadWrite).wrote().verified(0))
            => Report { text: String::new(), verified: true };
    half_an_answer_is_not_reported:
        out_of_steps(on_task(TaskAccess::ReadOnly).said("So far").closed().looked().closed())
            => Report { text: String::new(), verified: false };
    the_budget_ends_the_run_and_not_only_the_task:
        on_task(TaskAccess::ReadWrite).stopping(Reason::Budget) => End(Reason::Budget);

    a_command_is_stronger_evidence_than_a_judge:
        done(run().gated().judged().opened().stopped()) => Done(Evidence::Command);
    a_person_is_the_strongest_evidence:
        done(run().gated().with(|spec| spec.human_gate = true).opened().stopped())
            => Done(Evidence::Human);
    a_closure_is_evidence_of_its_own_kind:
        done(run().with(|spec| spec.gate.push(Check::Function)).opened().stopped())
            => Done(Evidence::Function);
    a_judge_alone_is_named_as_the_evidence:
        done(run().judged().opened().stopped().reviewed(StageKind::Judge, true))
            => Done(Evidence::Judge);
    an_until_that_reads_only_the_state_is_self_reported:
        done(with_invariant().opened().stopped()) => Done(Evidence::SelfReported);
}
