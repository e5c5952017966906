//! Finds the conversations that agent CLIs have kept about a folder.
//!
//! Their files are only ever read, and for the list only their beginnings, so that it fills fast.

mod places;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use self::places::Candidate;
use super::import::opencode_store::{self, SessionName};
use super::import::session::{self, SessionFormat};
use super::import::{ForeignTranscript, TraceOrigin};
use crate::domain::{LogFailure, text};

/// Only this many of each tool's newest conversations are listed.
const MAX_LISTED: usize = 200;

/// Some tools keep every project's files together, and only this many of the newest are opened.
const MAX_OPENED: usize = 2000;

/// The person's first words can come after the whole of a tool's own instructions.
const MAX_BYTES_LISTED: u64 = 1 << 20;

/// Few histories are longer, and the picker reads all of them each time that it opens.
const MAX_BYTES_SEARCHED: u64 = 32 << 20;

/// What is kept of one conversation, so that a key press can search hundreds within a frame.
const MAX_BYTES_OF_WORDS: usize = 64 << 10;

/// A pasted log should not crowd out the messages after it.
const MAX_BYTES_OF_MESSAGE: usize = 4 << 10;

/// Enough of the opening to fill a line of the picker.
const OPENING_CHARACTERS: usize = 120;

#[derive(Clone)]
pub struct PastConversation {
    source: Source,
    /// What [`open`](super::open()) takes.
    pub path: PathBuf,
    /// The person's first words, on one line.
    pub opening: String,
    /// Milliseconds since 1970.
    pub updated: u64,
}

#[derive(Clone, Copy)]
enum Source {
    File(SessionFormat),
    OpenCode,
}

impl PastConversation {
    pub fn tool(&self) -> &'static str {
        match self.source {
            Source::File(format) => format.origin.name(),
            Source::OpenCode => TraceOrigin::OpenCode.name(),
        }
    }

    /// What the person said, and then what the model said, with a line for each message.
    pub fn words(&self) -> String {
        let transcript = self.transcript().unwrap_or_default();
        let replies = transcript.steps.iter().map(|step| step.reply.text.as_str());
        let mut words = String::new();
        for message in transcript.person_s_words().chain(replies) {
            if words.len() >= MAX_BYTES_OF_WORDS {
                break;
            }
            words += &text::head(message, MAX_BYTES_OF_MESSAGE).replace('\n', " ");
            words.push('\n');
        }
        words
    }

    fn transcript(&self) -> Option<ForeignTranscript> {
        let read = match self.source {
            Source::File(format) => format.read_start(&self.path, MAX_BYTES_SEARCHED, |_| false),
            Source::OpenCode => SessionName::of(&self.path)?.read(),
        };
        read.or_log("search a history")
    }
}

/// The conversations that took place in `workdir`, newest first.
pub fn histories(workdir: &Path) -> Vec<PastConversation> {
    let mut found = opencode_sessions(workdir).unwrap_or_default();
    for (format, mut candidates) in [
        (session::CLAUDE_CODE, places::claude_code(workdir)),
        (session::CODEX, places::codex()),
        (session::COPILOT, places::copilot()),
        (session::GEMINI, places::gemini(workdir)),
    ] {
        candidates.sort_by_key(|candidate| Reverse(candidate.updated));
        let newest = candidates.into_iter().take(MAX_OPENED);
        let described = newest.filter_map(|candidate| describe(format, candidate, workdir));
        found.extend(described.take(MAX_LISTED));
    }
    found.sort_by_key(|conversation| Reverse(conversation.updated));
    found
}

/// `None` if the conversation took place in another folder, or nothing was said in it.
fn describe(format: SessionFormat, file: Candidate, workdir: &Path) -> Option<PastConversation> {
    let is_enough = |so_far: &ForeignTranscript| {
        let is_elsewhere = so_far.folder.as_ref().is_some_and(|it| it != workdir);
        is_elsewhere || so_far.person_s_words().next().is_some()
    };
    let start = format.read_start(&file.path, MAX_BYTES_LISTED, is_enough);
    let start = start.or_log("read a history")?;

    let is_of_workdir = match &start.folder {
        Some(folder) => folder == workdir,
        None => file.is_filed_under_workdir,
    };
    let first_words = start.person_s_words().next();
    let has_replies = start.steps.iter().any(|step| !step.is_sub_agent);
    // The first words may lie beyond what was read, as when they come with a picture.
    let is_long = file.bytes > MAX_BYTES_LISTED && start.steps.is_empty();
    if !is_of_workdir || !(first_words.is_some() || has_replies || is_long) {
        return None;
    }
    Some(PastConversation {
        source: Source::File(format),
        path: file.path,
        opening: text::headline(first_words.unwrap_or_default(), OPENING_CHARACTERS),
        updated: file.updated,
    })
}

fn opencode_sessions(workdir: &Path) -> Option<Vec<PastConversation>> {
    let database = places::opencode()?;
    let sessions = opencode_store::sessions_in(&database, workdir);
    let mut found = Vec::new();
    for session in sessions.or_log("list OpenCode's sessions")? {
        found.push(PastConversation {
            source: Source::OpenCode,
            path: session.path,
            opening: text::headline(&session.opening, OPENING_CHARACTERS),
            updated: session.updated,
        });
    }
    Some(found)
}
