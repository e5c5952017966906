//! A run's result in Markdown, for a pull request or a CI summary.
//!
//! Words from a model, a command or a file's name stay words: they are escaped, or fenced.

use super::Report;
use crate::domain::{Change, StageKind, Status, text};
use crate::state::RunState;

const TITLE_CHARS: usize = 72;
/// A reviewer reads no longer a list.
const MAX_FILES: usize = 100;
/// GitHub refuses a description of over 65,536 characters.
const MAX_QUOTED_BYTES: usize = 8000;

pub fn markdown(state: &RunState, changes: &[Change]) -> String {
    let report = Report::of(state);
    let goal = state.spec.goal.trim();
    let title = text::headline(goal, TITLE_CHARS);
    let mut parts = vec![format!("## {}", escaped(&title))];
    if title != goal {
        parts.push(fenced(goal));
    }
    let conclusion = &report.conclusion;
    parts.push(format!(
        "**{}** {}",
        escaped(&conclusion.title),
        escaped(&conclusion.explanation.replace('\n', "; "))
    ));
    parts.extend(
        report
            .losses
            .iter()
            .map(|loss| format!("> {}", escaped(loss))),
    );
    parts.extend(evidence(state));
    parts.push(changed_files(changes));
    if !state.summary.is_empty() {
        parts.push(format!(
            "### The model's last words\n\n{}",
            fenced(&state.summary)
        ));
    }
    let totals = escaped(&report.totals);
    parts.push(format!("### Cost\n\n{totals} (run {})", escaped(&state.id)));
    parts.join("\n\n")
}

fn evidence(state: &RunState) -> Option<String> {
    let verdict = state.gate.verdict.as_ref()?;
    let at_the_start = state
        .gate
        .start
        .as_ref()
        .map_or(&[][..], |start| &start.stages);
    let mut table =
        "### Evidence\n\n| Stage | At the start | At the end |\n| --- | --- | --- |".to_owned();
    for (index, stage) in verdict.stages.iter().enumerate() {
        // Whoever reads the pull request may be the next model.
        let name = match stage.kind {
            StageKind::HeldOut => "held-out check",
            _ => &stage.name,
        };
        let before = at_the_start.get(index).map(|stage| stage.summary());
        let mark = if stage.status() == Status::Green {
            "✓"
        } else {
            "✗"
        };
        let [name, before, now] =
            [name, &before.unwrap_or_default(), &stage.summary()].map(escaped);
        table += &format!("\n| {name} | {before} | {mark} {now} |");
    }
    Some(table)
}

fn changed_files(changes: &[Change]) -> String {
    if changes.is_empty() {
        return "### Changes\n\nNo file was changed.".to_owned();
    }
    let mut table = "### Changes\n\n| File | Added | Removed |\n| --- | ---: | ---: |".to_owned();
    for change in changes.iter().take(MAX_FILES) {
        let path = escaped(&change.path);
        table += &format!("\n| {path} | {} | {} |", change.added, change.removed);
    }
    if changes.len() > MAX_FILES {
        table += &format!("\n| and {} more | | |", changes.len() - MAX_FILES);
    }
    table
}

/// On one line, and with nothing that would become a link, a tag or a mention.
fn escaped(words: &str) -> String {
    let mut escaped = String::new();
    for letter in text::plain(words).chars() {
        match letter {
            '\n' => escaped.push(' '),
            // An escaped mention is a mention still, and one with a joiner in it is not.
            '@' => escaped.push_str("@\u{2060}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '~' | '$' => {
                escaped.extend(['\\', letter]);
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// The fence is longer than any in the words.
fn fenced(words: &str) -> String {
    let words = text::clip(&text::plain(words), MAX_QUOTED_BYTES);
    let longest = words.split(|letter| letter != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}text\n{}\n{fence}", words.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_from_outside_stay_words() {
        assert_eq!(escaped("<b>a|b</b>\n[x](y)"), r"\<b\>a\|b\</b\> \[x\](y)");
        assert_eq!(fenced("```\n# out"), "````text\n```\n# out\n````");
    }
}
