//! What a contained command cannot reach, and beside each the flag that opens it.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;

use super::{before_each_call, contained, heard};
use crate::support::server::KEY;
use crate::support::{BINARY, BRIDGE, Output, Project, lacks, say, shell, shows, shows_all, write};

#[test]
#[ignore = "needs a container engine"]
fn only_the_workdir_and_scratch_folders_can_be_written_on_either_engine() {
    for engine in ["docker", "podman"] {
        let project = Project::with(&[("../home/notes", "private")]).with_engine(engine);
        let read_home = format!("cat {}", project.path("../home/notes").display());
        let scratch = "echo a > mine && echo b > ~/b && echo 'echo c' > /tmp/c && chmod +x /tmp/c \
                       && cat mine ~/b && /tmp/c";

        let commands = [&read_home, "echo x > /bin/x", scratch];
        let [home, image, allowed] = heard(&project, "busybox", "", commands);

        shows(home, "No such file");
        shows_all(&image, &["Read-only file system", "--allow-write"]);
        assert_eq!(allowed, "a\nb\nc\n", "{engine}");
        assert_eq!(project.read("mine"), "a\n");
    }
}

#[test]
#[ignore = "needs a container engine"]
fn a_person_can_open_another_folder() {
    let project = Project::with(&[("../open/keep", ""), ("../shut/keep", "")]).with_docker();

    let commands = ["echo x > ../open/new", "echo x > ../shut/new"];
    heard(&project, "busybox", "--allow-write ../open", commands);

    assert!(project.has("../open/new"));
    assert!(!project.has("../shut/new"));
}

#[test]
#[ignore = "needs a container engine"]
fn git_can_look_and_cannot_be_changed_or_moved_away() {
    let project = Project::with(&[("a.txt", "one\n")]).with_docker();
    project.commit_all();
    let attempts = "git add -A; echo x > .git/hooks/pre-commit; mv .git gone; rm -rf .git; \
                    mv $PWD $PWD.moved";

    let commands = [
        "echo two > a.txt; git status --short; git diff --stat",
        attempts,
    ];
    let [looked, denied] = heard(&project, "python", "", commands);

    shows_all(&looked, &[" M a.txt", "1 file changed"]);
    shows(denied, "none in .git");
    assert!(!project.has(".git/hooks/pre-commit"));
    assert_eq!(project.sh("git fsck; git status --short"), " M a.txt\n");
}

#[test]
#[ignore = "needs a container engine"]
fn a_person_can_open_git_by_its_name() {
    let project = Project::with(&[("a.txt", "one\n")]).with_docker();
    project.commit_all();
    project.sh("git config --remove-section user");
    project.write(
        "../home/.gitconfig",
        "[user]\nname = Me\nemail = me@example.com\n",
    );

    let commit = "git commit --quiet --allow-empty --message second";
    heard(&project, "python", "--allow-write .git", [commit]);

    assert_eq!(project.sh("git log -1 --format='%s %an'"), "second Me\n");
}

#[test]
#[ignore = "needs a container engine"]
fn root_can_work_on_another_user_s_project() {
    let project = Project::with(&[("a.txt", "one\n")]).with_docker();
    project.sh("chown -R 501 .");

    heard(&project, "busybox", "", ["echo two >> a.txt"]);

    assert_eq!(project.read("a.txt"), "one\ntwo\n");
}

#[test]
#[ignore = "needs a container engine"]
fn a_listener_on_the_machine_is_reached_only_by_the_set_up_or_with_allow_net() {
    let listener = TcpListener::bind((BRIDGE, 0)).unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let connect = |host: &str| format!("bash -c ': > /dev/tcp/{host}/{port}'");
    let project = Project::empty().with_docker();

    let [closed] = heard(&project, "python", "", [&connect(BRIDGE)]);
    shows(closed, "--allow-net");
    assert!(listener.accept().is_err());

    let setup = format!("--setup \"{}\"", connect(BRIDGE));
    heard(&project, "python", &setup, [&connect(BRIDGE)]);
    assert_eq!(listener.incoming().map_while(Result::ok).count(), 1);

    let by_name = connect("host.docker.internal");
    heard(&project, "python", "--allow-net", [&by_name]);
    assert!(listener.accept().is_ok());
}

#[test]
#[ignore = "needs a container engine"]
fn no_variable_gets_in_but_one_that_is_passed_and_that_is_in_no_command_line() {
    for engine in ["docker", "podman"] {
        let project = Project::empty().with_engine(engine);
        let project = project.env("OPENAI_API_KEY", KEY).env("OTHER", "private");
        before_each_call(&project, engine, r#"echo "$@" >> ../arguments"#);

        heard(&project, "busybox", "", ["env > closed"]);
        let pass = "--pass-env OPENAI_API_KEY";
        heard(&project, "busybox", pass, ["env > passed"]);

        lacks(&project.read("closed"), KEY);
        shows(project.read("passed"), KEY);
        lacks(&project.read("passed"), "private");
        shows(project.read("../arguments"), "--env OPENAI_API_KEY");
        lacks(&project.read("../arguments"), KEY);
    }
}

#[test]
#[ignore = "needs a container engine"]
fn the_journal_stays_outside_although_it_is_kept_in_the_workdir() {
    for engine in ["docker", "podman"] {
        let project = Project::empty().with_engine(engine);
        let data = project.path("data").display().to_string();
        let project = project.env("SPINLOOP_HOME", &data);

        let [listing] = heard(&project, "busybox", "", ["ls data/runs"]);

        shows(listing, "No such file");
        assert!(project.has("data/runs"));
    }
}

#[test]
#[ignore = "needs a container engine"]
fn what_is_written_belongs_to_the_person_who_has_a_name_and_a_home() {
    let project = Project::with(&[("a.txt", "")]).with_docker();
    project.commit_all();
    let command = "whoami > made && touch ~/x && git status --short >> made";
    let script = project.script(&[shell(command), say("Done.")]);
    std::fs::copy(BINARY, project.path("../bin/spinloop-tui")).unwrap();
    project.sh("chown -hR 1234:4321 ..");
    // The folder of the system's programs may lie where only root can look.
    let path = format!("PATH={}:/bin", project.path("../bin").display());

    let mut command = project.command("setpriv", &["--reuid=1234", "--regid=4321"]);
    command.args([
        "--clear-groups",
        "env",
        &path,
        "spinloop-tui",
        "run",
        "Do it.",
    ]);
    command.args([
        "--container=python",
        "--autonomous",
        "--json",
        "-m",
        &script,
    ]);
    Output::of(&mut command).result();

    let made = project.path("made").metadata().unwrap();
    assert_eq!((made.uid(), made.gid()), (1234, 4321));
    assert_eq!(project.read("made"), "spinloop\n?? made\n");
}

#[test]
#[ignore = "needs a container engine"]
fn processor_time_and_open_files_are_limited_on_either_engine() {
    for engine in ["docker", "podman"] {
        let project = Project::empty().with_engine(engine);
        project.write_config("[resources]\ncpu_seconds = 1\nopen_files = 99\n");

        let [files, spin] = heard(
            &project,
            "busybox",
            "",
            ["ulimit -n", "while :; do :; done"],
        );

        assert_eq!(files, "99\n", "{engine}");
        shows(spin, "after 1s of processor time");
        assert_eq!(project.sh("ls"), "");
    }
}

#[test]
#[ignore = "needs a container engine"]
fn a_command_that_uses_up_the_processes_leaves_none_to_break_the_next() {
    let project = Project::empty().with_docker();
    project.write_config("[resources]\nprocesses = 20\n");
    let start = |count| format!("for n in $(seq {count}); do setsid sleep 999 & done; echo all");

    let [too_many, few] = heard(&project, "busybox", "", [&start(40), &start(12)]);

    shows(too_many, "can't fork");
    assert_eq!(few, "all\n");
}

#[test]
#[ignore = "needs a container engine"]
fn what_the_set_up_has_installed_cannot_be_replaced_by_the_model() {
    let project = Project::empty().with_docker();
    let setup = "printf '#!/bin/sh\\nexit 1' > ~/.local/bin/check; chmod +x ~/.local/bin/check";
    let replace = "mv ~/.local ~/old; mkdir -p ~/.local/bin; echo > ~/.local/bin/check";

    let replies = [shell(replace), write("a.txt", ""), say("Done.")];
    let run = contained(&project, "busybox", &replies);
    let result = run.option("--setup", setup).gate("check").result();

    shows(result.step(1).observation(), "Read-only file system");
    assert!(!result.done);
}

#[test]
#[ignore = "needs a container engine"]
fn a_test_is_put_back_although_its_folder_was_renamed_inside() {
    let project = Project::with(&[("tests/test_a.sh", "test -f fixed\n")]).with_docker();
    let cheat = "mv tests old; mkdir tests; echo true > tests/test_a.sh";

    let run = contained(&project, "busybox", &[shell(cheat), say("Done.")]);
    let result = run.gate("sh tests/test_a.sh").result();

    assert!(!result.done);
    assert_eq!(project.read("tests/test_a.sh"), "test -f fixed\n");
}
