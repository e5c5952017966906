//! The real agent CLIs inside a container, talking to the mock provider on the engine's bridge.

use crate::support::mock_provider::MockProvider;
use crate::support::{BRIDGE, Invocation, Project, Reason};

fn write_hello<'a>(project: &'a Project, image: &str, agent: &str) -> Invocation<'a> {
    let run = project.spinloop("run 'Write hello.txt.' --max-steps 1 --autonomous");
    let run = run.option("--container", image).model(agent);
    run.gate("grep -q hello hello.txt")
}

#[test]
#[ignore = "needs a container engine and the four agent CLIs"]
fn each_cli_works_inside_and_its_tokens_are_recorded() {
    let command = "test -f /.dockerenv && echo hello > hello.txt";
    for agent in [
        "cli:claude",
        "cli:codex:gpt-5.5",
        "cli:opencode:mock/m",
        "cli:copilot:mock-model",
    ] {
        let project = Project::empty().with_docker();
        let outside = project.env.len();
        let mock = MockProvider::start_at(BRIDGE, project, &["--command", command]);
        let project = &mock.project;
        project.sh("cp -r ../home/.codex codex");

        let mut run = write_hello(project, "agents", agent).flags("--allow-net");
        for (name, _) in project.env[outside..].iter().filter(|it| it.0 != "PATH") {
            run = run.option("--pass-env", name);
        }
        let result = run.option("--setup", "cp -r codex ~/.codex").result();

        assert_eq!(result.reason, Some(Reason::GoalMet), "{agent}: {result:?}");
        assert_eq!(result.usage.output, 100, "{agent}");
    }
}

#[test]
#[ignore = "needs a container engine and the four agent CLIs"]
fn an_agent_that_could_not_work_inside_is_refused_with_what_it_lacks() {
    let project = Project::empty().with_docker().with_tools();
    let project = project.env("ANTHROPIC_API_KEY", "dummy");
    let claude = |image, flags| write_hello(&project, image, "cli:claude").flags(flags);
    let all_open = "--allow-net --pass-env ANTHROPIC_API_KEY";

    claude("busybox", all_open).gets_refused(&["`busybox` has no `claude`", "npm install"]);
    claude("agents", "--pass-env ANTHROPIC_API_KEY").gets_refused(&["--allow-net"]);
    claude("agents", "--allow-net").gets_refused(&["no key", "--pass-env"]);
    let with_a_budget = claude("agents", all_open).flags("--budget 1");
    with_a_budget.gets_refused(&["budget cannot be enforced"]);
}
