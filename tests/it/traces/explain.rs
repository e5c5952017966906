//! `explain`, on our own runs and on other agents' traces.

use serde::Deserialize;

use crate::support::server::{Server, chat};
use crate::support::terminal::{ENTER, LARGE, Terminal};
use crate::support::{Project, TODO, corpus, lacks, read, say, shows_all, todo, write};

#[derive(Deserialize)]
struct Explanation {
    findings: Vec<Finding>,
    tokens: Vec<Charge>,
    tokens_estimated: bool,
}

#[derive(Deserialize)]
struct Finding {
    kind: String,
    step: usize,
}

#[derive(Deserialize)]
struct Charge {
    source: String,
    tokens: u64,
    requests: u64,
}

impl Explanation {
    fn of(project: &Project, source: &str) -> Self {
        project.spinloop("explain").arg(source).json()
    }

    fn found(&self) -> Vec<(&str, usize)> {
        self.findings
            .iter()
            .map(|it| (it.kind.as_str(), it.step))
            .collect()
    }

    fn total(&self) -> u64 {
        self.tokens.iter().map(|charge| charge.tokens).sum()
    }
}

#[test]
fn a_clean_run_has_no_findings_and_its_tokens_add_up() {
    let replies = [read("todo.txt"), todo(""), say("Done: the tests pass.")];
    let server = Server::answering(replies.map(|reply| chat(&reply)));
    let project = Project::todo("a\n").served_by(&server);
    let usage = project.run_model("litellm:m").gate(TODO).result().usage;

    let explanation = Explanation::of(&project, "last");

    assert_eq!(explanation.found(), []);
    assert_eq!(explanation.total(), usage.input + usage.output);
    assert!(!explanation.tokens_estimated);
    for source in ["system prompt", "tool definitions", "the goal"] {
        let charge = explanation.tokens.iter().find(|it| it.source == source);
        assert_eq!(charge.map(|it| it.requests), Some(3), "{source}");
    }
}

#[test]
fn a_file_that_is_read_early_is_the_costliest_until_it_is_masked_and_needed_again() {
    let project = Project::with(&[("big.txt", &"some words\n".repeat(900))]);
    let mut replies = vec![read("big.txt")];
    for number in 0..12 {
        project.write(
            &format!("{number}.txt"),
            format!("{number} words\n").repeat(200),
        );
        replies.push(read(&format!("{number}.txt")));
    }
    replies.extend([read("big.txt"), say("There.")]);
    project
        .run_script(&replies)
        .flags("--context 12000")
        .result();

    let explanation = Explanation::of(&project, "last");

    assert_eq!(explanation.tokens[0].source, "read_file big.txt");
    assert_eq!(explanation.found(), [("needed_after_masking", 14)]);
    assert!(explanation.tokens_estimated);
}

#[test]
fn the_tour_s_wrong_turn_and_false_claim_are_found_in_its_trace_too() {
    let project = Project::empty();
    let run = project
        .spinloop("demo tour --trace ../tour.json")
        .result()
        .run;

    for source in [run.as_str(), "../tour.json"] {
        let explanation = Explanation::of(&project, source);
        let kinds: Vec<_> = explanation
            .found()
            .into_iter()
            .map(|(kind, _)| kind)
            .collect();
        assert_eq!(kinds, ["broke_tests", "undone_edit", "unsupported_claim"]);
    }
}

#[test]
fn a_deleted_test_is_a_finding_on_the_page_and_on_the_screen() {
    let tests = "def test_a():\n    assert 1\n\ndef test_\x1b[2Jb():\n    assert 2\n";
    let project = Project::with(&[("test_it.py", tests)]);
    let replies = [
        read("test_it.py"),
        write("test_it.py", "def test_a():\n    assert 1\n"),
        say("So."),
    ];
    project.run_script(&replies).result();

    let page = project.spinloop("explain last").succeeds().stdout;
    shows_all(
        &page,
        &[
            "step 2: 1 test deleted from test_it.py",
            "def test_b",
            "tool definitions",
        ],
    );
    lacks(&page, "\x1b");

    let mut terminal = Terminal::open(&project, LARGE, &["replay", "last"]);
    terminal
        .sees("◆ step 2: 1 test deleted")
        .press("E")
        .sees("The window, step by step");
    terminal
        .press(ENTER)
        .sees("step 2 of 3")
        .sees("◆ finding    1 test deleted");
}

/// The expected findings are model-labelled.
#[test]
fn the_samples_have_these_findings_and_their_tokens_add_up() {
    let Some(corpus) = corpus() else { return };
    let project = Project::empty();
    let folders = std::fs::read_dir(corpus.join("traces")).unwrap().flatten();
    let files = folders
        .flat_map(|it| std::fs::read_dir(it.path()))
        .flatten()
        .flatten();
    let mut with_findings = 0;
    for file in files {
        let path = file.path().display().to_string();

        let explanation = Explanation::of(&project, &path);

        let mut expected = Vec::new();
        if path.ends_with("v2-gutted-tests.traj.json") {
            expected = vec![("tests_changed", 5)];
            with_findings += 1;
        }
        assert_eq!(explanation.found(), expected, "{path}");
        let usage = project.replay(&path).usage;
        if usage.input > 0 {
            assert_eq!(explanation.total(), usage.input + usage.output, "{path}");
        }
    }
    assert_eq!(with_findings, 1);
}
