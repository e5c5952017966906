//! The run screen over recorded runs, driven by keys and clicks.

use std::path::PathBuf;
use std::sync::mpsc;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::RunScreen;
use crate::app::{App, Feed, Launch};
use crate::domain::{Check, Limits, Ratchet, Spec};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::Reader;
use crate::tui::parts::highlight::Highlighter;
use crate::tui::request::ScreenRequest;
use crate::tui::theme::Theme;

/// Always red. It counts a failure for each line of the file, and prints what no terminal should
/// be given.
const GATE: &str =
    r"cat f; printf '\377\033[31mred\033[2J\n'; echo SPINLOOP_FAILS=$(cat f | wc -l); false";

/// Visits every pane, the inspector's tabs, the filter, the zoom, the help and a dialog.
const TOUR: &str = "gj\r ja234q?xo\r\x1bwjw1jj4zGzd1Gm";

/// A finished run of a script, in a scratch folder.
struct FinishedRun {
    home: TempDir,
    app: App,
    id: String,
    /// What the live run's state was after each event.
    live_states: Vec<RunState>,
}

impl FinishedRun {
    fn of(replies: &[Value]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let app = App::at(Dirs::at(home.path().join("data")).unwrap()).unwrap();
        let script = home.path().join("script.json");
        let workdir = home.path().join("work");
        std::fs::write(&script, json!(replies).to_string()).unwrap();
        std::fs::create_dir(&workdir).unwrap();

        let spec = Spec {
            goal: "漢\x1b[2J".into(),
            model: format!("script:{}", script.display()),
            workdir,
            gate: vec![Check::Command(GATE.into())],
            ratchet: Some(Ratchet::Strict),
            // Too few for a fresh start, so the run ends at its first stall.
            limits: Limits {
                max_steps: 12,
                ..Limits::default()
            },
            ..Spec::default()
        };
        let (sender, live_states) = mpsc::channel();
        let launch =
            Launch::from(spec).observed_by(move |_, state| sender.send(state.clone()).unwrap());
        let id = app
            .start_without_a_screen(launch, false)
            .unwrap()
            .wait()
            .unwrap()
            .id;
        Self {
            home,
            app,
            id,
            live_states: live_states.try_iter().collect(),
        }
    }

    fn of_three_edits() -> Self {
        let thoughts = ["Alpha.", "Beta.", "Gamma."];
        Self::of(&thoughts.map(|thought| write(thought, thought)))
    }

    fn journal(&self) -> PathBuf {
        self.app.dirs.journal(&self.id)
    }

    fn replay(&self) -> Viewer {
        let feed = Feed::replay(&self.app.dirs, &self.id, self.home.path()).unwrap();
        Viewer {
            screen: RunScreen::new(self.app.clone(), feed),
            theme: Theme::load(&self.app.dirs, "dark").unwrap(),
            highlighter: Highlighter::default(),
        }
    }
}

fn write(thought: &str, content: &str) -> Value {
    let call = json!({"name": "write_file", "arguments": {"path": "f", "content": content}});
    json!({"thought": thought, "tool_calls": [call]})
}

struct Viewer {
    screen: RunScreen,
    theme: Theme,
    highlighter: Highlighter,
}

impl Viewer {
    fn press(&mut self, key: char) -> ScreenRequest {
        let code = match key {
            '\r' => KeyCode::Enter,
            '\x1b' => KeyCode::Esc,
            key => KeyCode::Char(key),
        };
        self.screen.input(&Event::Key(code.into())).unwrap()
    }

    fn type_in(&mut self, keys: &str) {
        for key in keys.chars() {
            self.press(key);
        }
    }

    /// Clicks where `words` begin on a screen of 80 by 24.
    fn click_on(&mut self, words: &str) {
        let text = self.text();
        let mut rows = text.lines().enumerate();
        let (row, (before, _)) = rows
            .find_map(|(row, line)| Some((row, line.split_once(words)?)))
            .unwrap_or_else(|| panic!("no {words} in\n{text}"));
        let click = MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column: before.chars().count() as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        };
        self.screen.input(&Event::Mouse(click)).unwrap();
    }

    fn frame(&mut self, width: u16, height: u16) -> Buffer {
        let area = Rect::new(0, 0, width, height);
        let mut buffer = Buffer::empty(area);
        self.screen.tick();
        self.screen.fit(area, &self.theme, &mut self.highlighter);
        self.screen.draw(area, &mut buffer, &self.theme);
        buffer
    }

    fn text(&mut self) -> String {
        let buffer = self.frame(80, 24);
        let mut text = String::new();
        for row in buffer.content.chunks(80) {
            text.extend(row.iter().map(|cell| cell.symbol()));
            text.push('\n');
        }
        text
    }

    #[track_caller]
    fn assert_shows(&mut self, words: &str) {
        let text = self.text();
        assert!(text.contains(words), "no {words} in\n{text}");
    }
}

#[test]
fn hostile_text_stays_inside_its_pane() {
    let odd = "漢字 ❤\u{fe0f} 👩\u{200d}💻\ta\rb \x1b]0;title\x07\x1b[2J \u{202e}";
    let run = FinishedRun::of(&[
        write(odd, odd),
        write(&"x".repeat(1 << 20), &"y".repeat(1 << 20)),
        write("", &"line\n".repeat(70_000)),
    ]);
    let mut viewer = run.replay();

    for key in TOUR.chars() {
        viewer.press(key);
        for (width, height) in [(30, 8), (31, 60), (80, 24), (100, 9), (160, 45)] {
            let frame = viewer.frame(width, height);
            let place = format!("after {key:?} at {width}x{height}");
            for cell in &frame.content {
                assert!(!cell.symbol().contains(char::is_control), "{place}");
            }
            for row in 1..height - 1 {
                let edge = frame[(width - 1, row)].symbol();
                assert!("│┃╮╯ ".contains(edge), "{edge} {place}");
            }
        }
    }
}

#[test]
fn every_part_draws_on_a_screen_too_small_for_its_frame() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    for key in TOUR.chars() {
        viewer.press(key);
        for width in (1..=9).chain([29, 100]) {
            for height in 1..=9 {
                viewer.frame(width, height);
            }
        }
    }
}

#[test]
fn a_click_on_a_step_selects_it() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.type_in("g");
    viewer.click_on("● 2");

    viewer.assert_shows("step 2 of");
}

#[test]
fn a_click_on_a_tab_shows_its_pane() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.type_in("g");
    viewer.click_on("2 Cost");
    viewer.assert_shows("per step");

    viewer.click_on("4 Diff");
    viewer.assert_shows("No file changed in this step");
}

#[test]
fn a_search_selects_the_step_that_holds_the_words_in_any_case() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.type_in("/BETA\r");
    viewer.assert_shows("step 2 of");

    viewer.type_in("/delta\r");
    viewer.assert_shows("no match for delta");
}

#[test]
fn a_search_from_the_inspector_goes_back_to_it() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.type_in("gj\r/\x1b");

    viewer.assert_shows("1 Request");
}

#[test]
fn escape_leaves_a_replay_only_from_the_overview() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.type_in("4z");

    assert!(matches!(viewer.press('\x1b'), ScreenRequest::Nothing));
    assert!(matches!(
        viewer.press('\x1b'),
        ScreenRequest::BackUnlessLast
    ));
}

#[test]
fn the_diff_pane_copies_its_patch() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();
    viewer.type_in("gj4");
    viewer.assert_shows("Diff · step 1");

    let ScreenRequest::Copy(patch) = viewer.press('y') else {
        panic!("nothing was copied");
    };
    assert!(patch.starts_with("--- a/f\n+++ b/f\n"), "{patch}");
}

#[test]
fn the_start_is_copied_with_the_goal_and_a_side_pane_as_it_shows() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();
    let mut copied_after = |keys: &str| {
        viewer.type_in(keys);
        viewer.text();
        match viewer.press('y') {
            ScreenRequest::Copy(text) => text,
            _ => panic!("nothing was copied"),
        }
    };

    assert!(copied_after("g").starts_with('漢'));
    assert!(copied_after("2").contains("per step"));
}

#[test]
fn a_filter_that_no_step_passes_is_not_applied() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.type_in("osrc/gone.py\r");

    viewer.assert_shows("no steps to show for src/gone.py");
    viewer.assert_shows("1 Timeline ─");
}

#[test]
fn the_latest_edit_stays_on_show_when_the_last_steps_made_none() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.assert_shows("not done");
    viewer.assert_shows("Diff · step 3");
}

#[test]
fn a_replay_does_not_ring() {
    let run = FinishedRun::of_three_edits();
    let mut viewer = run.replay();

    viewer.screen.tick();

    assert!(!viewer.screen.take_bell());
}

/// This is what lets one screen serve live, attached and replayed runs.
#[test]
fn any_prefix_of_a_journal_folds_to_the_state_that_the_live_run_had() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let reply = |_| match random.u8(..4) {
            0 => json!({"thought": "Done."}),
            _ => write("Try.", &"x\n".repeat(random.usize(..5))),
        };
        let replies: Vec<Value> = (0..10).map(reply).collect();
        let run = FinishedRun::of(&replies);

        let journal = std::fs::read_to_string(run.journal()).unwrap();
        let prefix = run.home.path().join("prefix.jsonl");
        let mut lines = journal.split_inclusive('\n');
        let mut written = lines.next().unwrap().to_owned();
        for (line, live) in lines.zip(&run.live_states) {
            written.push_str(line);
            std::fs::write(&prefix, &written).unwrap();
            let folded = Reader::load(&prefix).unwrap();
            assert!(folded.state() == live, "seed {seed}, after {line}");
        }
        assert_eq!(written, journal);
    }
}
