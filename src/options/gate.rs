//! The options that say what proves a run's work. `hook start` takes them too.

use serde::{Deserialize, Serialize};

use super::{Millis, overlay};
use crate::domain::{Check, Judge, Ratchet, Spec, StopAt, VerifyWhen};

/// The gate's stages, and what guards them.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[cfg_attr(feature = "tui", command(next_help_heading = "Gate"))]
#[serde(default)]
pub struct GateOptions {
    /// A stage of the gate, which passes with exit 0; repeatable, in order
    #[cfg_attr(feature = "tui", arg(long, value_name = "CMD"))]
    #[cfg_attr(feature = "tui", arg(help_heading = super::COMMON))]
    pub verify: Vec<String>,

    /// A stage after those that the model never sees; the files that it names are hidden from it
    #[cfg_attr(feature = "tui", arg(long, value_name = "CMD"))]
    pub held_out: Option<String>,

    /// JUnit XML files that the gate writes, to measure any test runner by; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "GLOB"))]
    pub report: Vec<String>,

    /// Excuse the failing tests whose names contain this; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "PATTERN"))]
    pub allow_failing: Vec<String>,

    /// Be done only if a failing test was fixed, or a new one fails on the original source
    #[cfg_attr(feature = "tui", arg(long))]
    pub require_proof: bool,

    /// End when the model stops with the gate green, or at the first green [default: finish]
    #[cfg_attr(feature = "tui", arg(long, value_name = "WHEN"))]
    pub stop_at: Option<StopAt>,

    /// A model as a stage, after the commands
    #[cfg_attr(feature = "tui", arg(long, value_name = "RUBRIC"))]
    pub judge: Option<String>,

    /// The judge's model [default: the loop's own]
    #[cfg_attr(feature = "tui", arg(long, value_name = "SPEC", requires = "judge"))]
    pub judge_model: Option<String>,

    /// You as the last stage
    #[cfg_attr(feature = "tui", arg(long))]
    pub human_gate: bool,

    /// Clean adversarial rounds needed after green
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "2")
    )]
    pub red_team: Option<u32>,

    /// Run the gate after each change, or only when the model stops [default: change; finish for a
    /// slow gate]
    #[cfg_attr(feature = "tui", arg(long, value_name = "WHEN"))]
    pub verify_when: Option<VerifyWhen>,

    /// A stage that takes longer is red [default: 30m]
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "T", allow_hyphen_values = true)
    )]
    pub verify_timeout: Option<Millis>,

    /// Revert after three steps that dig in one place in vain, after one worse step, or never
    /// [default: patient; strict for cli:]
    #[cfg_attr(feature = "tui", arg(long, value_name = "MODE"))]
    pub ratchet: Option<Ratchet>,

    /// Steps that bring nothing new before the model is nudged; 0 turns the check off [default: 3]
    #[cfg_attr(feature = "tui", arg(long, value_name = "N"))]
    pub stall_patience: Option<u32>,

    /// More paths that the model may not change; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "GLOB"))]
    pub protect: Vec<String>,

    /// Paths that it may change after all; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "GLOB"))]
    pub unprotect: Vec<String>,

    /// Take exit 0 as green even when the output shows failed, missing or newly skipped tests
    #[cfg_attr(feature = "tui", arg(long))]
    pub trust_exit: bool,
}

impl GateOptions {
    pub(super) fn apply_to(&self, spec: &mut Spec) {
        let earlier_stages = spec.gate.len();
        for command in &self.verify {
            let check = Check::Command(command.clone());
            // A flag may well repeat what the project's file says.
            if !spec.gate[..earlier_stages].contains(&check) {
                spec.gate.push(check);
            }
        }
        overlay(&mut spec.held_out, &self.held_out);
        spec.reports.extend_from_slice(&self.report);
        spec.allow_failing.extend_from_slice(&self.allow_failing);
        spec.require_proof |= self.require_proof;
        overlay(&mut spec.stop_at, &self.stop_at);
        if let Some(rubric) = &self.judge {
            spec.judge = Some(Judge {
                rubric: rubric.clone(),
                model: self.judge_model.clone(),
            });
        }
        spec.human_gate |= self.human_gate;
        overlay(&mut spec.red_team, &self.red_team);
        overlay(&mut spec.verify_when, &self.verify_when);
        overlay(&mut spec.verify_timeout_ms, &self.verify_timeout);
        overlay(&mut spec.ratchet, &self.ratchet);
        overlay(&mut spec.stall_patience, &self.stall_patience);
        spec.protect.extend_from_slice(&self.protect);
        spec.unprotect.extend_from_slice(&self.unprotect);
        spec.trust_exit |= self.trust_exit;
    }
}
