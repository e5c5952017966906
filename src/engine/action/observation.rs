//! Records a call that runs: its start, and its observation as the model will see it.

use std::time::Instant;

use crate::domain::{Author, Call, CallStatus, Effect, Event, Result, text, units};
use crate::engine::words;
use crate::engine::workbench::Workbench;
use crate::host::Secrets;
use crate::state::RunState;
use crate::tools::{self, Observation};

/// The bounds on how many bytes of an observation the model is shown. Below the first it learns
/// nothing, and above the second it pays for noise in every later request.
const MIN_SHOWN: usize = 1000;
const MAX_SHOWN: usize = 48 << 10;
/// The least that is left for each of a reply's many calls.
const MIN_SHARE: usize = 300;
const MAX_REMARKS: usize = 400;
/// The journal keeps more of it, for the person.
const MAX_RECORDED: usize = 256 << 10;

/// A call whose start is in the journal.
pub struct StartedCall<'a> {
    call: &'a Call,
    at: Instant,
}

impl<'a> StartedCall<'a> {
    pub fn record(bench: &mut Workbench, call: &'a Call, effect: Effect) -> Result<Self> {
        let id = call.id.clone();
        bench.record(Event::CallStarted { id, effect })?;
        let at = Instant::now();
        Ok(Self { call, at })
    }

    /// Records the result, which also becomes a program's `state.last_tool_output`.
    pub fn finish(self, bench: &mut Workbench, observation: Observation) -> Result<()> {
        let result = RecordedResult::of(observation, bench.state());
        self.set_last_output(bench, &result)?;
        self.record_result(bench, result)
    }

    /// Records the result, and leaves `state.last_tool_output` as it was.
    pub fn finish_without_setting_last_output(
        self,
        bench: &mut Workbench,
        observation: Observation,
    ) -> Result<()> {
        let result = RecordedResult::of(observation, bench.state());
        self.record_result(bench, result)
    }

    /// Like a failure to the model and to a program, but the journal tells the two apart.
    pub fn refuse(self, bench: &mut Workbench, why: &str) -> Result<()> {
        let result = RecordedResult::new(CallStatus::Refused, &words::failure(why), bench.state());
        self.set_last_output(bench, &result)?;
        self.record_result(bench, result)
    }

    fn set_last_output(&self, bench: &mut Workbench, result: &RecordedResult) -> Result<()> {
        let state = bench.state();
        let Some(program) = &state.spec.program else {
            return Ok(());
        };
        let shown = if result.status.is_failure() {
            Err(result.shown.clone())
        } else {
            Ok(result.shown.clone())
        };
        let updated = tools::state_with_last_output(program, &state.vars, &self.call.name, &shown);
        if let Some(state) = updated {
            let by = Author::Gate;
            bench.record(Event::StateSet { state, by })?;
        }
        Ok(())
    }

    fn record_result(self, bench: &mut Workbench, mut result: RecordedResult) -> Result<()> {
        // These are for the model alone, and so are added after a program has had the output.
        let remarks = bench.toolbox.remarks_on(self.call);
        if !remarks.is_empty() {
            let remarks = text::clip(&remarks.join("; "), MAX_REMARKS);
            result.shown = format!("{}\n[{remarks}]", result.shown.trim_end_matches('\n'));
        }
        bench.record(Event::CallFinished {
            status: result.status,
            id: self.call.id.clone(),
            output: result.shown,
            ms: units::millis(self.at.elapsed()),
            whole: result.whole,
        })
    }
}

/// An observation without its secrets, cut to size.
struct RecordedResult {
    status: CallStatus,
    shown: String,
    /// There when the model is shown only a part.
    whole: Option<String>,
}

impl RecordedResult {
    fn of(observation: Observation, state: &RunState) -> Self {
        match observation {
            Ok(output) => Self::new(CallStatus::Succeeded, &output, state),
            Err(why) => Self::new(CallStatus::Failed, &words::failure(&why), state),
        }
    }

    fn new(status: CallStatus, output: &str, state: &RunState) -> Self {
        let output = Secrets::scrub_shapes(output);
        let max_bytes = bytes_shown(state);
        Self {
            status,
            shown: text::clip(&output, max_bytes),
            whole: (output.len() > max_bytes).then(|| text::clip(&output, MAX_RECORDED)),
        }
    }
}

/// A byte for each token of the window is about a quarter of it, so one observation cannot crowd
/// out the rest. The calls of one reply share half as much again, since none of them can be masked
/// before the model has read it.
pub fn bytes_shown(state: &RunState) -> usize {
    let Some(tokens) = state.model.window else {
        return MAX_SHOWN;
    };
    let for_one = (tokens as usize).max(MIN_SHOWN);
    let calls = state.reply().map_or(1, |reply| reply.calls.len().max(1));
    let share = for_one.saturating_add(for_one / 2) / calls;
    share.clamp(MIN_SHARE, for_one.min(MAX_SHOWN))
}
