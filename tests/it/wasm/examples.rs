//! The example programs that have a helper, each from red to done.

use serde_json::json;

use super::with_quickjs;
use crate::support::{Project, call, read_repository_file, repository_path, say, write};

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn the_script_example_is_done_once_the_translation_is_whole() {
    let english = r#"{"hello": "Hello, {name}", "bye": "Goodbye"}"#;
    let project = with_quickjs(Project::with(&[("locales/en.json", english)]));
    let replies = [
        write("locales/de.json", r#"{"hello": "Hallo"}"#),
        call("untranslated", json!({"language": "de"})),
        write(
            "locales/de.json",
            r#"{"hello": "Hallo, {name}", "bye": "Tschüss"}"#,
        ),
        say("Done."),
    ];

    let run = project
        .spinloop("run")
        .arg(repository_path("examples/translate.loop"));
    let result = run.replies(&replies).result();

    let problems = json!([
        r#"hello must have the placeholders of "Hello, {name}""#,
        "bye is missing"
    ]);
    assert_eq!(result.step(2).observation(), problems.to_string());
    assert!(result.done);
}

#[test]
#[ignore = "needs Go, which .ci/run installs"]
fn the_compiled_example_builds_by_its_own_command_and_is_done_once_the_links_work() {
    let pages = [
        ("docs/a.md", "[b](b.md), [top](#top)"),
        (
            "docs/more/b.md",
            r#"[a](../a.md "A") [c](../my%20c.md#top) [a](/docs/a.md)"#,
        ),
        (
            "docs/my c.md",
            "[c](<my c.md>) [web](https://example.com/x) [web](//example.com/x)",
        ),
    ];
    let project = Project::with(&pages).with_tools();
    let program = read_repository_file("examples/fix_links/fix_links.loop");
    let source = read_repository_file("examples/fix_links/broken_links.go");
    project.write("../example/fix_links.loop", &program);
    project.write("../example/broken_links.go", source);
    let build = program
        .lines()
        .find(|line| line.contains("go build"))
        .unwrap();
    project.sh(&format!("cd ../example; {}", build.trim_start_matches('/')));
    let replies = [
        call("broken_links", json!({"folder": "docs"})),
        call(
            "edit_file",
            json!({"path": "docs/a.md", "old": "(b.md)", "new": "(more/b.md)"}),
        ),
        say("Done."),
    ];

    let result = project
        .spinloop("run ../example/fix_links.loop")
        .replies(&replies)
        .result();

    assert_eq!(result.step(1).observation(), r#"["docs/a.md: b.md"]"#);
    assert!(result.done);
}
