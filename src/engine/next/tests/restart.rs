//! When a model that is stuck starts afresh, and from which files.

use super::Next::*;
use super::story::Setting;
use super::{Story, run};
use crate::domain::{Author, Event, Handover, Ratchet, Reason};

/// Up to the step in which a model that was nudged has repeated itself twice more.
fn repeating(story: Story) -> Story {
    let looked_again = |story: Story| story.looked().closed();
    let nudged = story.repeated(3, looked_again).looked().decided().closed();
    looked_again(nudged).looked()
}

fn started_afresh(story: Story) -> Story {
    story.restarted().briefed().closed()
}

fn stalled_afresh(story: Story) -> Story {
    repeating(started_afresh(story))
}

fn with_a_small_model(plan: Setting) -> Story {
    plan.gated().opened().by_a_small_model()
}

fn failed_once() -> Story {
    with_a_small_model(run()).wrote().verified(2)
}

fn failed_again(story: Story) -> Story {
    let back = story.restarted().reverted().briefed().closed();
    back.wrote().verified(2)
}

fn for_two_files() -> Story {
    let plan = run().with(|spec| spec.goal = "Fix a.py and b.py.".into());
    with_a_small_model(plan).shown(&["a.py", "b.py"])
}

fn stalled_with_a_next_model(max_steps: usize) -> Story {
    let plan = run().with(|spec| {
        spec.next_models = vec!["openai:m".into()];
        spec.limits.max_steps = max_steps;
    });
    repeating(plan.opened()).decided()
}

impl Story {
    fn handed_over(self) -> Self {
        let (to, why, note, read) = Default::default();
        let handover = Some(Handover { to, why });
        self.then(Event::Restarted {
            note,
            read,
            handover,
        })
    }

    fn restarted(self) -> Self {
        let (note, read, handover) = Default::default();
        self.then(Event::Restarted {
            note,
            read,
            handover,
        })
    }
}

rules! {
    a_stall_gets_a_fresh_start:
        repeating(run().opened()) => Restart;
    and_so_does_a_second:
        stalled_afresh(repeating(run().opened())) => Restart;
    a_third_stops_the_run:
        repeating(run().opened()).repeated(2, stalled_afresh) => Stop(Reason::Stalled);
    a_stall_near_the_step_limit_stops_it_at_once:
        repeating(run().with(|spec| spec.limits.max_steps = 8).opened()) => Stop(Reason::Stalled);
    a_fresh_start_has_an_opening_of_its_own:
        repeating(run().opened()).restarted() => Brief;
    which_ends_the_step:
        repeating(run().gated().opened()).restarted().briefed() => CloseWithVerdict;

    a_run_that_would_end_stalled_is_handed_to_the_next_model:
        stalled_with_a_next_model(8) => HandOver;
    which_is_seated_before_its_opening:
        stalled_with_a_next_model(8).handed_over() => TakeOver;
    but_not_if_it_would_get_no_step:
        stalled_with_a_next_model(6).closed() => End(Reason::Stalled);

    a_small_model_starts_afresh_after_an_attempt_that_gains_nothing:
        failed_once() => Restart;
    or_after_a_reply_that_changes_nothing:
        with_a_small_model(run()).stopped() => Restart;
    but_not_after_one_that_gains_something:
        with_a_small_model(run()).wrote().verified(1) => CloseWithVerdict;
    nor_after_a_look:
        with_a_small_model(run()).looked() => CloseInSilence;
    nor_with_the_stall_check_off:
        with_a_small_model(run().with(|spec| spec.stall_patience = 0)).wrote().verified(2)
            => CloseWithVerdict;
    nor_while_the_goal_names_a_file_that_it_has_yet_to_reach:
        for_two_files().wrote_to("a.py").verified(2) => CloseWithVerdict;
    unless_it_goes_over_the_same_file_again:
        for_two_files().wrote_to("a.py").verified(2).closed().wrote_to("a.py").verified(2)
            => Restart;
    a_file_that_was_only_shown_is_waited_for_in_the_third_attempt:
        failed_again(failed_once()).restarted().reverted().shown(&["a.py", "b.py"]).closed()
            .wrote_to("a.py").verified(2) => CloseWithVerdict;
    but_not_in_the_first:
        with_a_small_model(run()).shown(&["a.py", "b.py"]).wrote_to("a.py").verified(2) => Restart;
    its_failed_attempt_is_undone:
        failed_once().restarted() => Revert;
    except_with_the_ratchet_off:
        with_a_small_model(run().with(|spec| spec.ratchet = Some(Ratchet::Off)))
            .wrote().verified(2).restarted() => Brief;
    a_person_s_edit_is_no_attempt_of_its_own:
        with_a_small_model(run()).changed_by(Author::Person).stopped().verified(2).restarted()
            => Brief;
    it_has_a_sixth_attempt:
        failed_once().repeated(4, failed_again) => Restart;
    and_no_seventh:
        failed_once().repeated(5, failed_again) => Stop(Reason::Stalled);
    a_gain_gives_it_its_attempts_back:
        failed_once().repeated(4, failed_again).restarted().reverted().briefed().closed()
            .wrote().verified(1).closed().wrote().verified(1) => Restart;
}
