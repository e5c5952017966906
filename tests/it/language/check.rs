//! `check` exits with 0 on warnings and with 2 on errors, however the file was saved.

use super::run_program;
use crate::support::{Project, shows, utf16_with_bom};

/// Only a library could supply `deploy`, which earns a warning at line 2, column 14.
const BODILESS_TOOL: &str = "task { \"é\" }\r\ntools { tool deploy() }\r\nverify { \"true\" }";

fn with_program(bytes: impl AsRef<[u8]>) -> Project {
    let project = Project::empty();
    project.write("p.loop", bytes);
    project
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let project = with_program(bytes);

    project.spinloop("check p.loop").gets_refused(&[words]);
}

#[test]
fn a_warning_has_the_same_place_in_utf8_and_in_utf16() {
    let utf8 = format!("\u{feff}{BODILESS_TOOL}").into_bytes();

    for bytes in [utf8, utf16_with_bom(BODILESS_TOOL)] {
        let output = with_program(bytes).spinloop("check p.loop").succeeds();

        shows(output.stderr, "p.loop:2:14");
    }
}

#[test]
fn a_tool_that_only_a_library_could_supply_checks_but_does_not_run() {
    let project = with_program(BODILESS_TOOL);

    run_program(&project, &[]).gets_refused(&["`deploy` is not built in"]);
}

#[test]
fn an_error_is_refused_with_its_place() {
    assert_refused("task { 1 }", "p.loop:1:8");
}

#[test]
fn a_file_that_is_not_text_is_refused() {
    assert_refused([0xff, 0, 0xd8], "UTF-8");
}

#[test]
fn a_file_over_one_mebibyte_is_refused() {
    assert_refused(" ".repeat((1 << 20) + 1), "1 MiB");
}
