//! JavaScript, as a job for QuickJS.

use std::path::Path;

use super::helper;
use super::job::{ATTACHMENTS, Attachment, Exited, Failure, Job};
use super::runtime::Command;
use crate::domain::{Error, HelperKind, Result};

/// The functions that every script has.
const PRELUDE: &str = include_str!("../../../assets/quickjs/prelude.js");

pub fn load_quickjs(path: &Path) -> Result<Command> {
    let place = path.display();
    let fix = "`spinloop-tui build-quickjs` builds it";
    if !path.exists() {
        let cause = format!("JavaScript runs on QuickJS, which is not at {place}");
        return Err(Error::input(cause).help(fix));
    }
    let loaded = helper::read(HelperKind::Wasm, path).and_then(|bytes| Command::compile(&bytes));
    loaded.map_err(|error| {
        let cause = format!("cannot use {place} as QuickJS: {}", error.message());
        Error::input(cause).help(fix)
    })
}

/// Runs this source under a name that its errors will show.
pub async fn run(
    quickjs: &Command,
    name: &str,
    source: &str,
    mut job: Job<'_>,
) -> Result<Result<Exited, Failure>> {
    job.arguments = vec![
        "qjs".to_owned(),
        "--std".to_owned(),
        "--include".to_owned(),
        format!("{ATTACHMENTS}/own/prelude.js"),
        format!("{ATTACHMENTS}/{name}"),
    ];
    // Ours are in a folder, so that a helper may have any name.
    job.attachments = vec![
        (name.to_owned(), Attachment::Text(source.to_owned())),
        (
            "own/prelude.js".to_owned(),
            Attachment::Text(PRELUDE.to_owned()),
        ),
        ("own/listing".to_owned(), Attachment::Listing),
    ];
    let mut ended = quickjs.run(job).await?;
    if let Ok(Exited { printed, .. }) = &mut ended {
        printed.stderr = without_our_frames(&printed.stderr);
    }
    Ok(ended)
}

/// A stack trace is worth reading only as far as it is about the script itself.
fn without_our_frames(stderr: &str) -> String {
    let ours = format!("{ATTACHMENTS}/own/");
    let lines = stderr.split_inclusive('\n');
    let kept: String = lines.filter(|line| !line.contains(&ours)).collect();
    kept.replace(&format!("{ATTACHMENTS}/"), "")
}
