//! The diagnostic log, which `SPINLOOP_LOG=FILE` turns on.
//!
//! It goes to that file and nowhere else, because the screen and a hook's caller own our output.

use std::io::Write;
use std::path::Path;

use log::LevelFilter;

use super::{Secrets, fs, var};

/// Starts the log, if one is asked for. Only the first call in a process has an effect.
pub fn init() {
    let Some(path) = var("SPINLOOP_LOG") else {
        return;
    };
    // Without the file there is nowhere to say that it is missing.
    let Ok(file) = fs::private_log(Path::new(&path)) else {
        return;
    };
    let secrets = Secrets::from_env();
    let installed = env_logger::Builder::new()
        // Our libraries' logs stay out, since those of the HTTP client may hold keys.
        .filter_module(env!("CARGO_CRATE_NAME"), LevelFilter::Debug)
        .target(env_logger::Target::Pipe(Box::new(file)))
        .format(move |line, entry| {
            let time = line.timestamp_millis();
            let process = std::process::id();
            let level = entry.level();
            let module = entry.target();
            let message = secrets.scrub(&entry.args().to_string());
            writeln!(line, "{time} {process} {level} {module}: {message}")
        })
        .try_init();
    match installed {
        Ok(()) => log::info!("spinloop {} started", env!("CARGO_PKG_VERSION")),
        Err(_) => log::debug!("this process already has a logger, and keeps it"),
    }
}
