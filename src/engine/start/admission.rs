//! Checks everything about a run that can be checked without running it, and then builds its parts.

use super::servers;
use crate::domain::{
    Billing, Error, Event, ModelInfo, ModelKind, ModelSpec, PROJECT_FILE, Purpose, Result, Spec,
    Style, text,
};
use crate::engine::actor::Actors;
use crate::engine::budget::Account;
use crate::engine::checkpoints::Checkpoints;
use crate::engine::control::{Control, Pace};
use crate::engine::recorder::Recorder;
use crate::engine::workbench::Workbench;
use crate::engine::{Breakpoint, Driver, Setup};
use crate::gate::{self, Protection, Reports};
use crate::host::{self, Dirs, Launcher, Secrets, container};
use crate::state::RunState;
use crate::store::{Inbox, Journal, WorkdirLock};
use crate::tools::{self, Modules, Servers, Toolbox};
use crate::workspace::Workspace;

/// More keys than a `devcontainer.json` usually has.
const IGNORED_KEYS_NAMED: usize = 20;

/// A run that has passed every check, with what was opened along the way.
pub struct Admitted {
    /// The model that takes the next step.
    pub model: ModelInfo,
    actors: Actors,
    toolbox: Toolbox,
    launcher: Launcher,
    modules: Modules,
    servers: Servers,
    pub remarks: Vec<String>,
    setup: Setup,
}

/// What every process says once it has taken a run up.
pub struct OpeningEvents {
    breakpoints: Vec<String>,
    remarks: Vec<String>,
}

impl Admitted {
    /// `name` is the model that takes the next step.
    pub async fn check(
        spec: &Spec,
        name: &str,
        mut setup: Setup,
        launcher: Launcher,
    ) -> Result<Self> {
        spec.validate()?;
        Protection::new(spec)?;
        check_gate_holds_no_secret(spec)?;
        Reports::check_globs(&spec.reports)?;
        Breakpoint::check_all(&setup.breakpoints, spec)?;
        let toolbox = Toolbox::open(spec, std::mem::take(&mut setup.closures.tools))?;
        let modules = Modules::load(spec, &setup.dirs, &setup.quickjs)?;
        launcher.check()?;
        let actor = if spec.is_watched() {
            ModelKind::Outside
        } else {
            ModelSpec::from(name).kind()
        };
        let sandbox_remark = host::opening_note(&launcher, spec, actor)?;

        let mut actors = Actors::new(setup.models.clone());
        let model = actors.info(name, Purpose::Act, spec, &launcher).await?;
        check_can_do_the_work(&model, spec)?;
        // Nor may a next model that cannot be used come to light only when it is needed.
        let mut price_remark = None;
        for next in &spec.next_models {
            if ModelSpec::from(next.as_str()).kind() == ModelKind::Outside {
                return Err(Error::input("a hooked agent cannot take a run over"));
            }
            let next = actors.info(next, Purpose::Act, spec, &launcher).await?;
            check_can_do_the_work(&next, spec)?;
            if spec.price.map(Billing::Priced) == Some(next.billing) {
                let name = &next.spec;
                price_remark = Some(format!(
                    "--price is taken for {name} too; [prices] gives it its own"
                ));
            }
        }
        // A judge that cannot be reached must not come to light only when the work is done.
        for (name, purpose) in other_models(spec, name) {
            if ModelSpec::from(name).kind() == ModelKind::Outside {
                return Err(Error::input("a hooked agent cannot judge its own work")
                    .help("name a judge with --judge-model"));
            }
            actors.info(name, purpose, spec, &launcher).await?;
        }
        let remarks = [
            sandbox_remark,
            devcontainer_remark(spec),
            style_remark(spec, &model),
            scripts_remark(spec, &model),
            unused_remark(&model),
            price_remark,
            withheld_remark(spec, &setup.dirs),
        ];
        Ok(Self {
            model,
            actors,
            toolbox,
            launcher,
            modules,
            servers: Servers::default(),
            remarks: remarks.into_iter().flatten().collect(),
            setup,
        })
    }

    /// For a fork that has got a folder of its own since it was checked.
    pub async fn move_to(&mut self, spec: &Spec) -> Result<()> {
        self.launcher = Launcher::new(spec, &self.setup.dirs);
        self.launcher.start()?;
        // Only a container that is open can say whether it has the agent.
        if self.model.is_agent() {
            let name = self.model.spec.as_str();
            self.actors.reopen(name, spec, &self.launcher).await?;
        }
        Ok(())
    }

    pub fn take_servers(&mut self, mut servers: Servers) {
        self.remarks.append(&mut servers.remarks);
        self.servers = servers;
    }

    /// For a run that goes on, once its files are in place.
    pub async fn start_servers_again(&mut self, spec: &Spec, so_far: &RunState) -> Result<()> {
        self.take_servers(servers::start_again(spec, so_far, &self.setup.dirs).await?);
        Ok(())
    }

    pub fn assemble(
        self,
        spec: &Spec,
        journal: Journal,
        mut workspace: Workspace,
        lock: WorkdirLock,
    ) -> Result<(Workbench, OpeningEvents)> {
        workspace.withhold(gate::off_limits(spec));
        let setup = self.setup;
        let inbox = Inbox::open(&setup.dirs, &journal.state().id)?;
        let pace = if setup.paused { Pace::Pause } else { Pace::Run };
        let bench = Workbench {
            account: Account::new(setup.dirs.clone()),
            recorder: Recorder::new(journal, setup.observers),
            control: Control::new(inbox, setup.attendance, pace),
            checkpoints: Checkpoints::new(workspace, Protection::new(spec)?, lock),
            launcher: self.launcher,
            toolbox: self.toolbox,
            modules: self.modules,
            servers: self.servers,
            actors: self.actors,
            gate_closures: setup.closures.gates,
            notifications: Default::default(),
        };
        let opening = OpeningEvents {
            breakpoints: setup.breakpoints,
            remarks: self.remarks,
        };
        Ok((bench, opening))
    }
}

impl OpeningEvents {
    /// After this the run is ready to be driven.
    pub fn record(self, mut bench: Workbench) -> Result<Driver> {
        let breakpoints = self.breakpoints;
        // A person keeps the breakpoints that they set before. With nobody there to continue from
        // one, they are cleared.
        let keeps_stored = breakpoints.is_empty() && bench.control.attendance.is_attended();
        if !keeps_stored && breakpoints != bench.state().breakpoints {
            bench.record(Event::BreakpointsSet { breakpoints })?;
        }
        for remark in self.remarks {
            bench.recorder.remark(remark)?;
        }
        Ok(Driver { bench })
    }
}

/// The gate is run as the journal has it, which is without secrets.
fn check_gate_holds_no_secret(spec: &Spec) -> Result<()> {
    let secrets = Secrets::from_env();
    if spec
        .commands()
        .chain(spec.held_out.as_deref())
        .all(|it| secrets.scrub(it) == *it)
    {
        return Ok(());
    }
    let refusal = Error::input("a --verify command holds the value of a secret variable");
    Err(refusal.help("write the variable's name in single quotes, as in '$MY_TOKEN'"))
}

fn devcontainer_remark(spec: &Spec) -> Option<String> {
    let ignored = &spec.sandbox.container.as_ref()?.ignored_keys;
    if ignored.is_empty() {
        return None;
    }
    let keys = text::some_of(ignored, IGNORED_KEYS_NAMED);
    Some(format!(
        "devcontainer.json gives only its image; ignored: {keys}"
    ))
}

fn withheld_remark(spec: &Spec, dirs: &Dirs) -> Option<String> {
    spec.held_out.as_ref()?;
    let lent = container::held_out_files_outside(spec, dirs);
    if !lent.is_empty() {
        let paths = Vec::from_iter(lent.iter().map(|it| it.to_string_lossy())).join(", ");
        return Some(format!(
            "held out, and mounted where commands can read it: {paths}"
        ));
    }
    if spec.withheld.iter().all(|path| path == PROJECT_FILE) {
        let remark =
            "the held-out command names no file of its own, so the model can read its tests";
        return Some(remark.to_owned());
    }
    let paths = spec.withheld.join(", ");
    let servers = if spec.mcp_servers.is_empty() {
        ""
    } else {
        " or MCP servers"
    };
    Some(format!(
        "held out, and hidden from the file tools but not from commands{servers}: {paths}"
    ))
}

/// Calls are the usual style, so it says only that blocks are used, or cannot be.
fn style_remark(spec: &Spec, model: &ModelInfo) -> Option<String> {
    let remark = match (spec.style, model.style) {
        (Some(_), _) if model.is_agent() => "--style is not used: an agent edits in its own way",
        (Some(Style::Blocks), Style::Calls) => {
            "--style blocks is not used: this loop has tools that the model must call"
        }
        (Some(_), Style::Blocks) => "the model answers in code blocks",
        (None, Style::Blocks) => {
            "this model does best with code blocks, so it answers in those; \
             --style calls gives it tools"
        }
        (_, Style::Calls) => return None,
    };
    Some(remark.to_owned())
}

fn scripts_remark(spec: &Spec, model: &ModelInfo) -> Option<String> {
    let why = if !spec.scripts {
        return None;
    } else if model.is_agent() {
        "an agent brings its own tools"
    } else if model.style == Style::Blocks {
        "a model that answers in code blocks calls no tool; --style calls gives it tools"
    } else if spec.program.is_some() && !tools::offers_javascript(spec) {
        "a program has the tools that it declares; add `tool run_javascript(code: string)`"
    } else {
        return None;
    };
    Some(format!("--scripts is not used: {why}"))
}

fn unused_remark(model: &ModelInfo) -> Option<String> {
    let flags = model.unused_flags.join(" or ");
    (!flags.is_empty()).then(|| format!("{} has no setting for {flags}", model.spec))
}

fn check_can_do_the_work(model: &ModelInfo, spec: &Spec) -> Result<()> {
    if !model.is_agent() || !needs_our_tools(spec) {
        return Ok(());
    }
    let name = &model.spec;
    let cause = format!(
        "{name} brings its own tools, so it cannot call this loop's tools or set its state"
    );
    Err(Error::input(cause)
        .help("use a model, such as ollama:NAME, or end the loop on `verify` commands"))
}

/// An `until` that calls no tool reads only the state, which is set through a tool of ours.
fn needs_our_tools(spec: &Spec) -> bool {
    let until_reads_only_state = spec
        .until()
        .is_some_and(|until| until.tools().next().is_none());
    !spec.functions.is_empty() || until_reads_only_state
}

/// The models that the run will need later. `first` judges too, unless another is named.
fn other_models<'a>(spec: &'a Spec, first: &'a str) -> Vec<(&'a str, Purpose)> {
    let mut models = Vec::new();
    if let Some(cycles) = &spec.cycles {
        for name in &cycles.models {
            models.push((name.as_str(), Purpose::Act));
        }
    }
    if let Some(judge) = &spec.judge {
        models.push((judge.model.as_deref().unwrap_or(first), Purpose::Judge));
    }
    models
}
