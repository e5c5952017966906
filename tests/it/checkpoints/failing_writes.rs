//! Fails a run, a restore and a fork at each of their writes, by a kill and by a full disk.
//!
//! Afterwards each of the person's files is whole or can be restored, and no command has claimed
//! what it did not do. The run has a revert and a swap of the tests in it.

use std::fs;

use crate::support::mounts::{Mount, with_own_mounts};
use crate::support::{Invocation, Output, Project, Reply, TODO, say, shell, todo, write};

const FILES: [(&str, &str); 4] = [
    ("todo.txt", "a\nb\n"),
    ("notes/kept", "first\n"),
    ("notes/deleted", "first\n"),
    ("test_m.py", "first\n"),
];
const LATER_EDIT: &str = "the person's, and in no journal\n";

/// Tmpfs hands its room out in pages of this many bytes.
const PAGE: usize = 4096;

fn story() -> Vec<Reply> {
    // A file of two pages can be cut off in its middle.
    let long = "long\n".repeat(PAGE / 4);
    vec![
        write("notes/kept", &long),
        shell("rm notes/deleted; echo new > new; echo c >> todo.txt"),
        shell("rm notes/deleted; echo added >> test_m.py"),
        todo(""),
        say("Done."),
    ]
}

/// What is made to fail.
#[derive(Clone, Copy, Debug)]
enum Task {
    Run,
    Restore,
    Fork,
}

/// A project on which a task is about to be tried.
struct Trial<'a> {
    project: &'a Project,
    task: Task,
    at_first: String,
    /// The run that a restore or a fork goes back in.
    finished: String,
}

impl<'a> Trial<'a> {
    fn prepare(project: &'a Project, task: Task) -> Self {
        for (path, text) in FILES {
            project.write(path, text);
        }
        let mut trial = Self {
            project,
            task,
            at_first: snapshot(project),
            finished: String::new(),
        };
        if !matches!(task, Task::Run) {
            let result = trial.run().result();
            assert!(result.done && result.reverted_steps() == [2]);
            trial.finished = result.run;
            project.write("notes/kept", LATER_EDIT);
        }
        trial
    }

    fn run(&self) -> Invocation<'a> {
        let run = self.project.run_script(&story()).unconfined();
        run.gate(TODO).flags("--ratchet strict")
    }

    fn invocation(&self) -> Invocation<'a> {
        let going_back = |command| self.project.spinloop(command).arg(&self.finished);
        match self.task {
            Task::Run => self.run().arg("--json"),
            Task::Restore => going_back("restore").flags("--at 0"),
            Task::Fork => going_back("fork").flags("--at 2 --json"),
        }
    }

    /// Holds the task to what it has said, and says whether it got through.
    fn has_succeeded(&self, output: &Output) -> bool {
        assert!(!output.stderr.contains("panicked"), "{}", output.stderr);
        if output.status != 0 {
            assert!(!output.stdout.contains("as it was"), "{}", output.stdout);
            return false;
        }
        match self.task {
            Task::Restore => assert_eq!(snapshot(self.project), self.at_first),
            Task::Run | Task::Fork => assert_eq!(self.project.read("todo.txt"), ""),
        }
        true
    }

    /// A restore that is tried while the disk is still full may fail, and must not pretend.
    fn assert_a_restore_is_honest(&self, place: &str) {
        if self.undo().status == 0 {
            assert_eq!(snapshot(self.project), self.at_first, "{place}");
        }
    }

    fn assert_nothing_is_lost(&self, place: &str) {
        let Output { stdout, stderr, .. } = self.undo();
        assert_eq!(
            snapshot(self.project),
            self.at_first,
            "{place}: {stdout}{stderr}"
        );
        if !self.finished.is_empty() {
            let rescue = self.project.spinloop("restore --displaced");
            rescue.arg(&self.finished).succeeds();
            assert_eq!(self.project.read("notes/kept"), LATER_EDIT, "{place}");
        }
    }

    /// This fails where there is no run yet, and then no file can have changed.
    fn undo(&self) -> Output {
        let run = if self.finished.is_empty() {
            "last"
        } else {
            &self.finished
        };
        self.project.spinloop("restore --at 0").arg(run).output()
    }
}

/// Every file's name and bytes.
fn snapshot(project: &Project) -> String {
    project.sh("find . -type f -exec cksum {} + | sort")
}

/// Kills the task as it is about to make each call of a kind, and returns how many there were.
fn kill_at_each(system_calls: &str, task: Task) -> usize {
    let is_killed_at = |number: &usize| {
        let project = Project::empty().with_tools();
        let trial = Trial::prepare(&project, task);
        let command = trial.invocation().into_command();
        let kill = format!("inject={system_calls}:signal=KILL:when={number}");
        let trace = format!("trace={system_calls}");
        let mut strace = project.command("strace", &["-o", "/dev/null", "-e", &trace, "-e", &kill]);
        // All of our threads are followed, and none of the commands that we start.
        strace.args(["--follow-forks", "--detach-on=execve"]);

        let output = Output::of(strace.arg(command.get_program()).args(command.get_args()));

        if trial.has_succeeded(&output) {
            return false;
        }
        assert_eq!(output.status, -1, "{}", output.stderr);
        trial.assert_nothing_is_lost(&format!("{task:?}, killed at {system_calls} {number}"));
        true
    };
    (1..).take_while(is_killed_at).count()
}

#[track_caller]
fn assert_survives_every_kill(task: Task, least_kills: usize) {
    let kills = ["write", "/^rename", "/^unlink"].map(|calls| kill_at_each(calls, task));

    println!("{task:?} was killed at {kills:?} writes, renames and removals");
    assert!(kills.iter().sum::<usize>() >= least_kills, "{kills:?}");
}

#[test]
#[ignore = "needs strace"]
fn a_run_survives_a_kill_at_every_write() {
    assert_survives_every_kill(Task::Run, 60);
}

#[test]
#[ignore = "needs strace"]
fn a_restore_survives_a_kill_at_every_write() {
    assert_survives_every_kill(Task::Restore, 15);
}

#[test]
#[ignore = "needs strace"]
fn a_fork_survives_a_kill_at_every_write() {
    assert_survives_every_kill(Task::Fork, 60);
}

/// Fills up the disk that holds this file, but for some pages.
fn fill_with(project: &Project, filler: &str, free_pages: usize) {
    project.sh(&format!("! cat /dev/zero 2>/dev/null > {filler}"));
    let file = fs::File::options()
        .append(true)
        .open(project.path(filler))
        .unwrap();
    let free = (free_pages * PAGE) as u64;
    file.set_len(file.metadata().unwrap().len() - free).unwrap();
}

/// Tries the task with one more page each time, and returns how often that was too few.
fn fail_for_want_of_each_page(full_folder: &str, task: Task) -> usize {
    let fails_with = |free_pages: &usize| {
        let project = Project::empty();
        project.sh("mkdir ../disk ../data");
        let _disk = Mount::at(
            &project.path("../disk"),
            &["-t", "tmpfs", "-o", "size=1m", "disk"],
        );
        project.sh("mkdir ../disk/folder");
        let folder = project.path("../disk/folder").display().to_string();
        let _folder = Mount::at(&project.path(full_folder), &["--bind", &folder]);
        let trial = Trial::prepare(&project, task);
        fill_with(&project, "../disk/filler", *free_pages);

        let output = trial.invocation().output();

        if trial.has_succeeded(&output) {
            return false;
        }
        let place = format!("{task:?}, with {free_pages} pages for {full_folder}");
        let said = output.stdout + &output.stderr;
        assert!(said.contains("No space left"), "{place}: {said}");
        trial.assert_a_restore_is_honest(&place);
        project.sh("rm ../disk/filler");
        trial.assert_nothing_is_lost(&place);
        true
    };
    (0..).take_while(fails_with).count()
}

#[test]
#[ignore = "mounts a disk"]
fn everything_survives_a_data_disk_that_fills_up_at_any_page() {
    with_own_mounts(|| {
        for task in [Task::Run, Task::Restore, Task::Fork] {
            assert!(fail_for_want_of_each_page("../data", task) >= 2, "{task:?}");
        }
    });
}

#[test]
#[ignore = "mounts a disk"]
fn everything_survives_a_workdir_that_fills_up_at_any_page() {
    with_own_mounts(|| {
        let failures = [Task::Run, Task::Restore, Task::Fork]
            .map(|task| fail_for_want_of_each_page(".", task));

        assert!(failures.iter().sum::<usize>() >= 3, "{failures:?}");
    });
}
