//! Traces out and in: ours, in every form that people save them, and other tools'.

use serde_json::{Value, json};

use crate::support::*;

fn recorded() -> (Project, Value) {
    let project = Project::todo("a\n");
    let result = project.run(
        &[todo("a\né\n"), todo("")],
        &[
            "--verify",
            TODO,
            "--ratchet",
            "strict",
            "--trace",
            "../trace.json",
        ],
    );
    (project, result)
}

#[test]
fn a_trace_replays_on_another_machine_however_it_was_saved() {
    let ((project, result), elsewhere) = (recorded(), Project::with(&[]));
    let trace = project.read("../trace.json");
    let parsed: Value = serde_json::from_str(&trace).unwrap();
    assert_eq!(
        (&parsed["format"], &parsed["version"], &parsed["result"]),
        (&json!("spinloop-trace"), &json!(1), &result)
    );
    assert_eq!(project.cli(&["export", "last"]).out, trace);

    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let journal = project.journal(&result);
    let texts = [
        trace.clone(),
        format!("\u{feff}{}", trace.replace('\n', "\r\n")),
        format!("{parsed:#}"),
        parsed.to_string(),
        journal.clone(),
        result.to_string(),
    ];
    for (form, bytes) in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(&trace), utf16(&journal)])
        .enumerate()
    {
        elsewhere.write("saved", bytes);
        assert_eq!(elsewhere.json(&["replay", "saved"]), result, "form {form}");
    }
}

#[test]
fn a_cut_off_trace_shows_what_it_has_and_a_newer_or_huge_one_is_refused() {
    let (project, _) = recorded();
    let trace = project.read("../trace.json");
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&trace).unwrap());
    for whole in [&trace, &pretty] {
        project.write("cut.json", &whole[..whole.rfind("step_started").unwrap()]);
        let replayed = project.json(&["replay", "cut.json"]);
        assert_eq!(
            (each(&replayed, "index").len(), &replayed["reason"]),
            (1, &Value::Null)
        );
        project.write(
            "new.json",
            whole
                .replacen("\"version\":1", "\"version\":2", 1)
                .replacen("\"version\": 1", "\"version\": 2", 1),
        );
        project
            .cli(&["replay", "new.json"])
            .refused(&["newer", "upgrade"]);
    }
    std::fs::File::create(project.path("huge.json"))
        .unwrap()
        .set_len((2 << 30) + 1)
        .unwrap();
    project.cli(&["replay", "huge.json"]).refused(&["2 GiB"]);
}

#[test]
fn a_python_result_is_read_leniently() {
    let step = json!({"thought": "t", "tool_calls": [{"tool": "x", "args": {"a": 1}}], "observations": [{"output": "o"}], "verdict": true, "usage": {"prompt_tokens": 3}});
    let project = Project::with(&[(
        "r.json",
        &json!({"done": true, "reason": "goal_met", "cost": 0.5, "summary": "s", "steps": [step]})
            .to_string(),
    )]);
    let result = project.json(&["replay", "r.json"]);
    assert_eq!(
        [
            &result["cost"],
            &result["steps"][0]["observations"][0],
            &result["usage"]["input_tokens"]
        ],
        [&json!(0.5), &json!("o"), &json!(3)]
    );
}

pub fn claude_reply(id: &str, block: Value) -> String {
    let usage = json!({"input_tokens": 1_000_000, "output_tokens": 0});
    json!({"type": "assistant", "parentUuid": null, "message": {"id": id, "model": "claude-haiku-4-5", "usage": usage, "content": [block]}}).to_string() + "\n"
}

#[test]
fn a_history_counts_each_reply_once_marks_sub_agents_and_labels_its_estimate() {
    let edit = json!({"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": "a.py", "old_string": "x\n", "new_string": "y\n"}});
    let history = claude_reply("one", json!({"type": "text", "text": "All done!"}))
        + &claude_reply("one", edit)
        + "{\"type\":\"novel\"}\n";
    let project = Project::with(&[
        ("s.jsonl", &history),
        (
            "s/subagents/agent-1.jsonl",
            &claude_reply("two", json!({"type": "text", "text": "Sub."})),
        ),
    ]);
    let result = project.json(&["replay", "s.jsonl"]);
    assert_eq!(
        (each(&result, "sub_agent"), &result["done"]),
        (vec![json!(null), json!(true)], &json!(false))
    );
    assert_eq!(
        (&result["cost"], &result["cost_estimated"]),
        (&json!(2.0), &json!(true))
    );
    ["a.py +1 -1", "1 record unknown"]
        .iter()
        .for_each(|words| shows(project.cli(&["replay", "s.jsonl"]).err, words));
}

/// The file, its steps, its calls, its tokens in, cached and out, and the cost that it records.
type Sample = (&'static str, usize, usize, [u64; 3], Option<f64>);
const SAMPLES: [Sample; 11] = [
    (
        "atif/terminus2-invalid-json.json",
        4,
        3,
        [2417, 0, 200],
        Some(0.0080425),
    ),
    (
        "atif/openhands-hello-world.json",
        2,
        2,
        [220, 0, 80],
        Some(0.00135),
    ),
    (
        "mini-swe-agent/django-16255.traj.json",
        17,
        17,
        [61068, 33662, 2317],
        Some(0.0893484),
    ),
    (
        "mini-swe-agent/v2-gutted-tests.traj.json",
        7,
        7,
        [140_000, 0, 7000],
        Some(0.42),
    ),
    (
        "swe-agent/missing-colon.traj",
        5,
        5,
        [7141, 0, 243],
        Some(0.01952),
    ),
    (
        "swe-agent/humanevalfix-python-0.traj",
        5,
        5,
        [0, 0, 0],
        Some(0.0),
    ),
    (
        "claude-code/create-script.jsonl",
        6,
        4,
        [74 + 5158 + 93553, 93553, 844],
        None,
    ),
    (
        "claude-code/init-empty-repo.jsonl",
        7,
        12,
        [93 + 12698 + 103_219, 103_219, 953],
        None,
    ),
    (
        "claude-code/current-version.jsonl",
        2,
        1,
        [2000, 1200, 100],
        None,
    ),
    ("codex/create-script.jsonl", 7, 5, [26740, 22912, 408], None),
    ("codex/current-version.jsonl", 2, 1, [2000, 1200, 100], None),
];

#[test]
#[ignore = "needs the samples in $SPINLOOP_CORPUS"]
fn every_sample_gives_its_documented_figures_and_none_is_verified() {
    let project = Project::with(&[]);
    for (file, steps, calls, [input, cached, output], cost) in SAMPLES {
        let result = project.json(&["replay", &corpus(&format!("traces/{file}"))]);
        let made: usize = each(&result, "tool_calls")
            .iter()
            .map(|calls| calls.as_array().unwrap().len())
            .sum();
        assert_eq!(
            (each(&result, "index").len(), made, &result["done"]),
            (steps, calls, &json!(false)),
            "{file}"
        );
        assert_eq!(
            result["usage"],
            json!({"input_tokens": input, "cached_tokens": cached, "output_tokens": output}),
            "{file}"
        );
        assert_eq!(
            result["cost"]
                .as_f64()
                .filter(|_| result["cost_estimated"] != true),
            cost,
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs Harbor's validator and the samples in $SPINLOOP_CORPUS"]
fn exported_atif_passes_harbor_s_validator() {
    let project = recorded().0.with_tools();
    for source in [SAMPLES[2].0, SAMPLES[7].0, SAMPLES[9].0]
        .map(|file| corpus(&format!("traces/{file}")))
        .into_iter()
        .chain(["last".into()])
    {
        project.write(
            "../atif.json",
            project.cli(&["export", &source, "--format", "atif"]).out,
        );
        project.sh("atif-validate ../atif.json");
        assert_eq!(
            project.json(&["replay", "../atif.json"])["usage"],
            project.json(&["replay", &source])["usage"]
        );
    }
}
