//! The screens, as a person meets them: the real binary in a pseudo-terminal.
//!
//! This file walks through every screen once and pins how each looks. The files below `screens/`
//! test what the keys do.

mod asking;
mod branching;
// The switch that provokes a fault exists only in debug builds.
#[cfg(debug_assertions)]
mod faults;
mod picker;
mod racing;
mod steering;
mod story;
mod team;
mod terminal_modes;
mod verdicts;
mod viewing;

use regex::{Captures, Regex};

use crate::support::server::{Server, ollama};
use crate::support::terminal::{ENTER, ESC, LARGE, SMALL, SPACE, Terminal, TerminalSize};
use crate::support::{Project, read, say, shows, todo, until};

/// Reports in TAP: a failing test for each line of `todo.txt`, and a passing one for each line
/// that has gone.
const VERIFY_SCRIPT: &str = r#"n=0
for item in $(cat todo.txt); do n=$((n+1)); echo "not ok $n - $item"; echo '# still to do'; done
echo "ok 3 - parses"
for item in a b; do grep -q $item todo.txt || echo "ok - $item"; done; echo 1..3; test $n = 0"#;

#[test]
fn every_screen_looks_as_pinned_on_a_small_terminal() {
    insta::assert_snapshot!("80x24", Walk::through_every_screen(SMALL));
}

#[test]
fn every_screen_looks_as_pinned_on_a_large_terminal() {
    insta::assert_snapshot!("160x45", Walk::through_every_screen(LARGE));
}

/// A walk from the picker through a paused run to its replay, with a picture of each screen.
struct Walk {
    server: Server,
    project: Project,
    size: TerminalSize,
    pictures: String,
}

impl Walk {
    fn through_every_screen(size: TerminalSize) -> String {
        // The first request hangs, so that the run can be interrupted at a known place.
        let replies = vec![
            String::new(),
            ollama(&read("todo.txt")),
            ollama(&todo("b\n")),
            ollama(&todo("")),
            ollama(&say("The list is empty.")),
        ];
        let server = Server::playing(replies, &["completion", "tools"]);
        let project = Project::with(&[("todo.txt", "a\nb\n"), ("verify.sh", VERIFY_SCRIPT)])
            .env("OLLAMA_HOST", &server.url);
        let mut walk = Self {
            server,
            project,
            size,
            pictures: String::new(),
        };

        let mut terminal = walk.open(&[]);
        walk.picker(&mut terminal);
        walk.paused_run(&mut terminal);
        walk.ended_run(&mut terminal);
        walk.records();
        walk.pictures
    }

    fn picker(&mut self, terminal: &mut Terminal) {
        terminal.sees("recommended");
        for provider in [
            "OPENAI",
            "ANTHROPIC",
            "GEMINI",
            "OPENROUTER",
            "LITELLM_PROXY",
        ] {
            terminal.sees(&format!("{provider}_API_KEY"));
        }
        self.picture("models", terminal);

        terminal.press(ENTER).sees("fix_tests.loop");
        self.picture("tasks", terminal);

        terminal.submit("own").sees("Verify");
        terminal
            .press("Empty the list.")
            .sees("run 'Empty the list.'");
        self.picture("goal", terminal);

        terminal.press(&ENTER.repeat(3)).sees("loading the model");
    }

    fn paused_run(&mut self, terminal: &mut Terminal) {
        until("the first request", || self.server.asked().len() == 1);
        terminal.press(ESC).sees("paused before think");
        terminal
            .press("s")
            .sees("observation")
            .sees("paused before think");
        terminal
            .press(".")
            .sees("paused before act")
            .sees("proposed");
        self.picture("paused", terminal);

        terminal.press(ENTER).sees("Sent to the model");
        self.picture("inspector", terminal);
        terminal.press("x").sees(&self.server.asked()[2].text[..60]);

        terminal.press("q?").sees("any key");
        self.picture("help", terminal);
        terminal.press("x");
    }

    fn ended_run(&mut self, terminal: &mut Terminal) {
        terminal.press(SPACE).sees("verified by a command");
        self.picture("the end", terminal);

        terminal.press("kkr").sees("Rewind to step 2");
        self.picture("rewind", terminal);

        terminal.press(ESC).sees("q quit").press("q");
        assert_eq!(terminal.exits(), 0);
        assert!(terminal.is_as_it_was());
        shows(terminal.text(), "spinloop-tui restore");
    }

    fn records(&mut self) {
        let mut replay = self.open(&["replay", "last"]);
        replay
            .sees("replay")
            .submit("/still to")
            .sees("step 0 of 4");
        replay.press("n3").sees("step 2 of 4").sees("fixed");
        self.picture("replay", &replay);
        assert_eq!(replay.press("q").exits(), 0);

        let mut runs = self.open(&["runs", "--browse"]);
        self.picture("runs", runs.sees("goal_met"));

        let mut compare = self.open(&["compare", "last", "last"]);
        self.picture("compare", compare.sees("They are the same"));
    }

    fn open(&self, args: &[&str]) -> Terminal {
        Terminal::open(&self.project, self.size, args)
    }

    fn picture(&mut self, name: &str, terminal: &Terminal) {
        self.pictures += &format!("== {name}\n{}", steady(&terminal.text()));
    }
}

/// A screen without what differs from run to run.
fn steady(screen: &str) -> String {
    // A call shows its duration only if it was slow, as any call can be on a busy machine.
    let call_times = Regex::new(r"(tool {9}[^│┃]*)\d\.\ds").unwrap();
    let screen = call_times.replace_all(screen, "${1}    ");

    let speeds = r" · \d+ t/s";
    let ids_and_times = r"\b[0-9a-f]{8}\b|\d\.\ds|\d:\d\d";
    let screen = cover(&cover(&screen, speeds, " "), ids_and_times, "_");

    // These are followed by a duration or a scratch path, whose length varies too.
    let varying_ends = Regex::new(r"(4 steps, |│ time  |ollama:m in )[^│]*").unwrap();
    varying_ends.replace_all(&screen, "${1}… ").into_owned()
}

/// Writes over each match without moving anything.
fn cover(screen: &str, pattern: &str, fill: &str) -> String {
    let same_width = |found: &Captures| fill.repeat(found[0].chars().count());
    let pattern = Regex::new(pattern).unwrap();
    pattern.replace_all(screen, same_width).into_owned()
}
