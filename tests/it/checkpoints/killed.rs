//! What a killed run, a damaged journal and a second loop do to the files.

use crate::support::{Background, Project, is_alive, lacks, say, shell, shows, todo, until};

/// A run whose command has changed `todo.txt`, and waits.
fn in_a_command(project: &Project, waiting: &str) -> (Background, String) {
    let command = format!("echo changed > todo.txt; touch new; {waiting}");
    let running = project.run_script(&[shell(&command)]).unconfined().spawn();
    (running, project.wait_for_pid("../pid"))
}

const WAITING: &str = "sleep 600 & echo $! > ../pid; wait";

#[test]
fn a_command_does_not_outlive_a_killed_run() {
    // With job control on, what is in the background leaves the command's group.
    let apart = format!("set -m; {WAITING}");
    let ways = if cfg!(target_os = "linux") { 2 } else { 1 };
    for waiting in &[WAITING, &apart][..ways] {
        let project = Project::todo("first");
        let (running, pid) = in_a_command(&project, waiting);
        assert!(is_alive(&pid));

        running.kill();

        until("the command's end", || !is_alive(&pid));
    }
}

#[test]
fn what_a_killed_command_did_is_restored() {
    let project = Project::todo("first");
    in_a_command(&project, WAITING).0.kill();

    let restored = project.spinloop("restore last --at 0").succeeds();

    assert_eq!(project.sh("ls; cat todo.txt"), "todo.txt\nfirst");
    lacks(&restored.stdout, "already");
}

#[test]
fn what_changed_while_no_command_can_have_run_is_left_and_named() {
    let project = Project::with(&[("todo.txt", "first"), ("notes", "first")]);
    let gate = "test -s todo.txt || { echo $$ > ../pid; exec sleep 600; }; false";
    let running = project.run_script(&[todo("")]).gate(gate).spawn();
    project.wait_for_pid("../pid");
    running.kill();
    project.write("notes", "theirs");

    let restored = project.spinloop("restore last --at 0").succeeds();

    assert_eq!(
        [project.read("todo.txt"), project.read("notes")],
        ["first", "theirs"]
    );
    shows(restored.stderr, "which stay, in notes");
    shows(restored.stdout, "otherwise as it was");
}

#[test]
fn a_damaged_line_stops_a_restore_and_a_fork_before_anything_changes() {
    for kind in ["changed", "requested"] {
        let project = Project::todo("first");
        let run = project
            .run_script(&[todo("second"), say("Done.")])
            .result()
            .run;
        let mut lines: Vec<_> = project
            .journal_text(&run)
            .lines()
            .map(String::from)
            .collect();
        let line = lines
            .iter_mut()
            .find(|it| it.contains(&format!(r#""kind":"{kind}""#)));
        let line = line.unwrap();
        line.insert_str(line.len() - 10, "\0\"");
        project.replace_journal(&run, &(lines.join("\n") + "\n"));

        for command in ["restore last --at 0", "fork last --at 0"] {
            project
                .spinloop(command)
                .gets_refused(&["damaged", "1 line"]);
        }

        assert_eq!(project.read("todo.txt"), "second");
        assert_eq!(project.sh("ls ../data/runs"), format!("{run}\n"));
    }
}

#[test]
fn a_second_loop_is_refused_above_and_below_a_live_one_and_not_beside_it() {
    let project = Project::with(&[("a/below/x", ""), ("ab/x", "")]);
    let run = project.run_script(&[shell("sleep 600 & echo $! > ../../pid; wait")]);
    let running = run.unconfined().flags("--workdir a").spawn();
    project.wait_for_pid("../pid");
    let second = |workdir| {
        project
            .run_script(&[say("Done.")])
            .option("--workdir", workdir)
    };

    second(".").gets_refused(&["still live", "work/a"]);
    second("a/below").gets_refused(&["still live", "work/a"]);
    assert_eq!(second("ab").result().summary, "Done.");

    running.kill();
    assert_eq!(second("a/below").result().summary, "Done.");
}
