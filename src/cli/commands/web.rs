//! `web`: serves the dashboard until it is ended.

use std::io::IsTerminal;
use std::os::fd::AsFd;

use crate::app::App;
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_note};
use crate::domain::Result;
use crate::headless::eprint;
use crate::host;
use crate::web::Dashboard;

/// It stays the same, so that the browser remembers the theme and its leave to notify.
const USUAL_PORT: u16 = 7746;

#[derive(clap::Args)]
pub struct WebFlags {
    /// The port on 127.0.0.1; 0 picks a free one [default: 7746, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Only print the address
    #[arg(long)]
    no_open: bool,

    /// Let the page pause, message, answer and cancel live runs
    #[arg(long)]
    control: bool,
}

impl WebFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let bind = |port| Dashboard::bind(&app.dirs, port, self.control);
        let dashboard = match self.port {
            Some(port) => bind(port)?,
            None => bind(USUAL_PORT).or_else(|_| bind(0))?,
        };

        print(&dashboard.address())?;
        if stdout_is_a_file() {
            print_note("the token is now in a file, where a loop's commands could read it");
        }
        if std::io::stderr().is_terminal() {
            eprint("Whoever has this address gets in. Ctrl-C ends the dashboard.\n");
        }
        if !self.no_open
            && let Err(cause) = host::open_in_browser(&dashboard.address_for_a_launcher()?)
        {
            print_note(&format!(
                "no browser could be opened ({cause}); paste the address into one"
            ));
        }
        dashboard.serve()?;
        Ok(Exit::Done)
    }
}

fn stdout_is_a_file() -> bool {
    let stdout = std::io::stdout().as_fd().try_clone_to_owned();
    let metadata = stdout.and_then(|stdout| std::fs::File::from(stdout).metadata());
    metadata.is_ok_and(|it| it.is_file())
}
