//! Looking through a run without changing it.

use crate::support::terminal::{CTRL_U, LARGE, SMALL, Terminal};
use crate::support::{Project, shows, write};

/// The start of the escape sequence that puts text on the clipboard.
const COPY: &str = "\x1b]52;c;";

/// The replay of the tour, which has eight steps. `flags` are further flags of `replay`.
fn replay_of_the_tour(project: &Project, flags: &[&str]) -> Terminal {
    let tour = project.spinloop("demo tour").result();
    let mut terminal = Terminal::open(project, LARGE, &[&["replay", &tour.run], flags].concat());
    terminal.sees("8/25");
    terminal
}

#[test]
fn a_change_to_the_last_of_five_lines_is_drawn_on_a_small_terminal() {
    let project = Project::with(&[("five", "a\nb\nc\nd\nlimit = 1\n")]);
    let replies = [write("five", "a\nb\nc\nd\nlimit = 2\n")];
    // The question takes rows from the diff, which then has to give up some of its context.
    let flags = ["--verify", "grep -q 2 five", "--protect", "five"];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &flags);

    terminal.sees("5 - limit = 1").sees("5 + limit = 2");

    terminal.press("y").sees("verified by a command");
}

#[test]
fn a_click_selects_a_step_and_the_wheel_moves_on() {
    let project = Project::empty();
    let mut terminal = replay_of_the_tour(&project, &[]);

    terminal.click(10, 3).sees("step 0 of 8");

    terminal.wheel_down(10, 3).sees("step 1 of 8");
}

#[test]
fn a_bracket_jumps_to_the_next_verdict_that_differs() {
    let project = Project::empty();
    let mut terminal = replay_of_the_tour(&project, &[]);
    terminal.press("gj").sees("step 1 of 8");

    terminal.press("]]");

    terminal.sees("step 3 of 8").sees("broken");
}

#[test]
fn a_pane_that_is_clicked_can_be_zoomed_and_copied() {
    let project = Project::empty();
    let mut terminal = replay_of_the_tour(&project, &[]);

    terminal.click(120, 40).press("zy").sees("copied");

    shows(terminal.text(), "4 Diff");
    assert!(!terminal.text().contains("Timeline"));
    shows(terminal.raw_output(), COPY);
}

#[test]
fn the_person_s_own_theme_comes_after_the_built_in_ones() {
    let project = Project::with(&[("../data/themes/zebra.toml", "accent = \"bold #102030\"")]);
    let mut terminal = replay_of_the_tour(&project, &["--theme", "colour-blind"]);

    terminal.press("t");

    terminal.sees("theme: zebra");
}

#[test]
fn an_exported_trace_replays_as_the_same_run() {
    let project = Project::empty();
    let mut terminal = replay_of_the_tour(&project, &[]);

    terminal.press("e").press(CTRL_U).submit("out.json");

    terminal.sees("wrote out.json");
    assert_eq!(project.replay("out.json").run, project.runs()[0].run);
}
