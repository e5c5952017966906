//! What the model is sent before it has asked for anything.

use crate::support::server::{Server, ok, ollama};
use crate::support::{Project, lacks, say, shows, utf16_with_bom};

/// The body of the first request, and what the person is shown of the run.
fn start(project: Project, flags: &str) -> (String, String) {
    let server = Server::new(|request| match request.path.as_str() {
        "/api/chat" => ollama(&say("Done.")),
        _ => ok("{}"),
    });
    let project = project.served_by(&server);
    let run = project.run_model("ollama:m").flags("--max-steps 1");
    let printed = run.flags(flags).output().stderr;
    (server.asked()[0].text.clone(), printed)
}

fn with_both_files() -> Project {
    Project::with(&[("AGENTS.md", "Use tabs."), ("CLAUDE.md", "Use spaces.")])
}

#[test]
fn agents_md_is_sent_and_the_start_says_so() {
    let (request, printed) = start(with_both_files(), "");

    shows(&request, "Use tabs.");
    lacks(&request, "Use spaces.");
    shows(printed, "AGENTS.md as instructions");
}

#[test]
fn claude_md_is_sent_where_there_is_no_agents_md_however_it_was_saved() {
    let project = Project::empty();
    project.write("CLAUDE.md", utf16_with_bom("Use\r\nspaces."));

    shows(start(project, "").0, r"Use\nspaces.");
}

#[test]
fn a_flag_names_other_instructions_or_none() {
    let (other, _) = start(with_both_files(), "--instructions CLAUDE.md");
    let (none, _) = start(with_both_files(), "--no-instructions");

    shows(&other, "Use spaces.");
    lacks(&other, "Use tabs.");
    lacks(&none, "Use tabs.");
}

#[test]
fn instructions_that_cannot_be_read_are_refused_before_the_run() {
    let project = Project::empty();

    let run = project.run_script(&[]).flags("--instructions GONE.md");

    run.gets_refused(&["GONE.md cannot be read", "--instructions"]);
}

#[test]
fn long_instructions_are_cut_and_the_start_says_so() {
    let long = format!("First. {}Last.", "More. ".repeat(9000));

    let (request, printed) = start(Project::with(&[("AGENTS.md", &long)]), "");

    shows(&request, "First.");
    lacks(&request, "Last.");
    shows(printed, "the start of AGENTS.md");
}

#[test]
fn instructions_that_link_out_of_the_project_are_not_sent() {
    let project = Project::with(&[("../private", "My secret.")]);
    project.sh("ln -s ../private AGENTS.md");

    let (request, printed) = start(project, "");

    lacks(&request, "My secret.");
    shows(printed, "no instructions are sent");
}

#[test]
fn the_function_that_a_failure_calls_is_shown_and_not_the_rest_of_its_long_file() {
    let filler = |name: &str| format!("{name} = 0\n").repeat(2000);
    let long = format!("far = 1\n{}def half(n):\n    return n // 3\n", filler("x"));
    let project = Project::with(&[
        ("lib/maths.py", &long),
        ("notes.txt", "Unrelated."),
        (".gitignore", ".env\n"),
        (".env", "PASSWORD=hunter2"),
        ("check", "echo 'assert half(4) == 2, by .env'; exit 1"),
    ]);
    project.chmod("check", 0o755);

    let (request, _) = start(project, "--verify ./check");

    shows(&request, "return n // 3");
    shows(&request, "notes.txt");
    for left_out in ["far = 1", "Unrelated.", "hunter2"] {
        lacks(&request, left_out);
    }
}
