//! `check`: type-checks `.loop` programs, and runs none of them.

use std::path::PathBuf;

use crate::cli::exit::Exit;
use crate::cli::goal::print_diagnostics;
use crate::cli::output::print;
use crate::domain::Result;
use crate::lang::Checked;

#[derive(clap::Args)]
pub struct CheckFlags {
    #[arg(value_name = "FILE.loop", required = true)]
    files: Vec<PathBuf>,
}

impl CheckFlags {
    /// A program with errors does not keep the later ones from being checked.
    pub fn execute(&self) -> Result<Exit> {
        let mut exit = Exit::Done;
        for file in &self.files {
            let checked = Checked::file(file)?;
            print_diagnostics(&checked);
            if checked.spec.is_some() {
                print(&format!("{}: ok", file.display()))?;
            } else {
                exit = Exit::BadInput;
            }
        }
        Ok(exit)
    }
}
