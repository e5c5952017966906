//! `export --format html`.

use serde_json::json;

use super::Dashboard;
use crate::support::server::KEY;
use crate::support::{
    Project, TODO, claude_history_line, lacks, read, repository_path, say, shows, shows_all, todo,
    write,
};

fn report(project: &Project, source: &str) -> String {
    let export = project.spinloop("export --format html").arg(source);
    export.succeeds().stdout
}

#[test]
fn a_report_has_the_steps_the_verdicts_and_the_diff_and_needs_nothing_else() {
    let project = Project::todo("a\nb\n");
    let replies = [todo("b\n"), todo(""), say("All gone.")];
    project.run_script(&replies).gate(TODO).result();

    let page = report(&project, "last");

    shows_all(
        &page,
        &[
            "Do it.",
            "All gone.",
            "1 failing",
            "todo.txt",
            "default-src 'none'",
        ],
    );
    for outside in [
        "<script", "src=", "<link", "url(", "@import", "href=\"/", "href=\"h",
    ] {
        lacks(&page, outside);
    }
}

#[test]
fn markup_from_a_model_a_file_s_name_or_an_output_stays_text() {
    let markup = "\"><img onerror=alert(1)></style></title>\u{1b}[2J";
    let name = "<img onerror=alert(2)>.txt";
    let project = Project::empty();
    let script = project.script(&[write(name, markup), read(name), say(markup)]);
    let run = project.spinloop("run").arg(markup).model(&script);
    let run = run
        .gate("cat ./*.txt; false")
        .flags("--max-steps 3")
        .result()
        .run;
    let dashboard = Dashboard::start(&project, "--no-open");

    let mut pages = vec![report(&project, "last")];
    for view in [
        "",
        "/steps/1",
        "/steps/3?tab=request",
        "/changes",
        "/log",
        "/log?q=%3Cimg",
    ] {
        let version = dashboard
            .get(&format!("/api/pages/runs/{run}{view}"))
            .send()
            .json();
        pages.push(version["html"].as_str().unwrap().to_owned());
    }

    for page in pages {
        shows(&page, "&lt;img");
        lacks(&page, "<img");
        lacks(&page, "\u{1b}");
    }
}

#[test]
fn secrets_are_scrubbed_even_from_another_tool_s_history_that_still_has_them() {
    let password = "p<a>ss&word-of-mine";
    let shaped = format!("ghp_{}", "a1".repeat(20));
    let words = format!("Found {KEY}, {password} and {shaped}.");
    let history = claude_history_line("m1", json!({"type": "text", "text": words}));
    let project = Project::with(&[("../history.jsonl", &history)]);
    let project = project
        .env("OPENAI_API_KEY", KEY)
        .env("DB_PASSWORD", password);

    let page = report(&project, "../history.jsonl");

    shows(
        &page,
        "Found [redacted secret], [redacted secret] and [redacted secret].",
    );
    for secret in [KEY, "word-of-mine", &shaped] {
        lacks(&page, secret);
    }
}

#[test]
fn a_report_of_200_steps_with_much_output_stays_far_below_github_s_25_mb() {
    let project = Project::empty();
    let text = |step: usize| format!("line <{step}> of a long file\n").repeat(300);
    let step = |step: usize| match step % 2 {
        0 => write("a.txt", &text(step)),
        _ => read("a.txt"),
    };
    let replies = Vec::from_iter((0..200).map(step));
    let run = project.run_script(&replies);
    run.flags("--max-steps 200 --stall-patience 0").result();

    let page = report(&project, "last");

    shows(&page, "id=\"step-200\"");
    assert!(page.len() < 6 << 20, "{} bytes", page.len());
}

#[test]
fn a_trace_of_the_first_release_has_a_report() {
    let trace = repository_path("examples/tour.trace.json");

    let page = report(&Project::empty(), trace.to_str().unwrap());

    shows_all(&page, &["verified by a command", "reverted"]);
}
