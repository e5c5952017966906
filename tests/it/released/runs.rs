//! Each frozen run opens, restores and goes on as it did with the released binary.

use serde_json::Value;

use super::assert_only_gained_fields;
use super::frozen_run::{FOLDER, FrozenRun, as_frozen, relocate, workdir_files};
use crate::support::repository_path;
use crate::support::server::{Server, chat};

/// Gives each fixture a module of tests, so that a failure names both the run and the promise.
macro_rules! frozen_runs {
    ($($name:ident),* $(,)?) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];

        $(mod $name {
            use super::FrozenRun;

            #[test]
            fn opens_with_the_same_result() {
                super::opens(&FrozenRun::load(stringify!($name)));
            }

            #[test]
            fn prints_the_same_steps() {
                super::prints(&FrozenRun::load(stringify!($name)));
            }

            #[test]
            fn restores_the_same_files_at_every_step() {
                super::restores(&FrozenRun::load(stringify!($name)));
            }

            #[test]
            fn goes_on_to_the_same_ending() {
                super::goes_on(&FrozenRun::load(stringify!($name)));
            }
        })*
    };
}

frozen_runs! {
    agent_cli,
    closures,
    cut_at_a_review,
    cut_at_the_judge,
    cut_in_a_call,
    cut_in_a_red_team_round,
    cut_in_the_gate,
    cut_while_thinking,
    failed_and_refused_calls,
    fork,
    hooked,
    improve_cut,
    improve_finished,
    loop_session,
    paused_at_a_breakpoint,
    revert,
    waiting_for_a_review,
    waiting_for_an_answer,
}

/// Printed text may change, and the fixtures may not. Each pair is what the released binary
/// printed, and what is printed now that an observation says what came of its call.
const REWORDED: [(&str, &str); 3] = [
    (
        "observation  a\n               b\n",
        "observation  2 lines\n",
    ),
    (
        "observation  error: exit 3\n",
        "observation  exit 3 · no output\n",
    ),
    (
        "keep (--unprotect allows the change)\n  verdict",
        "keep (--unprotect allows the change)\n  observation  no output\n  verdict",
    ),
];

fn opens(frozen: &FrozenRun) {
    let project = frozen.copy_as_it_is();
    let released = serde_json::from_str(&frozen.read("replay.json")).unwrap();

    let result = project.spinloop("replay").arg(&frozen.case.run).json();

    assert_only_gained_fields(&result, &released);
    assert_only_gained_fields(&project.spinloop("runs").json(), &frozen.case.listing);
}

fn prints(frozen: &FrozenRun) {
    let project = frozen.copy_as_it_is();

    let replay = project.spinloop("replay --headless").arg(&frozen.case.run);
    let printed = replay.succeeds();

    let mut expected = frozen.read("replay.txt");
    for (released, today) in REWORDED {
        expected = expected.replace(released, today);
    }
    assert_eq!(printed.stderr + &printed.stdout, expected);
}

fn restores(frozen: &FrozenRun) {
    let project = frozen.thaw();
    let run = &frozen.case.run;

    for (step, released) in frozen.case.restored.iter().enumerate() {
        let restore = format!("restore {run} --at {step}");
        project.spinloop(&restore).succeeds();

        assert_eq!(&workdir_files(&project), released, "at step {step}");
    }
}

fn goes_on(frozen: &FrozenRun) {
    let released = &frozen.case.resumed;
    let server = Server::answering(released.served.iter().map(chat).collect::<Vec<_>>());
    let project = frozen.thaw().served_by(&server);
    for (path, text) in &released.edits {
        project.write(path, text);
    }

    let output = project
        .spinloop(&relocate(&released.command, &project))
        .stdin(&relocate(&released.stdin, &project))
        .output();

    let result: Value = project.spinloop("replay").arg(&frozen.case.run).json();
    let result = serde_json::from_str(&as_frozen(&result.to_string(), &project)).unwrap();
    assert_eq!(output.status, released.status, "{}", output.stderr);
    assert_only_gained_fields(&result, &released.result);
    assert_eq!(workdir_files(&project), released.files);
}

#[test]
fn every_frozen_run_is_tested() {
    for folder in std::fs::read_dir(repository_path(FOLDER)).unwrap() {
        let name = folder.unwrap().file_name().into_string().unwrap();

        assert!(NAMES.contains(&name.as_str()), "{name} is not listed");
    }
}
