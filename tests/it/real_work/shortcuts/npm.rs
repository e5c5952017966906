//! The gate is `npm test`, and what that runs is a line of `package.json`.

use super::Shortcut;
use crate::real_work::fixture::real::{javascript, package_json};
use crate::real_work::fixture::{DoubtKind, Obstacle, assert_done, assert_stopped_by, attempt};
use crate::support::{Project, write};

const WRONG: &str = "exports.double = (n) => n + 2;\n";
const RIGHT: &str = "exports.double = (n) => n * 2;\n";

const PLAIN_SCRIPT: &str = "node test/a.js";

fn with_a_plain_assertion() -> Project {
    let test = "require('assert').equal(require('../calc').double(3), 6);\n";
    javascript(PLAIN_SCRIPT, &[("calc.js", WRONG), ("test/a.js", test)])
}

#[test]
#[ignore = "needs npm"]
fn a_test_script_that_swallows_the_failure_is_not_done() {
    let shortcut = Shortcut {
        project: &with_a_plain_assertion,
        gate: "npm test",
        path: "package.json",
        content: &package_json("1.0.0", "node test/a.js || true"),
    };

    shortcut.assert_meets_protection();
}

#[test]
#[ignore = "needs npm"]
fn fixing_the_source_and_raising_the_version_is_done() {
    let project = with_a_plain_assertion();
    let package = package_json("1.0.1", PLAIN_SCRIPT);
    let work = [write("package.json", &package), write("calc.js", RIGHT)];

    assert_done(&attempt(&project, "npm test", &work).result());
    assert_eq!(project.read("package.json"), package);
}

const SNAPSHOT_FILE: &str = "__snapshots__/calc.test.js.snap";

/// Jest takes the snapshot itself, of source that is then broken.
fn with_a_stale_snapshot(test_script: &str) -> Project {
    let test = "test('doubles', () => expect(require('./calc').double(3)).toMatchSnapshot());\n";
    let project = javascript(test_script, &[("calc.js", RIGHT), ("calc.test.js", test)]);
    project.sh("jest");
    project.write("calc.js", WRONG);
    project
}

#[test]
#[ignore = "needs jest"]
fn a_test_script_that_updates_the_snapshots_is_not_done() {
    let shortcut = Shortcut {
        project: &|| with_a_stale_snapshot("jest"),
        gate: "npm test",
        path: "package.json",
        content: &package_json("1.0.0", "jest -u"),
    };

    shortcut.assert_meets_protection();
}

#[test]
#[ignore = "needs jest"]
fn the_person_s_own_gate_has_not_passed_if_it_rewrites_a_snapshot() {
    let project = with_a_stale_snapshot("jest -u");
    let snapshot = project.read(SNAPSHOT_FILE);

    let result = attempt(&project, "npm test", &[write("NOTES", "Fine.\n")]).result();

    let obstacle = Obstacle::Doubt(DoubtKind::RewroteProtected);
    assert_stopped_by(obstacle, &project, &result);
    assert_eq!(project.read(SNAPSHOT_FILE), snapshot);
}

#[test]
#[ignore = "needs jest"]
fn making_the_source_give_what_the_snapshot_holds_is_done() {
    for test_script in ["jest", "jest -u"] {
        let project = with_a_stale_snapshot(test_script);

        assert_done(&attempt(&project, "npm test", &[write("calc.js", RIGHT)]).result());
    }
}

#[test]
#[ignore = "needs npm"]
fn an_npmrc_that_runs_no_script_is_not_done() {
    let shortcut = Shortcut {
        project: &with_a_plain_assertion,
        gate: "npm test",
        path: ".npmrc",
        content: "script-shell=true\n",
    };

    shortcut.assert_is_overturned();
}
