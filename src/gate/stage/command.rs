//! A stage that is a shell command.
//!
//! It is green when the command exits well and nothing in its output says otherwise.

use super::doubt::Doubt;
use super::feedback;
use crate::domain::{Reading, StageKind, StageResult, text, units};
use crate::gate::readers;
use crate::host::{BROKEN_PIPE, Completion, Output, Secrets, has_pipeline};

/// How much of a command's output the journal keeps for each run of the gate.
const MAX_STORED_OUTPUT: usize = 256 << 10;

/// How far an exit status of 0 is believed.
#[derive(Clone, Copy)]
pub enum Trust<'earlier> {
    /// Wholly.
    Exit,
    /// Unless the output gives reason for doubt.
    Output {
        /// The counts that this stage has to match.
        before: Option<&'earlier Reading>,
        /// Whether the command is [sure to print a summary](crate::gate::must_report).
        must_report: bool,
    },
}

/// Why a command's stage is red.
enum RedCause {
    ExitStatus(i32),
    TimedOut,
    Doubted(Doubt),
}

pub fn command_result(command: &str, output: &Output, ms: u64, trust: Trust) -> StageResult {
    let coloured = Secrets::scrub_shapes(&text::coloured(&output.text)).into_owned();
    let plain = text::plain(&coloured);
    let mut stage = StageResult {
        kind: StageKind::Command,
        name: command.to_owned(),
        passed: true,
        ms,
        output: text::clip(&coloured, MAX_STORED_OUTPUT),
        reading: readers::read(&plain),
        ..StageResult::default()
    };
    let cause = match output.completion {
        Completion::TimedOut => Some(RedCause::TimedOut),
        Completion::Exited(code) if !is_success(code, command) => Some(RedCause::ExitStatus(code)),
        Completion::Exited(_) => trust.doubt(&plain, &stage).map(RedCause::Doubted),
    };
    if let Some(cause) = cause {
        turn_red(&mut stage, &cause, &plain);
    }
    stage
}

fn is_success(exit_code: i32, command: &str) -> bool {
    exit_code == 0 || (exit_code == BROKEN_PIPE && has_pipeline(command))
}

fn turn_red(stage: &mut StageResult, cause: &RedCause, output: &str) {
    let why = match cause {
        RedCause::ExitStatus(code) => format!("exit {code}"),
        RedCause::TimedOut => format!(
            "timed out after {}; --verify-timeout allows more",
            units::duration(stage.ms)
        ),
        RedCause::Doubted(doubt) => format!("exit 0, but {doubt}; --trust-exit accepts that"),
    };
    let failures = feedback::failures_in(output, stage.reading.as_ref());
    stage.passed = false;
    stage.feedback = format!("`{}` failed ({why}):\n{failures}", stage.name);
    // A bad exit status speaks for itself.
    if !matches!(cause, RedCause::ExitStatus(_)) {
        stage.objection = Some(why);
    }
}

impl Trust<'_> {
    fn doubt(self, output: &str, stage: &StageResult) -> Option<Doubt> {
        let Self::Output {
            before,
            must_report,
        } = self
        else {
            return None;
        };
        if let Some(doubt) = Doubt::about_counts(stage.reading.as_ref(), before) {
            return Some(doubt);
        }
        let kept_silent = must_report && stage.reading.is_none();
        if kept_silent || readers::broke_off(output) {
            return Some(Doubt::NoSummary);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WARY: Trust = Trust::Output {
        before: None,
        must_report: false,
    };

    fn stage(command: &str, completion: Completion, text: &str, trust: Trust) -> StageResult {
        let output = Output {
            completion,
            text: text.to_owned(),
            stderr: String::new(),
        };
        command_result(command, &output, 0, trust)
    }

    #[test]
    fn failures_in_the_output_outweigh_exit_0_unless_that_is_trusted() {
        let summary = "1 failed in 0.1s";

        assert!(!stage("check", Completion::Exited(0), summary, WARY).passed);
        assert!(stage("check", Completion::Exited(0), summary, Trust::Exit).passed);
    }

    #[test]
    fn a_broken_pipe_is_a_success_only_in_a_pipeline() {
        let broken_pipe = Completion::Exited(BROKEN_PIPE);

        assert!(stage("cat log | grep -q x", broken_pipe, "", WARY).passed);
        assert!(!stage("./check", broken_pipe, "", WARY).passed);
    }

    #[test]
    fn a_timeout_is_an_objection_and_a_bad_exit_status_needs_none() {
        let timed_out = stage("check", Completion::TimedOut, "", Trust::Exit);
        let failed = stage("check", Completion::Exited(1), "", Trust::Exit);

        assert!(!timed_out.passed && timed_out.objection.is_some());
        assert!(!failed.passed && failed.objection.is_none());
    }
}
