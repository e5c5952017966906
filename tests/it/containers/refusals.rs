//! A container that cannot be had is bad input, and nothing is run or spent.

use super::{contained, heard};
use crate::support::{Project, say, shows_all, write};

#[track_caller]
fn assert_refused(project: &Project, image: &str, phrases: &[&str]) {
    let run = contained(project, image, &[say("Done.")]);

    run.gate("touch ran").gets_refused(phrases);

    assert!(project.runs().is_empty() && !project.has("ran"));
}

#[test]
fn without_an_engine_the_refusal_says_what_to_install() {
    assert_refused(&Project::empty(), "python", &["install Docker or Podman"]);
}

#[test]
fn an_engine_in_the_workdir_is_not_used() {
    let project = Project::with(&[("bin/docker", "#!/bin/sh\ntouch ran\n")]);
    project.chmod("bin/docker", 0o755);
    let folder = project.path("bin");

    assert_refused(&project.with_programs_of(&folder), "python", &["on PATH"]);
}

#[test]
fn either_config_can_name_the_image_and_the_flag_can_do_without() {
    for file in ["../data/config.toml", "spinloop.toml"] {
        let project = Project::with(&[(file, "container = 'python'")]);
        let run = || {
            project
                .run_script(&[write("made", "")])
                .flags("--trust-project")
        };

        run().gets_refused(&["needs a container"]);
        assert!(
            run()
                .flags("--container none")
                .gate("test -f made")
                .result()
                .done
        );
    }
}

#[test]
fn a_dev_container_that_is_missing_or_one_of_several_is_refused() {
    let project = Project::empty();
    assert_refused(&project, "devcontainer", &["has no .devcontainer/"]);

    project.write(".devcontainer/a/devcontainer.json", r#"{"image": "-v"}"#);
    assert_refused(&project, "devcontainer", &["`-v` is not the name"]);

    project.write(".devcontainer/b/devcontainer.json", r#"{"image": "b"}"#);
    assert_refused(&project, "devcontainer", &["has 2 dev containers"]);
}

#[test]
#[ignore = "needs a container engine"]
fn an_engine_that_does_not_answer_is_refused_unless_the_other_does() {
    let stopped = "#!/bin/sh\nDOCKER_HOST=unix://$HOME/no-socket exec /usr/bin/docker \"$@\"\n";
    let project = Project::with(&[("../bin/docker", stopped)]);
    project.chmod("../bin/docker", 0o755);
    assert_refused(&project, "busybox", &["docker does not answer", "start it"]);

    let [echo] = heard(&project.with_engine("podman"), "busybox", "", ["echo hi"]);

    assert_eq!(echo, "hi\n");
}

#[test]
#[ignore = "needs a container engine"]
fn an_image_that_is_missing_is_pulled_in_plain_view_or_else_refused() {
    let project = Project::empty().with_docker();
    assert_refused(
        &project,
        "127.0.0.1:5000/absent",
        &["cannot pull", "correct the name"],
    );

    let run = contained(&project, "127.0.0.1:5000/remote", &[write("made", "")]);
    let output = run.gate("test -f made").flags("--json").succeeds();
    project.sh("docker rmi 127.0.0.1:5000/remote");

    shows_all(
        &output.stderr,
        &["pulling 127.0.0.1:5000/remote", "Pull complete"],
    );
    assert!(output.result().done);

    let fork = project.spinloop("fork last --at 0").succeeds();
    project.sh("docker rmi 127.0.0.1:5000/remote");
    shows_all(&fork.stderr, &["Pull complete"]);
}

#[test]
#[ignore = "needs a container engine"]
fn an_image_without_a_shell_is_refused() {
    let project = Project::empty().with_docker();

    assert_refused(&project, "no-shell", &["cannot start", "needs /bin/sh"]);
    assert_eq!(project.containers(), [] as [String; 0]);
}

#[test]
#[ignore = "needs a container engine"]
fn the_gate_s_program_is_looked_for_in_the_image_and_not_on_the_machine() {
    let project = Project::empty().with_docker();
    let run = |image, gate| contained(&project, image, &[write("made", "")]).gate(gate);

    run("busybox", "git --version").gets_refused(&["`git` was not found", "the image"]);
    assert!(
        run("python", "python3 --version && test -f made")
            .result()
            .done
    );
}

#[test]
#[ignore = "needs a container engine"]
fn a_set_up_that_fails_is_refused_with_its_last_words() {
    let project = Project::empty().with_docker();

    let run = contained(&project, "busybox", &[]).option("--setup", "touch /bin/x");

    run.gets_refused(&["--setup failed", "Read-only", "belong in the image"]);
}
