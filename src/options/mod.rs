//! The options of a run, each declared once for the flags, the config and the library's builder.
//!
//! An [`Options`] is one layer, in which every value may be unsaid. A run's spec starts from the
//! defaults and takes the layers in turn: the config, the project's file, the program, and then the
//! flags or the builder.
//!
//! To add an option, give a field to the group that `--help` should list it under, and a line to
//! that group's `apply_to`. The field's doc comment is its help. It is also a key of the config and
//! of a project's file, unless it is marked `#[serde(skip)]` or is among the [`PROJECT_KEYS`].

mod gate;
mod keys;
mod limits;
mod mcp;
mod millis;
mod model;
mod output;
mod place;
mod scripts;
mod settings;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use gate::GateOptions;
pub use keys::keys_of;
pub use limits::LimitOptions;
pub use mcp::McpOptions;
pub use millis::Millis;
pub use model::ModelOptions;
pub use output::OutputOptions;
pub use place::{FurnishingOptions, PlaceOptions};
pub use scripts::ScriptOptions;
pub use settings::SettingOptions;

use crate::domain::{Error, InstructionSource, Percent, Result, Spec, Style};

/// The heading of the few options that most runs need. `--help` lists those without one first.
const COMMON: Option<&str> = None;

/// What only makes sense for one project, and so is no key of the person's config.
pub const PROJECT_KEYS: &[&str] = &[
    "verify",
    "held_out",
    "report",
    "allow_failing",
    "require_proof",
    "judge",
    "judge_model",
    "human_gate",
    "red_team",
    "verify_when",
    "protect",
    "unprotect",
    "trust_exit",
    "autonomous",
    "allow_write",
    "allow_net",
    "instructions",
    "no_instructions",
    "next_model",
    "setup",
    "carry",
];

/// One layer of options.
///
/// The groups are those that some command takes alone, as `resume` takes the limits. In `--help`,
/// a field of this struct is listed under the heading of the group before it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[serde(default)]
pub struct Options {
    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub model: ModelOptions,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub settings: SettingOptions,

    /// How the model edits [default: blocks for a model without tools or under 4B, else calls]
    #[cfg_attr(feature = "tui", arg(long, value_name = "HOW"))]
    pub style: Option<Style>,

    /// The project's instructions for the model [default: AGENTS.md, or else CLAUDE.md]
    #[cfg_attr(feature = "tui", arg(long, value_name = "FILE"))]
    pub instructions: Option<PathBuf>,

    /// Send the model no such file
    #[cfg_attr(feature = "tui", arg(long, conflicts_with = "instructions"))]
    pub no_instructions: bool,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub gate: GateOptions,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub limits: LimitOptions,

    /// Tell you once the spend passes this share of the budget; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "PERCENT"))]
    #[cfg_attr(feature = "tui", arg(allow_hyphen_values = true))]
    pub alert: Vec<Percent>,

    /// A command that takes longer is ended [default: 2m]
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "T", allow_hyphen_values = true)
    )]
    pub tool_timeout: Option<Millis>,

    /// The deadline of an agent CLI's step [default: 30m]
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "T", allow_hyphen_values = true)
    )]
    pub step_timeout: Option<Millis>,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub place: PlaceOptions,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub scripts: ScriptOptions,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub mcp: McpOptions,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub output: OutputOptions,

    /// Run this with the result on standard input when the run ends, needs you or alerts
    #[cfg_attr(feature = "tui", arg(long, value_name = "CMD"))]
    pub notify: Option<String>,
}

impl Options {
    /// Lays this layer over a spec. What it leaves unsaid stays as it is, and its lists add on.
    pub fn apply_to(&self, spec: &mut Spec) {
        self.model.apply_to(spec);
        self.settings.apply_to(spec);
        self.gate.apply_to(spec);
        self.limits.apply_to(spec);
        self.place.apply_to(spec);
        self.scripts.apply_to(spec);
        self.mcp.apply_to(spec);
        overlay(&mut spec.style, &self.style);
        if let Some(path) = &self.instructions {
            spec.instructions = InstructionSource::File(path.clone());
        } else if self.no_instructions {
            spec.instructions = InstructionSource::None;
        }
        overlay(&mut spec.tool_timeout_ms, &self.tool_timeout);
        overlay(&mut spec.step_timeout_ms, &self.step_timeout);
        overlay(&mut spec.notify, &self.notify);
        spec.alerts.extend_from_slice(&self.alert);
        spec.alerts.sort();
        spec.alerts.dedup();
    }

    /// For the flags. A config's alerts are for those runs that have a budget.
    pub fn check_alerts_can_fire(&self, spec: &Spec) -> Result<()> {
        if self.alert.is_empty() || spec.limits.budget.is_some() {
            return Ok(());
        }
        Err(
            Error::input("--alert is a share of the budget, and this run has none")
                .help("add --budget X"),
        )
    }

    /// Lays this layer under a goal or a program, so that the program's own limits still stand.
    pub fn apply_beneath(&self, spec: &mut Spec) {
        let stated = LimitOptions::of_program(spec);
        self.apply_to(spec);
        stated.apply_to(spec);
    }

    /// Reads the layer that a TOML file holds, and passes over any key that is not among
    /// [`Self::keys`].
    pub fn from_toml(text: &str) -> Result<Self, toml::de::Error> {
        // Each group reads the text for itself. Serde's `flatten` would do it in one go, but its
        // errors no longer point to a line.
        Ok(Self {
            model: toml::from_str(text)?,
            settings: toml::from_str(text)?,
            gate: toml::from_str(text)?,
            limits: toml::from_str(text)?,
            scripts: toml::from_str(text)?,
            mcp: toml::from_str(text)?,
            place: PlaceOptions {
                furnishing: toml::from_str(text)?,
                ..toml::from_str(text)?
            },
            ..toml::from_str(text)?
        })
    }

    /// The keys that a file can give options by.
    pub fn keys() -> Vec<String> {
        [
            keys_of::<ModelOptions>(),
            keys_of::<SettingOptions>(),
            keys_of::<GateOptions>(),
            keys_of::<LimitOptions>(),
            keys_of::<PlaceOptions>(),
            keys_of::<FurnishingOptions>(),
            keys_of::<ScriptOptions>(),
            keys_of::<McpOptions>(),
            keys_of::<Self>(),
        ]
        .concat()
    }
}

/// Replaces a value of the spec, if the layer says anything about it.
fn overlay<Value, Said>(value: &mut Value, said: &Option<Said>)
where
    Said: Clone + Into<Value>,
{
    if let Some(said) = said {
        *value = said.clone().into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Check, Ratchet};
    use crate::lang::Checked;

    fn layer(text: &str) -> Options {
        Options::from_toml(text).unwrap()
    }

    fn program(limits: &str) -> Spec {
        let source = format!(r#"task {{ "Go." }} verify {{ "true" }} limits {{ {limits} }}"#);
        Checked::source("test.loop", &source).into_spec().unwrap()
    }

    #[test]
    fn a_layer_that_says_nothing_changes_nothing() {
        let mut spec = program("max_steps: 7");
        let before = spec.clone();

        Options::default().apply_to(&mut spec);

        assert_eq!(spec, before);
    }

    #[test]
    fn a_later_layer_replaces_only_what_it_says() {
        let mut spec = Spec::default();

        layer("max_steps = 9\nratchet = 'strict'").apply_to(&mut spec);
        layer("max_steps = 4").apply_to(&mut spec);

        assert_eq!(spec.limits.max_steps, 4);
        assert_eq!(spec.ratchet, Some(Ratchet::Strict));
    }

    #[test]
    fn a_program_s_limits_stand_over_the_layer_beneath_it() {
        // 50 is also the default, so only the program can tell that it was stated.
        let mut spec = program("max_steps: 50");

        layer("max_steps = 9\ntimeout = '1m'").apply_beneath(&mut spec);

        assert_eq!(spec.limits.max_steps, 50);
        assert_eq!(spec.limits.timeout_ms, Some(60_000));
    }

    #[test]
    fn a_layer_over_a_program_replaces_its_limits() {
        let mut spec = program("max_steps: 7");

        layer("max_steps = 9").apply_to(&mut spec);

        assert_eq!(spec.limits.max_steps, 9);
    }

    #[test]
    fn a_layer_s_stages_follow_the_program_s() {
        let mut spec = program("max_steps: 7");
        let mut options = Options::default();
        options.gate.verify = vec!["make".to_owned()];

        options.apply_to(&mut spec);

        let stages = ["true", "make"].map(|command| Check::Command(command.to_owned()));
        assert_eq!(spec.gate, stages);
    }
}
