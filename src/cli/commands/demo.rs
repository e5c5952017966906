//! `demo`: runs one of the built-in demos.

use crate::app::App;
use crate::app::demos::{Demo, PreparedDemo};
use crate::cli::exit::Exit;
use crate::cli::{launch, race};
use crate::domain::{Error, Result};
use crate::headless::eprint;
use crate::options::Options;

#[derive(clap::Args)]
pub struct DemoFlags {
    /// tour, iterate_code, iterate_writing, label_inbox or race
    #[arg(default_value = "tour")]
    name: String,

    #[command(flatten)]
    options: Options,
}

impl DemoFlags {
    pub fn execute(self, app: &App) -> Result<Exit> {
        let mut options = self.options;
        if options.place.workdir.is_some() || options.place.worktree {
            return Err(Error::input("a demo works in a scratch folder of its own")
                .help("drop --workdir and --worktree"));
        }
        let demo = Demo::named(&self.name)?;
        if options.model.model.is_none() && !demo.is_always_scripted() {
            options.model.model = app.default_model();
        }
        let mut print_progress = |progress: &str| eprint(&format!("  setting up   {progress}\n"));
        let output = &options.output;
        match demo.prepare_with(app, &options, &mut print_progress)? {
            PreparedDemo::Run(launch) => launch::run_to_end(app, *launch, output),
            PreparedDemo::Race(entry) if launch::wants_screen(output) => {
                race::follow(app, output, || app.for_a_watched_demo().enter_race(*entry))
            }
            PreparedDemo::Race(entry) => race::follow(app, output, || app.enter_race(*entry)),
        }
    }
}
