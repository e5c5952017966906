//! The public builder. Everything here is supported in every later release, so there is little of it.

mod gate;

use std::fmt::Display;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use gate::{Gate, Stage, judge, shell};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::domain::{Error, Result, Spec, ToolDef};
use crate::engine::{Closures, Driver, LiveRun, Observer, Setup};
use crate::host::{self, Dirs};
use crate::lang::Checked;
use crate::state::Outcome;
use crate::store::Reader;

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

/// Shows a run that has started, and returns the id of the run that was on show at the end.
pub(crate) type Screen = fn(LiveRun, Dirs) -> Result<String>;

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

#[derive(Default)]
pub(crate) struct Parts {
    pub spec: Spec,
    pub closures: Closures,
    pub observer: Option<Observer>,
    pub screen: Option<Screen>,
    home: Option<PathBuf>,
    /// The first bad value, reported by `run` so that the calls can be chained.
    mistake: Option<Error>,
}

impl Loop {
    /// Starts a loop towards a goal, in the current folder, with at most 50 steps.
    pub fn new(goal: impl Into<String>) -> Self {
        Self {
            parts: Parts {
                spec: Spec {
                    goal: goal.into(),
                    ..Spec::default()
                },
                ..Parts::default()
            },
            stop: PhantomData,
        }
    }
}

impl Loop<Stoppable> {
    /// Reads and checks a `.loop` program. Use [`tool`](Self::tool) to supply the tools that it declares without a body.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            parts: Parts {
                spec: Checked::file(path.as_ref())?.into_spec()?,
                ..Parts::default()
            },
            stop: PhantomData,
        })
    }
}

impl<S> Loop<S> {
    fn with<T>(mut self, change: impl FnOnce(&mut Parts)) -> Loop<T> {
        change(&mut self.parts);
        Loop {
            parts: self.parts,
            stop: PhantomData,
        }
    }

    /// Names the model as `--model` does, such as `ollama:qwen3`. The default is `$SPINLOOP_MODEL`.
    pub fn model(self, model: impl Into<String>) -> Self {
        self.with(|parts| parts.spec.model = model.into())
    }

    /// Makes a function a tool. Its argument's type gives the schema, and its error goes to the model.
    pub fn tool<A, T, E>(
        self,
        name: &str,
        description: &str,
        mut function: impl FnMut(A) -> Result<T, E> + Send + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        T: Display,
        E: Display,
    {
        let settings = SchemaSettings::draft07()
            .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
        let mut parameters = settings
            .into_generator()
            .into_root_schema_for::<A>()
            .to_value();
        parameters
            .as_object_mut()
            .and_then(|schema| schema.shift_remove("title"));
        let call = move |arguments: Value| {
            let arguments = serde_path_to_error::deserialize(arguments)
                .map_err(|wrong| format!("a wrong argument at {wrong}"))?;
            function(arguments)
                .map(|output| output.to_string())
                .map_err(|error| error.to_string())
        };
        let plain_name = (1..=64).contains(&name.len())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        self.with(|parts| {
            if !plain_name || parameters["type"] != "object" {
                let help = "name it with ASCII letters, digits and `_`, and have it take a struct with named fields";
                parts.mistake.get_or_insert(Error::input(format!("`{name}` cannot be a tool")).help(help));
            }
            parts.spec.functions.retain(|earlier| earlier.name != name);
            parts.spec.functions.push(ToolDef {
                name: name.to_owned(),
                description: description.to_owned(),
                parameters,
            });
            parts.closures.tools.insert(name.to_owned(), Box::new(call));
        })
    }

    /// Withholds the file tools, for a loop that works only through its own.
    pub fn without_file_tools(self) -> Self {
        self.with(|parts| parts.spec.file_tools = false)
    }

    /// Offers the `shell` tool, whose commands then run unasked in the sandbox.
    pub fn autonomous(self) -> Self {
        self.with(|parts| parts.spec.autonomous = true)
    }

    /// Adds a stage to the gate: [`shell`], [`judge`], or a closure that returns `bool` or `Result<(), E>`.
    pub fn verify(self, gate: impl Gate) -> Loop<Stoppable> {
        self.with(|parts| gate.into_stage().add_to(parts))
    }

    /// Ends the loop after this many steps. 0 is unbounded, and needs a gate or a timeout.
    pub fn max_steps(self, steps: usize) -> Loop<Stoppable> {
        self.with(|parts| parts.spec.limits.max_steps = steps)
    }

    /// Ends the loop after this much time.
    pub fn timeout(self, time: Duration) -> Loop<Stoppable> {
        self.with(|parts| parts.spec.limits.timeout_ms = Some(time.as_millis().min(1 << 44) as u64))
    }

    /// Never spends more than this many dollars. It is no bound, because a free model never reaches it.
    pub fn budget(self, dollars: f64) -> Self {
        self.with(|parts| match dollars.try_into() {
            Ok(budget) => parts.spec.limits.budget = Some(budget),
            Err(why) => drop(parts.mistake.get_or_insert(Error::input(why))),
        })
    }

    /// Gives dollars per million tokens, for a model that the price table lacks.
    pub fn price(self, input: f64, output: f64) -> Self {
        self.with(|parts| match format!("{input},{output}").parse() {
            Ok(price) => parts.spec.price = Some(price),
            Err(why) => drop(parts.mistake.get_or_insert(Error::input(why))),
        })
    }

    /// Sets the folder that the loop works in and takes checkpoints of.
    pub fn workdir(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|parts| parts.spec.workdir = folder.into())
    }

    /// Keeps the journal and the checkpoints here, as `$SPINLOOP_HOME` does.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|parts| parts.home = Some(folder.into()))
    }

    /// Runs the loop on a thread of its own, so any executor can await it. Dropping the future cancels the loop.
    ///
    /// A loop that ran and was not done is still `Ok`: ask the [`Outcome`].
    pub async fn run(self) -> Result<Outcome>
    where
        S: CanStop,
    {
        host::log::init();
        let Parts {
            mut spec,
            closures,
            observer,
            screen,
            home,
            mistake,
        } = self.parts;
        mistake.map_or(Ok(()), Err)?;
        if spec.model.is_empty() {
            let none = || {
                Error::input("the loop has no model")
                    .help("call .model(\"ollama:NAME\"), or set SPINLOOP_MODEL")
            };
            spec.model = host::var("SPINLOOP_MODEL").ok_or_else(none)?;
        }
        let dirs = home.map_or_else(Dirs::find, Dirs::at)?;
        let setup = Setup {
            attendance: if screen.is_some() {
                crate::engine::Attendance::Attended
            } else {
                crate::engine::Attendance::Unattended
            },
            closures,
            observers: observer.into_iter().collect(),
            ..Setup::new(dirs.clone(), crate::model::Settings::from_env())
        };
        let running = LiveRun::spawn(
            async move || Driver::create(spec, None, setup).await,
            async |driver| driver.drive().await,
        )
        .await?;
        let Some(screen) = screen else {
            let state = running.finish().await?;
            return Reader::load(&dirs.journal(&state.id))?.outcome_as(&state);
        };
        let (closed, on_close) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let shown = screen(running, dirs.clone());
            let _ = closed.send(shown.and_then(|id| Reader::load(&dirs.journal(&id))?.outcome()));
        });
        on_close
            .await
            .map_err(|_| Error::failed("the screen stopped on a fault"))?
    }
}
