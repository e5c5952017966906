//! The public builder. All of it stays supported in every later release, so there is little of it.
//!
//! No method fails, so that the calls can be chained: a bad value is kept until `run` reports it.

mod gate;
mod parts;
mod tool;

use std::fmt::Display;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use gate::{Gate, Stage, judge, shell};
use parts::Parts;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::domain::{Error, InstructionSource, Result, Spec, StopAt, units};
use crate::lang::Checked;
use crate::options::Millis;
use crate::state::Outcome;

/// Over 500 years. A longer timeout is cut to this, so that adding to it cannot overflow.
const MAX_TIMEOUT: Duration = Duration::from_millis(1 << 44);

/// Marks a [`Loop`] that has neither a gate nor a bound yet, and so cannot be run.
pub enum Endless {}

/// Marks a [`Loop`] that has a gate or a bound.
pub enum Stoppable {}

/// Implemented only by [`Stoppable`].
#[diagnostic::on_unimplemented(
    message = "this loop could never stop",
    label = "it has neither a gate nor a bound",
    note = "call `.verify(..)`, `.max_steps(..)` or `.timeout(..)` before `.run()`"
)]
pub trait CanStop {}
impl CanStop for Stoppable {}

/// A goal, a model, tools and a gate, ready to [run](Self::run).
///
/// The model has the file tools, confined to the workdir, and whatever [`tool`](Self::tool) adds.
/// A loop with neither a gate nor a bound does not compile:
///
/// ```compile_fail,E0277
/// let _ = spinloop::Loop::new("Tidy up.").model("ollama:qwen3").run();
/// ```
#[must_use = "a loop does nothing until it is run"]
pub struct Loop<S = Endless> {
    pub(crate) parts: Parts,
    stop: PhantomData<S>,
}

impl Loop {
    /// Starts a loop towards a goal, in the current folder, with at most 50 steps.
    pub fn new(goal: impl Into<String>) -> Self {
        Self::of(Parts::new(Spec {
            goal: goal.into(),
            ..Spec::default()
        }))
    }
}

impl Loop<Stoppable> {
    /// Reads and checks a `.loop` program. Use [`tool`](Self::tool) to supply the tools that it
    /// declares without a body.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let spec = Checked::file(path.as_ref())?.into_spec()?;
        Ok(Self::of(Parts::new(spec)))
    }
}

impl<S> Loop<S> {
    fn of(parts: Parts) -> Self {
        Self {
            parts,
            stop: PhantomData,
        }
    }

    /// Names the model as `--model` does, such as `ollama:qwen3`. The default is `$SPINLOOP_MODEL`.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.parts.options.model.model = Some(model.into());
        self
    }

    /// Makes a function a tool. Its argument's type gives the schema, and its error goes to the
    /// model.
    pub fn tool<A, T, E>(
        mut self,
        name: &str,
        description: &str,
        function: impl FnMut(A) -> Result<T, E> + Send + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        T: Display,
        E: Display,
    {
        match tool::definition::<A>(name, description) {
            Ok(definition) => self.parts.add_tool(definition, tool::on_json(function)),
            Err(mistake) => self.parts.refuse(mistake),
        }
        self
    }

    /// Withholds the file tools, for a loop that works only through its own.
    pub fn without_file_tools(mut self) -> Self {
        self.parts.spec.file_tools = false;
        self
    }

    /// Sends the model no `AGENTS.md` or `CLAUDE.md`.
    pub fn without_instructions(mut self) -> Self {
        self.parts.spec.instructions = InstructionSource::None;
        self
    }

    /// Offers the `shell` tool, whose commands then run unasked in the sandbox.
    pub fn autonomous(mut self) -> Self {
        self.parts.options.place.autonomous = true;
        self
    }

    /// Runs every command of the loop, and the gate's, in a container of this image, as
    /// `--container` does. Closures still run in your program.
    pub fn container(mut self, image: impl Into<String>) -> Self {
        self.parts.options.place.container = Some(image.into());
        self
    }

    /// Offers the `run_javascript` tool, whose code runs unasked in WebAssembly. It needs
    /// `quickjs.wasm` in the [data folder](Self::home), which `spinloop-tui build-quickjs` builds.
    pub fn scripts(mut self) -> Self {
        self.parts.options.scripts.scripts = true;
        self
    }

    /// Starts the MCP servers that this JSON file lists, as `--mcp` does. The model is offered
    /// the tools that [`allow_tool`](Self::allow_tool) names, or all of them in an
    /// [`autonomous`](Self::autonomous) loop.
    pub fn mcp(mut self, file: impl Into<PathBuf>) -> Self {
        self.parts.options.mcp.mcp.push(file.into());
        self
    }

    /// Lets the model call the MCP tools that this glob matches, such as `mcp__git__*`.
    pub fn allow_tool(mut self, glob: impl Into<String>) -> Self {
        self.parts.options.mcp.allow_tool.push(glob.into());
        self
    }

    /// Ends the loop as soon as the gate is green. By default the model is told, and goes on until
    /// it stops.
    pub fn stop_at_green(mut self) -> Self {
        self.parts.spec.stop_at = StopAt::Green;
        self
    }

    /// Adds a stage to the gate: [`shell`], [`judge`], or a closure that returns `bool` or
    /// `Result<(), E>`.
    pub fn verify(mut self, gate: impl Gate) -> Loop<Stoppable> {
        gate.into_stage().add_to(&mut self.parts);
        Loop::of(self.parts)
    }

    /// Ends the loop after this many steps. 0 is unbounded, and needs a gate or a timeout.
    pub fn max_steps(mut self, steps: usize) -> Loop<Stoppable> {
        self.parts.options.limits.max_steps = Some(steps);
        Loop::of(self.parts)
    }

    /// Ends the loop after this much time.
    pub fn timeout(mut self, time: Duration) -> Loop<Stoppable> {
        let timeout_ms = units::millis(time.min(MAX_TIMEOUT));
        self.parts.options.limits.timeout = Some(Millis(timeout_ms));
        Loop::of(self.parts)
    }

    /// Never spends more than this many dollars. It is no bound, because a free model never
    /// reaches it.
    pub fn budget(mut self, dollars: f64) -> Self {
        match dollars.try_into() {
            Ok(budget) => self.parts.options.limits.budget = Some(budget),
            Err(why) => self.parts.refuse(Error::input(why)),
        }
        self
    }

    /// Gives dollars per million tokens, for a model that the price table lacks.
    pub fn price(mut self, input: f64, output: f64) -> Self {
        // This is how `--price` is written, so the two are checked and refused alike.
        match format!("{input},{output}").parse() {
            Ok(price) => self.parts.options.model.price = Some(price),
            Err(why) => self.parts.refuse(Error::input(why)),
        }
        self
    }

    /// Sets the folder that the loop works in and takes checkpoints of.
    pub fn workdir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.parts.options.place.workdir = Some(folder.into());
        self
    }

    /// Keeps the journal and the checkpoints here, as `$SPINLOOP_HOME` does.
    pub fn home(mut self, folder: impl Into<PathBuf>) -> Self {
        self.parts.home = Some(folder.into());
        self
    }

    /// Runs the loop on a thread of its own, so any executor can await it. Dropping the future
    /// cancels the loop.
    ///
    /// A loop that ran and was not done is still `Ok`: ask the [`Outcome`].
    pub async fn run(self) -> Result<Outcome>
    where
        S: CanStop,
    {
        self.parts.run().await
    }
}
