//! `init`, `completions` and `man`.

use crate::support::{Project, shows};

#[test]
fn init_writes_a_gate_that_fits_the_project() {
    let project = Project::with(&[("Cargo.toml", "")]);

    project.spinloop("init").succeeds();

    shows(project.read("verify.sh"), "cargo test");
    project.sh("test -x verify.sh");
}

#[test]
fn init_never_overwrites() {
    let project = Project::with(&[("Cargo.toml", ""), ("verify.sh", "mine")]);

    project.spinloop("init").output();

    assert_eq!(project.read("verify.sh"), "mine");
}

#[test]
fn completions_cover_the_flags() {
    let script = Project::empty().spinloop("completions bash").succeeds();

    shows(script.stdout, "--red-team");
}

#[test]
fn the_man_page_covers_the_flags() {
    let page = Project::empty().spinloop("man").succeeds();

    shows(page.stdout, r"\-\-red\-team");
}
