//! The list in which the person picks the tests that may go on failing.
//!
//! It holds the failures as they were when it was opened, so no row moves while the run goes on.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};

use crate::app::view::excusable::{excusable_tests, failed_at_the_start};
use crate::domain::{FailedTest, test_name};
use crate::state::RunState;
use crate::tui::key::Key;
use crate::tui::layout::Hint;
use crate::tui::parts::list::{self, FilterList};
use crate::tui::parts::list_item::ListItem;
use crate::tui::theme::Theme;

const MARK: Key = Key::Tab;
const MARK_ALL: Key = Key::Ctrl('a');

pub struct ExcuseList {
    list: FilterList<Candidate>,
}

struct Candidate {
    name: String,
    is_marked: bool,
}

pub enum ExcuseOutcome {
    StillOpen,
    Cancelled,
    /// Whole names, and at least one.
    Chosen(Vec<String>),
}

impl ExcuseList {
    pub fn of(state: &RunState) -> Self {
        let old_failures = failed_at_the_start(state);
        let (old, others): (Vec<_>, Vec<_>) =
            excusable_tests(state).partition(|test| old_failures.contains(test.name.as_str()));

        let mut items = Vec::new();
        items.extend(
            old.into_iter()
                .map(|test| item("Failed at the start", test)),
        );
        let group = "Not seen to fail at the start, so perhaps the model's doing";
        items.extend(others.into_iter().map(|test| item(group, test)));
        let mut list = FilterList::new();
        list.set(items);
        Self { list }
    }

    pub fn input(&mut self, event: &Event) -> ExcuseOutcome {
        match Key::of(event) {
            Some(Key::Esc) if self.list.clear_filter() => {}
            Some(Key::Esc | Key::Ctrl('c')) => return ExcuseOutcome::Cancelled,
            Some(Key::Enter) => return self.choice(),
            Some(MARK) => {
                if let Some(item) = self.list.selected_mut() {
                    let is_marked = !item.value.is_marked;
                    set_mark(item, is_marked);
                }
            }
            Some(MARK_ALL) => {
                let is_marked = !self.list.matching().all(|item| item.value.is_marked);
                self.list.change_matching(|item| set_mark(item, is_marked));
            }
            _ => self.list.input(event),
        }
        ExcuseOutcome::StillOpen
    }

    /// The marked tests, or without any the one under the cursor.
    fn choice(&self) -> ExcuseOutcome {
        let mut chosen: Vec<&Candidate> = self.marked().collect();
        if chosen.is_empty() {
            chosen.extend(self.list.selected().map(|item| &item.value));
        }
        if chosen.is_empty() {
            return ExcuseOutcome::StillOpen;
        }
        ExcuseOutcome::Chosen(chosen.iter().map(|test| test.name.clone()).collect())
    }

    fn marked(&self) -> impl Iterator<Item = &Candidate> {
        let all = self.list.items().iter().map(|item| &item.value);
        all.filter(|test| test.is_marked)
    }

    pub fn fit(&mut self, area: Rect) {
        self.list.fit(area);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        Clear.render(area, buffer);
        buffer.set_style(area, theme.text);
        // A filter can hide marked tests, so the title counts them.
        let title = format!(
            "Which tests may go on failing? {} of {} marked",
            self.marked().count(),
            self.list.items().len()
        );
        self.list.draw(&title, area, buffer, theme);
    }

    pub fn hints(&self) -> Vec<Hint> {
        let excuse = match self.marked().next() {
            Some(_) => "excuse marked",
            None => "excuse",
        };
        let mut hints = vec![
            Hint::new(MARK, "mark"),
            Hint::new(MARK_ALL, "mark all shown"),
        ];
        hints.extend(list::hints());
        hints.extend([Hint::new(Key::Enter, excuse), Hint::new(Key::Esc, "cancel")]);
        hints
    }
}

fn item(group: &'static str, test: &FailedTest) -> ListItem<Candidate> {
    let candidate = Candidate {
        name: test.name.clone(),
        is_marked: false,
    };
    let place = test_name::place(&test.name).trim_end_matches([':', '>', '›', ' ']);
    ListItem::new(group, test_name::own_name(&test.name), place, candidate)
        .about(format!("{}\n{}", test.name, test.message))
}

fn set_mark(item: &mut ListItem<Candidate>, is_marked: bool) {
    item.value.is_marked = is_marked;
    item.tag = if is_marked { "✓ marked" } else { "" };
}
