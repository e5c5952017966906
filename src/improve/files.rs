//! A prompt cycle's files in its workdir: the prompt, the roles' instructions, and the records.

use std::path::Path;

use super::Role;
use crate::domain::{Cycles, Error, Result, Spec};
use crate::host;

/// The prompt that is being improved.
pub const PROMPT: &str = "prompt.md";
/// Every runner's report, for the watcher and for people.
pub(super) const LOG: &str = "log.md";
/// The folder with each cycle's records.
pub(super) const RECORDS: &str = "cycles";

const WATCHER: &str = "watcher.md";
const REWRITER: &str = "rewriter.md";
const STARTER_PROMPT: &str = include_str!("../../assets/prompts/starter.md");
const STARTER_WATCHER: &str = include_str!("../../assets/prompts/watcher.md");
const STARTER_REWRITER: &str = include_str!("../../assets/prompts/rewriter.md");
/// How the line of the starter prompt begins that is left for the task.
const BLANK: &str = "Replace this line";
/// The log grows with every cycle, so this is far more than a prompt would need.
const MAX_FILE_MIB: u64 = 16;

/// The files that `init --improve` writes, each with its text.
pub const STARTERS: [(&str, &str); 3] = [
    (PROMPT, STARTER_PROMPT),
    (WATCHER, STARTER_WATCHER),
    (REWRITER, STARTER_REWRITER),
];

/// What is kept of each cycle.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum CycleRecord {
    /// The prompt as the runner was given it.
    Prompt,
    /// The runner's report.
    Run,
    /// The watcher's grade.
    Watch,
    /// The rewriter's answer, whether or not it was taken.
    Rewrite,
}

impl CycleRecord {
    pub fn path(self, cycle: u32) -> String {
        format!("{RECORDS}/cycle-{cycle:02}-{self}.md")
    }
}

/// Makes a run's spec that of a prompt cycle, and refuses one whose files cannot be used.
pub fn prepare(spec: &mut Spec, cycles: Cycles) -> Result<()> {
    let fix = "write the task into it; `spinloop-tui init --improve` makes a start";
    spec.goal = read(&spec.workdir, PROMPT).map_err(|error| error.help(fix))?;
    if spec.goal.trim().is_empty() {
        return Err(Error::input(format!("{PROMPT} is empty")).help(fix));
    }
    watcher_instructions(&spec.workdir)?;
    rewriter_instructions(&spec.workdir)?;

    // A runner that could write these could grade itself.
    for name in [PROMPT, LOG, WATCHER, REWRITER, RECORDS] {
        spec.protect.push(format!("/{name}"));
    }
    spec.model = Role::Runner.model(&cycles).to_owned();
    spec.cycles = Some(cycles);
    Ok(())
}

/// The starter prompt, with a task in place of its blank.
pub fn prompt_for(task: &str) -> String {
    let mut prompt = String::new();
    for line in STARTER_PROMPT.lines() {
        prompt += if line.starts_with(BLANK) { task } else { line };
        prompt.push('\n');
    }
    prompt
}

/// Writes the prompt, and keeps the one that was there among the records.
pub fn replace_prompt(workdir: &Path, prompt: &str) -> Result<()> {
    let path = workdir.join(PROMPT);
    if let Ok(current) = std::fs::read(&path)
        && current != prompt.as_bytes()
    {
        let kept = format!("{RECORDS}/replaced-{}.md", host::now_ms());
        host::fs::write_whole(&workdir.join(kept), &current)?;
    }
    host::fs::write_whole(&path, prompt.as_bytes())
}

pub(super) fn read(workdir: &Path, name: &str) -> Result<String> {
    host::fs::read_text(&workdir.join(name), "the file", MAX_FILE_MIB)
}

/// A file that is not there reads as empty.
pub(super) fn read_if_present(workdir: &Path, name: &str) -> Result<String> {
    if workdir.join(name).exists() {
        read(workdir, name)
    } else {
        Ok(String::new())
    }
}

pub(super) fn watcher_instructions(workdir: &Path) -> Result<String> {
    instructions(workdir, WATCHER, STARTER_WATCHER)
}

pub(super) fn rewriter_instructions(workdir: &Path) -> Result<String> {
    instructions(workdir, REWRITER, STARTER_REWRITER)
}

/// The person's own instructions, unless they have written none.
fn instructions(workdir: &Path, name: &str, built_in: &str) -> Result<String> {
    let own = read_if_present(workdir, name)?;
    if own.trim().is_empty() {
        Ok(built_in.to_owned())
    } else {
        Ok(own)
    }
}
