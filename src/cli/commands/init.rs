//! `init`: writes the files that a first run needs. It never overwrites one.

use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::app::{App, ProjectFile};
use crate::cli::exit::Exit;
use crate::cli::output::print;
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Context, PROJECT_FILE, Result};
use crate::headless::eprint;
use crate::{gate, improve};

const TEXT_MODE: u32 = 0o644;
const SCRIPT_MODE: u32 = 0o755;

const SCRIPT_HEAD: &str = r#"#!/bin/sh
# The gate: exit 0 only when the work is done. Use it with --verify ./verify.sh
set -e
cd "$(dirname "$0")"
"#;

/// A script without checks would be green, and so call any work done.
const ALWAYS_RED: &str = "echo 'Put the commands that prove the work into verify.sh.'\nexit 1";

const PROJECT_TEMPLATE: &str = r#"# What every run of spinloop-tui in this project starts from.
# After a change, each person accepts it again with `spinloop-tui trust`.

# The gate. A run is done only when each of these exits with 0.
{verify}

# protect = ["fixtures/**"]
# allow_failing = ["test_needs_the_network"]
# budget = 2.00
"#;

#[derive(clap::Args)]
pub struct InitFlags {
    /// Write prompt.md, watcher.md and rewriter.md instead
    #[arg(long)]
    improve: bool,

    /// Write spinloop.toml instead, for what a team shares, and trust it
    #[arg(long, conflicts_with = "improve")]
    project: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl InitFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let folder = self.workdir.folder()?;
        if self.project {
            create_project_file(app, &folder)?;
        } else if self.improve {
            for (name, text) in improve::STARTERS {
                create(&folder, name, text, TEXT_MODE)?;
            }
        } else {
            create(&folder, "verify.sh", &verify_script(&folder), SCRIPT_MODE)?;
        }
        Ok(Exit::Done)
    }
}

/// A file that exists is someone else's, and is not trusted unread.
fn create_project_file(app: &App, folder: &Path) -> Result<()> {
    let existed = folder.join(PROJECT_FILE).exists();
    let checks = gate::suggest(folder);
    let verify = if checks.is_empty() {
        "# verify = [\"make test\"]".to_owned()
    } else {
        format!("verify = {}", toml::Value::from(checks))
    };
    create(
        folder,
        PROJECT_FILE,
        &PROJECT_TEMPLATE.replace("{verify}", &verify),
        TEXT_MODE,
    )?;
    match ProjectFile::find(Some(folder))? {
        Some(project) if !existed => project.accept(&app.dirs),
        _ => Ok(()),
    }
}

fn verify_script(folder: &Path) -> String {
    let checks = gate::suggest(folder);
    if checks.is_empty() {
        eprint(
            "no known kind of project was found here, \
             so verify.sh stays red until you put your checks in it\n",
        );
        return format!("{SCRIPT_HEAD}\n{ALWAYS_RED}\n");
    }
    format!("{SCRIPT_HEAD}\n{}\n", checks.join("\n"))
}

/// Writes a file unless it exists, and says which it was.
fn create(folder: &Path, name: &str, text: &str, mode: u32) -> Result<()> {
    let written = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(folder.join(name))
        .and_then(|mut file| file.write_all(text.as_bytes()));
    if let Err(error) = &written
        && error.kind() == ErrorKind::AlreadyExists
    {
        return print(&format!("kept {name}, which exists"));
    }
    written.or_failed(format_args!("cannot write {name}"))?;
    print(&format!("wrote {name}"))
}
