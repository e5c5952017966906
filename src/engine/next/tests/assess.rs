//! When the checks run, what the model is told of them, and stalls.

use super::Next::*;
use super::step::{by_tasks, with_invariant};
use super::story::Setting;
use super::{Story, run};
use crate::domain::{Answer, Author, Doubt, Event, Question, Reason, TaskAccess, VerifyWhen};

pub fn put_off() -> Setting {
    run()
        .gated()
        .with(|spec| spec.verify_when = Some(VerifyWhen::Finish))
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

fn excuse() -> Event {
    Event::Excused {
        patterns: vec!["old".to_owned()],
        tests: Vec::new(),
    }
}

fn stopped_twice_on_a_doubt() -> Story {
    let told = run().gated().opened().wrote().doubted().decided();
    told.stopped().decided().stopped()
}

fn refused(story: Story) -> Story {
    let question = Question::Doubt(Doubt::NoSummary);
    let answer = Answer::No(String::new());
    story
        .then(Event::Asked { question })
        .then(Event::Answered { answer })
}

rules! {
    an_edit_runs_the_gate:
        run().gated().opened().wrote() => Verify;
    a_command_that_changed_no_file_does_not:
        run().gated().opened().ran_a_command() => CloseInSilence;
    the_gate_sees_what_it_did_when_the_model_stops:
        run().gated().opened().ran_a_command().closed().stopped() => Verify;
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
    an_edit_by_the_person_makes_a_green_verdict_stale:
        run().gated().opened().wrote().verified(0).changed_by(Author::Person) => Verify;
    without_a_gate_a_stop_is_not_done:
        run().opened().stopped() => Stop(Reason::ModelFinished);
    an_empty_reply_is_not_a_stop:
        run().opened().said("") => CloseWithReminder;

    a_red_that_follows_a_green_is_run_again_before_a_stop_is_refused:
        run().gated().opened_with(0).wrote().verified(1).closed().stopped() => Verify;
    it_is_believed_the_second_time:
        run().gated().opened_with(0).wrote().verified(1).closed().stopped().verified(1)
            => CloseWithVerdict;
    an_excuse_runs_the_gate_before_the_next_step:
        run().gated().opened().then(excuse()) => Verify;

    a_doubt_goes_to_the_model_first:
        run().gated().opened().wrote().doubted().decided().stopped() => CloseWithVerdict;
    it_goes_to_the_person_when_the_model_stops_on_it_again:
        stopped_twice_on_a_doubt() => AskAboutDoubt;
    a_person_who_says_no_is_not_asked_again:
        refused(stopped_twice_on_a_doubt()) => CloseWithVerdict;
    a_doubt_that_the_person_accepts_lets_the_work_through:
        stopped_twice_on_a_doubt().then(Event::DoubtAccepted {}).confirmed()
            => Stop(Reason::GoalMet);

    two_repeats_are_not_a_stall:
        run().opened().repeated(2, looked_again).looked() => CloseInSilence;
    three_repeats_get_a_nudge:
        repeating(run()) => Nudge;
    a_nudge_closes_the_step:
        repeating(run()).decided() => CloseInSilence;
    a_nudged_model_gets_another_chance:
        repeating(run()).decided().closed().looked() => CloseInSilence;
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
