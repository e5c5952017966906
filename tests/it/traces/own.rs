//! Our own traces, in every form that people save them in.

use serde_json::{Value, json};

use crate::support::{Project, TODO, todo, utf16_with_bom};

/// A run of two steps, the first of them reverted, with its trace.
struct Recording {
    project: Project,
    /// What `--json` printed.
    result: Value,
    trace: String,
}

impl Recording {
    fn new() -> Self {
        let project = Project::todo("a\n");
        let run = project.run_script(&[todo("a\né\n"), todo("")]).gate(TODO);
        let result = run.flags("--ratchet strict --trace ../trace.json").json();
        Self {
            trace: project.read("../trace.json"),
            project,
            result,
        }
    }

    fn parsed_trace(&self) -> Value {
        serde_json::from_str(&self.trace).unwrap()
    }

    /// The trace as it was written, and as a tool such as `jq` would lay it out.
    fn layouts(&self) -> [String; 2] {
        [self.trace.clone(), format!("{:#}", self.parsed_trace())]
    }

    fn journal(&self) -> String {
        self.project.journal_text(&self.project.replay("last").run)
    }

    /// Asserts that a machine which has only these bytes shows the run's result.
    #[track_caller]
    fn assert_replays_from(&self, bytes: impl AsRef<[u8]>) {
        let elsewhere = Project::empty();
        elsewhere.write("saved", bytes);

        let replayed: Value = elsewhere.spinloop("replay saved").json();

        assert_eq!(replayed, self.result);
    }
}

#[test]
fn a_trace_names_its_format_and_holds_the_result() {
    let recording = Recording::new();

    let trace = recording.parsed_trace();

    assert_eq!(trace["format"], "spinloop-trace");
    assert_eq!(trace["version"], 1);
    assert_eq!(trace["result"], recording.result);
}

#[test]
fn export_gives_the_trace_that_the_run_wrote() {
    let recording = Recording::new();

    let exported = recording.project.spinloop("export last").succeeds();

    assert_eq!(exported.stdout, recording.trace);
}

#[test]
fn a_trace_replays_however_its_json_is_laid_out() {
    let recording = Recording::new();

    for layout in recording.layouts() {
        recording.assert_replays_from(layout);
    }
    recording.assert_replays_from(recording.parsed_trace().to_string());
}

#[test]
fn a_trace_replays_as_windows_saves_it() {
    let recording = Recording::new();
    let with_crlf = recording.trace.replace('\n', "\r\n");

    recording.assert_replays_from(format!("\u{feff}{with_crlf}"));
    recording.assert_replays_from(utf16_with_bom(&recording.trace));
}

#[test]
fn a_bare_journal_replays() {
    let recording = Recording::new();

    recording.assert_replays_from(recording.journal());
    recording.assert_replays_from(utf16_with_bom(&recording.journal()));
}

#[test]
fn a_bare_result_replays() {
    let recording = Recording::new();

    recording.assert_replays_from(recording.result.to_string());
}

#[test]
fn a_cut_off_trace_shows_the_steps_that_it_has_and_no_ending() {
    let recording = Recording::new();

    for trace in recording.layouts() {
        let (second_step, _) = trace.match_indices("step_started").nth(1).unwrap();
        recording.project.write("cut.json", &trace[..second_step]);

        let replayed = recording.project.replay("cut.json");

        assert_eq!(replayed.steps.len(), 1);
        assert_eq!(replayed.reason, None);
    }
}

#[test]
fn a_trace_of_a_newer_format_is_refused() {
    let recording = Recording::new();
    let as_written = recording
        .trace
        .replacen(r#""version":1"#, r#""version":2"#, 1);
    let mut parsed = recording.parsed_trace();
    parsed["version"] = json!(2);

    for trace in [as_written, format!("{parsed:#}")] {
        recording.project.write("new.json", trace);

        let replay = recording.project.spinloop("replay new.json");

        replay.gets_refused(&["newer", "upgrade"]);
    }
}

#[test]
fn a_file_over_two_gibibytes_is_refused() {
    let project = Project::empty();
    project.write_sparse("huge.json", (2 << 30) + 1);

    project
        .spinloop("replay huge.json")
        .gets_refused(&["2 GiB"]);
}
