//! `models`: lists the models that can be used here, and how to get the others.

use crate::app::App;
use crate::app::models::{self, Offer};
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_json};
use crate::domain::Result;
use crate::headless::eprint;

#[derive(clap::Args)]
pub struct ModelsFlags {
    /// Print them as JSON
    #[arg(long)]
    json: bool,

    /// Show the menu of utilities for `improve`
    #[arg(long, conflicts_with = "json")]
    utilities: bool,
}

impl ModelsFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        if self.utilities {
            print(&app.config.menu().table().join("\n"))?;
            return Ok(Exit::Done);
        }
        let offers = models::all(app)?;
        let width = offers.iter().map(|offer| offer.spec.len()).max();
        let width = width.unwrap_or_default();
        let (usable, others): (Vec<_>, Vec<_>) = offers.into_iter().partition(Offer::is_available);
        let fixes = table(&others, width);
        if self.json {
            eprint(&fixes);
            print_json(&usable)?;
        } else {
            let usable = table(&usable, width);
            print(&format!("{usable}\nNot available:\n{fixes}"))?;
        }
        Ok(Exit::Done)
    }
}

fn table(offers: &[Offer], spec_width: usize) -> String {
    let mut lines = String::new();
    for offer in offers {
        lines += &format!("{:<spec_width$}  {}", offer.spec, offer.note);
        if offer.recommended {
            lines += " (recommended)";
        }
        lines += "\n";
    }
    lines
}
