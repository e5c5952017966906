//! The real agent CLIs and Python SDKs under `watch`, each talking to the mock provider.

use crate::support::mock_provider::MockProvider;
use crate::support::server::KEY;
use crate::support::{Project, Reason, Usage, repository_path, shows, until};

const KEY_VARIABLES: [&str; 4] = [
    "ANTHROPIC_API_KEY",
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "MOCK_KEY",
];
/// The mock counts 1,000 tokens in and 50 out for each call, so at this price one costs five cents.
const PRICE: &str = "--price 0,1000";

/// Makes each row a test of its own, so that they run side by side.
macro_rules! clients {
    ($($name:ident: $command:expr;)+) => {$(
        #[test]
        #[ignore = "needs the agent CLIs and the SDKs"]
        fn $name() {
            its_edit_is_recorded_and_undone(&$command);
            a_budget_stops_it(&$command);
        }
    )+};
}

clients! {
    claude_code: CLAUDE;
    codex: CODEX;
    opencode: OPENCODE;
    gemini_cli: GEMINI;
    anthropic_s_sdk: on_an_sdk("messages");
    openai_s_sdk: on_an_sdk("responses --stream");
}

const CLAUDE: &str = "claude -p 'Write hello.txt.' --permission-mode acceptEdits";
const CODEX: &str = "codex exec --skip-git-repo-check -s workspace-write -m gpt-5.5 'Write it.'";
const OPENCODE: &str = "opencode run -m mock/m 'Write hello.txt.'";
const GEMINI: &str = "gemini -p 'Write hello.txt.' -m gemini-2.5-flash --yolo";

fn on_an_sdk(arguments: &str) -> String {
    let agent = repository_path("tests/mock/sdk_agent.py");
    format!("python-with-sdks '{}' {arguments}", agent.display())
}

fn mock(options: &[&str]) -> MockProvider {
    let mut mock = MockProvider::start(Project::empty(), options);
    let address = ("OPENAI_BASE_URL".to_owned(), format!("{}/v1", mock.url));
    let log = ("SPINLOOP_LOG".to_owned(), "../log".to_owned());
    mock.project.env.extend([address, log]);
    mock.project
        .env
        .extend(KEY_VARIABLES.map(|name| (name.to_owned(), KEY.to_owned())));
    mock
}

fn its_edit_is_recorded_and_undone(command: &str) {
    let mock = mock(&["--tool", "write"]);
    let project = &mock.project;

    let watch = project.spinloop("watch").gate("grep -q hello hello.txt");
    watch.flags(PRICE).flags("--").flags(command).succeeds();

    let result = project.replay("last");
    let calls = mock.requests().lines().count() as u64;
    let counted_by_the_mock = Usage {
        input: 1000 * calls,
        cached: 600 * calls,
        output: 50 * calls,
    };
    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:?}");
    assert_eq!(result.usage, counted_by_the_mock);
    assert_eq!(result.cost, Some(calls as f64 / 20.0));
    let own_steps = Vec::from_iter(result.steps.iter().filter(|step| !step.side_call));
    assert_eq!((own_steps.len(), own_steps[0].observations.len()), (2, 1));
    assert_eq!(project.sh(&format!("grep -rl {KEY} ../data || true")), "");
    project.spinloop("restore last --at 0").succeeds();
    assert!(!project.has("hello.txt"));
}

/// The least that a call reserves is 1,025 tokens, so this budget is used up after three calls.
fn a_budget_stops_it(command: &str) {
    let mock = mock(&["--tool", "write", "--endless"]);

    let watch = mock.project.spinloop("watch --budget 1.15").flags(PRICE);
    let output = watch.flags("--").flags(command).output();

    let result = mock.project.replay("last");
    assert_ne!(output.status, 0);
    shows(
        output.stdout + &output.stderr,
        "spinloop: the budget of $1.15 is used up",
    );
    assert_eq!(mock.requests().lines().count(), 3);
    assert_eq!(
        (result.reason, result.cost),
        (Some(Reason::Budget), Some(0.15))
    );
}

#[test]
#[ignore = "needs the agent CLIs and the SDKs"]
fn each_client_finishes_its_edit_after_it_has_been_kept_waiting() {
    let sdks = ["messages --stream", "responses", "chat --stream"].map(on_an_sdk);
    let commands = [CLAUDE, CODEX, OPENCODE, GEMINI].map(String::from);
    let start = |command: &String| {
        let mock = mock(&["--tool", "write"]);
        let watch = mock
            .project
            .spinloop("watch --break step:1 --")
            .flags(command)
            .spawn();
        (mock, watch)
    };
    let started = Vec::from_iter(commands.iter().chain(&sdks).map(start));

    for ((mock, watch), command) in started.into_iter().zip(commands.iter().chain(&sdks)) {
        let project = &mock.project;
        until("the first sign of life", || {
            project.read("../log").contains("kept waiting")
        });
        let run = project.runs().remove(0).run;
        project.write(&format!("../data/runs/{run}/inbox"), "\"continue\"\n");

        assert_eq!(watch.wait(), Some(0), "{command}");
        assert_eq!(project.read("hello.txt"), "hello\n", "{command}");
    }
}
