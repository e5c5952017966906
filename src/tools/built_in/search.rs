//! `search`: the lines that match a regular expression, in the files that git would not ignore.

use std::sync::Arc;

use async_trait::async_trait;
use regex::Regex;

use super::{BuiltIn, OTHER_NAMES_OF_PATH};
use crate::domain::{Result, Type, text};
use crate::tools::arguments::Arguments;
use crate::tools::paths::{resolve, unreadable};
use crate::tools::tool::{Behaviour, Callable, Observation, ToolContext};
use crate::workspace::{Confined, list_files};

/// More matches than this tell the model less than a narrower search would.
const MAX_MATCHES: usize = 200;

/// For more lines around a match, `read_file` is the tool.
const MAX_CONTEXT: usize = 20;

/// A line of a minified file can be as long as the file.
const MAX_LINE_BYTES: usize = 300;

pub fn tool() -> BuiltIn {
    let description = "Find the lines that match a regular expression, in all files or below path. \
                       context is a number of lines around each.";
    BuiltIn::new("search", description, Behaviour::Reads(Arc::new(Search)))
        .known_elsewhere_as(&["grep", "rg", "grep_search", "search_file_content"])
        .required("pattern", Type::String)
        .or_given_as(&["query", "regex"])
        .optional("path", Type::String)
        .or_given_as(OTHER_NAMES_OF_PATH)
        .optional("context", Type::Int)
        .or_given_as(&["context_lines", "-C"])
}

struct Search;

#[async_trait]
impl Callable for Search {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        let pattern = arguments.text("pattern");
        let place = arguments.text("path");
        let around = arguments.count("context").unwrap_or(0).min(MAX_CONTEXT);
        Ok(search(context.files, &pattern, &place, around))
    }
}

fn search(files: &Confined, pattern: &str, place: &str, around: usize) -> Observation {
    let pattern = Regex::new(pattern).map_err(|cause| {
        format!("the pattern is not a regular expression; put \\ before ( [ {{ . * + ?\n{cause}")
    })?;
    let mut shown = Vec::new();
    let mut matches = 0;
    for path in files_at(files, place)? {
        let Some(text) = searchable_text(files, &path) else {
            continue;
        };
        let lines: Vec<&str> = text.lines().collect();
        let mut first_unshown = 0;
        for found in (0..lines.len()).filter(|index| pattern.is_match(lines[*index])) {
            if matches == MAX_MATCHES {
                shown.push("[more matches follow; narrow the pattern or the path]".to_owned());
                return Ok(shown.join("\n"));
            }
            matches += 1;
            let first = found.saturating_sub(around).max(first_unshown);
            first_unshown = (found + around + 1).min(lines.len());
            for (number, line) in (first + 1..).zip(&lines[first..first_unshown]) {
                // As with grep, a colon marks a match and a hyphen its context.
                let mark = if pattern.is_match(line) { ':' } else { '-' };
                let line = text::head(line, MAX_LINE_BYTES);
                shown.push(format!("{path}{mark}{number}{mark} {line}"));
            }
        }
    }
    if shown.is_empty() {
        return Ok("no matches".to_owned());
    }
    Ok(shown.join("\n"))
}

/// The one file that `place` names, or all that lie below it, as paths from the workdir.
fn files_at(files: &Confined, place: &str) -> Result<Vec<String>, String> {
    let path = resolve(files, place)?;
    let on_disk = files.root().join(&path);
    let metadata = on_disk
        .metadata()
        .map_err(|cause| unreadable(files, place, &cause))?;
    if !metadata.is_dir() {
        return Ok(vec![path]);
    }
    let below = list_files(&on_disk);
    if path.is_empty() {
        return Ok(below);
    }
    Ok(below.iter().map(|file| format!("{path}/{file}")).collect())
}

/// `None` for a file that is off limits, binary, too large or unreadable.
fn searchable_text(files: &Confined, path: &str) -> Option<String> {
    if files.is_off_limits(path) {
        return None;
    }
    let bytes = files.read(path).ok()?;
    text::decode(&bytes).ok()
}
