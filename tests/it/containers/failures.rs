//! An engine's failure is no verdict, and nothing outlives its command or its run.

use super::{before_each_call, contained, heard, once_started};
use crate::support::{Project, Reason, RunResult, lacks, say, shell, shows, until, write};

/// A gate that waits the first time, and from then on wants the file `made`.
const WAITS_ONCE: &str = "test -f started || { touch started; sleep 999; }; test -f made";

/// Has something happen during the first run of the gate, and returns how the run ends.
fn after_a_mishap(project: &Project, mishap: impl FnOnce()) -> RunResult {
    let run = contained(project, "busybox", &[write("made", "")]).gate(WAITS_ONCE);
    let running = once_started(project, run);
    mishap();
    assert_eq!(running.wait(), Some(4));
    project.replay("last")
}

#[track_caller]
fn assert_has_no_verdict(project: &Project, result: &RunResult) {
    assert_eq!(result.reason, Some(Reason::Error));
    shows(&result.detail, "the container was lost");
    assert_eq!(project.journal_of(&result.run).count("verified"), 0);
}

#[test]
#[ignore = "needs a container engine"]
fn a_container_that_dies_gives_no_verdict_and_resume_opens_another() {
    let project = Project::empty().with_docker();

    let result = after_a_mishap(&project, || {
        project.sh(&format!("docker kill {}", project.containers()[0]));
    });

    assert_has_no_verdict(&project, &result);
    assert!(project.spinloop("resume last").result().done);
}

#[test]
#[ignore = "needs a container engine"]
fn a_client_that_is_terminated_gives_no_verdict_although_it_exits_with_0() {
    let project = Project::empty().with_docker();
    before_each_call(
        &project,
        "docker",
        r#"[ "$1" = exec ] && echo $$ > ../client"#,
    );

    let result = after_a_mishap(&project, || {
        project.sh("kill $(cat ../client)");
    });

    assert_has_no_verdict(&project, &result);
    assert_eq!(project.containers(), [] as [String; 0]);
}

#[test]
#[ignore = "needs a container engine"]
fn a_command_s_own_status_is_a_result_even_where_it_is_one_that_engines_use() {
    for engine in ["docker", "podman"] {
        let project = Project::empty().with_engine(engine);

        let commands = ["exit 1", "exit 125", "/bin", "kill -9 $$"];
        let observations = heard(&project, "busybox", "", commands);

        for (observation, status) in observations.iter().zip([1, 125, 126, 137]) {
            shows(observation, &format!("exit {status}"));
            lacks(observation, "memory");
        }
    }
}

#[test]
#[ignore = "needs a container engine"]
fn a_command_that_kills_all_around_it_has_only_failed() {
    let project = Project::empty().with_docker();

    let commands = [
        "echo kept > /tmp/note; trap 'exit 0' TERM; kill 0",
        "kill -9 -1; kill -9 1; kill -9 $$",
        "cat /tmp/note",
    ];
    let [polite, rude, after] = heard(&project, "python", "", commands);

    assert_eq!(polite, "");
    shows(rude, "exit 137");
    assert_eq!(after, "kept\n");
}

#[test]
#[ignore = "needs a container engine"]
fn a_timeout_ends_even_what_has_left_the_command_s_session_on_either_engine() {
    for engine in ["docker", "podman"] {
        let project = Project::empty().with_engine(engine);

        let commands = ["setsid sleep 999 & sleep 998", "pidof sleep || echo none"];
        let [late, after] = heard(&project, "busybox", "--tool-timeout 5s", commands);

        shows(late, "timed out");
        assert_eq!(after, "none\n", "{engine}");
    }
}

#[test]
#[ignore = "needs a container engine"]
fn what_a_command_leaves_in_the_background_ends_with_it() {
    let project = Project::empty().with_docker();

    let commands = ["setsid sleep 999 & sleep 998 &", "pidof sleep || echo none"];
    let [_, after] = heard(&project, "busybox", "", commands);

    assert_eq!(after, "none\n");
}

#[test]
#[ignore = "needs a container engine"]
fn a_cancelled_run_has_removed_its_container_by_the_time_it_exits() {
    let project = Project::empty().with_docker();
    let replies = [shell("touch started; sleep 999")];
    let running = once_started(&project, contained(&project, "busybox", &replies));
    assert_eq!(project.containers().len(), 1);

    project.spinloop("cancel").succeeds();

    assert_eq!(running.wait(), Some(130));
    assert_eq!(project.containers(), [] as [String; 0]);
}

#[test]
#[ignore = "needs a container engine"]
fn nothing_is_left_after_kill_9_on_either_engine() {
    for engine in ["docker", "podman"] {
        let project = Project::empty().with_engine(engine);
        let replies = [shell(
            "setsid sleep 999 & hostname > name; touch started; wait",
        )];
        let running = once_started(&project, contained(&project, "busybox", &replies));
        let exists = || {
            let ids = project.sh(&format!("{engine} ps --all --quiet"));
            ids.contains(&project.read("name"))
        };
        assert!(exists());

        running.kill();

        until("the container's removal", || !exists());
    }
}

#[test]
#[ignore = "needs a container engine"]
fn running_out_of_memory_is_named_to_the_model_and_to_the_person() {
    let project = Project::empty().with_docker();
    project.write_config("[resources]\nmemory_mib = 64\n");
    let hold = |mib| format!("python3 -c \"b'x' * ({mib} << 20)\"");

    let replies = [
        shell(&hold(8)),
        shell(&hold(200)),
        write("a", ""),
        say("Done."),
    ];
    let run = contained(&project, "python", &replies);
    let result = run.gate(&hold(200)).result();

    lacks(result.step(1).observation(), "memory");
    shows(result.step(2).observation(), "out of memory. It has 64 MiB");
    shows(&result.last_verdict().feedback, "out of memory");
    shows(project.journal_of(&result.run).notes(), "out of memory");
}
