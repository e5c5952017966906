//! `completions` and `man`: both are generated from the flags, so they cannot fall behind them.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::Cli;
use crate::cli::exit::Exit;
use crate::cli::output::write_out;
use crate::domain::{Error, Result};

pub const COMPLETIONS_EXAMPLE: &str =
    "completions bash > ~/.local/share/bash-completion/completions/spinloop-tui";

pub fn print_completions(shell: Shell) -> Result<Exit> {
    // The generator panics when it cannot write, so it never gets the pipe itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "spinloop-tui", &mut script);
    write_out(|out| out.write_all(&script).map_err(Error::failed))?;
    Ok(Exit::Done)
}

/// One page for all commands, so that there is only one file to install.
pub fn print_man_page() -> Result<Exit> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    write_out(|out| write_page(&program, out).map_err(Error::failed))?;
    Ok(Exit::Done)
}

fn write_page(program: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    Man::new(program.clone()).render(out)?;
    write_commands_below(program, out)
}

fn write_commands_below(parent: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    for command in parent.get_subcommands() {
        let page = Man::new(command.clone());
        let mut sections = Vec::new();
        page.render_synopsis_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        // The sections of a command's own page become subsections of this one.
        let subsections = String::from_utf8_lossy(&sections).replace(".SH ", ".SS ");
        let name = command.get_bin_name().unwrap_or(command.get_name());
        write!(out, ".SH \"{}\"\n{subsections}", name.to_uppercase())?;
        write_commands_below(command, out)?;
    }
    Ok(())
}
