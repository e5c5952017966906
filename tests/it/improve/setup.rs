//! What `improve` needs before it starts. A refusal names its fix and writes nothing.

use super::{PROMPT, prompted_project};
use crate::support::Project;

#[track_caller]
fn assert_refused_untouched(project: &Project, line: &str, phrases: &[&str]) {
    let before = project.sh("ls");

    project.spinloop(line).gets_refused(phrases);

    assert_eq!(project.sh("ls"), before);
}

#[test]
fn a_missing_prompt_gets_the_command_that_writes_one() {
    let phrases = ["prompt.md", "init --improve"];

    assert_refused_untouched(&Project::empty(), "improve", &phrases);
}

#[test]
fn a_blank_prompt_is_refused() {
    let project = Project::with(&[("prompt.md", " \n")]);

    assert_refused_untouched(&project, "improve", &["is empty"]);
}

#[test]
fn an_unknown_utility_gets_the_known_ones() {
    let line = "improve --utility turbo";

    assert_refused_untouched(&prompted_project(), line, &["turbo", "flash"]);
}

#[test]
fn a_default_model_that_cannot_be_reached_gets_the_flag_that_replaces_it() {
    let phrases = ["opencode-go/deepseek-v4-flash", "--runner-model"];

    assert_refused_untouched(&prompted_project(), "improve", &phrases);
}

#[test]
fn init_adds_the_missing_instructions_and_keeps_the_prompt() {
    let project = Project::with(&[("prompt.md", PROMPT)]);

    project.spinloop("init --improve").succeeds();

    assert_eq!(project.sh("ls"), "prompt.md\nrewriter.md\nwatcher.md\n");
    assert_eq!(project.read("prompt.md"), PROMPT);
}
