//! The judge, the red team and the person, alone and in their order.

use super::Next::*;
use super::story::Setting;
use super::{Story, run};
use crate::domain::{Author, Purpose, Reason, Reply, StageKind};
use crate::engine::review::Reviewer;
use crate::engine::words::{DRY, READY};

const ACCEPTED: &str = r#"{"passed": true, "reasons": []}"#;

fn red_team(plan: Setting, rounds: u32) -> Setting {
    plan.with(|spec| spec.red_team = rounds)
}

fn with_person(plan: Setting) -> Setting {
    plan.with(|spec| spec.human_gate = true)
}

fn turned_green(plan: Setting) -> Story {
    plan.gated().opened().wrote().verified(0).confirmed()
}

fn secured_by_the_judge() -> Story {
    let accepted = turned_green(run().judged()).reviewed(StageKind::Judge, true);
    accepted.decided().decided()
}

fn in_first_round(rounds: u32) -> Story {
    turned_green(red_team(run(), rounds)).decided().decided()
}

fn ready_for_person() -> Story {
    turned_green(with_person(run())).closed().said(READY)
}

rules! {
    the_judge_is_not_paid_for_red_work:
        run().gated().judged().opened().wrote().verified(1) => CloseWithVerdict;
    the_judge_is_not_paid_for_unconfirmed_work:
        run().gated().judged().opened().wrote().verified(0) => Confirm;
    green_work_goes_to_the_judge:
        turned_green(run().judged()) => Review(Reviewer::Judge);
    without_checks_each_edit_goes_to_the_judge:
        run().judged().opened().wrote() => Review(Reviewer::Judge);
    the_judges_reply_becomes_a_stage:
        turned_green(run().judged()).replied(Purpose::Judge, Reply::saying(ACCEPTED))
            => AddReview { passed: true };
    a_reply_that_is_no_verdict_becomes_a_red_stage:
        turned_green(run().judged()).replied(Purpose::Judge, Reply::saying("Hmm."))
            => AddReview { passed: false };
    work_that_the_judge_accepts_is_secured:
        turned_green(run().judged()).reviewed(StageKind::Judge, true) => Secure;
    it_is_done_when_the_model_stops:
        secured_by_the_judge().stopped() => Stop(Reason::GoalMet);
    further_edits_are_not_judged_one_by_one:
        secured_by_the_judge().wrote().verified(0) => CloseInSilence;
    they_are_judged_when_the_model_stops:
        secured_by_the_judge().wrote().verified(0).closed().stopped().confirmed()
            => Review(Reviewer::Judge);
    at_a_limit_they_give_way_to_the_files_that_were_judged:
        secured_by_the_judge().wrote().verified(0).closed().stopping(Reason::MaxSteps) => Revert;
    work_that_the_judge_rejects_goes_back:
        turned_green(run().judged()).reviewed(StageKind::Judge, false) => CloseWithVerdict;
    the_same_files_are_not_judged_twice:
        run().judged().opened().wrote().reviewed(StageKind::Judge, false).closed().stopped()
            => CloseWithVerdict;
    a_new_answer_is_judged_when_the_answer_is_the_work:
        run().judged().opened().stopped().reviewed(StageKind::Judge, false).closed().stopped()
            => Review(Reviewer::Judge);

    green_work_starts_the_red_team:
        turned_green(red_team(run(), 2)) => Round { number: 1, clean: 0 };
    a_new_round_closes_the_step:
        turned_green(red_team(run(), 2)).decided() => CloseInSilence;
    a_round_goes_on_while_the_model_calls_tools:
        in_first_round(2).wrote().verified(0) => CloseInSilence;
    a_stop_that_reports_nothing_does_not_end_a_round:
        in_first_round(2).stopped() => CloseWithReminder;
    a_dry_round_counts_as_clean:
        in_first_round(2).said(DRY) => Round { number: 2, clean: 1 };
    a_round_that_changed_files_is_not_clean:
        in_first_round(2).wrote().verified(0).closed().said(DRY).confirmed()
            => Round { number: 2, clean: 0 };
    enough_clean_rounds_pass:
        in_first_round(1).said(DRY) => PassRedTeam;
    work_that_passed_the_red_team_is_done:
        in_first_round(1).said(DRY).decided() => Stop(Reason::GoalMet);

    the_person_is_not_asked_until_the_model_is_ready:
        turned_green(with_person(run())) => CloseWithReminder;
    the_person_is_not_asked_about_red_work:
        with_person(run()).gated().opened().said(READY) => CloseWithVerdict;
    ready_work_goes_to_the_person:
        ready_for_person() => Review(Reviewer::Person);
    work_that_the_person_approves_is_done:
        ready_for_person().reviewed(StageKind::Human, true) => Stop(Reason::GoalMet);
    work_that_the_person_rejects_goes_back:
        ready_for_person().reviewed(StageKind::Human, false) => CloseWithVerdict;
    an_approval_does_not_cover_later_edits:
        ready_for_person().reviewed(StageKind::Human, true).changed_by(Author::Person).verified(0)
            .confirmed() => Review(Reviewer::Person);

    the_judge_comes_before_the_red_team:
        turned_green(red_team(run().judged(), 1)) => Review(Reviewer::Judge);
    the_red_team_comes_before_the_person:
        with_person(red_team(run(), 1)).gated().opened_with(0).said(READY).confirmed()
            => Round { number: 1, clean: 0 };
}
