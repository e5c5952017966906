//! The commands that check, list and set things up.

use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::args::{Arm, Cli};
use super::{BAD_INPUT, exit_status, print, print_json, write_out};
use crate::agent_cli::AgentCli;
use crate::app::{App, models, report};
use crate::domain::{Context, Error, Result, text};
use crate::engine::Setup;
use crate::headless::{self, eprint};
use crate::lang::Checked;
use crate::{gate, hook, host, improve};

pub fn check(files: &[PathBuf]) -> Result<u8> {
    let mut status = 0;
    for file in files {
        let checked = Checked::file(file)?;
        if !checked.diagnostics.is_empty() {
            eprint(&format!("{}\n\n", checked.report()));
        }
        status = status.max(if checked.spec.is_some() {
            print(&format!("{}: ok", file.display()))?
        } else {
            BAD_INPUT
        });
    }
    Ok(status)
}

pub fn completions(shell: clap_complete::Shell) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "spinloop-tui", &mut script);
    write_out(|out| out.write_all(&script).map_err(Error::failed)).map(|()| 0)
}

/// One page for all commands.
pub fn man() -> Result<u8> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let render = |out: &mut dyn Write| {
        clap_mangen::Man::new(cli.clone()).render(out)?;
        for command in cli
            .get_subcommands()
            .flat_map(|command| [command].into_iter().chain(command.get_subcommands()))
        {
            let (page, mut sections) = (clap_mangen::Man::new(command.clone()), Vec::new());
            page.render_synopsis_section(&mut sections)
                .and_then(|()| page.render_options_section(&mut sections))?;
            let name = command
                .get_bin_name()
                .unwrap_or(command.get_name())
                .to_uppercase();
            write!(
                out,
                ".SH \"{name}\"\n{}",
                String::from_utf8_lossy(&sections).replace(".SH ", ".SS ")
            )?;
        }
        std::io::Result::Ok(())
    };
    write_out(|out| render(out).map_err(Error::failed)).map(|()| 0)
}

pub fn models(app: &App, json: bool, utilities: bool) -> Result<u8> {
    if utilities {
        return print(&app.config.menu().table().join("\n"));
    }
    let (usable, others): (Vec<_>, Vec<_>) = host::block_on(async { Ok(models::all(app).await) })?
        .into_iter()
        .partition(|offer| offer.available);
    let width = usable
        .iter()
        .chain(&others)
        .map(|offer| offer.spec.len())
        .max()
        .unwrap_or(0);
    let line = |offer: &models::Offer| {
        format!(
            "{:<width$}  {}{}\n",
            offer.spec,
            offer.note,
            if offer.recommended {
                " (recommended)"
            } else {
                ""
            }
        )
    };
    let missing: String = others.iter().map(line).collect();
    if json {
        eprint(&missing);
        return print_json(&usable);
    }
    print(&format!(
        "{}\nNot available:\n{missing}",
        usable.iter().map(line).collect::<String>()
    ))
}

pub fn init(folder: &Path, for_improve: bool) -> Result<u8> {
    let create = |name: &str, text: &str, mode: u32| match std::fs::OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(folder.join(name))
    {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
            print(&format!("kept {name}, which exists"))
        }
        file => file
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .or_failed(format_args!("cannot write {name}"))
            .and_then(|()| print(&format!("wrote {name}"))),
    };
    if for_improve {
        return improve::STARTERS
            .iter()
            .try_fold(0, |_, (name, text)| create(name, text, 0o644));
    }
    let mut checks = gate::suggest(folder);
    if checks.is_empty() {
        eprint(
            "no known kind of project was found here, so verify.sh stays red until you put your checks in it\n",
        );
        checks = vec![
            "echo 'Put the commands that prove the work into verify.sh.'".into(),
            "exit 1".into(),
        ];
    }
    let head = "#!/bin/sh\n# The gate: exit 0 only when the work is done. Use it with --verify ./verify.sh\nset -e\ncd \"$(dirname \"$0\")\"\n";
    create(
        "verify.sh",
        &format!("{head}\n{}\n", checks.join("\n")),
        0o755,
    )
}

pub fn install(agent: &AgentCli, user: bool, uninstall: bool, project: PathBuf) -> Result<u8> {
    let base = if user {
        host::home().ok_or_else(|| Error::input("there is no home folder"))?
    } else {
        project
    };
    let mut lines = hook::install(agent, &base, uninstall)?;
    if lines.is_empty() {
        lines.push(format!(
            "nothing of ours is installed in {}",
            base.display()
        ));
    }
    if !uninstall && host::find_program("spinloop-tui").is_none() {
        lines.push(
            "note: these call `spinloop-tui`, which is not on PATH; `cargo install --locked --path .` puts it there"
                .into(),
        );
    }
    print(&lines.join("\n"))
}

pub fn hook_start(app: &App, arm: Arm) -> Result<u8> {
    let mut spec = arm.goal.spec(app)?;
    arm.gate.apply(&mut spec);
    arm.limits.apply(&mut spec)?;
    (spec.workdir, spec.notify) = (arm.place.folder()?, arm.notify.or(spec.notify));
    let state = host::block_on(hook::start(
        spec,
        Setup {
            observers: vec![headless::printer()],
            ..app.setup()
        },
    ))?;
    match &state.ending {
        Some(ending) => {
            print(&report::farewell(&state, false)).map(|_| exit_status(Some(ending.reason)))
        }
        None => print(&format!(
            "run {} is armed in {}; `spinloop-tui attach` watches it, and `cancel` ends it",
            state.id,
            state.spec.workdir.display()
        )),
    }
}

pub fn hook_stop(app: &App) -> Result<u8> {
    let mut input = Vec::new();
    std::io::stdin()
        .take(64 << 20)
        .read_to_end(&mut input)
        .or_failed("cannot read the hook's input")?;
    let input = text::decode(&input).or_failed("cannot read the hook's input")?;
    host::block_on(hook::stop(&input, app.setup()))?
        .as_ref()
        .map_or(Ok(0), print_json)
}
