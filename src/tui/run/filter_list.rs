//! The list in which the person picks the steps that the timeline shows.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};
use strum::VariantArray;

use crate::app::view::filter::{self, StepFilter, StepKind};
use crate::state::RunState;
use crate::tui::key::Key;
use crate::tui::layout::Hint;
use crate::tui::parts::list::{self, FilterList};
use crate::tui::parts::list_item::ListItem;
use crate::tui::theme::Theme;

pub struct StepFilterList {
    list: FilterList<StepFilter>,
}

pub enum FilterOutcome {
    StillOpen,
    Cancelled,
    Chosen(StepFilter),
}

impl StepFilterList {
    pub fn of(state: &RunState) -> Self {
        let mut items = Vec::new();
        for kind in StepKind::VARIANTS {
            let filter = StepFilter::Kind(*kind);
            items.push(ListItem::new(
                "By kind",
                kind.to_string(),
                kind.about(),
                filter,
            ));
        }
        for path in filter::files_of(state) {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let filter = StepFilter::File(path.to_owned());
            items.push(ListItem::new("By file", name, folder, filter));
        }
        let mut list = FilterList::new();
        list.set(items);
        Self { list }
    }

    pub fn input(&mut self, event: &Event) -> FilterOutcome {
        match Key::of(event) {
            Some(Key::Esc) if self.list.clear_filter() => {}
            Some(Key::Esc | Key::Ctrl('c')) => return FilterOutcome::Cancelled,
            Some(Key::Enter) => return FilterOutcome::Chosen(self.choice()),
            _ => self.list.input(event),
        }
        FilterOutcome::StillOpen
    }

    /// What matches nothing in the list is taken as a path, which a command may have named.
    fn choice(&self) -> StepFilter {
        match self.list.selected() {
            Some(item) => item.value.clone(),
            None => StepFilter::File(self.list.filter().trim().to_owned()),
        }
    }

    pub fn fit(&mut self, area: Rect) {
        self.list.fit(area);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        Clear.render(area, buffer);
        buffer.set_style(area, theme.text);
        self.list
            .draw("Show only which steps?", area, buffer, theme);
    }

    pub fn hints(&self) -> Vec<Hint> {
        let choose = match self.list.selected() {
            Some(_) => "show",
            None => "take it as a path",
        };
        let mut hints = list::hints();
        hints.extend([Hint::new(Key::Enter, choose), Hint::new(Key::Esc, "cancel")]);
        hints
    }
}
