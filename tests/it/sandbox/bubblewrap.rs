//! What bubblewrap adds to Landlock, and when Landlock is used instead.

use std::os::unix::net::UnixListener;

use super::confined;
use crate::support::{Project, say, shell, shows, shows_all, until};

/// What the run says first.
fn opening_line(project: &Project, flags: &str) -> String {
    let run = project.run_script(&[say("Done.")]).gate("true");
    let notes = project.journal_of(&run.flags(flags).result().run).notes();
    notes.lines().next().unwrap().to_owned()
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_first_line_says_what_confines_the_tools_and_the_gate_and_what_is_open() {
    let project = Project::empty();

    assert_eq!(
        opening_line(&project, "--autonomous"),
        "sandbox: bubblewrap confines the tools (writes stay in the workdir, no network); \
         left open here: the gate, .git, reading your files"
    );
    assert_eq!(
        opening_line(&project, "--sandbox all --read-only-git --allow-net"),
        "sandbox: bubblewrap confines the gate (writes stay in the workdir, .git is read-only); \
         left open here: commands that you approve, the network, reading your files"
    );
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn landlock_is_used_where_bubblewrap_is_turned_off_or_does_not_work() {
    let turned_off = Project::with(&[("../data/config.toml", "no_bubblewrap = true")]);
    let forbidden = Project::with(&[("../bin/bwrap", "#!/bin/sh\necho no namespaces; exit 1\n")]);
    forbidden.chmod("../bin/bwrap", 0o755);

    for project in [turned_off, forbidden] {
        let line = opening_line(&project, "--autonomous --read-only-git");

        shows_all(
            &line,
            &["Landlock confines", "left open here: the gate, .git"],
        );
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_bwrap_in_the_workdir_is_passed_over() {
    let project = Project::with(&[("bin/bwrap", "#!/bin/sh\ntouch planted\n")]);
    project.chmod("bin/bwrap", 0o755);
    let folder = project.path("bin");
    let project = project.with_programs_of(&folder);

    shows(opening_line(&project, "--autonomous"), "bubblewrap");
    assert!(!project.has("planted"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_sandbox_that_breaks_during_a_run_gives_no_verdict() {
    let project = Project::with(&[("../open/keep", "")]);

    let replies = [shell("touch made"), say("Done.")];
    let run = project.run_script(&replies).gate("test -f made");
    let run = run.flags("--autonomous --sandbox all --allow-write ../open");
    // The probe has no mounts, so it is only the gate's own start that fails.
    let remove_then_run = "#!/bin/sh\ncase \"$*\" in *open*) rm -rf ../open;; esac\n\
                           exec /usr/bin/bwrap \"$@\"\n";
    project.write("../bin/bwrap", remove_then_run);
    project.chmod("../bin/bwrap", 0o755);
    let result = run.result();

    shows(&result.detail, "bubblewrap could not start a command");
    assert_eq!(project.journal_of(&result.run).count("verified"), 0);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_command_has_a_loopback_and_shared_memory_of_its_own() {
    let script = "import multiprocessing, socket\n\
                  server = socket.create_server(('127.0.0.1', 0))\n\
                  socket.create_connection(server.getsockname())\n\
                  with multiprocessing.Lock(): print('both work')\n";
    let project = Project::with(&[("a.py", script)]).with_tools();

    assert_eq!(
        confined(&project, "python3 a.py", "").unwrap(),
        "both work\n"
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_local_socket_is_out_of_reach_until_its_folder_or_the_network_is_opened() {
    let project = Project::with(&[("../agent/keep", "")]).with_tools();
    let _listener = UnixListener::bind(project.path("../agent/socket")).unwrap();
    let connect = "python3 -c 'import socket; \
                   socket.socket(socket.AF_UNIX).connect(\"../agent/socket\"); print(\"in\")'";

    shows(confined(&project, connect, "").unwrap(), "Error");
    for flags in ["--allow-write ../agent", "--allow-net"] {
        assert_eq!(confined(&project, connect, flags).unwrap(), "in\n");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_setting_makes_git_read_only() {
    let project = Project::with(&[("a.txt", "")]);
    project.commit_all();
    let command = "touch b; git status --short; git add b; mv .git gone";

    let heard = confined(&project, command, "--read-only-git").unwrap();

    shows_all(&heard, &["?? b", "none in .git"]);
    assert_eq!(project.sh("git status --short"), "?? b\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn not_even_root_can_make_the_disk_writable_again() {
    let project = Project::empty();

    confined(&project, "mount -o remount,rw,bind /; touch ../outside", "");

    assert!(!project.has("../outside"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_has_left_its_session_ends_with_a_run_that_is_killed() {
    let project = Project::empty();
    let is_locked = || project.sh("flock --nonblock lock true || echo held") == "held\n";
    let command = "setsid flock lock sh -c 'touch started; sleep 999' & wait";
    let run = project.run_script(&[shell(command)]);
    let running = run.flags("--autonomous").spawn();
    until("the command's start", || project.has("started"));
    assert!(is_locked());

    running.kill();

    until("the command's end", || !is_locked());
}
