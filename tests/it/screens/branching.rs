//! Going back to an earlier step, and on from there in another way.

use crate::support::server::{self, Server, chat};
use crate::support::terminal::{ENTER, LARGE, SPACE, Terminal};
use crate::support::{Project, TODO, shows, todo, write};

/// The main job of the debugger, in one piece, because each part builds on the one before.
#[test]
fn stop_at_the_bad_step_go_back_try_a_stronger_model_and_compare() {
    let replies = vec![chat(&todo("a\n")), chat(&write("wrong", "turn"))];
    let server = Server::playing(replies, &[]);
    let project = Project::todo("a\nb\n").served_by(&server);
    let stronger_model = project.script(&[todo("")]);
    let run = ["run", "Go.", "-m", "litellm:gpt-4o"];
    let flags = ["--verify", TODO, "--break", "path:wrong"];
    let mut terminal = Terminal::open(&project, LARGE, &[run, flags].concat());

    // The person sees what the model was told, and lets the bad step happen.
    terminal.sees("paused at path:wrong");
    terminal.press(ENTER).sees("SPINLOOP_FAILS=1").press("q");
    terminal.press("s").sees("paused before think");

    // They rewind to the step before, with a hint.
    terminal
        .press("kr")
        .sees("delete   wrong")
        .sees("$0.0070) comes along");
    terminal.submit("Empty it at once.");
    terminal.sees("from step 1 of run").sees("paused");

    terminal.press("M").sees("Choose a model");
    terminal
        .paste(&stronger_model)
        .press(ENTER)
        .sees("switched to scripted");
    terminal.press(SPACE).sees("verified by a command");

    terminal.press("c").sees("they part after step 1");
    terminal.sees("cancelled").sees("wrong");
    terminal.press("q").sees("q quit").press("q");

    assert_eq!(terminal.exits(), 0);
    assert!(!project.has("wrong"));
    let rewound = project.replay("last");
    assert_eq!(rewound.cost, Some(0.007));
    shows(
        project.journal_of(&rewound.run).told().concat(),
        "Empty it at once.",
    );
}

#[test]
fn a_retry_s_countdown_gives_way_to_another_model() {
    let overloaded = server::status(503, "retry-after: 900\r\n", "");
    let server = Server::playing(vec![overloaded], &["completion", "tools"]);
    let project = Project::todo("a\n").served_by(&server);
    let args = ["run", "Go.", "-m", "ollama:m", "--verify", TODO];
    let mut terminal = Terminal::open(&project, LARGE, &args);

    terminal.sees("retry 1 of 5 in ").press("M");
    terminal
        .sees("Choose a model")
        .submit(&project.script(&[todo("")]));

    terminal.sees("verified by a command");
}
