//! The commands that run a loop.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::args::{Again, Goal, Improve, Run};
use super::options::{Display, RunOptions};
use super::{exit_status, has_terminal, print, print_json};
use crate::app::{App, Launch, Plan, demos, models, report};
use crate::domain::{Answer, Context, Cycles, Directive, Error, Reason, Result, Spec};
use crate::engine::{Amendments, Handle};
use crate::headless::{self, eprint};
use crate::improve::Role;
use crate::lang::Checked;
use crate::state::RunState;
use crate::store::{self, Reader};
use crate::tui::{self, Opening};
use crate::{host, improve, trace};

impl Goal {
    pub fn spec(self, app: &App) -> Result<Spec> {
        let goal = match self.goal_file {
            Some(file) => return Ok(app.spec(host::fs::read_text(&file, "the goal", 4)?.trim())),
            None => self.goal.unwrap_or_default(),
        };
        if !goal.ends_with(".loop")
            || goal.contains(char::is_whitespace) && !Path::new(&goal).exists()
        {
            return Ok(app.spec(&goal));
        }
        let checked = Checked::file(Path::new(&goal))?;
        if checked.spec.is_some() && !checked.diagnostics.is_empty() {
            eprint(&format!("{}\n\n", checked.report()));
        }
        let mut spec = checked.into_spec()?;
        app.config.apply(&mut spec);
        Ok(spec)
    }
}

pub fn run(app: &App, run: Run, switch: bool) -> Result<u8> {
    let names_model =
        run.provider.is_some() || run.utility.is_some() || run.options.model.model.is_some();
    let mut spec = Spec {
        session: run.session_id,
        ..run.goal.spec(app)?
    };
    let (display, worktree) = run.options.apply(&mut spec)?;
    if spec.program.is_none() && (switch || spec.session.is_some()) {
        return Err(Error::input("only a .loop program has sessions")
            .help("to go on with a goal, use `spinloop-tui resume`"));
    }
    if switch && (spec.session.is_none() || !names_model) {
        return Err(Error::input("switch needs a session and a model")
            .help("give --session-id ID, and --provider NAME or --model SPEC"));
    }
    if let Some(provider) = run.provider {
        spec.model = models::default_of(app, &provider)?;
    }
    if let Some(utility) = run.utility {
        spec.model = improve::model_spec(&app.config.menu().get(&utility)?.model);
        unless_unreachable(&mut spec.model, "--model", &display)?;
    } else if spec.model.is_empty() {
        spec.model = app.default_model().unwrap_or_default();
    }
    launch(
        app,
        Plan::New {
            spec: Box::new(spec),
            worktree,
            afresh: switch,
        }
        .into(),
        display,
    )
}

/// On a screen, a model that cannot be reached is left for the picker to fill.
fn unless_unreachable(model: &mut String, flag: &str, display: &Display) -> Result<()> {
    match improve::check_reachable(model, flag) {
        Err(_) if display.wants_screen() => model.clear(),
        checked => checked?,
    }
    Ok(())
}

pub fn demo(app: &App, name: &str, options: RunOptions) -> Result<u8> {
    if options.place.workdir.is_some() || options.place.worktree {
        return Err(Error::input("a demo works in a scratch folder of its own")
            .help("drop --workdir and --worktree"));
    }
    let model = options
        .model
        .model
        .clone()
        .or_else(|| app.default_model().filter(|_| name != "tour"));
    let mut demo = demos::prepare(app, name, model, &mut |progress| {
        eprint(&format!("  setting up   {progress}\n"))
    })?;
    let Plan::New { spec, .. } = &mut demo.plan else {
        return Err(Error::failed("a demo is always a new run"));
    };
    let (display, _) = options.apply(spec)?;
    launch(app, demo, display)
}

pub fn improve(app: &App, args: Improve) -> Result<u8> {
    let mut spec = app.spec("");
    let (display, worktree) = args.options.apply(&mut spec)?;
    if args.restore_best {
        return print(&format!(
            "prompt.md is now the version of cycle {}",
            improve::restore_best(&spec.workdir)?
        ));
    }
    let (menu, mut named) = (
        app.config.menu(),
        [args.runner_model, args.watcher_model, args.rewriter_model],
    );
    for name in args.utility.iter().rev() {
        let utility = menu.get(name)?;
        named[utility.role as usize].get_or_insert_with(|| utility.model.clone());
    }
    let shared = Some(spec.model.clone())
        .filter(|model| !model.is_empty())
        .or_else(|| app.default_model());
    let models = Role::ALL.map(|role| {
        improve::model_spec(
            named[role as usize]
                .as_deref()
                .or(shared.as_deref())
                .unwrap_or(menu.first(role)),
        )
    });
    let cycles = Cycles {
        max_cycles: args.max_cycles,
        no_progress_stop: args.no_progress_stop,
        every_ms: args.every.unwrap_or(0),
        models,
    };
    improve::prepare(&mut spec, cycles)?;
    for (role, model) in Role::ALL
        .iter()
        .zip(spec.cycles.iter_mut().flat_map(|cycles| &mut cycles.models))
    {
        unless_unreachable(model, &format!("--{}-model", role.name()), &display)?;
    }
    launch(
        app,
        Plan::New {
            spec: Box::new(spec),
            worktree,
            afresh: false,
        }
        .into(),
        display,
    )
}

impl Again {
    fn split(self) -> (Amendments, Display) {
        let (model, price) = (self.model.model, self.model.price);
        (
            Amendments {
                model,
                price,
                message: self.message,
                limits: self.limits.conditions(),
                review: None,
            },
            self.display,
        )
    }
}

pub fn resume(
    app: &App,
    again: Again,
    approve: bool,
    reject: Option<String>,
    workdir: &Path,
) -> Result<u8> {
    let id = store::resolve(&app.dirs, &again.run, workdir)?;
    let (mut amendments, display) = again.split();
    amendments.review = reject.map(Answer::No).or(approve.then_some(Answer::Yes));
    let is_done = store::Summary::load(&app.dirs, &id).is_some_and(|run| run.done);
    if is_done && amendments.message.is_none() && amendments.review.is_none() {
        eprint(&format!(
            "run {id} is done already; --message gives it more to do\n"
        ));
        return conclude(
            app,
            Reader::load(&app.dirs.journal(&id))?.state(),
            display.json,
            display.trace.as_deref(),
        );
    }
    launch(app, Plan::Resume { id, amendments }.into(), display)
}

pub fn fork(app: &App, again: Again, step: usize, workdir: Option<PathBuf>) -> Result<u8> {
    let id = store::resolve(
        &app.dirs,
        &again.run,
        &super::args::Place { workdir: None }.folder()?,
    )?;
    let (amendments, display) = again.split();
    launch(
        app,
        Plan::Fork {
            id,
            step,
            workdir,
            rewind: false,
            amendments,
        }
        .into(),
        display,
    )
}

impl Display {
    fn wants_screen(&self) -> bool {
        !self.headless && !self.json && has_terminal()
    }
}

fn launch(app: &App, launch: Launch, display: Display) -> Result<u8> {
    let has_screen = display.wants_screen();
    let mut launch = Launch {
        paused: display.paused,
        breakpoints: display.breakpoints,
        ..launch
    };
    if let Some(file) = &display.trace {
        let folder = file
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        if !folder.is_dir() || file.is_dir() {
            return Err(
                Error::input(format!("--trace {} cannot be written", file.display()))
                    .help("name a file in a folder that exists"),
            );
        }
    }
    match (launch.lacks_model(), has_screen) {
        (true, true) => on_screen(app, Opening::ChooseModel(Box::new(launch)), display.trace.as_deref()),
        (true, false) => Err(Error::input("no model is named").help(
            "give --model SPEC, set SPINLOOP_MODEL, or put `model` in config.toml; `spinloop-tui models` lists them",
        )),
        (false, true) => on_screen(app, Opening::Run(Box::new(app.attend(launch)?)), display.trace.as_deref()),
        (false, false) => conclude(app, &without_screen(app, launch)?, display.json, display.trace.as_deref()),
    }
}

fn without_screen(app: &App, launch: Launch) -> Result<RunState> {
    let handle = Arc::new(OnceLock::<Handle>::new());
    let signalled = handle.clone();
    let cancel = move || {
        signalled.get().map_or_else(
            || std::process::exit(130),
            |handle| handle.send(Directive::Cancel),
        )
    };
    host::on_termination(cancel).or_failed("cannot listen for signals")?;
    let running = app.start(launch, Some(headless::printer()))?;
    handle.get_or_init(|| running.handle.clone());
    host::block_on(running.finish())
}

pub fn on_screen(app: &App, opening: Opening, trace: Option<&Path>) -> Result<u8> {
    match tui::show(app, opening, true)? {
        // The terminal may be gone, and the run's outcome matters more than that.
        Some(state) => Ok(conclude(app, &state, false, trace).unwrap_or_else(|error| {
            eprint(&format!("error: {error}\n"));
            exit_status(state.ending.map(|ending| ending.reason))
        })),
        None => Ok(0),
    }
}

fn conclude(app: &App, state: &RunState, json: bool, trace: Option<&Path>) -> Result<u8> {
    let reader = (json || trace.is_some())
        .then(|| Reader::load(&app.dirs.journal(&state.id)))
        .transpose()?;
    let (farewell, reason) = (
        report::farewell(state, true),
        state.ending.as_ref().map(|ending| ending.reason),
    );
    match reader.as_ref().filter(|_| json) {
        Some(reader) => print_json(&reader.outcome_as(state)?).map(|_| eprint(&farewell))?,
        None if reason == Some(Reason::Error) => eprint(&farewell),
        None => print(&farewell).map(drop)?,
    }
    reader
        .zip(trace)
        .map_or(Ok(()), |(reader, file)| trace::save(&reader, file))?;
    Ok(exit_status(reason))
}
