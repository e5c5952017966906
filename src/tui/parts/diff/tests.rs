use std::sync::{LazyLock, Mutex};

use ratatui::buffer::Cell;

use super::*;

const WIDTH: u16 = 24;

/// Shared, because each highlighter loads every grammar.
static HIGHLIGHTER: LazyLock<Mutex<Highlighter>> = LazyLock::new(Mutex::default);

fn pane(old: &str, new: &str) -> DiffPane {
    DiffPane::of(vec![Change::between("file", old, new)])
}

/// A theme in which changed words, and nothing else, are underlined.
fn theme() -> Theme {
    Theme {
        added_word: Style::new().underlined(),
        removed_word: Style::new().underlined(),
        ..Theme::default()
    }
}

fn drawn(pane: &mut DiffPane, height: u16) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, WIDTH, height));
    let mut highlighter = HIGHLIGHTER.lock().unwrap();
    pane.fit(buffer.area, &theme(), &mut highlighter);
    pane.draw(buffer.area, &mut buffer, &theme());
    buffer
}

fn rows_of(buffer: &Buffer) -> Vec<String> {
    let text = |row: &[Cell]| row.iter().map(Cell::symbol).collect::<String>();
    let rows = buffer.content.chunks(WIDTH.into());
    rows.map(|row| text(row).trim_end().to_owned()).collect()
}

fn marked_text(buffer: &Buffer) -> String {
    let is_marked = |cell: &&Cell| !cell.modifier.is_empty();
    let marked = buffer.content.iter().filter(is_marked);
    marked.map(Cell::symbol).collect()
}

#[test]
fn a_short_pane_opens_on_a_change_to_the_last_line() {
    let mut pane = pane("a\nb\nc\nd\nlimit = 1\n", "a\nb\nc\nd\nlimit = 2\n");

    let rows = rows_of(&drawn(&mut pane, 3));

    assert_eq!(rows[1..], ["   5 - limit = 1", "   5 + limit = 2"]);
}

#[test]
fn the_changed_word_is_marked_wherever_the_line_is_and_however_short_the_pane() {
    for length in 1..=9 {
        for changed in 0..length {
            let mut lines = vec!["same\n"; length];
            lines[changed] = "limit = 1\n";
            let old = lines.concat();
            let new = old.replace('1', "2");
            for height in 3..=12 {
                let buffer = drawn(&mut pane(&old, &new), height);

                let case = format!("line {changed} of {length}, {height} rows");
                assert_eq!(marked_text(&buffer), "12", "{case}");
            }
        }
    }
}

#[test]
fn a_line_that_is_mostly_rewritten_has_no_marks() {
    let buffer = drawn(&mut pane("one = 1\n", "another(2)\n"), 3);

    assert_eq!(marked_text(&buffer), "");
}

#[test]
fn a_missing_final_newline_is_said_and_does_not_part_the_old_line_from_the_new() {
    let buffer = drawn(&mut pane("limit = 1", "limit = 2\n"), 4);

    assert!(rows_of(&buffer)[2].starts_with("No newline"));
    assert_eq!(marked_text(&buffer), "12");
}

#[test]
fn scrolling_reaches_rows_that_were_not_laid_out_at_first() {
    let mut pane = pane("", &"line\n".repeat(2 * FIRST_ROWS));
    drawn(&mut pane, 2);

    pane.press(Key::End);

    assert_eq!(rows_of(&drawn(&mut pane, 2))[1], " 800 + line");
}

#[test]
fn a_diff_that_has_grown_keeps_its_place() {
    let mut earlier = pane("", "a\nb\nc\n");
    drawn(&mut earlier, 2);
    earlier.press(Key::End);
    let mut grown = pane("", "a\nb\nc\nd\n");

    grown.scroll_like(&earlier);

    assert_eq!(rows_of(&drawn(&mut grown, 2)), ["   2 + b", "   3 + c"]);
}
