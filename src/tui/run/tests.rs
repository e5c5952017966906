use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::json;

use super::*;
use crate::app::Launch;
use crate::domain::{Check, Spec};
use crate::host::Dirs;
use crate::tui::parts::highlight::Highlighter;

/// Runs a script in a scratch folder. `observer` hears each event with the live state after it.
fn record(
    home: &std::path::Path,
    replies: serde_json::Value,
    observer: crate::engine::Observer,
) -> (App, String) {
    let app = App::at(Dirs::at(home.join("data")).unwrap()).unwrap();
    std::fs::create_dir(home.join("work")).unwrap();
    std::fs::write(home.join("script.json"), replies.to_string()).unwrap();
    let gate = vec![Check::Command(
        r"cat f; printf '\377\033[31mred\033[2J\n'; echo SPINLOOP_FAILS=$(cat f | wc -l); false"
            .into(),
    )];
    let model = format!("script:{}", home.join("script.json").display());
    let spec = Spec {
        goal: "漢\x1b[2J".into(),
        model,
        workdir: home.join("work"),
        gate,
        ratchet: Some(crate::domain::Ratchet::Strict),
        ..Spec::default()
    };
    let running = app
        .start_unattended(Launch::from(spec).observed_by(observer))
        .unwrap();
    (app, running.wait().unwrap().id)
}

fn write(thought: &str, content: &str) -> serde_json::Value {
    json!({"thought": thought, "tool_calls": [{"name": "write_file", "arguments": {"path": "f", "content": content}}]})
}

#[test]
fn hostile_text_stays_inside_its_pane_at_every_size() {
    let odd = "漢字 ❤\u{fe0f} 👩\u{200d}💻\ta\rb \x1b]0;title\x07\x1b[2J \u{202e}";
    let replies = json!([
        write(odd, odd),
        write(&"x".repeat(1 << 20), &"y".repeat(1 << 20)),
        write("", &"line\n".repeat(70_000))
    ]);
    let home = tempfile::tempdir().unwrap();
    let (app, id) = record(home.path(), replies, Box::new(|_, _| {}));
    let (theme, mut highlighter) = (
        Theme::load(&app.dirs, "dark").unwrap(),
        Highlighter::default(),
    );
    let mut screen = RunScreen::new(
        app.clone(),
        Feed::replay(&app.dirs, &id, home.path()).unwrap(),
    );

    for key in "gj\r234q?xjj4zGzd1Gm".chars() {
        screen
            .input(&Event::Key(
                if key == '\r' {
                    KeyCode::Enter
                } else {
                    KeyCode::Char(key)
                }
                .into(),
            ))
            .unwrap();
        screen.tick();
        for (width, height) in [(30, 8), (31, 60), (80, 24), (100, 9), (160, 45)] {
            let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
            screen.paint(buffer.area, &mut buffer, &theme, &mut highlighter);
            assert!(
                !buffer
                    .content
                    .iter()
                    .any(|cell| cell.symbol().contains(char::is_control)),
                "{key:?} at {width}"
            );
            let edge = |row: u16| buffer[(width - 1, row)].symbol().to_owned();
            assert!(
                (1..height - 1).all(|row| "│┃╮╯ ".contains(&edge(row))),
                "{key:?} at {width}x{height}"
            );
        }
    }
}

#[test]
fn folding_any_prefix_of_a_journal_gives_the_state_that_the_live_run_had() {
    for seed in 0..4 {
        let (mut random, home) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let reply = |_| {
            if random.u8(..4) == 0 {
                json!({"thought": "Done."})
            } else {
                write("Try.", &"x\n".repeat(random.usize(..5)))
            }
        };
        let (sender, live) = std::sync::mpsc::channel();
        let (app, id) = record(
            home.path(),
            (0..10).map(reply).collect(),
            Box::new(move |_, state| sender.send(state.clone()).unwrap()),
        );

        let journal = std::fs::read_to_string(app.dirs.journal(&id)).unwrap();
        let (mut lines, prefix) = (
            journal.split_inclusive('\n'),
            home.path().join("prefix.jsonl"),
        );
        let mut written = lines.next().unwrap().to_owned();
        for (line, state) in lines.zip(live) {
            written.push_str(line);
            std::fs::write(&prefix, &written).unwrap();
            assert!(
                crate::store::Reader::load(&prefix).unwrap().into_state() == state,
                "seed {seed}, after {line}"
            );
        }
        assert_eq!(written, journal);
    }
}
