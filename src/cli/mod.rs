//! Flags, dispatch and exit status.

mod args;
mod options;
mod runs;
mod setup;
mod start;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use args::{Cli, Command, Hook, Place};
use clap::{CommandFactory, Parser};

use crate::app::App;
use crate::domain::{Context, Error, Reason, Result, text};
use crate::headless::eprint;
use crate::tui::{self, Opening};

const BAD_INPUT: u8 = 2;
const FAILED: u8 = 4;

/// The entry point of the `spinloop-tui` binary. It is not part of the library's API.
pub fn main() -> ExitCode {
    crate::host::log::init();
    let cli = Cli::parse();
    // To Claude Code, a hook's exit 2 means "do not stop", which a fault of ours must never say.
    let is_hook = matches!(cli.command, Some(Command::Hook(Hook::Stop)));
    ExitCode::from(dispatch(cli).unwrap_or_else(|error| {
        eprint(&format!("error: {error}\n"));
        match (is_hook, error.is_bad_input()) {
            (true, _) => 1,
            (false, true) => BAD_INPUT,
            (false, false) => FAILED,
        }
    }))
}

fn dispatch(cli: Cli) -> Result<u8> {
    let command = match cli.command {
        Some(Command::Check { files }) => return setup::check(&files),
        Some(Command::Completions { shell }) => return setup::completions(shell),
        Some(Command::Man) => return setup::man(),
        None if !has_terminal() => {
            eprint(&Cli::command().render_help().to_string());
            return Ok(BAD_INPUT);
        }
        command => command,
    };
    let mut app = App::load()?;
    app.config.theme = cli.theme.or(app.config.theme);
    tui::check_theme(&app)?;
    match command {
        Some(Command::Run(run)) => start::run(&app, *run, false),
        Some(Command::Switch(run)) => start::run(&app, *run, true),
        Some(Command::Demo { name, options }) => start::demo(&app, &name, *options),
        Some(Command::Improve(improve)) => start::improve(&app, *improve),
        Some(Command::Resume {
            again,
            approve,
            reject,
            place,
        }) => start::resume(&app, again, approve, reject, &place.folder()?),
        Some(Command::Fork { again, at, workdir }) => start::fork(&app, again, at, workdir),
        Some(Command::Replay {
            source,
            headless,
            json,
            place,
        }) => runs::replay(&app, &source, headless, json, &place.folder()?),
        Some(Command::Runs {
            json,
            browse,
            prune,
        }) => runs::list(&app, json, browse, prune),
        Some(Command::Export {
            source,
            format,
            place,
        }) => runs::export(&app, &source, format, &place.folder()?),
        Some(Command::Restore {
            run,
            at,
            unreverted,
            place,
        }) => runs::restore(&app, &run, at, unreverted, &place.folder()?),
        Some(Command::Compare {
            left,
            right,
            headless,
            place,
        }) => runs::compare(&app, [&left, &right], headless, &place.folder()?),
        Some(Command::Attach {
            run,
            headless,
            place,
        }) => runs::attach(&app, run.as_deref(), headless, &place.folder()?),
        Some(Command::Cancel { run, place }) => {
            runs::cancel(&app, run.as_deref(), &place.folder()?)
        }
        Some(Command::Models { json, utilities }) => setup::models(&app, json, utilities),
        Some(Command::Init { improve, place }) => setup::init(&place.folder()?, improve),
        Some(Command::Install {
            agent,
            user,
            uninstall,
            place,
            ..
        }) => setup::install(agent, user, uninstall, place.folder()?),
        Some(Command::Hook(Hook::Start(arm))) => setup::hook_start(&app, *arm),
        Some(Command::Hook(Hook::Stop)) => setup::hook_stop(&app),
        _ => start::on_screen(&app, Opening::Picker, None),
    }
}

impl Place {
    fn folder(&self) -> Result<PathBuf> {
        let folder = self.workdir.clone().unwrap_or_else(|| ".".into());
        folder.canonicalize().or_input(format_args!(
            "the workdir {} cannot be used",
            folder.display()
        ))
    }
}

fn has_terminal() -> bool {
    std::io::stdin().is_terminal()
        && std::io::stdout().is_terminal()
        && crate::host::var("TERM").is_none_or(|term| term != "dumb")
}

fn exit_status(reason: Option<Reason>) -> u8 {
    match reason {
        Some(Reason::GoalMet) => 0,
        Some(Reason::NeedsHuman) => 3,
        Some(Reason::Error) => FAILED,
        Some(Reason::Cancelled) => 130,
        _ => 1,
    }
}

/// Writes to standard output. A reader that stops early, like `head`, is no error.
fn write_out(write: impl FnOnce(&mut Out) -> Result<()>) -> Result<()> {
    let mut out = Out {
        inner: std::io::BufWriter::new(std::io::stdout()),
        closed: false,
    };
    let written =
        write(&mut out).and_then(|()| out.flush().or_failed("cannot write to standard output"));
    if out.closed { Ok(()) } else { written }
}

struct Out {
    inner: std::io::BufWriter<std::io::Stdout>,
    closed: bool,
}

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.inner
            .write(bytes)
            .inspect_err(|error| self.closed = error.kind() == std::io::ErrorKind::BrokenPipe)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.inner
            .flush()
            .inspect_err(|error| self.closed = error.kind() == std::io::ErrorKind::BrokenPipe)
    }
}

/// Prints text that may hold anything.
fn print(words: &str) -> Result<u8> {
    write_out(|out| writeln!(out, "{}", text::plain(words).trim_end()).map_err(Error::failed))
        .map(|()| 0)
}

fn print_json(value: &impl serde::Serialize) -> Result<u8> {
    write_out(|out| {
        serde_json::to_writer(&mut *out, value)
            .map_err(Error::failed)
            .and_then(|()| writeln!(out).map_err(Error::failed))
    })
    .map(|()| 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn surface(command: &clap::Command, path: &str, lines: &mut Vec<String>) {
        assert!(
            command
                .get_after_help()
                .is_some_and(|help| help.to_string().contains("Example")),
            "{path} has no example"
        );
        let flags: Vec<_> = command
            .get_arguments()
            .filter_map(|arg| Some(format!("--{}", arg.get_long()?)))
            .collect();
        lines.push(format!("{path}: {}", flags.join(" ")).trim().to_owned());
        command
            .get_subcommands()
            .for_each(|sub| surface(sub, &format!("{path} {}", sub.get_name()), lines));
    }

    /// A line of this snapshot may grow. Nothing may leave it.
    #[test]
    fn the_commands_and_flags_are_pinned_and_each_has_an_example() {
        Cli::command().debug_assert();
        let mut lines = Vec::new();
        surface(&Cli::command(), "spinloop-tui", &mut lines);
        insta::assert_snapshot!(lines.join("\n"));
    }
}
