//! Secrets are kept out of what is shown, stored and sent, and never out of what is written.

use crate::support::{Project, lacks, read, say, shell, shows, write};

const KEY: &str = "sk-1234";

fn with_key(key: &str) -> Project {
    Project::empty().env("LITELLM_PROXY_API_KEY", key)
}

#[test]
fn a_plain_word_is_no_secret() {
    let project = with_key("anything");
    let code = "def anything(): pass\n";

    let result = project
        .run_script(&[write("m.py", code), read("m.py")])
        .result();

    assert_eq!(project.read("m.py"), code);
    assert_eq!(result.step(2).observation(), code);
}

#[test]
fn a_key_that_the_model_writes_reaches_the_disk_and_not_the_journal() {
    let project = with_key(KEY);
    let replies = [
        write("a", KEY),
        shell(&format!("printf {KEY} > b")),
        say("Done."),
    ];

    let result = project.run_script(&replies).unconfined().result();

    assert_eq!([project.read("a"), project.read("b")], [KEY, KEY]);
    lacks(&project.journal_text(&result.run), KEY);
}

#[test]
fn a_call_that_only_the_journal_remembers_is_not_run_without_its_key() {
    let project = with_key(KEY);
    let result = project
        .run_script(&[write("a", KEY), say("Done.")])
        .result();
    let journal = project.journal_text(&result.run);
    let (before_the_call, _) = journal.split_once(r#""kind":"call_started""#).unwrap();
    project.replace_journal(&result.run, before_the_call);
    project.sh("rm a");

    let resumed = project.spinloop("resume last").result();

    shows(resumed.step(1).observation(), "Make it again");
    assert!(!project.has("a"));
}

#[test]
fn the_mark_is_written_over_a_real_value_by_neither_a_tool_nor_a_command() {
    let project = with_key(KEY);
    project.write("settings", format!("KEY={KEY}\n"));
    let replies = [
        read("settings"),
        write("settings", "KEY=[redacted secret]\nDEBUG=1\n"),
        shell("echo 'KEY=[redacted secret]' > settings"),
        shell("echo DEBUG=1 >> settings"),
    ];

    let result = project.run_script(&replies).unconfined().result();

    assert_eq!(result.step(1).observation(), "KEY=[redacted secret]\n");
    assert_eq!(project.read("settings"), format!("KEY={KEY}\nDEBUG=1\n"));
}

#[test]
fn a_file_whose_name_holds_a_key_by_chance_is_restored() {
    let project = with_key(KEY);
    project.write("task-12345.md", "first");
    project
        .run_script(&[write("task-12345.md", "second")])
        .result();
    assert_eq!(project.read("task-12345.md"), "second");

    project.spinloop("restore last --at 0").succeeds();

    assert_eq!(project.sh("tail -n +1 *"), "first");
}

#[test]
fn a_gate_may_name_a_secret_variable_and_not_hold_its_value() {
    let project = Project::empty().env("MY_TOKEN", "0123456789ab");
    let run = || project.run_script(&[write("a", ""), say("Done.")]);

    run()
        .gate("test -e a -a 0123456789ab")
        .gets_refused(&["secret", "$MY_TOKEN"]);
    assert!(run().gate("test -e a -a $MY_TOKEN").result().done);
}
