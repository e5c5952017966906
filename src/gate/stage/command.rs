//! A stage that is a shell command.
//!
//! Red needs evidence: a bad exit status, a reported failure, or a failing test of the person's
//! that has gone. Green needs the person's tests to be seen to pass. What has neither is doubted.

use std::path::Path;

use super::shortfall::{Shortfall, shortfall};
use super::{excuse, feedback};
use crate::domain::{Doubt, Reading, StageKind, StageResult, text, units};
use crate::gate::command::is_cut_off_by_head;
use crate::gate::readers;
use crate::host::{BROKEN_PIPE, Completion, Output, Secrets, has_pipeline};
use crate::state::{Excuses, Expected};

/// How much of a command's output the journal keeps for each run of the gate.
const MAX_STORED_OUTPUT: usize = 256 << 10;
/// From here on an exit status tells of a signal, which no failing test explains.
const FIRST_SIGNAL_STATUS: i32 = 128;

/// What a command did.
pub struct CommandRun<'a> {
    pub command: &'a str,
    pub workdir: &'a Path,
    pub output: &'a Output,
    pub ms: u64,
    /// The reports that it wrote, if any, or why they cannot be read.
    pub report: Result<Option<Reading>, String>,
}

/// What it is held to.
pub struct Standard<'a> {
    pub expected: &'a Expected,
    pub excuses: &'a Excuses,
    pub accepted: &'a [Doubt],
    /// `--trust-exit`: a good exit status is all that it takes.
    pub trusts_exit: bool,
    /// Whether the command is [sure to print a summary](crate::gate::must_report).
    pub must_report: bool,
    /// Whether [a failure can hide more](crate::gate::a_failure_hides_more) than itself.
    pub a_failure_hides_more: bool,
    /// The model has changed more than source code, so a case that is gone may be its doing.
    pub may_have_edited_cases: bool,
}

enum Finding {
    Green,
    BadExit(i32),
    /// Red, for a reason that the exit status does not give.
    Objection(String),
    Doubt(Doubt),
}

pub fn command_result(run: &CommandRun, standard: &Standard) -> StageResult {
    let coloured = Secrets::scrub_shapes(&text::coloured(&run.output.text)).into_owned();
    let plain = text::plain(&coloured);
    let mut reading = read(run, &plain, standard.expected);
    if let Some(reading) = &mut reading {
        excuse::apply(standard.excuses, reading);
    }
    let finding = examine(run, reading.as_ref(), standard);

    let mut stage = StageResult {
        kind: StageKind::Command,
        name: run.command.to_owned(),
        passed: true,
        ms: run.ms,
        output: text::clip(&coloured, MAX_STORED_OUTPUT),
        reading,
        ..StageResult::default()
    };
    match finding {
        Finding::Green => {}
        Finding::BadExit(code) => {
            turn_red(&mut stage, &format!("exit {code}"), &plain, run.workdir)
        }
        Finding::Objection(why) => {
            turn_red(&mut stage, &why, &plain, run.workdir);
            stage.objection = Some(why);
        }
        Finding::Doubt(doubt) => cast_doubt(&mut stage, doubt, standard.accepted),
    }
    feedback::forget_untold_traces(&mut stage);
    stage
}

/// Keeps a stage from passing, unless the person has accepted this very doubt.
pub fn cast_doubt(stage: &mut StageResult, doubt: Doubt, accepted: &[Doubt]) {
    if !accepted.contains(&doubt) {
        stage.passed = false;
        stage.feedback = feedback::about_doubt(stage, &doubt);
    }
    stage.doubt = Some(doubt);
}

/// A stated count wins over a report, and a report over the runner's own words.
fn read(run: &CommandRun, output: &str, expected: &Expected) -> Option<Reading> {
    // A zero that was not stated at the start may be the work's own word, and outweighs no runner.
    let is_credible = |stated: &Reading| stated.failed > 0 || !expected.has_tests();
    if let Some(stated) = readers::read_stated_count(output).filter(is_credible) {
        return Some(stated);
    }
    match &run.report {
        Ok(Some(report)) => Some(report.clone()),
        Ok(None) | Err(_) => readers::read_summaries(output),
    }
}

fn examine(run: &CommandRun, reading: Option<&Reading>, standard: &Standard) -> Finding {
    let code = match run.output.completion {
        Completion::Exited(code) => code,
        Completion::TimedOut => {
            let time = units::duration(run.ms);
            return Finding::Objection(format!(
                "timed out after {time}; --verify-timeout allows more"
            ));
        }
    };
    if code == BROKEN_PIPE && has_pipeline(run.command) {
        if is_cut_off_by_head(run.command) && !standard.trusts_exit {
            return Finding::Doubt(Doubt::CutOffByPipe);
        }
    } else if code != 0 {
        let Some(reading) = reading.filter(|it| is_explained_by_excuses(code, it)) else {
            return Finding::BadExit(code);
        };
        if !reading.is_whole() || standard.a_failure_hides_more {
            return Finding::Doubt(Doubt::StoppedAtExcused);
        }
    }
    if standard.trusts_exit {
        return Finding::Green;
    }
    examine_good_exit(run, reading, standard)
}

fn is_explained_by_excuses(exit_code: i32, reading: &Reading) -> bool {
    let only_excused_fail = !reading.excused.is_empty() && reading.failed == 0 && !reading.broken;
    only_excused_fail && (1..FIRST_SIGNAL_STATUS).contains(&exit_code)
}

fn examine_good_exit(run: &CommandRun, reading: Option<&Reading>, standard: &Standard) -> Finding {
    let objection =
        |why: &str| Finding::Objection(format!("exit 0, but {why}; --trust-exit accepts that"));

    if let Some(reading) = reading {
        if reading.broken {
            return objection("the code does not build or load");
        }
        if reading.failed > 0 {
            let source = if reading.is_from_report() {
                "report"
            } else {
                "output"
            };
            return objection(&format!("the {source} shows {} failing", reading.failed));
        }
    }
    if let Err(cause) = &run.report
        && !reading.is_some_and(Reading::is_a_stated_count)
    {
        let cause = cause.clone();
        return Finding::Doubt(Doubt::UnreadableReport { cause });
    }
    match shortfall(reading, standard) {
        None => Finding::Green,
        Some(Shortfall::Lost(loss)) => objection(&loss.to_string()),
        Some(Shortfall::Odd(doubt)) => Finding::Doubt(doubt),
    }
}

fn turn_red(stage: &mut StageResult, why: &str, output: &str, workdir: &Path) {
    let root = workdir.to_string_lossy();
    let failures = feedback::failures_in(output, stage.reading.as_mut(), &root);
    stage.passed = false;
    stage.feedback = format!("`{}` failed ({why}):\n{failures}", stage.name);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Cutoff, Status};
    use crate::gate::a_failure_hides_more;

    /// A command that wrote this report, under a standard that each test adjusts.
    struct Case {
        command: &'static str,
        completion: Completion,
        text: &'static str,
        report: Result<Option<Reading>, String>,
        expected: Expected,
        excuses: Excuses,
        accepted: Vec<Doubt>,
        trusts_exit: bool,
    }

    fn exiting(code: i32) -> Case {
        Case {
            command: "check",
            completion: Completion::Exited(code),
            text: "",
            report: Ok(None),
            expected: Expected::default(),
            excuses: Excuses::default(),
            accepted: Vec::new(),
            trusts_exit: false,
        }
    }

    impl Case {
        fn running(self, command: &'static str) -> Self {
            Self { command, ..self }
        }

        fn reporting(self, reading: Reading) -> Self {
            let report = Ok(Some(reading));
            Self { report, ..self }
        }

        fn excusing(mut self, pattern: &str) -> Self {
            self.excuses.patterns.push(pattern.to_owned());
            self
        }

        fn stage(self) -> StageResult {
            let output = Output {
                hindrance: None,
                completion: self.completion,
                text: self.text.to_owned(),
                stderr: String::new(),
            };
            let run = CommandRun {
                command: self.command,
                workdir: Path::new("/work"),
                output: &output,
                ms: 0,
                report: self.report,
            };
            let standard = Standard {
                expected: &self.expected,
                excuses: &self.excuses,
                accepted: &self.accepted,
                trusts_exit: self.trusts_exit,
                must_report: false,
                a_failure_hides_more: a_failure_hides_more(self.command, "/no/such".as_ref()),
                may_have_edited_cases: false,
            };
            command_result(&run, &standard)
        }

        fn status(self) -> Status {
            self.stage().status()
        }
    }

    #[test]
    fn a_reported_failure_outweighs_exit_0_unless_that_is_trusted() {
        let wary = || exiting(0).reporting(Reading::counting(1, &["a"]));
        let trusting = Case {
            trusts_exit: true,
            ..wary()
        };

        assert_eq!(wary().status(), Status::Red);
        assert_eq!(trusting.status(), Status::Green);
    }

    #[test]
    fn a_stated_count_wins_over_a_report() {
        let case = Case {
            text: "SPINLOOP_FAILS=7",
            ..exiting(1).reporting(Reading::counting(1, &["a"]))
        };

        assert_eq!(case.stage().reading.unwrap().failed, 7);
    }

    #[test]
    fn a_stated_count_wins_over_a_report_that_cannot_be_read() {
        let stating = |text| Case {
            text,
            report: Err("it is cut short".to_owned()),
            ..exiting(0)
        };

        assert_eq!(stating("SPINLOOP_FAILS=0").status(), Status::Green);
        assert_eq!(stating("").status(), Status::Doubted);
    }

    #[test]
    fn a_zero_that_is_first_stated_later_does_not_outweigh_the_runner() {
        let start = Reading::counting(1, &["a"]);
        let later = || Case {
            text: "SPINLOOP_FAILS=0",
            expected: Expected::from_first(&start),
            ..exiting(0)
        };
        let mended = Reading::counting(2, &[]);

        assert_eq!(later().reporting(start.clone()).status(), Status::Red);
        assert_eq!(later().status(), Status::Doubted);
        assert_eq!(later().reporting(mended).status(), Status::Green);
    }

    #[test]
    fn a_broken_pipe_is_a_success_only_where_the_reader_had_its_answer() {
        let status = |command| exiting(BROKEN_PIPE).running(command).status();

        assert_eq!(status("cat log | grep -q x"), Status::Green);
        assert_eq!(status("make test | head -20"), Status::Doubted);
        assert_eq!(status("./check"), Status::Red);
    }

    #[test]
    fn a_timeout_is_an_objection_and_a_bad_exit_status_needs_none() {
        let timed_out = Case {
            completion: Completion::TimedOut,
            ..exiting(0)
        };

        assert!(timed_out.stage().objection.is_some());
        assert!(exiting(1).stage().objection.is_none());
    }

    #[test]
    fn a_bad_exit_status_is_excused_only_if_every_failure_is() {
        let failing = |names| exiting(1).reporting(Reading::counting(3, names));

        assert_eq!(failing(&["old"]).excusing("old").status(), Status::Green);
        assert_eq!(
            failing(&["old", "new"]).excusing("old").status(),
            Status::Red
        );
        assert_eq!(failing(&[]).excusing("old").status(), Status::Red);
    }

    #[test]
    fn a_crash_is_not_excused() {
        let crashed = exiting(139).reporting(Reading::counting(3, &["old"]));

        assert_eq!(crashed.excusing("old").status(), Status::Red);
    }

    #[test]
    fn an_excused_failure_that_stops_the_rest_is_doubted() {
        let whole = Reading::counting(3, &["old"]);
        let stopped = Reading {
            cutoff: Some(Cutoff::FailFast),
            ..whole.clone()
        };
        let doubt = |case: Case| case.excusing("old").stage().doubt;

        let fail_fast = exiting(1).reporting(stopped);
        let chained = exiting(1).reporting(whole).running("pytest && ruff check");

        assert_eq!(doubt(fail_fast), Some(Doubt::StoppedAtExcused));
        assert_eq!(doubt(chained), Some(Doubt::StoppedAtExcused));
    }

    #[test]
    fn a_doubt_that_the_person_has_accepted_is_not_raised_again() {
        let empty = || exiting(0).reporting(Reading::counting(0, &[]));
        let accepted = Case {
            accepted: vec![Doubt::NoTestsRan],
            ..empty()
        };

        assert_eq!(empty().status(), Status::Doubted);
        assert_eq!(accepted.status(), Status::Green);
    }
}
