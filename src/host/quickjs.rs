//! Builds the QuickJS module, by the recipe that is built into the binary.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::domain::{Context, Error, Result};

const RECIPE: &str = include_str!("../../assets/quickjs/build.sh");

/// The recipe says what it is doing, and what it lacks, on standard error.
pub fn build_quickjs(module: &Path) -> Result<()> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", RECIPE, "build-quickjs"]).arg(module);
    let status = shell.stdin(Stdio::null()).status();
    if status.or_failed("cannot start /bin/sh")?.success() {
        return Ok(());
    }
    Err(Error::failed("QuickJS was not built")
        .help("the module runs anywhere, so one from another machine will do"))
}
