//! Where each pane goes: side by side on a wide screen, behind tabs on a narrow one, or zoomed.

use ratatui::layout::{Constraint, Layout, Position, Rect};
use strum::VariantArray;

use crate::tui::layout::{self, FRAME_ROWS};

/// Below this width the side panes become tabs under the timeline.
pub const WIDE: u16 = 100;

/// The timeline's lines are the longest, so it has a little more than half of the width.
const TIMELINE_PERCENT: u16 = 56;

/// On a narrow screen, whichever half has the focus gets about two thirds of the height.
const TAB_PERCENT: u16 = 36;
const FOCUSED_TAB_PERCENT: u16 = 62;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Pane {
    Timeline,
    Cost,
    Verifier,
    Diff,
}

impl Pane {
    pub const SIDES: [Self; 3] = [Self::Cost, Self::Verifier, Self::Diff];
}

/// What the person has chosen to look at.
#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    pub focus: Pane,
    /// The side pane on show when the screen is too narrow for all three.
    pub tab: Pane,
    pub is_zoomed: bool,
}

impl Default for Arrangement {
    fn default() -> Self {
        Self {
            focus: Pane::Timeline,
            tab: Pane::Verifier,
            is_zoomed: false,
        }
    }
}

/// The two columns of the screen's body. The side one is empty unless the panes lie side by side.
#[derive(Clone, Copy)]
pub struct PaneColumns {
    pub main: Rect,
    side: Rect,
}

/// How many lines there are to show in the parts whose height follows their contents.
#[derive(Clone, Copy)]
pub struct LineCounts {
    pub card: Option<usize>,
    pub cost: usize,
    pub verifier: usize,
}

impl Arrangement {
    pub fn show(&mut self, pane: Pane) {
        self.focus = pane;
        if pane != Pane::Timeline {
            self.tab = pane;
        }
    }

    /// The widths are settled first, because the heights depend on how the contents wrap.
    pub fn columns(self, body: Rect) -> PaneColumns {
        let is_side_by_side = body.width >= WIDE && !self.is_zoomed;
        let percent = if is_side_by_side {
            TIMELINE_PERCENT
        } else {
            100
        };
        let [main, side] = body.layout(&Layout::horizontal([
            Constraint::Percentage(percent),
            Constraint::Fill(1),
        ]));
        PaneColumns { main, side }
    }

    pub fn areas(self, columns: PaneColumns, lines: LineCounts) -> PaneAreas {
        let card_rows = lines.card.map_or(0, framed_rows);
        let [main, card] = split_off(columns.main, Constraint::Length(card_rows));
        let mut areas = PaneAreas {
            card,
            ..PaneAreas::default()
        };
        if self.is_zoomed {
            areas.panes[self.focus as usize] = main;
        } else if columns.side.width > 0 {
            let [cost, verifier, diff] = self.stack(columns.side, lines);
            areas.panes = [main, cost, verifier, diff];
        } else {
            let percent = match self.focus {
                Pane::Timeline => TAB_PERCENT,
                _ => FOCUSED_TAB_PERCENT,
            };
            let [timeline, tab] = split_off(main, Constraint::Percentage(percent));
            areas.panes[Pane::Timeline as usize] = timeline;
            areas.panes[self.tab as usize] = tab;
            areas.has_tabs = true;
        }
        areas
    }

    /// The verifier keeps a quarter of the height so that the diff does not jump at every step,
    /// and a long list of failures leaves the diff some room.
    fn stack(self, side: Rect, lines: LineCounts) -> [Rect; 3] {
        let fifths = if self.focus == Pane::Verifier { 3 } else { 2 };
        let tallest = side.height.saturating_mul(fifths) / 5;
        let verifier_rows = framed_rows(lines.verifier)
            .max(side.height / 4)
            .min(tallest);
        side.layout(&Layout::vertical([
            Constraint::Length(framed_rows(lines.cost)),
            Constraint::Length(verifier_rows),
            Constraint::Fill(1),
        ]))
    }
}

impl PaneColumns {
    /// The width inside a side pane's frame, wherever that pane goes.
    pub fn side_width(self) -> usize {
        let column = if self.side.is_empty() {
            self.main
        } else {
            self.side
        };
        layout::inside_width(column)
    }
}

fn framed_rows(lines: usize) -> u16 {
    layout::rows(lines + FRAME_ROWS)
}

fn split_off(area: Rect, bottom: Constraint) -> [Rect; 2] {
    area.layout(&Layout::vertical([Constraint::Fill(1), bottom]))
}

/// The places of the last frame, frames included. A pane that is hidden has an empty one.
#[derive(Clone, Copy, Debug, Default)]
pub struct PaneAreas {
    panes: [Rect; 4],
    pub card: Rect,
    /// One side pane is on show, and its title names all three.
    pub has_tabs: bool,
}

impl PaneAreas {
    pub fn of(&self, pane: Pane) -> Rect {
        self.panes[pane as usize]
    }

    pub fn visible(self) -> impl Iterator<Item = Pane> {
        let panes = Pane::VARIANTS.iter().copied();
        panes.filter(move |pane| !self.of(*pane).is_empty())
    }

    pub fn pane_at(&self, position: Position) -> Option<Pane> {
        self.visible()
            .find(|pane| self.of(*pane).contains(position))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn areas(arrangement: Arrangement, width: u16, verifier: usize) -> PaneAreas {
        let lines = LineCounts {
            card: None,
            cost: 4,
            verifier,
        };
        arrangement.areas(arrangement.columns(Rect::new(0, 0, width, 40)), lines)
    }

    fn visible(arrangement: Arrangement, width: u16) -> Vec<Pane> {
        areas(arrangement, width, 5).visible().collect()
    }

    #[test]
    fn a_wide_screen_shows_every_pane_and_a_narrow_one_a_single_tab() {
        let arrangement = Arrangement::default();

        assert_eq!(visible(arrangement, WIDE), Pane::VARIANTS);
        assert_eq!(
            visible(arrangement, WIDE - 1),
            [Pane::Timeline, Pane::Verifier]
        );
    }

    #[test]
    fn a_tab_stays_on_show_when_the_focus_returns_to_the_timeline() {
        let mut arrangement = Arrangement::default();
        arrangement.show(Pane::Diff);
        arrangement.show(Pane::Timeline);

        assert_eq!(visible(arrangement, 80), [Pane::Timeline, Pane::Diff]);
    }

    #[test]
    fn a_zoomed_pane_is_alone() {
        let arrangement = Arrangement {
            focus: Pane::Cost,
            is_zoomed: true,
            ..Arrangement::default()
        };

        assert_eq!(visible(arrangement, WIDE), [Pane::Cost]);
    }

    #[test]
    fn the_verifier_grows_with_its_lines_between_two_bounds() {
        let height = |lines| {
            let areas = areas(Arrangement::default(), WIDE, lines);
            areas.of(Pane::Verifier).height
        };

        assert_eq!([0, 11, 1000].map(height), [10, 13, 16]);
    }
}
