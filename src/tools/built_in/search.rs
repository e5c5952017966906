//! `search`: the lines that match a regular expression, in the files that git would not ignore.

use std::sync::Arc;

use async_trait::async_trait;
use regex::Regex;

use super::BuiltIn;
use crate::domain::{Result, Type, text};
use crate::tools::arguments::Arguments;
use crate::tools::tool::{Behaviour, Callable, Observation, ToolContext};
use crate::tools::unreadable::unreadable;
use crate::workspace::{Confined, list_files};

/// More matches than this tell the model less than a narrower search would.
const MAX_MATCHES: usize = 200;

/// A line of a minified file can be as long as the file.
const MAX_LINE_BYTES: usize = 300;

pub fn tool() -> BuiltIn {
    let description = "Find the lines that match a regular expression, in all files or below path.";
    BuiltIn::new("search", description, Behaviour::Reads(Arc::new(Search)))
        .required("pattern", Type::String)
        .optional("path", Type::String)
}

struct Search;

#[async_trait]
impl Callable for Search {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        let pattern = arguments.text("pattern");
        Ok(search(context.files, &pattern, &arguments.text("path")))
    }
}

fn search(files: &Confined, pattern: &str, place: &str) -> Observation {
    let pattern = Regex::new(pattern).map_err(|cause| {
        format!("the pattern is not a regular expression; put \\ before ( [ {{ . * + ?\n{cause}")
    })?;
    let mut matches = Vec::new();
    for path in files_at(files, place)? {
        let Some(text) = searchable_text(files, &path) else {
            continue;
        };
        for (number, line) in (1..).zip(text.lines()) {
            if !pattern.is_match(line) {
                continue;
            }
            if matches.len() == MAX_MATCHES {
                matches.push("[more matches follow; narrow the pattern or the path]".to_owned());
                return Ok(matches.join("\n"));
            }
            let line = text::head(line, MAX_LINE_BYTES);
            matches.push(format!("{path}:{number}: {line}"));
        }
    }
    if matches.is_empty() {
        return Ok("no matches".to_owned());
    }
    Ok(matches.join("\n"))
}

/// The one file that `place` names, or all that lie below it, as paths from the workdir.
fn files_at(files: &Confined, place: &str) -> Result<Vec<String>, String> {
    let path = files.resolve(place)?;
    let on_disk = files.root().join(&path);
    let metadata = on_disk
        .metadata()
        .map_err(|cause| unreadable(place, &cause))?;
    if !metadata.is_dir() {
        return Ok(vec![path]);
    }
    let below = list_files(&on_disk);
    if path.is_empty() {
        return Ok(below);
    }
    Ok(below.iter().map(|file| format!("{path}/{file}")).collect())
}

/// `None` for the run's own records, and for a file that is binary, too large or unreadable.
fn searchable_text(files: &Confined, path: &str) -> Option<String> {
    if files.is_own(path) {
        return None;
    }
    let bytes = files.read(path).ok()?;
    text::decode(&bytes).ok()
}
