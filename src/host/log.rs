//! The diagnostic log, which `SPINLOOP_LOG=FILE` turns on.
//!
//! It goes to that file and nowhere else, because the screen and a hook's caller own our output.

use std::fs::File;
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
    match logger_for(file).try_init() {
        Ok(()) => log::info!("spinloop {} started", env!("CARGO_PKG_VERSION")),
        Err(_) => log::debug!("this process already has a logger, and keeps it"),
    }
}

fn logger_for(file: File) -> env_logger::Builder {
    let secrets = Secrets::from_env();
    let mut builder = env_logger::Builder::new();
    // Our libraries' logs stay out, since those of the HTTP client may hold keys.
    builder.filter_module(env!("CARGO_CRATE_NAME"), LevelFilter::Debug);
    builder.target(env_logger::Target::Pipe(Box::new(file)));
    builder.format(move |line, entry| {
        let time = line.timestamp_millis();
        let process = std::process::id();
        let level = entry.level();
        let module = entry.target();
        let message = secrets.scrub(&entry.args().to_string());
        writeln!(line, "{time} {process} {level} {module}: {message}")
    });
    builder
}

#[cfg(test)]
mod tests {
    use log::{Level, Log, Record};

    use super::*;

    /// What a file that held one line holds after `module` has logged a warning.
    fn log_after_warning_from(module: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        std::fs::write(&path, "earlier\n").unwrap();
        let logger = logger_for(fs::private_log(&path).unwrap()).build();

        // The macros would first ask the level of the whole process, which a test must not set.
        logger.log(
            &Record::builder()
                .level(Level::Warn)
                .target(module)
                .args(format_args!("trouble"))
                .build(),
        );

        std::fs::read_to_string(path).unwrap()
    }

    #[test]
    fn our_own_lines_are_appended() {
        let log = log_after_warning_from("spinloop::store");

        assert!(log.starts_with("earlier\n"));
        assert!(log.ends_with(" WARN spinloop::store: trouble\n"));
    }

    #[test]
    fn the_lines_of_a_library_stay_out() {
        assert_eq!(log_after_warning_from("reqwest"), "earlier\n");
    }
}
