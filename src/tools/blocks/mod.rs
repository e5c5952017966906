//! Turns a reply that is written in code blocks into ordinary calls.
//!
//! Small models write a good function far more often than a good call. So under `--style blocks`
//! they are offered no tools, and their blocks become the calls that a stronger model would have
//! made. Nothing after this has to know: protection, breakpoints, the diff and rewinding all see
//! `edit_file`, `write_file` and `read_file`.
//!
//! A block changes what it names and nothing else. Where that is in doubt it changes nothing, and
//! the model is asked.
//!
//! - `reply.rs` finds the blocks and the requests in a reply's text,
//! - `target.rs` decides which file a block is for, and `wanted.rs` which new ones the goal names,
//! - `merge/` works out what that file becomes,
//! - `edits.rs` says the difference as calls.

mod edits;
mod merge;
mod reply;
mod target;
#[cfg(test)]
mod tests;
mod wanted;

use std::collections::BTreeMap;

use serde_json::json;

pub use self::merge::Aim;
pub use self::wanted::new_files_in;

use self::merge::Merged;
use self::reply::{Block, Request};
use super::outline::{Outline, Syntax};
use crate::domain::{Call, Reply};

const UNFINISHED: &str = "Your last block was cut off, so it was not applied. \
    Give only the functions that you change.";

/// What a reply's blocks are placed in.
pub struct Project<'a> {
    pub aim: Aim<'a>,
    pub paths: &'a [String],
    /// The files that the model has been shown, or has written.
    pub seen: &'a [String],
    /// The files that the run has made, in which a person has nothing to lose.
    pub created: &'a [String],
    /// A file's text, if it has any.
    pub read: &'a dyn Fn(&str) -> Option<String>,
    pub is_a_test: fn(&str) -> bool,
    /// There is work to do, so a stray piece of code is an attempt at it and no summary.
    pub needs_work: bool,
}

/// Gives the reply the calls that its text stands for, and says which blocks stand for none.
pub fn translate(reply: &mut Reply, project: &Project) {
    let mut draft = Draft::new(project);
    let mut reads = Vec::new();
    let mut requests = reply::requests(&reply.text, project.paths);
    if requests.is_empty() && project.needs_work && target::is_bare_code(&reply.text, project) {
        let code = reply.text.clone();
        requests.push(Request::Block(Block {
            code,
            ..Block::default()
        }));
    }
    for request in requests {
        match request {
            Request::Block(block) if reply.cut_off && !block.is_closed => {
                draft.objections.push(UNFINISHED.to_owned());
            }
            Request::Block(block) => draft.place(&block),
            Request::Remove { name, path } => draft.remove(&name, &path),
            Request::Show { path, at } => reads.push(read_call(&path, at.as_deref(), project)),
        }
    }

    reply.calls = draft.calls();
    reply.unplaced = draft.what_to_tell(&reply.calls);
    // They come last, so that a file is shown as the blocks have left it.
    reply.calls.extend(reads);
}

/// The files as the blocks so far would leave them.
struct Draft<'a> {
    project: &'a Project<'a>,
    texts: BTreeMap<String, String>,
    /// Why a block that was meant for a file has not been applied.
    objections: Vec<String>,
    /// What was left out of the blocks that were.
    omissions: Vec<String>,
    /// The question about a block that may be for a file, and may only illustrate something.
    doubt: Option<String>,
}

impl<'a> Draft<'a> {
    fn new(project: &'a Project<'a>) -> Self {
        Self {
            project,
            texts: BTreeMap::new(),
            objections: Vec::new(),
            omissions: Vec::new(),
            doubt: None,
        }
    }

    fn place(&mut self, block: &Block) {
        match target::of(block, self.project) {
            target::Target::Files(pieces) => {
                for (path, code) in pieces {
                    let project = self.project;
                    self.change(&path, |text| merge::merge(&path, text, &code, project));
                }
            }
            target::Target::Unclear(question) => self.objections.push(question),
            target::Target::Doubtful(question) => self.doubt = Some(question),
            target::Target::None => {}
        }
    }

    fn remove(&mut self, name: &str, path: &str) {
        self.change(path, |text| merge::remove(path, text, name));
    }

    fn change(&mut self, path: &str, rule: impl FnOnce(&str) -> Result<Merged, String>) {
        let text = self
            .texts
            .get(path)
            .cloned()
            .or_else(|| self.original(path));
        if text.is_none() && self.project.paths.iter().any(|known| known == path) {
            let objection = format!("{path} is not UTF-8 text, so a block cannot change it.");
            return self.objections.push(objection);
        }
        match rule(&text.unwrap_or_default()) {
            // It quotes the old code, to compare it with what it has just written.
            Ok(merged) if self.texts.contains_key(path) && self.is_original(path, &merged.text) => {
            }
            Ok(Merged { text, omission }) => {
                self.texts.insert(path.to_owned(), text);
                self.omissions.extend(omission);
            }
            Err(objection) => self.objections.push(objection),
        }
    }

    /// With the line ends that a model writes. The editing tools keep the file's own.
    fn original(&self, path: &str) -> Option<String> {
        Some((self.project.read)(path)?.replace("\r\n", "\n"))
    }

    fn is_original(&self, path: &str, text: &str) -> bool {
        let original = self.original(path);
        original.is_some_and(|it| it.trim_end() == text.trim_end())
    }

    fn calls(&self) -> Vec<Call> {
        let calls_for = |(path, text): (&String, &String)| {
            edits::calls(path, self.original(path).as_deref(), text)
        };
        self.texts.iter().flat_map(calls_for).collect()
    }

    /// A reply that has nothing told against it, and makes no call, is the model's last word.
    fn what_to_tell(self, edits: &[Call]) -> Vec<String> {
        let mut told = self.objections;
        if !edits.is_empty() {
            told.extend(self.omissions);
        } else if self.project.needs_work && told.is_empty() && self.texts.is_empty() {
            told.extend(self.doubt);
        }
        told.dedup();
        told
    }
}

/// `at` is a line's number, or the name of a definition.
fn read_call(path: &str, at: Option<&str>, project: &Project) -> Call {
    let mut arguments = json!({"path": path});
    if let Some(Ok(line)) = at.map(str::parse::<usize>) {
        arguments["offset"] = line.into();
    } else if let (Some(name), Some(syntax)) = (at, Syntax::of(path))
        && let Some(text) = (project.read)(path)
        && let outline = Outline::of(&text, syntax)
        && let Some(part) = outline.definitions().find(|it| outline.calls_it(it, name))
    {
        let lines = part.with_lead();
        arguments["offset"] = (lines.start + 1).into();
        arguments["limit"] = lines.len().into();
    }
    Call::new("", "read_file", arguments)
}
