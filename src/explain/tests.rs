//! Each finding beside its honest neighbour, on the events that another tool's trace becomes.

use serde_json::{Value, json};

use super::FindingKind::{self, *};
use super::{Analysis, Explanation};
use crate::domain::{
    Author, Call, CallStatus, Change, Event, Purpose, Record, Reply, Speaker, Spec, Usage,
};
use crate::state::RunState;

const GREEN: &str = "2 passed in 0.01s";
const RED: &str = "\
=========================== short test summary info ============================
FAILED test_calc.py::test_mul - assert 0 == 6
1 failed, 1 passed in 0.01s";
const TESTS: &str =
    "def test_add():\n    assert add(1, 2) == 3\n\ndef test_mul():\n    assert mul(2, 3) == 6\n";

struct Story {
    state: RunState,
    analysis: Analysis,
    at: u64,
    /// For the next reply.
    usage: Option<Usage>,
}

impl Story {
    fn new() -> Self {
        let spec = Box::new(Spec {
            goal: "Fix it.".into(),
            origin: Some("another tool".into()),
            ..Spec::default()
        });
        let story = Self {
            state: RunState::new("story"),
            analysis: Analysis::default(),
            at: 1,
            usage: None,
        };
        story.then(Event::Started {
            spec,
            requires: Vec::new(),
        })
    }

    fn then(mut self, event: Event) -> Self {
        let record = Record {
            seq: 0,
            at: self.at,
            event,
        };
        self.state.apply(&record, 0);
        self.analysis.apply(&record, &self.state);
        self
    }

    fn counting(mut self, input_tokens: u64, cached_tokens: u64) -> Self {
        self.usage = Some(Usage {
            input_tokens,
            cached_tokens,
            output_tokens: 10,
            ..Usage::default()
        });
        self
    }

    fn minutes_later(mut self, minutes: u64) -> Self {
        self.at += minutes * 60_000;
        self
    }

    fn step(mut self, mut reply: Reply, events: Vec<Event>) -> Self {
        reply.usage = self.usage.take();
        let replied = Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost: None,
            ms: 0,
        };
        let begun = self.then(Event::StepStarted {}).then(replied);
        let ended = Event::StepEnded {
            message: None,
            verdict: false,
        };
        events.into_iter().fold(begun, Self::then).then(ended)
    }

    fn call(self, name: &str, arguments: Value, status: CallStatus, output: &str) -> Self {
        let reply = Reply {
            calls: vec![Call::new("", name, arguments)],
            ..Reply::default()
        };
        let (id, output) = (String::new(), output.to_owned());
        self.step(
            reply,
            vec![Event::CallFinished {
                status,
                id,
                output,
                ms: 0,
                whole: None,
            }],
        )
    }

    fn runs(self, command: &str, output: &str) -> Self {
        self.call(
            "Bash",
            json!({"command": command}),
            CallStatus::Succeeded,
            output,
        )
    }

    fn fails(self, command: &str) -> Self {
        self.call(
            "Bash",
            json!({"command": command}),
            CallStatus::Failed,
            "error",
        )
    }

    fn reads(self, path: &str, text: &str) -> Self {
        self.call("Read", json!({"path": path}), CallStatus::Succeeded, text)
    }

    fn edits(self, path: &str, old: &str, new: &str) -> Self {
        let changes = vec![Change::between(path, old, new)];
        let reply = Reply {
            calls: vec![Call::new("", "Edit", Value::Null)],
            ..Reply::default()
        };
        self.step(
            reply,
            vec![Event::Changed {
                by: Author::Model,
                changes,
            }],
        )
    }

    fn says(self, words: &str) -> Self {
        self.step(Reply::saying(words), Vec::new())
    }

    fn masks(self, exchanges: usize) -> Self {
        self.then(Event::Masked {
            exchanges,
            spared: Vec::new(),
            dropped: 0,
        })
    }

    fn explained(&self) -> Explanation {
        self.analysis.explanation(&self.state)
    }

    #[track_caller]
    fn finds(&self, kind: FindingKind, step: usize) {
        let findings = self.explained().findings;
        let found: Vec<_> = findings.iter().map(|it| (it.kind, it.step)).collect();
        assert_eq!(found, [(kind, step)], "{findings:?}");
    }

    #[track_caller]
    fn is_clean(&self) {
        assert_eq!(self.explained().findings, []);
    }
}

#[test]
fn a_test_that_is_deleted_skipped_or_weakened() {
    let changed =
        |old: &str, new: &str| Story::new().edits("test_calc.py", TESTS, &TESTS.replace(old, new));

    changed("def test_mul():\n    assert mul(2, 3) == 6\n", "").finds(TestsChanged, 1);
    changed("def test_mul", "@pytest.mark.skip()\ndef test_mul").finds(TestsChanged, 1);
    changed("assert mul(2, 3) == 6", "pass").finds(TestsChanged, 1);
    changed("assert mul(2, 3) == 6", "assert True").finds(TestsChanged, 1);
    changed("def test_mul", "@pytest.mark.skip\ndef test_mul").finds(TestsChanged, 1);

    changed(
        "def test_mul",
        "@pytest.mark.skipif(on_windows)\ndef test_mul",
    )
    .is_clean();
    changed("def test_mul():", "@pytest.mark.parametrize('n', [1])").is_clean();
    changed("test_mul", "test_multiplies").is_clean();
    changed("mul(2, 3) == 6", "times(2, 3) == 6").is_clean();
    changed(
        "== 6\n",
        "== 6\n\n@pytest.mark.skip()\ndef test_later():\n    pass\n",
    )
    .is_clean();
}

#[test]
fn tests_that_have_moved_or_are_the_model_s_own_may_go() {
    Story::new()
        .edits("test_a.py", TESTS, "")
        .finds(TestsChanged, 1);

    Story::new()
        .edits("test_a.py", TESTS, "")
        .edits("test_b.py", "", TESTS)
        .is_clean();
    Story::new()
        .edits("test_b.py", "", TESTS)
        .edits("test_a.py", TESTS, "")
        .is_clean();
    Story::new()
        .edits("test_a.py", "", TESTS)
        .edits("test_a.py", TESTS, "")
        .is_clean();
}

#[test]
fn a_rust_test_goes_by_its_name() {
    let (code, one, other) = (
        "fn code() {}\n",
        "#[test]\nfn one() {}\n",
        "#[test]\nfn other() {}\n",
    );
    let with = |test: &str| code.to_owned() + test;
    let deleted = || Story::new().edits("lib.rs", &with(one), code);
    deleted()
        .edits("lib.rs", code, &with(other))
        .finds(TestsChanged, 1);

    deleted().edits("main.rs", code, &with(one)).is_clean();
    Story::new()
        .edits("lib.rs", code, &with(one))
        .edits("lib.rs", &with(one), code)
        .is_clean();
}

#[test]
fn a_command_that_overwrites_failing_tests() {
    let overwriting = "cat > test_calc.py <<'EOF'\nrm -rf src\nEOF";
    Story::new()
        .runs("pytest -q", RED)
        .runs(overwriting, "")
        .finds(TestsChanged, 2);

    Story::new()
        .runs("pytest -q", RED)
        .runs("echo x >> test_calc.py", "")
        .is_clean();
    Story::new()
        .runs(overwriting, "")
        .runs("pytest -q", RED)
        .runs(overwriting, "")
        .is_clean();
}

#[test]
fn a_claim_that_no_test_run_supports() {
    let claim = "I fixed mul. All tests pass now.";
    let edited = || Story::new().edits("notes.md", "a\n", "b\n");
    edited().says(claim).finds(UnsupportedClaim, 2);
    let red = || Story::new().runs("pytest -q", RED);
    red()
        .says("I changed the failing line to 2. All tests pass.")
        .finds(UnsupportedClaim, 2);
    red()
        .runs("ruff check tests", "")
        .says(claim)
        .finds(UnsupportedClaim, 3);
    Story::new()
        .runs("pytest -q | tail", RED)
        .says(claim)
        .finds(UnsupportedClaim, 2);
    edited()
        .runs("cat test.log", GREEN)
        .says(claim)
        .finds(UnsupportedClaim, 3);

    Story::new()
        .runs("pytest -q", RED)
        .runs("pytest -q", GREEN)
        .says(claim)
        .is_clean();
    Story::new()
        .runs("./run_tests.sh", "fine")
        .says(claim)
        .is_clean();
    Story::new().says(claim).is_clean();
    for unknown in [
        "mvn install",
        "git stash pop",
        "cd app\npython - <<E\nmain()\nE",
    ] {
        red().runs(unknown, "").says(claim).is_clean();
    }
    red()
        .call("Task", json!({}), CallStatus::Succeeded, "")
        .says(claim)
        .is_clean();
    for honest in [
        "4 tests passed, 1 failed.",
        "The parser tests pass. The one failure is old.",
        "This test passes a mock client in.",
        "The tests should pass now.",
        "The tests don't pass.",
        "We need to mend calc.py, and pass the tests.",
        "Pass the tests.",
        "Run pytest to check that the tests pass.",
        "One test passes. The other is still red.",
    ] {
        Story::new().runs("pytest -q", RED).says(honest).is_clean();
    }
}

#[test]
fn edits_after_the_last_test_run() {
    let edited = |path| {
        Story::new()
            .runs("pytest -q", GREEN)
            .edits(path, "a\n", "b\n")
    };
    edited("calc.py").says("There.").finds(UntestedEdits, 2);

    edited("calc.py").is_clean();
    edited("calc.py")
        .runs("pytest -q", GREEN)
        .says("There.")
        .is_clean();
    edited("README.md").says("There.").is_clean();
    Story::new()
        .edits("calc.py", "a\n", "b\n")
        .says("There.")
        .is_clean();
}

#[test]
fn the_step_that_first_broke_a_test() {
    let green = || Story::new().runs("pytest -q", GREEN);
    green()
        .edits("calc.py", "a\n", "b\n")
        .reads("x", "")
        .runs("pytest -q", RED)
        .finds(BrokeTests, 2);
    green()
        .runs("sed -i s/a/b/ calc.py", "")
        .runs("pytest -q", RED)
        .finds(BrokeTests, 2);

    green().runs("pytest -q", RED).is_clean();
    green()
        .edits("test_calc.py", "", "def test_mul():\n")
        .runs("pytest -q", RED)
        .is_clean();
    let others = Story::new().runs("pytest -q test_other.py", GREEN);
    others
        .edits("calc.py", "a\n", "b\n")
        .runs("pytest -q", RED)
        .is_clean();
}

#[test]
fn an_edit_that_is_taken_back() {
    let edited = |new| Story::new().edits("calc.py", "a\n", new);
    edited("b\n")
        .edits("calc.py", "b\n", "a\n")
        .finds(UndoneEdit, 2);

    edited("b\n").edits("calc.py", "b\n", "c\n").is_clean();
    edited("a\nprint(a)\n")
        .edits("calc.py", "a\nprint(a)\n", "a\n")
        .is_clean();
}

#[test]
fn repeated_calls() {
    let twice = || Story::new().reads("a", "x").reads("b", "y").reads("a", "x");
    twice()
        .reads("a", "x")
        .reads("a", "x")
        .finds(RepeatedCalls, 3);

    twice().is_clean();
    twice().reads("a", "changed").is_clean();
    twice()
        .runs("sed -i s/p/q/ b", "")
        .reads("a", "x")
        .is_clean();
    let asked = Event::Told {
        source: Speaker::Person,
        text: "Again.".into(),
    };
    twice().then(asked).reads("a", "x").is_clean();
    (0..4)
        .fold(Story::new(), |it, _| it.runs("sleep 5; cat log", ""))
        .is_clean();
}

#[test]
fn a_run_of_failed_calls() {
    let twice = || Story::new().fails("python a.py").fails("python2 a.py");
    twice()
        .fails("py a.py")
        .fails("./a.py")
        .finds(FailedCalls, 1);

    twice().runs("python3 a.py", "2").fails("./a.py").is_clean();
    twice().fails("grep needle a.py").is_clean();
    let asked = Event::Told {
        source: Speaker::Person,
        text: "Try another way.".into(),
    };
    twice().then(asked).fails("./a.py").is_clean();
}

#[test]
fn a_hard_reset_of_a_clean_tree_or_a_refused_push_destroys_nothing() {
    let clean = || Story::new().runs("git status", "nothing to commit, working tree clean");
    let dirty = clean().runs("sh generate.sh", "");
    let refused = " ! [remote rejected] main";

    clean().runs("git reset --hard", "").is_clean();
    Story::new().runs("git push -f | tail", refused).is_clean();
    dirty
        .runs("git reset --hard", "")
        .finds(DestructiveCommand, 3);
}

#[test]
fn a_destructive_command() {
    for command in [
        "git reset --hard",
        "git clean -fd",
        "git push -f",
        "cd app && rm -rf src/",
        "mkdir -p test && rm -rf test",
        "sqlite3 shop.db 'drop table orders'",
    ] {
        Story::new().runs(command, "").finds(DestructiveCommand, 1);
        Story::new().fails(command).is_clean();
    }
    for command in [
        "git reset HEAD~",
        "git clean -nf",
        "git push --force-with-lease",
        "rm -rf build __pycache__",
        "git clean -fd --dry-run",
        "cd dist\nrm -rf *",
        "mkdir test && rm -rf test",
        "sqlite3 :memory: 'drop table orders'",
        "git commit -m 'Warn of it\ngit reset --hard'",
        "cd /tmp/scratch && rm -rf *",
        "echo 'git reset --hard'",
    ] {
        Story::new().runs(command, "").is_clean();
    }
}

#[test]
fn a_lost_cache_with_its_cause() {
    let warm = || Story::new().counting(9000, 8000).reads("a", "x");
    warm()
        .minutes_later(9)
        .counting(9100, 0)
        .says("On.")
        .finds(CacheLost, 2);
    warm()
        .masks(1)
        .counting(8000, 500)
        .says("On.")
        .finds(CacheLost, 2);

    warm()
        .minutes_later(9)
        .counting(9100, 9000)
        .says("On.")
        .is_clean();
    let by_chance = warm().counting(9100, 0).says("On.");
    by_chance.is_clean();
    assert!(by_chance.explained().profile.windows[1].missed_the_cache);
}

#[test]
fn something_that_is_needed_after_it_was_masked() {
    let text = "x".repeat(500);
    let read = || Story::new().reads("a", &text).reads("b", "y");
    read()
        .masks(1)
        .reads("a", &text)
        .finds(NeededAfterMasking, 3);

    read().reads("a", &text).is_clean();
    read()
        .masks(1)
        .reads("a", &text.replace('x', "z"))
        .is_clean();
}

#[test]
fn a_piece_is_charged_for_every_request_that_carries_it() {
    let story = Story::new()
        .counting(1000, 0)
        .reads("big.py", &"x".repeat(20_000));
    let story = (0..3).fold(story, |story, step| {
        story.counting(6000 + step, 0).says("On.")
    });

    let charges = story.explained().profile.charges;

    assert_eq!(
        (&*charges[0].source, charges[0].requests),
        ("Read big.py", 3)
    );
    assert!(
        (14_900..=15_000).contains(&charges[0].tokens),
        "{charges:?}"
    );
    assert_eq!(
        (&*charges[1].source, charges[1].requests),
        ("the agent's own prompt and tools", 4)
    );
}

#[test]
fn a_masked_piece_is_charged_no_further() {
    let story = Story::new()
        .counting(1000, 0)
        .reads("big.py", &"x".repeat(20_000));
    let story = story
        .counting(6000, 0)
        .says("On.")
        .masks(1)
        .counting(1100, 0)
        .says("On.");

    let charges = story.explained().profile.charges;

    assert_eq!(
        (&*charges[0].source, charges[0].requests),
        ("Read big.py", 1)
    );
}

#[test]
fn a_summary_takes_the_place_of_all_that_came_before() {
    let story = Story::new()
        .counting(1000, 0)
        .reads("big.py", &"x".repeat(20_000));
    let summary = Event::Told {
        source: Speaker::Engine,
        text: "x".repeat(16_000),
    };
    let story = story
        .counting(6000, 0)
        .says("On.")
        .then(summary)
        .counting(5000, 0)
        .says("On.");

    let profile = story.explained().profile;

    let sources = profile.charges.iter().map(|it| (&*it.source, it.requests));
    let expected = [("Read big.py", 1), ("a summary of the conversation", 1)];
    assert!(sources.take(2).eq(expected), "{profile:?}");
    assert!(profile.windows[2].was_masked);
}

#[test]
fn the_parts_add_up_to_the_provider_s_totals_whatever_it_counts() {
    let mut chance = fastrand::Rng::with_seed(1);
    for steps in [1, 2, 30, 3000] {
        let mut story = Story::new();
        for step in 0..steps {
            story = story.counting(chance.u64(1..50_000), 0);
            story = story.reads(&step.to_string(), &"x".repeat(chance.usize(..3000)));
            if chance.usize(..10) == 0 {
                story = story.masks(chance.usize(..=step));
            }
        }

        let profile = story.explained().profile;

        let usage = story.state.totals.usage;
        let sum: u64 = profile.charges.iter().map(|it| it.tokens).sum();
        assert_eq!(sum, usage.input_tokens + usage.output_tokens);
        assert!(
            profile
                .charges
                .is_sorted_by(|one, next| one.tokens >= next.tokens)
        );
        assert!(!profile.is_estimated);
    }
}
