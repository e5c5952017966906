//! A run can be cut off after any event.

use proptest::prelude::any;
use proptest::sample::Index;

use super::done::assert_gate_passed_these_files;
use super::holds_for_all;
use super::story::{FILES, stories};
use crate::support::{Journal, Project, Reason};

/// The header, the spec and the model are written before a run can be named.
const LINES_BEFORE_A_RUN_EXISTS: usize = 3;

#[test]
fn any_prefix_of_a_journal_folds_and_resumes_to_the_same_end() {
    holds_for_all((stories(), any::<Index>()), 64, |(story, cut)| {
        let project = story.project();
        let first_texts = FILES.map(|path| project.read(path));
        let whole = story.play(&project);
        let prefix = cut_journal(&project, &whole.run, cut);
        for (path, first_text) in FILES.into_iter().zip(first_texts) {
            let recorded = text_as_recorded(&project, &prefix, path);
            project.write(path, recorded.unwrap_or(first_text));
        }

        let folded = project.replay(&whole.run);
        let resumed = project.spinloop("resume").arg(&whole.run).result();

        assert_eq!(folded.reason, None);
        assert_ne!(resumed.reason, Some(Reason::Error), "{}", resumed.detail);
        if resumed.done {
            assert_gate_passed_these_files(&project);
        }
        // A call that was cut off is not made again, so the story takes another turn from there.
        if prefix.count("call_started") == prefix.count("call_finished") {
            assert_eq!(resumed.reason, whole.reason);
            assert_eq!(resumed.steps, whole.steps);
        }
    });
}

/// Cuts the stored journal as a crash would, somewhere before its last event.
fn cut_journal(project: &Project, run: &str, cut: Index) -> Journal {
    let text = project.journal_text(run);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let kept = LINES_BEFORE_A_RUN_EXISTS + cut.index(lines.len() - LINES_BEFORE_A_RUN_EXISTS);
    let prefix = lines[..kept].concat();
    project.replace_journal(run, &prefix);
    Journal::parse(&prefix)
}

/// What a file held after the journal's last change to it.
fn text_as_recorded(project: &Project, journal: &Journal, path: &str) -> Option<String> {
    let mut changes = journal.changes().into_iter();
    let blob = changes.rfind(|change| change.path == path)?.after?.blob;
    let store = "../data/checkpoints/*/store.git";
    Some(project.sh(&format!("git --git-dir {store} cat-file -p {blob}")))
}
