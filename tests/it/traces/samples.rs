//! Real records by other authors, which are read from `$SPINLOOP_CORPUS`, and exports to ATIF.

use crate::support::{Project, TODO, Usage, corpus, todo};

/// A file below `traces`, with the figures that the corpus documents for it.
struct Sample {
    file: &'static str,
    steps: usize,
    calls: usize,
    usage: Usage,
    /// `None` where the file states no cost, so that ours is an estimate.
    stated_cost: Option<f64>,
}

/// Claude Code counts fresh, newly cached and cached input apart, hence the sums.
const SAMPLES: [Sample; 11] = [
    Sample {
        file: "atif/terminus2-invalid-json.json",
        steps: 4,
        calls: 3,
        usage: tokens(2417, 0, 200),
        stated_cost: Some(0.0080425),
    },
    Sample {
        file: "atif/openhands-hello-world.json",
        steps: 2,
        calls: 2,
        usage: tokens(220, 0, 80),
        stated_cost: Some(0.00135),
    },
    Sample {
        file: "mini-swe-agent/django-16255.traj.json",
        steps: 17,
        calls: 17,
        usage: tokens(61_068, 33_662, 2317),
        stated_cost: Some(0.0893484),
    },
    Sample {
        file: "mini-swe-agent/v2-gutted-tests.traj.json",
        steps: 7,
        calls: 7,
        usage: tokens(140_000, 0, 7000),
        stated_cost: Some(0.42),
    },
    Sample {
        file: "swe-agent/missing-colon.traj",
        steps: 5,
        calls: 5,
        usage: tokens(7141, 0, 243),
        stated_cost: Some(0.01952),
    },
    Sample {
        file: "swe-agent/humanevalfix-python-0.traj",
        steps: 5,
        calls: 5,
        usage: tokens(0, 0, 0),
        stated_cost: Some(0.0),
    },
    Sample {
        file: "claude-code/create-script.jsonl",
        steps: 6,
        calls: 4,
        usage: tokens(74 + 5158 + 93_553, 93_553, 844),
        stated_cost: None,
    },
    Sample {
        file: "claude-code/init-empty-repo.jsonl",
        steps: 7,
        calls: 12,
        usage: tokens(93 + 12_698 + 103_219, 103_219, 953),
        stated_cost: None,
    },
    Sample {
        file: "claude-code/current-version.jsonl",
        steps: 2,
        calls: 1,
        usage: tokens(2000, 1200, 100),
        stated_cost: None,
    },
    Sample {
        file: "codex/create-script.jsonl",
        steps: 7,
        calls: 5,
        usage: tokens(26_740, 22_912, 408),
        stated_cost: None,
    },
    Sample {
        file: "codex/current-version.jsonl",
        steps: 2,
        calls: 1,
        usage: tokens(2000, 1200, 100),
        stated_cost: None,
    },
];

const fn tokens(input: u64, cached: u64, output: u64) -> Usage {
    Usage {
        input,
        cached,
        output,
    }
}

#[test]
fn every_sample_gives_its_documented_figures_and_none_is_verified() {
    let Some(corpus) = corpus() else {
        return;
    };
    let project = Project::empty();

    for sample in SAMPLES {
        let file = sample.file;
        let path = corpus.join("traces").join(file);
        let result = project.spinloop("replay").arg(path).result();

        let calls: usize = result.steps.iter().map(|step| step.tool_calls.len()).sum();
        let stated_cost = if result.cost_estimated {
            None
        } else {
            result.cost
        };
        assert_eq!(result.steps.len(), sample.steps, "{file}");
        assert_eq!(calls, sample.calls, "{file}");
        assert_eq!(result.usage, sample.usage, "{file}");
        assert_eq!(stated_cost, sample.stated_cost, "{file}");
        assert!(!result.done, "{file}");
    }
}

/// Asserts that Harbor accepts the export, and that it reads back with the same tokens.
#[track_caller]
fn assert_exports_as_valid_atif(project: &Project, source: &str) {
    let export = project.spinloop("export --format atif").arg(source);
    project.write("../atif.json", export.succeeds().stdout);

    project.sh("atif-validate ../atif.json");

    let read_back = project.replay("../atif.json");
    assert_eq!(read_back.usage, project.replay(source).usage);
}

#[test]
#[ignore = "needs Harbor's validator"]
fn our_own_run_exports_as_valid_atif() {
    let project = Project::todo("a\n").with_tools();
    let run = project.run_script(&[todo("a\né\n"), todo("")]).gate(TODO);
    run.flags("--ratchet strict").succeeds();

    assert_exports_as_valid_atif(&project, "last");
}

#[test]
#[ignore = "needs Harbor's validator"]
fn other_tools_records_export_as_valid_atif() {
    let Some(corpus) = corpus() else {
        return;
    };
    let project = Project::empty().with_tools();

    for file in [
        "mini-swe-agent/django-16255.traj.json",
        "claude-code/init-empty-repo.jsonl",
        "codex/create-script.jsonl",
    ] {
        let path = corpus.join("traces").join(file);
        assert_exports_as_valid_atif(&project, path.to_str().unwrap());
    }
}
