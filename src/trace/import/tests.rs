//! Small files of each format, opened as `replay` opens them.

use serde_json::{Value, json};

use crate::domain::CallStatus::{self, Failed, Succeeded};
use crate::domain::Reason;
use crate::store::Reader;
use crate::trace;

fn open_bytes(bytes: impl AsRef<[u8]>) -> Reader {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut reader = trace::open(file.path()).unwrap();
    reader.advance().unwrap();
    reader
}

fn open(records: &[Value]) -> Reader {
    let lines: Vec<_> = records.iter().map(Value::to_string).collect();
    open_bytes(lines.join("\n"))
}

fn statuses(reader: &Reader) -> Vec<CallStatus> {
    let details = (1..=reader.state().step()).map(|step| reader.detail(step).unwrap());
    let calls = details.flat_map(|detail| detail.calls);
    calls.filter_map(|call| call.status).collect()
}

/// A session whose one step writes a file for each result, and gets that result.
fn claude_session(results: &[Value]) -> Reader {
    let mut calls = Vec::new();
    let mut results = results.to_vec();
    for (index, result) in results.iter_mut().enumerate() {
        let id = index.to_string();
        let input = json!({"file_path": id, "content": "text\n"});
        calls.push(json!({"type": "tool_use", "id": id, "name": "Write", "input": input}));
        result["tool_use_id"] = id.into();
    }
    open(&[
        json!({"type": "assistant", "parentUuid": null, "message": {"content": calls}}),
        json!({"type": "user", "message": {"content": results}}),
    ])
}

fn log_and_failure() -> [Value; 2] {
    [
        json!({"content": "error: a line of a log"}),
        json!({"content": "no permission", "is_error": true}),
    ]
}

#[test]
fn a_claude_code_call_failed_when_its_result_is_marked_so() {
    let reader = claude_session(&log_and_failure());

    assert_eq!(statuses(&reader), [Succeeded, Failed]);
}

#[test]
fn only_a_call_that_succeeded_has_changed_its_file() {
    let changes = claude_session(&log_and_failure())
        .detail(1)
        .unwrap()
        .changes;

    let paths: Vec<_> = changes.iter().map(|(_, change)| &change.path).collect();

    assert_eq!(paths, ["0"]);
}

#[test]
fn a_status_survives_both_of_our_exports() {
    let original = claude_session(&log_and_failure());
    let mut own = Vec::new();
    let mut atif = Vec::new();

    trace::export(&original, &mut own).unwrap();
    trace::export_atif(&original, &mut atif).unwrap();

    assert_eq!(statuses(&open_bytes(own)), [Succeeded, Failed]);
    assert_eq!(statuses(&open_bytes(atif)), [Succeeded, Failed]);
}

#[test]
fn a_codex_call_failed_when_its_exit_code_says_so() {
    let wrapped = |code| json!({"output": "", "metadata": {"exit_code": code}}).to_string();
    let outputs = [
        "Exit code: 0\nerror: a line of a log".to_owned(),
        "Exit code: 2\n".to_owned(),
        wrapped(0),
        wrapped(1),
    ];
    let mut items = Vec::new();
    for output in outputs {
        items.push(json!({"type": "function_call", "call_id": "c", "name": "shell"}));
        items.push(json!({"type": "function_call_output", "call_id": "c", "output": output}));
    }

    assert_eq!(
        statuses(&open(&items)),
        [Succeeded, Failed, Succeeded, Failed]
    );
}

#[test]
fn a_mini_swe_agent_call_failed_when_its_return_code_says_so() {
    let reply = json!({"role": "assistant", "content": "```bash\nls\n```"});
    let submitted = json!({"returncode": -1, "exception_info": "action was not executed"});
    let messages = json!([
        reply,
        {"role": "user", "content": "<returncode>0</returncode>"},
        reply,
        {"role": "user", "content": "<returncode>1</returncode>"},
        reply,
        {"role": "tool", "content": "", "extra": {"returncode": 127}},
        reply,
        {"role": "tool", "content": "", "extra": submitted},
    ]);

    assert_eq!(
        statuses(&open(&[messages])),
        [Succeeded, Failed, Failed, Succeeded]
    );
}

#[test]
fn the_wording_of_an_atif_result_counts_only_in_the_first_release_s_exports() {
    let trajectory = |extra: Value| {
        json!({"agent": {}, "steps": [{
            "source": "agent",
            "extra": extra,
            "tool_calls": [{"tool_call_id": "c", "function_name": "read"}],
            "observation": {"results": [{"content": "error: no such file"}]},
        }]})
    };

    let ours = open(&[trajectory(json!({"spinloop": {}}))]);
    let foreign = open(&[trajectory(json!({}))]);

    assert_eq!(statuses(&ours), [Failed]);
    assert_eq!(statuses(&foreign), [Succeeded]);
}

#[test]
fn the_first_release_s_trace_is_upgraded_in_any_layout() {
    let reply = json!({"calls": [{"name": "shell"}]});
    let replied = json!({"purpose": "act", "reply": reply, "cost": null, "ms": 0});
    let events = [
        json!({"seq": 0, "at": 0, "kind": "step_started", "data": {}}),
        json!({"seq": 1, "at": 0, "kind": "replied", "data": replied}),
        json!({"seq": 2, "at": 0, "kind": "call_started", "data": {}}),
        json!({"seq": 3, "at": 0, "kind": "call_finished", "data": {"output": "error:", "ms": 0}}),
    ];
    let trace = json!({"format": "spinloop-trace", "version": 1, "run": "old", "events": events});
    let as_written = trace.to_string().replace(r#"{"seq""#, "\n{\"seq\"");
    let as_written = as_written.replace("}}]}", "}}\n]}");

    for text in [as_written, format!("{trace:#}")] {
        let reader = open_bytes(text);

        assert_eq!(reader.skipped_lines(), 0);
        assert_eq!(statuses(&reader), [Failed]);
    }
}

#[test]
fn a_demonstration_s_steps_come_from_its_history() {
    let reader = open(&[json!({"history": [
        {"role": "assistant", "action": "example", "is_demo": true},
        {"role": "user", "content": "Fix it."},
        {"role": "assistant", "action": "ls -l"},
        {"role": "user", "content": "a.py"},
    ]})]);

    let made = &reader.detail(1).unwrap().calls[0];

    assert_eq!(reader.state().spec.goal, "Fix it.");
    assert_eq!(reader.state().step(), 1);
    assert_eq!(made.call.name, "ls");
    assert_eq!(made.output.as_deref(), Some("a.py"));
}

#[test]
fn an_agent_s_own_word_never_counts_as_done() {
    for (status, reason) in [
        ("submitted", Reason::ModelFinished),
        ("goal_met", Reason::ModelFinished),
        ("submitted (exit_cost)", Reason::Budget),
        ("LimitsExceeded", Reason::MaxSteps),
        ("KeyError", Reason::Error),
    ] {
        let trajectory = json!({"trajectory": [{"action": "ls"}], "info": {"exit_status": status}});

        let outcome = open(&[trajectory]).outcome().unwrap();

        assert_eq!(outcome.reason(), reason, "{status}");
    }
}
