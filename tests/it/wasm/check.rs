//! What `check` says of a helper's file, and of a body's syntax.

use super::guests::printing;
use super::{project_with, with_helper};
use crate::support::{Project, shows};

#[track_caller]
fn assert_module_is_refused(module: &[u8], words: &str) {
    let project = with_helper("int", "", module);

    let check = project.spinloop("check p.loop");

    check.gets_refused(&["cannot use `h.wasm`", "p.loop:1:", words]);
}

fn module(fields: &str) -> Vec<u8> {
    wat::parse_str(format!("(module {fields})")).unwrap()
}

fn command_with(fields: &str) -> Vec<u8> {
    module(&format!(
        r#"{fields} (memory (export "memory") 1) (func $main (export "_start"))"#
    ))
}

#[test]
fn what_is_no_module_is_named_for_what_it_is() {
    let whole = printing("", "");

    assert_module_is_refused(b"", "it is empty");
    assert_module_is_refused(b"(module)", "it is text");
    assert_module_is_refused(b"\x7fELF\x02\0", "it is not WebAssembly");
    assert_module_is_refused(b"\0asm\x0d\0\x01\0", "it is a component");
    assert_module_is_refused(&whole[..whole.len() / 2], "not a module that can run here");
}

#[test]
fn a_module_that_is_no_wasi_command_is_refused() {
    let foreign = r#"(import "env" "fetch" (func))"#;
    let mistyped = r#"(import "wasi_snapshot_preview1" "fd_close" (func))"#;
    let not_a_function = r#"(import "wasi_snapshot_preview1" "fd_close" (global i32))"#;

    assert_module_is_refused(&module(""), "it has no `_start()`");
    assert_module_is_refused(&module(r#"(func (export "_start"))"#), "its `memory`");
    assert_module_is_refused(&command_with(foreign), "it imports `env::fetch`");
    assert_module_is_refused(&command_with(mistyped), "with the wrong type");
    assert_module_is_refused(&command_with(not_a_function), "with the wrong type");
    assert_module_is_refused(&command_with("(start $main)"), "start function");
}

#[test]
fn a_command_may_import_a_call_that_is_not_served() {
    let import = r#"(import "wasi_snapshot_preview1" "sock_shutdown"
        (func (param i32 i32) (result i32)))"#;
    let project = with_helper("int", "", &command_with(import));

    project.spinloop("check p.loop").succeeds();
}

#[test]
fn a_file_that_is_missing_huge_or_a_pipe_is_refused_at_once() {
    let project = with_helper("int", "", &[]);
    let check = || project.spinloop("check p.loop");

    project.write_sparse("h.wasm", 33 << 20);
    check().gets_refused(&["over the limit of 32 MiB"]);
    project.sh("rm h.wasm");
    check().gets_refused(&["No such file", "relative to this program's file"]);
    project.sh("mkfifo h.wasm");
    check().gets_refused(&["it is not a file"]);
}

#[test]
fn a_module_that_is_named_as_a_script_is_refused() {
    let project = project_with(
        r#"tool t() { script "h.wasm" }"#,
        "false",
        &printing("", ""),
    );

    let check = project.spinloop("check p.loop");

    check.gets_refused(&["it is a module, not JavaScript"]);
}

#[test]
fn a_path_is_relative_to_the_program_and_not_to_the_current_folder() {
    let project = with_helper("int", "", &printing("", ""));
    project.sh("mkdir loops; mv p.loop loops");
    let check = || project.spinloop("check loops/p.loop");

    check().gets_refused(&["No such file"]);
    project.sh("mv h.wasm loops");
    check().succeeds();
}

#[test]
fn a_slip_in_a_body_says_what_to_type() {
    let slips = [
        (r#"js "h.js""#, "`shell`, `wasm` or `script`"),
        (r#"wasm "h.wasm" read"#, "expected `files` or `}`"),
        (r#"wasm "h.wasm" files all"#, "expected `read` or `write`"),
        (r#"shell "ls" files read"#, "unexpected `files`"),
    ];
    for (body, words) in slips {
        let project = project_with(&format!("tool t() {{ {body} }}"), "false", &[]);

        project.spinloop("check p.loop").gets_refused(&[words]);
    }
}

#[test]
fn the_words_of_a_body_are_still_free_as_names() {
    let program = r#"task { "Go." }
        state { wasm: 0, files: 0 }
        tools { tool script(read: int) -> { write: int, wasm: int } { shell "true" } }
        until { script(state.files).write == state.wasm }"#;

    let project = Project::with(&[("p.loop", program)]);

    project.spinloop("check p.loop").succeeds();
}

#[test]
fn a_condition_that_calls_a_writing_helper_is_warned_of() {
    let tool = r#"tool t() -> bool { wasm "h.wasm" files write }"#;
    let project = project_with(tool, "t()", &printing("", ""));

    let warnings = project.spinloop("check p.loop").succeeds().stderr;

    shows(warnings, "what `t` writes is dropped");
}
