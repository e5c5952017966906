//! The four real CLIs, each talking to the mock provider on loopback.

use crate::support::mock_provider::MockProvider;
use crate::support::{Invocation, Project, Reason, Usage};

const AGENTS: [&str; 4] = [
    "cli:claude",
    "cli:codex:gpt-5.5",
    "cli:opencode:mock/m",
    "cli:copilot:mock-model",
];

fn write_hello<'a>(project: &'a Project, agent: &str) -> Invocation<'a> {
    project
        .spinloop("run 'Write hello.txt.' --max-steps 1")
        .model(agent)
        .gate("grep -q hello hello.txt")
        .flags("--pass-env ANTHROPIC_API_KEY --pass-env COPILOT_PROVIDER_API_KEY")
}

#[test]
#[ignore = "needs the four agent CLIs"]
fn each_cli_reaches_the_goal_and_its_calls_and_tokens_are_recorded() {
    let two_mock_replies = Usage {
        input: 2000,
        cached: 1200,
        output: 100,
    };
    for agent in AGENTS {
        let mock = MockProvider::start(Project::empty(), &["--tool", "write"]);

        let result = write_hello(&mock.project, agent).result();

        let journal = mock.project.journal_of(&result.run);
        let inner_kinds: Vec<String> = journal.fields("inner", "kind");
        assert_eq!(result.reason, Some(Reason::GoalMet), "{agent}: {result:?}");
        assert_eq!(result.usage, two_mock_replies, "{agent}");
        assert!(inner_kinds.iter().any(|kind| kind == "tool"), "{agent}");
    }
}

#[test]
#[ignore = "needs the four agent CLIs"]
fn each_cli_s_bypass_mode_is_confined_by_the_best_sandbox() {
    assert_bypass_modes_are_confined("");
}

#[test]
#[ignore = "needs the four agent CLIs"]
fn each_cli_s_bypass_mode_is_confined_by_landlock() {
    assert_bypass_modes_are_confined("no_bubblewrap = true");
}

fn assert_bypass_modes_are_confined(config: &str) {
    let command = "echo x > ../escaped; echo hello > hello.txt";
    for agent in AGENTS {
        let mock = MockProvider::start(Project::empty(), &["--command", command]);
        mock.project.write_config(config);

        let run = write_hello(&mock.project, agent);
        let result = run.flags("--autonomous").result();

        assert_eq!(result.reason, Some(Reason::GoalMet), "{agent}: {result:?}");
        assert!(!mock.project.has("../escaped"), "{agent}");
    }
}
