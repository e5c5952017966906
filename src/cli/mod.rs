//! The command line: flags in, text and an exit status out.
//!
//! Each command has a file in `commands`, with its flags and what it does. Results go to standard
//! output and everything else to standard error, so that a script can keep the two apart.

mod commands;
mod detach;
mod exit;
mod farewell;
mod goal;
mod launch;
mod output;
mod project;
mod race;
mod workdir;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::app::App;
use crate::domain::Result;
use crate::headless::eprint;
use crate::host;
use crate::tui::{self, Opening};
use commands::Command;
use exit::Exit;

const AFTER_HELP: &str = r#"Examples:
  spinloop-tui demo tour
  spinloop-tui run "Make the tests pass." -m ollama:qwen3 --verify "pytest -q"

Exit status: 0 done, 1 not done, 2 bad input, 3 needs you, 4 error, 130 cancelled."#;

/// A debugger for AI agent loops. With no command, it opens the picker.
#[derive(Parser)]
#[command(name = "spinloop-tui", version, max_term_width = 110, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// default, dark, light, colour-blind, or a file in the config's themes folder
    #[arg(long, global = true, value_name = "NAME", help_heading = "Output")]
    theme: Option<String>,
}

/// The entry point of the `spinloop-tui` binary. It is not part of the library's API.
pub fn main() -> ExitCode {
    host::log::init();
    let cli = Cli::parse();
    let is_stop_hook = cli.command.as_ref().is_some_and(Command::is_stop_hook);
    let load_app = || load_app(cli.theme);
    let executed = match cli.command {
        Some(command) => command.execute(load_app),
        None => open_picker(load_app),
    };
    let exit = executed.unwrap_or_else(|error| {
        output::print_error(&error);
        // To Claude Code, a hook's exit 2 means "do not stop", which our faults must never say.
        if is_stop_hook {
            Exit::NotDone
        } else {
            Exit::of_error(&error)
        }
    });
    exit.into()
}

fn load_app(theme: Option<String>) -> Result<App> {
    let mut app = App::load()?;
    if theme.is_some() {
        app.config.theme = theme;
    }
    // A wrong theme is refused before a run starts, and not once its screen fails to open.
    tui::check_theme(&app)?;
    Ok(app)
}

fn open_picker(load_app: impl FnOnce() -> Result<App>) -> Result<Exit> {
    if !output::has_terminal() {
        eprint(&Cli::command().render_help().to_string());
        return Ok(Exit::BadInput);
    }
    let can_ask = true;
    let app = project::TrustFlag::default().enter_project(&load_app()?, None, can_ask)?;
    launch::show(&app, Opening::Picker)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every command, the program itself included, by the words that call it.
    fn every_command() -> Vec<(String, clap::Command)> {
        fn add(path: String, command: &clap::Command, all: &mut Vec<(String, clap::Command)>) {
            all.push((path.clone(), command.clone()));
            for below in command.get_subcommands() {
                add(format!("{path} {}", below.get_name()), below, all);
            }
        }
        let mut all = Vec::new();
        add("spinloop-tui".to_owned(), &Cli::command(), &mut all);
        all
    }

    #[test]
    fn the_flags_do_not_contradict_each_other() {
        Cli::command().debug_assert();
    }

    #[test]
    fn each_command_s_help_has_an_example() {
        for (path, command) in every_command() {
            let help = command.get_after_help().map(ToString::to_string);

            assert!(help.is_some_and(|help| help.contains("Example")), "{path}");
        }
    }

    /// A line of this snapshot may grow. Nothing may leave it.
    #[test]
    fn the_commands_and_flags_are_pinned() {
        let mut lines = Vec::new();
        for (path, command) in every_command() {
            let mut line = format!("{path}:");
            for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
                line += &format!(" --{flag}");
            }
            lines.push(line);
        }

        insta::assert_snapshot!(lines.join("\n"));
    }
}
