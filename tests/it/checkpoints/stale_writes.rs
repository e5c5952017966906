//! The model never writes over a change that it has not seen.

use serde_json::json;

use crate::blocks::{GATE, add_with, calculator};
use crate::support::server::{Server, chat, status};
use crate::support::{
    Project, Reply, RunResult, call, lacks, read, say, shell, shows, together, write,
};

/// The person saves the file after the first step.
fn with_a_save(project: &Project, path: &str, replies: &[Reply]) -> RunResult {
    project.run_script(replies).flags("--max-steps 1").result();
    project.write(path, "first\ntheirs\n");
    let resume = format!("resume last --max-steps {}", replies.len());
    project.spinloop(&resume).result()
}

fn notes() -> Project {
    Project::with(&[("notes", "first\n")])
}

#[test]
fn a_write_over_the_person_s_save_is_refused_until_the_file_is_read_again() {
    let project = notes();
    let rewrite = || write("notes", "second\n");
    let replies = [
        read("notes"),
        rewrite(),
        rewrite(),
        read("notes"),
        rewrite(),
    ];

    let result = with_a_save(&project, "notes", &replies);

    shows(result.step(2).observation(), "Read it again");
    shows(result.step(3).observation(), "Read it again");
    assert_eq!(result.step(4).observation(), "first\ntheirs\n");
    assert_eq!(result.step(5).observation(), "wrote notes");
    assert_eq!(result.displaced, ["notes"]);
}

#[test]
fn a_write_over_a_save_is_refused_however_many_files_have_been_read_since() {
    let project = notes();
    let mut reads = vec![read("notes")];
    for number in 0..60 {
        project.write(&format!("other/{number}"), "");
        reads.push(read(&format!("other/{number}")));
    }
    let replies = [together(&reads), write("notes", "second\n")];

    let result = with_a_save(&project, "notes", &replies);

    shows(result.step(2).observation(), "Read it again");
}

#[test]
fn a_read_in_the_same_reply_has_not_been_seen_yet() {
    let project = notes();
    let blind = together(&[read("notes"), write("notes", "second\n")]);

    with_a_save(&project, "notes", &[read("notes"), blind]);

    assert_eq!(project.read("notes"), "first\ntheirs\n");
}

#[test]
fn an_edit_of_other_lines_is_made_and_keeps_the_save() {
    let project = notes();
    let edit = json!({"path": "notes", "old": "first", "new": "second"});

    with_a_save(&project, "notes", &[read("notes"), call("edit_file", edit)]);

    assert_eq!(project.read("notes"), "second\ntheirs\n");
}

#[test]
fn a_save_of_another_file_holds_no_write_up_and_the_model_hears_of_it() {
    let project = notes();

    let result = with_a_save(
        &project,
        "other",
        &[read("notes"), write("notes", "second")],
    );

    assert_eq!(project.read("notes"), "second");
    let request = project.journal_of(&result.run).last_actor_request();
    shows(request, "The person has changed other");
}

#[test]
fn a_change_during_a_command_holds_up_a_write_only_if_the_model_had_read_the_file() {
    let answer_after = |first: Reply| {
        let replies = [first, shell("echo theirs >> notes"), write("notes", "")];
        let result = notes().run_script(&replies).unconfined().result();
        (result.step(3).observation().to_owned(), result.displaced)
    };

    let (after_reading, displaced) = answer_after(read("notes"));
    shows(after_reading, "Read it again");
    assert!(displaced.is_empty());

    let (unread, displaced) = answer_after(read("missing"));
    assert_eq!(unread, "wrote notes");
    assert_eq!(displaced, ["notes"]);
}

#[test]
fn the_model_s_own_writes_never_hold_it_up() {
    let project = notes();
    let replies = [read("notes"), write("notes", "2"), write("notes", "3")];

    let result = project.run_script(&replies).result();

    assert_eq!(project.read("notes"), "3");
    lacks(&project.journal_text(&result.run), "displaced");
}

#[test]
fn a_model_that_writes_blocks_is_shown_the_saved_file_and_then_gets_through() {
    let project = calculator();
    let replies = [add_with("*"), add_with("+"), add_with("+"), say("Done.")];
    let run = project.run_script(&replies).gate(GATE);
    run.flags("--style blocks --ratchet off --max-steps 1")
        .result();
    project.sh("echo '# theirs' >> calc.sh");

    let result = project.spinloop("resume last --max-steps 4").result();

    shows(result.step(2).observation(), "# theirs");
    assert_eq!(result.passes()[1..3], [Some(false), Some(true)]);
    shows(project.read("calc.sh"), "# theirs");
}

/// By then the folders are watched, and a scan before a command is made only if they say so.
#[test]
fn a_save_between_two_commands_is_kept_although_the_second_overwrites_it() {
    for saved_as in ["deep/notes", "made/notes", "../another_name"] {
        let project = Project::with(&[("deep/notes", "first\n")]);
        project.sh("ln deep/notes ../another_name");
        let place = project.path(saved_as);
        let commands = ["true", "mkdir made", "true", "true", "rm -r deep made"];
        let mut replies = commands.map(shell).into_iter();
        let server = Server::new(move |request| {
            if request.body["messages"].is_null() {
                return status(404, "", "");
            }
            if replies.len() == 1 {
                std::fs::write(&place, "theirs\n").unwrap();
            }
            chat(&replies.next().unwrap_or(say("Done.")))
        });
        let project = project.served_by(&server);

        let result = project.run_model("litellm:m").unconfined().result();

        let changes = project.journal_of(&result.run).changes();
        let is_the_save = changes.iter().any(|it| it.patch.contains("+theirs"));
        assert!(is_the_save, "{saved_as}: {changes:?}");
    }
}
