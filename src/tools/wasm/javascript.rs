//! JavaScript, as a job for QuickJS.

use std::path::Path;

use super::job::{ATTACHMENTS, Attachment, Exited, Failure, Job};
use super::runtime::Command;
use super::{helper, node_imports};
use crate::domain::{Error, FileAccess, HelperKind, Result};

/// The functions that every script has.
const PRELUDE: &str = include_str!("../../../assets/quickjs/prelude.js");
/// What `require` gives.
const NODE: &str = include_str!("../../../assets/quickjs/node.js");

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
    checkpointed: &[String],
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
        text_file(name, &node_imports::redirected(source)),
        text_file("own/prelude.js", PRELUDE),
        text_file("own/node.js", NODE),
    ];
    job.attachments.extend(node_imports::attachments());
    if job.access != FileAccess::None {
        let workdir = job.workdir.root().to_string_lossy();
        job.attachments.push(text_file("own/workdir", &workdir));
        let checkpointed = checkpointed.to_vec();
        let listing = Attachment::Listing { checkpointed };
        job.attachments.push(("own/listing:".to_owned(), listing));
    }
    let mut ended = quickjs.run(job).await?;
    if let Ok(Exited { printed, .. }) = &mut ended {
        printed.stderr = without_our_frames(&printed.stderr);
        let advice = node_imports::advice_on(&printed.stderr);
        printed.stderr.extend(advice);
    }
    Ok(ended)
}

fn text_file(name: &str, text: &str) -> (String, Attachment) {
    (name.to_owned(), Attachment::Text(text.to_owned()))
}

/// A stack trace is worth reading only as far as it is about the script itself.
fn without_our_frames(stderr: &str) -> String {
    let ours = format!("{ATTACHMENTS}/own/");
    let lines = stderr.split_inclusive('\n');
    let kept: String = lines.filter(|line| !line.contains(&ours)).collect();
    kept.replace(&format!("{ATTACHMENTS}/"), "")
}
