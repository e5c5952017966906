//! `build-quickjs`: builds the module that JavaScript runs on, where runs will look for it.

use crate::app::App;
use crate::cli::exit::Exit;
use crate::domain::Result;
use crate::host;

pub fn execute(app: &App) -> Result<Exit> {
    // It may be the first thing in the data folder, which is for its owner alone.
    host::fs::private_dir(&app.dirs.data)?;
    host::build_quickjs(&app.quickjs())?;
    Ok(Exit::Done)
}
