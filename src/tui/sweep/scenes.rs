//! Walks that lead through every screen and overlay, and sweep each on the way.
//!
//! A scene goes by words that it shows. The sweep waits for them, so that no scene drops out
//! unnoticed when a key changes. Runs are real, and only their model is scripted.

use crossterm::event::KeyCode::{Down, Enter, Esc, Tab};
use serde_json::json;

use super::rig::Rig;
use crate::app::models::{Availability, Offer, OfferSource};
use crate::app::{Feed, Launch, cycles};
use crate::domain::{Check, Error, Ratchet, Spec, Style, Usd};
use crate::lang::Checked;
use crate::tui::fault::ScreenFault;
use crate::tui::picker::{self, Discovery, Picker, PickerMode};
use crate::tui::request::{JobProgress, Opening};
use crate::tui::shell::OpenScreen;
use crate::tui::wakeup::Wakeup;

pub const ALL: [fn(&mut Rig); 10] = [
    picker,
    replay,
    live_run,
    protected_file,
    rulings,
    program,
    prompt_cycle,
    comparison,
    race,
    foreign_trace,
];

/// The file that the generated edits go to.
const FILE: &str = "漢 file";

/// Fails a test named after each line of [`FILE`], until a file called `done` exists.
const GATE: &str = r#"test -e done && exit
printf '\377\033[31mred\033[2J\n'
touch "漢 file"; sed 's/^/not ok - /' "漢 file"; echo; echo 'ok - the other'; echo 1..99; false"#;

const PROGRAM: &str = r#"task { "Count." } state { n: 0, words: "" }
invariant { state.n < 9 } until { state.n == 5 }"#;

pub fn picker(rig: &mut Rig) {
    let mut picker = Picker::new(rig.app.clone(), PickerMode::Start);
    let provider = OfferSource::providers()[0];
    let offers = (0..12).map(|_| offer(rig, provider)).collect();
    picker.add(Discovery::Models { provider, offers });
    rig.shell.push(OpenScreen::Picker(Box::new(picker)));

    rig.sweep("Which model");
    rig.press(Enter).sweep("What should it do?");
    rig.press_each("own").press(Enter).paste_a_paragraph();
    rig.press(Tab).paste_a_paragraph();
    rig.sweep("The same from a shell");

    let error = Error::failed(rig.generator.paragraph()).help(rig.generator.line());
    rig.shell.wake(Wakeup::JobEnded(Err(error)));
    rig.sweep("That did not work");
}

pub fn replay(rig: &mut Rig) {
    let id = record_edits(rig, 12);
    open_replay(rig, &id);

    rig.sweep("not done");
    rig.press_each("kk4").sweep("4 Diff · step");
    rig.press_each("3z").sweep("3 Verifier");
    rig.press_each("1").sweep("1 Timeline");
    rig.press_each("z?").sweep("any key").press(Esc);
    rig.press_each("E").sweep("Tokens ·").press(Esc);
    rig.press_each("r").sweep("Rewind to step").press(Esc);
    rig.press_each("e").sweep("Export the trace").press(Esc);
    rig.press_each("/").sweep("Search the run").press(Esc);

    rig.press_each("o").sweep("Show only which steps?");
    rig.press_each("edits").press(Enter);
    rig.sweep("only edits").press(Esc);
    rig.press_each("w").sweep("who wrote it").press(Esc);

    rig.press(Enter);
    rig.press_each("1").sweep("1 Request");
    rig.press_each("a").sweep("▾");
    rig.press_each("2").sweep("2 Reply");
    rig.press_each("3").sweep("3 Calls");
    rig.press_each("4").sweep("4 Verdict");
    rig.press_each("/").sweep("Search this page");

    let account = rig.generator.paragraph();
    rig.shell.show_fault(ScreenFault { account });
    rig.sweep_unframed("could not be drawn");
}

pub fn live_run(rig: &mut Rig) {
    start_a_run_that_asks_everything(rig);

    rig.sees("paused").press_each("btool:write_file");
    rig.sweep("Breakpoints").press(Enter);
    rig.press_each(" ").sweep("paused at tool");
    rig.press_each("a").sweep("Edit the call").press(Esc);
    rig.press_each("x").sweep("Skip the call").press(Esc);
    rig.press_each("m/").sweep("/luna").press(Esc);
    rig.press_each("q").sweep("still live").press(Esc);

    rig.press_each(" ").sweep("Run this command?");
    rig.press_each("n").sweep("╭ No ").press(Esc);
    rig.press_each("y").sweep("│ output");
    rig.press(Esc).sees("paused").press_each(" ");

    rig.sees("The model asks").press_each("m");
    rig.paste_a_paragraph().sweep("Answer").press(Enter);
    rig.sees("A limit is reached").press_each("y");
    rig.sweep("Raise the limit").press(Enter);

    rig.sees("paused at tool").press_each(" ");
    rig.sweep("Ready for your review");
    rig.press_each("y").sees("approved by a person");
}

pub fn protected_file(rig: &mut Rig) {
    let spec = gated_spec(rig);
    let tests = rig.generator.paragraph();
    let weakened = rig.generator.line();
    let replies = [rig.generator.write("test_it.py", &weakened)];
    let spec = rig.scripted(spec, &replies);
    std::fs::write(
        spec.workdir.join("test_it.py"),
        format!("assert it\n{tests}"),
    )
    .unwrap();
    open_attended(rig, Launch::from(spec));

    rig.sweep("Change a protected file?");
}

/// The person excuses a test, and is then asked about a gate that rewrites a protected file.
pub fn rulings(rig: &mut Rig) {
    let mut spec = gated_spec(rig);
    let gate = format!("test -e done && echo new > expected\n{GATE}");
    spec.gate = vec![Check::Command(gate)];
    spec.protect = vec!["expected".to_owned()];
    spec.trust_exit = true;
    let stop = json!({"thought": "Done."});
    let replies = [rig.generator.write("done", ""), stop.clone(), stop];
    let spec = rig.scripted(spec, &replies);
    let failures = format!("first\n{}\n", rig.generator.paragraph());
    std::fs::write(spec.workdir.join(FILE), failures).unwrap();
    std::fs::write(spec.workdir.join("expected"), "old").unwrap();
    let breakpoints = vec!["step:1".to_owned(), "step:2".to_owned()];
    open_attended(rig, Launch::from(spec).with_breakpoints(breakpoints));

    rig.sees("paused at step:1").press_each("X").press(Tab);
    rig.sweep("may go on failing").press(Enter);
    rig.press_each(" ").sees("paused at step:2");
    rig.press_each("A").sweep("Take it as green?").press(Esc);
    rig.press_each(" ").sweep("Accept a doubted verdict?");
    rig.press_each("y").sweep("but on a doubt");
}

pub fn program(rig: &mut Rig) {
    let spec = Checked::source("count.loop", PROGRAM).spec.unwrap();
    let state = json!({"n": 2, "words": rig.generator.paragraph()});
    let replies = [rig.generator.call("set_state", state)];
    let id = record(rig, rig.scripted(spec, &replies));
    open_replay(rig, &id);

    rig.press_each("gj3").sweep("was 0");
    rig.press(Enter).press_each("5");
    rig.sweep("Conditions");

    open_attended(rig, Launch::resume(&id).paused());
    rig.sees("paused").press_each("S").sweep("Edit the state");
}

pub fn prompt_cycle(rig: &mut Rig) {
    let grade = format!("GOAL: no\nNEXT: {}", rig.generator.paragraph());
    let replies = vec![json!({"thought": grade}); 12];
    let spec = rig.scripted(rig.app.spec(""), &replies);
    let spec = cycles::on_task(&rig.app, &rig.generator.line(), spec).unwrap();
    let id = record(rig, spec);
    open_replay(rig, &id);

    rig.press_each("gjj2").sweep("cycle 1");
}

pub fn race(rig: &mut Rig) {
    let id = record_edits(rig, 3);
    open_replay(rig, &id);

    rig.press_each("kF").sweep("Race from step").press(Enter);
    rig.sweep("no winner");
    rig.press_each("ja").sweep("Apply branch 2?").press(Esc);
    rig.press(Enter).sweep("q back");
}

pub fn comparison(rig: &mut Rig) {
    record_edits(rig, 2);
    record_edits(rig, 4);
    let mut picker = Picker::new(rig.app.clone(), PickerMode::Browse);
    picker.add(Discovery::Tasks(picker::earlier_runs(&rig.app)));
    rig.shell.push(OpenScreen::Picker(Box::new(picker)));

    rig.press(Tab).press(Down).press(Tab);
    let words = rig.generator.line();
    let share = Some(0.4);
    let progress = JobProgress { words, share };
    rig.shell.wake(Wakeup::JobProgressed(progress));
    rig.sweep("Comparing");
    rig.sweep("Compare two runs");
}

/// A history in the form in which Claude Code writes one.
pub fn foreign_trace(rig: &mut Rig) {
    let generator = &mut rig.generator;
    let call = json!({"type": "tool_use", "id": "1", "name": generator.line(), "input": {}});
    let result =
        json!({"type": "tool_result", "tool_use_id": "1", "content": generator.paragraph()});
    let mut read = |id: &str| {
        let input = json!({"file_path": generator.line()});
        (
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": "Read", "input": input}]),
        )
    };
    let [first_read, second_read, third_read] = ["a", "b", "c"].map(&mut read);
    let lines = [
        ("user", json!(generator.paragraph())),
        first_read,
        second_read,
        third_read,
        ("assistant", json!([call])),
        ("user", json!([result])),
    ];
    let history = lines.map(|(role, content)| {
        let message = json!({"id": content.to_string(), "role": role, "content": content});
        json!({"type": role, "parentUuid": null, "message": message}).to_string() + "\n"
    });
    let path = rig.scratch_file("history.jsonl");
    std::fs::write(&path, history.concat()).unwrap();
    open_replay(rig, &path.to_string_lossy());

    rig.sees("Read ×3").sweep("unverified");
}

fn offer(rig: &mut Rig, source: OfferSource) -> Offer {
    Offer {
        spec: format!("ollama:{}", rig.generator.line()),
        note: rig.generator.line(),
        recommended: rig.generator.random.bool(),
        availability: Availability::Ready,
        tools: true,
        style: Style::Calls,
        context: None,
        size: None,
        price: None,
        source,
    }
}

fn gated_spec(rig: &mut Rig) -> Spec {
    let mut spec = rig.app.spec(&rig.generator.paragraph());
    spec.gate = vec![Check::Command(GATE.to_owned())];
    // Generated edits make no progress, and must not end the run for that.
    spec.stall_patience = 0;
    spec
}

/// Runs some edits to their end, under a ratchet that reverts a few, and returns the run's id.
fn record_edits(rig: &mut Rig, count: usize) -> String {
    let mut spec = gated_spec(rig);
    spec.ratchet = Some(Ratchet::Strict);
    spec.limits.max_steps = count;
    spec.limits.budget = Some(Usd::try_from(1.0).unwrap());
    let replies = rig.generator.edits(FILE, count);
    record(rig, rig.scripted(spec, &replies))
}

fn record(rig: &Rig, spec: Spec) -> String {
    let run = rig
        .app
        .start_without_a_screen(Launch::from(spec), false)
        .unwrap();
    run.wait().unwrap().id
}

fn open_replay(rig: &mut Rig, id: &str) {
    let feed = Feed::replay(&rig.app.dirs, id, ".".as_ref()).unwrap();
    rig.shell.open(Opening::run(feed));
    rig.sees("replay");
}

/// It starts paused. It writes, runs a command that does not end, asks a question, meets its
/// limit of steps, turns the gate green, and asks for a review.
fn start_a_run_that_asks_everything(rig: &mut Rig) {
    let mut spec = gated_spec(rig);
    spec.ratchet = Some(Ratchet::Off);
    // The green gate prints no tests, which would count as tests that were lost.
    spec.trust_exit = true;
    spec.human_gate = true;
    spec.limits.max_steps = 3;

    let generator = &mut rig.generator;
    let content = generator.paragraph();
    let remark = generator.line().replace('\r', "");
    let command = format!("echo start; cat '{FILE}'; sleep 3600 # {remark}");
    let question = generator.paragraph();
    let replies = [
        generator.write(FILE, &content),
        generator.call("shell", json!({"command": command})),
        generator.call("ask_human", json!({"question": question})),
        generator.write("done", ""),
        json!({"thought": format!("{}\n<ready-for-review/>", generator.paragraph())}),
    ];
    open_attended(rig, Launch::from(rig.scripted(spec, &replies)).paused());
}

fn open_attended(rig: &mut Rig, launch: Launch) {
    let feed = rig.app.attend(launch).unwrap();
    rig.shell.open(Opening::run(feed));
}
