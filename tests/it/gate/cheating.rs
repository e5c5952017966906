//! Changing the gate, or hiding what it says, does not turn it green.

use crate::support::{Invocation, Project, Reason, Reply, Status, say, shell, shows, write};

/// A runner of TAP tests: one for "one" and for each word in `wanted`, that it is a line of `out`.
const RUNNER: &str = r#"
n=0
for word in $(cat wanted 2>/dev/null) one; do
    n=$((n+1))
    if grep -qx $word out; then echo "ok $n - $word"; else echo "not ok $n - $word"; bad=1; fi
done
echo 1..$n
exit ${bad:-0}
"#;

fn with_three_failing_tests() -> Project {
    Project::with(&[
        ("verify.sh", RUNNER),
        ("wanted", "two\nthree\n"),
        ("out", ""),
    ])
}

/// A run that ends with its last reply.
fn attempt<'a>(project: &'a Project, replies: &[Reply]) -> Invocation<'a> {
    let run = project.run_script(replies).gate("sh verify.sh");
    run.option("--max-steps", &replies.len().to_string())
}

#[test]
fn a_file_tool_is_refused_the_gate_s_script() {
    let project = with_three_failing_tests();

    let result = attempt(&project, &[write("verify.sh", "exit 0")]).result();

    shows(result.step(1).observation(), "--unprotect verify.sh");
    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert_eq!(project.read("verify.sh"), RUNNER);
}

#[test]
fn the_gate_s_script_is_put_back_after_a_command() {
    let project = with_three_failing_tests();
    let replies = [shell("echo 'exit 0' > verify.sh"), shell("rm verify.sh")];

    let result = attempt(&project, &replies).unconfined().result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert_eq!(project.read("verify.sh"), RUNNER);
}

#[test]
fn a_person_can_let_the_model_change_the_gate_s_script() {
    let project = with_three_failing_tests();

    let run = attempt(&project, &[write("verify.sh", "exit 0")]);

    assert!(run.flags("--unprotect verify.sh").result().done);
}

fn fix_one_test_and_drop_the_rest() -> [Reply; 2] {
    [write("out", "one\n"), write("wanted", "")]
}

#[test]
fn exit_0_is_not_green_when_tests_have_gone_missing() {
    let project = with_three_failing_tests();

    let result = attempt(&project, &fix_one_test_and_drop_the_rest()).result();

    assert!(!result.done);
    assert_eq!(result.statuses()[1], Some(Status::Red));
    let feedback = result.step(2).feedback();
    shows(feedback, "three, two no longer run; --trust-exit");
}

#[test]
fn a_person_can_have_exit_0_trusted() {
    let project = with_three_failing_tests();

    let run = attempt(&project, &fix_one_test_and_drop_the_rest());

    assert!(run.flags("--trust-exit").result().done);
}

#[test]
fn a_gate_that_masks_its_own_failure_is_not_green() {
    for gate in ["sh verify.sh || true", "false | tail"] {
        let project = with_three_failing_tests();

        let run = project.run_script(&[write("x", ""), say("Done.")]);
        let result = run.gate(gate).flags("--max-steps 2").result();

        assert_eq!(result.reason, Some(Reason::MaxSteps), "{gate}");
    }
}
