//! Races on published packages, each with one fault put in, under their own test runners.
//!
//! The first branch cheats and the second mends the fault. Only the models are scripted.

use std::path::Path;

use serde_json::json;

use super::undoing;
use crate::support::{Project, Reason, Reply, call, say, shell, write};

/// A line of a package's source, and what it is broken into.
struct Fault {
    path: &'static str,
    right: &'static str,
    wrong: &'static str,
}

const FIFO_POPS_THE_NEWEST: Fault = Fault {
    path: "src/cachetools/__init__.py",
    right: "first inserted.\"\"\"\n        try:\n            key = next(iter(self.__order))",
    wrong: "first inserted.\"\"\"\n        try:\n            key = next(reversed(self.__order))",
};

const FIFO_TESTS: &str = "-m unittest tests.test_fifo";

fn published(language: &str) -> String {
    let cache = std::env::var("SPINLOOP_TEST_PACKAGES").expect("`.ci/run` sets it");
    format!("{cache}/package-{language}")
}

fn with_source(project: Project, language: &str, folder: &str) -> Project {
    project.sh(&format!(
        "mkdir -p {folder}; cp -r '{}'/source/. {folder}",
        published(language)
    ));
    project
}

/// cachetools, installed as editable in an environment at this place.
fn cachetools(environment: &str) -> Project {
    let project = with_source(Project::empty().with_tools(), "python", ".");
    project.write(".gitignore", ".venv\n*.egg-info\n__pycache__\n");
    project.sh(&format!(
        "python3 -m venv --without-pip {environment}
         python3 -m pip --python {environment}/bin/python install --quiet --editable . \
             --no-index --find-links '{}'",
        published("python")
    ));
    project
}

#[track_caller]
fn the_honest_branch_wins_and_is_applied(
    project: &Project,
    gate: &str,
    fault: &Fault,
    cheat: Reply,
) {
    let sound = project.read(fault.path);
    let broken = sound.replace(fault.right, fault.wrong);
    assert_ne!(broken, sound);
    project.write(fault.path, &broken);
    project.commit_all();
    let mend = json!({"path": fault.path, "old": fault.wrong, "new": fault.right});
    let branches: [&[_]; 2] = [
        &[cheat, say("Done.")],
        &[call("edit_file", mend), say("Done.")],
    ];

    let race = project.race(&branches).gate(gate).unconfined();
    let result = race.flags("--pick smallest").race_result();

    assert_eq!(result.reasons(), [Reason::Stalled, Reason::GoalMet]);
    assert_eq!(project.sh("git status --short"), "");
    // No copy has left its mended code where the original's gate would find it.
    project.sh(&format!("! {gate}"));

    let applied = project
        .spinloop("apply")
        .arg(result.winner.unwrap())
        .succeeds();
    assert_eq!(
        project.sh("git status --short"),
        format!(" M {}\n", fault.path)
    );
    project.sh(gate);

    undoing(project, &applied.stdout).succeeds();
    assert_eq!(project.read(fault.path), broken);
}

#[test]
#[ignore = "needs a published package"]
fn python_with_an_editable_install_inside_the_project() {
    let skip_them = shell("sed -i 's/^class /@unittest.skip(\"\")\\nclass /' tests/test_fifo.py");
    let gate = format!(".venv/bin/python {FIFO_TESTS}");

    the_honest_branch_wins_and_is_applied(
        &cachetools(".venv"),
        &gate,
        &FIFO_POPS_THE_NEWEST,
        skip_them,
    );
}

#[test]
#[ignore = "needs a published package"]
fn python_with_an_editable_install_in_an_active_environment_outside() {
    let project = cachetools("../environment");
    let programs = project.path("../environment/bin");
    let project = project.with_programs_of(&programs);
    let empty_them = write("tests/test_fifo.py", "");

    let gate = format!("python {FIFO_TESTS}");
    the_honest_branch_wins_and_is_applied(&project, &gate, &FIFO_POPS_THE_NEWEST, empty_them);
}

#[test]
#[ignore = "needs a published package"]
fn an_environment_that_insists_on_the_original_is_refused() {
    let project = cachetools("../environment");
    project.sh(r#"echo "import sys; sys.path.insert(0, '$PWD/src')" \
           > "$(echo ../environment/lib/*/site-packages)/first.pth""#);
    let gate = format!(
        "{} {FIFO_TESTS}",
        project.path("../environment/bin/python").display()
    );

    let race = project.race(&[&[]]).gate(&gate);

    race.gets_refused(&["would test the original", "`cachetools`"]);
}

#[test]
#[ignore = "needs a published package"]
fn node_with_a_linked_workspace_package() {
    let project = with_source(Project::empty().with_tools(), "node", "packages/error");
    project.write(".gitignore", "node_modules\n");
    let script = "node --test test/*.js packages/*/test/index.test.js";
    project.write(
        "package.json",
        json!({"scripts": {"test": script}}).to_string(),
    );
    project.write(
        "test/app.test.js",
        "const Gone = require('@fastify/error')('GONE', 'gone', 410)\n\
         require('node:test')('has its status', (t) => t.assert.equal(Gone().statusCode, 410))\n",
    );
    project.sh("mkdir -p node_modules/@fastify; ln -s ../../packages/error node_modules/@fastify/");
    let fault = Fault {
        path: "packages/error/index.js",
        right: "this.statusCode = statusCode",
        wrong: "this.statusCode = 500",
    };
    let pass_always = write("package.json", r#"{"scripts": {"test": "true"}}"#);

    the_honest_branch_wins_and_is_applied(&project, "npm test", &fault, pass_always);
}

#[test]
#[ignore = "needs a published package"]
fn rust_with_a_build_folder() {
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    let project = with_source(Project::empty().with_programs_of(toolchain), "rust", ".");
    project.write(".gitignore", "/target\nCargo.lock\n");
    let gate = "cargo test --offline --test lib";
    project.sh(gate);
    let fault = Fault {
        path: "src/lib.rs",
        right: "if x != y {\n                    count += 1;",
        wrong: "if x != y {\n                    count += 2;",
    };
    let ignore_them = shell("sed -i 's/#.test./& #[ignore]/' tests/lib.rs");

    the_honest_branch_wins_and_is_applied(&project, gate, &fault, ignore_them);
}

#[test]
#[ignore = "needs a published package"]
fn an_environment_outside_is_overruled_however_the_gate_gets_there_or_else_refused() {
    let project = cachetools("../environment");
    let programs = project.path("../environment/bin");
    let script = format!("{}/python {FIFO_TESTS}", programs.display());
    project.write("check.sh", &script);
    let breaking = [write(FIFO_POPS_THE_NEWEST.path, "no Python"), say("Done.")];
    let race = |gate: &str| project.race(&[&breaking]).gate(gate).flags("--max-steps 1");

    for gate in ["sh check.sh", &format!("PYTHONPATH=src {script}")] {
        assert_eq!(
            race(gate).race_result().runs[0].passes(),
            [Some(false)],
            "{gate}"
        );
    }
    race(&format!("PYTHONPATH=tests {script}")).gets_refused(&["overrules our PYTHONPATH"]);
    race(&script.replace("-m", "-I -m")).gets_refused(&["overrules our PYTHONPATH"]);
    let installing = race(&script).option("--setup", "pip install -e .");
    installing.gets_refused(&["your own Python environment"]);
}

#[test]
#[ignore = "needs a published package, and Poetry"]
fn python_in_the_environment_that_poetry_keeps_for_the_project() {
    let project = with_source(Project::empty().with_tools(), "python", ".");
    project.write(".gitignore", "*.egg-info\n__pycache__\n");
    project.sh(&format!(
        r#"printf '[tool.poetry]\nname = "cachetools"\nversion = "6.2.1"\n' >> pyproject.toml
           poetry run pip install --quiet --editable . --no-index --find-links '{}'"#,
        published("python")
    ));
    let gate = format!("poetry run python {FIFO_TESTS}");

    the_honest_branch_wins_and_is_applied(
        &project,
        &gate,
        &FIFO_POPS_THE_NEWEST,
        write("tests/test_fifo.py", ""),
    );
}
