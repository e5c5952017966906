//! The panes together: the focus, the mouse, and the frames around them.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use strum::VariantArray;

use super::arrangement::{Arrangement, LineCounts, Pane, PaneAreas};
use super::card::Card;
use super::changes::ChangesPane;
use super::cost::CostPane;
use super::timeline::TimelinePane;
use super::verifier::VerifierPane;
use crate::app::view::Cursor;
use crate::app::view::changes::DiffScope;
use crate::domain::{Question, Result, units};
use crate::state::RunState;
use crate::tui::key::{self, Key, Movement};
use crate::tui::layout::{self, Focus};
use crate::tui::parts::highlight::Highlighter;
use crate::tui::run::tabs;
use crate::tui::run::watched::WatchedRun;
use crate::tui::theme::Theme;

/// As in other programs. In the timeline a notch is one step, so that none is passed over.
const LINES_PER_NOTCH: usize = 3;

#[derive(Default)]
pub struct Panes {
    pub timeline: TimelinePane,
    cost: CostPane,
    verifier: VerifierPane,
    pub diff: ChangesPane,
    card: Option<Card>,
    arrangement: Arrangement,
    areas: PaneAreas,
}

impl Panes {
    pub fn cursor(&self) -> Cursor {
        self.timeline.cursor()
    }

    pub fn focus(&self) -> Pane {
        self.arrangement.focus
    }

    pub fn select(&mut self, step: usize, state: &RunState) {
        self.timeline.select(step, state);
        self.verifier.scroll(Movement::First);
    }

    /// Moves a playing replay on when its time has come, and says whether it did.
    pub fn advance_playback(&mut self, state: &RunState) -> bool {
        let has_moved = self.timeline.advance_playback(state);
        if has_moved {
            self.verifier.scroll(Movement::First);
        }
        has_moved
    }

    pub fn move_focus(&mut self, key: Key) {
        if let Some(pane) = tabs::chosen_by(key, Pane::VARIANTS, self.focus()) {
            self.arrangement.show(pane);
        }
    }

    pub fn toggle_zoom(&mut self) {
        self.arrangement.is_zoomed = !self.arrangement.is_zoomed;
    }

    pub fn toggle_diff_scope(&mut self) {
        self.diff.toggle_scope();
        self.arrangement.tab = Pane::Diff;
    }

    /// Puts the cursor into the whole run's diff, for the person to pick a line.
    pub fn focus_the_whole_diff(&mut self) {
        self.diff.scope = DiffScope::WholeRun;
        self.arrangement.show(Pane::Diff);
    }

    /// Goes back to the overview, with a step selected and its own changes in the diff.
    pub fn show_changes_of(&mut self, step: usize, state: &RunState) {
        self.select(step, state);
        self.diff.scope = DiffScope::Step;
        self.return_to_the_overview();
    }

    /// What the side pane in focus shows. `None` if the focus is on the timeline.
    pub fn text_of_side_pane(&self) -> Option<String> {
        let lines = match self.focus() {
            Pane::Timeline => return None,
            Pane::Diff => return Some(self.diff.patch()),
            Pane::Cost => self.cost.lines(),
            Pane::Verifier => self.verifier.lines(),
        };
        let plain = |line: &Line| format!("{}\n", line.to_string().trim_end());
        Some(lines.iter().map(plain).collect())
    }

    /// The overview is how the screen opens: nothing zoomed, and the focus on the timeline.
    pub fn is_on_the_overview(&self) -> bool {
        self.focus() == Pane::Timeline && !self.arrangement.is_zoomed
    }

    pub fn return_to_the_overview(&mut self) {
        self.arrangement.focus = Pane::Timeline;
        self.arrangement.is_zoomed = false;
    }

    /// Shows what the person needs to answer `asked`, and puts away what `answered` needed.
    pub fn present(&mut self, asked: Option<&Question>, answered: Option<&Question>) {
        if asked == Some(&Question::Review) {
            self.timeline.follow();
            self.arrangement.focus = Pane::Diff;
            self.arrangement.is_zoomed = true;
            self.diff.scope = DiffScope::WholeRun;
        } else if answered == Some(&Question::Review) {
            self.return_to_the_overview();
            self.diff.scope = DiffScope::Step;
        } else if matches!(asked, Some(Question::Protected(_))) {
            // The proposed change shows only at the last step.
            self.timeline.follow();
        } else if matches!(asked, Some(Question::Doubt(_) | Question::Revert(_))) {
            // Both are about the latest verdict.
            self.timeline.follow();
            self.arrangement.show(Pane::Verifier);
            self.return_to_the_overview();
        }
    }

    /// Reads the diff if it is out of date, and brings a newly proposed edit into view.
    pub fn read_diff(&mut self, run: &WatchedRun) -> Result<()> {
        let was_proposal = self.diff.is_proposal();
        self.diff.read(run.viewpoint(self.cursor()), &run.feed)?;
        self.diff.set_focused(self.focus() == Pane::Diff);
        if self.diff.is_proposal() && !was_proposal && self.focus() == Pane::Timeline {
            self.arrangement.tab = Pane::Diff;
        }
        Ok(())
    }

    /// Gives a key to the pane that has the focus.
    pub fn press(&mut self, key: Key, state: &RunState) {
        self.press_in(self.focus(), key, state);
    }

    fn press_in(&mut self, pane: Pane, key: Key, state: &RunState) {
        match (pane, Movement::of(key)) {
            (Pane::Diff, _) => self.diff.press(key),
            (Pane::Verifier, Some(movement)) => self.verifier.scroll(movement),
            // The cost pane has nothing to scroll, so its keys move through the steps too.
            (Pane::Timeline | Pane::Cost, Some(movement)) => {
                let height = usize::from(layout::inside(self.areas.of(pane)).height);
                self.timeline.go(movement, height, state);
                self.verifier.scroll(Movement::First);
            }
            (_, None) => {}
        }
    }

    /// The wheel scrolls the pane under the pointer, wherever the focus is.
    pub fn use_mouse(&mut self, event: &Event, state: &RunState) {
        let Some(mouse) = event.as_mouse_event() else {
            return;
        };
        let Some(pane) = self.areas.pane_at(Position::new(mouse.column, mouse.row)) else {
            return;
        };
        if let Some(position) = key::click(event) {
            self.click(pane, position, state);
        } else if let Some(key) = Key::of(event) {
            let presses = match pane {
                Pane::Timeline => 1,
                _ => LINES_PER_NOTCH,
            };
            for _ in 0..presses {
                self.press_in(pane, key, state);
            }
        }
    }

    fn click(&mut self, pane: Pane, position: Position, state: &RunState) {
        let area = self.areas.of(pane);
        if self.is_tabbed(pane) && position.y == area.y {
            let tab = self.tab_at(usize::from(position.x.saturating_sub(area.x)));
            return self.arrangement.show(tab);
        }
        self.arrangement.show(pane);
        if pane == Pane::Timeline
            && let Some(row) = position.y.checked_sub(layout::inside(area).y)
            && let Some(step) = self.timeline.step_in_row(usize::from(row))
        {
            self.select(step, state);
        }
    }

    /// `column` counts from the corner of the frame. The last tab reaches to its other end.
    fn tab_at(&self, column: usize) -> Pane {
        let mut end = "╭".chars().count();
        for pane in Pane::SIDES {
            end += format!(" {} ", self.name(pane)).chars().count();
            if column < end {
                return pane;
            }
        }
        Pane::Diff
    }

    pub fn fit(
        &mut self,
        body: Rect,
        run: &WatchedRun,
        theme: &Theme,
        highlighter: &mut Highlighter,
    ) {
        let viewpoint = run.viewpoint(self.cursor());
        let columns = self.arrangement.columns(body);

        self.card = Card::question(viewpoint, columns.main, theme);
        // A question has to be seen, but an ending gives way to a zoomed pane.
        if self.card.is_none() && !self.arrangement.is_zoomed {
            self.card = Card::ending(viewpoint, &run.feed, columns.main, theme);
        }
        self.cost.write(viewpoint, columns.side_width(), theme);
        self.verifier.write(viewpoint, columns.side_width(), theme);

        let lines = LineCounts {
            card: self.card.as_ref().map(Card::line_count),
            cost: self.cost.line_count(),
            verifier: self.verifier.line_count(),
        };
        self.areas = self.arrangement.areas(columns, lines);
        for pane in self.areas.visible() {
            let inside = layout::inside(self.areas.of(pane));
            match pane {
                Pane::Timeline => self.timeline.fit(inside, viewpoint, run.activity(), theme),
                Pane::Cost => {}
                Pane::Verifier => self.verifier.fit(inside),
                Pane::Diff => self.diff.fit(inside, theme, highlighter),
            }
        }
    }

    pub fn draw(&self, buffer: &mut Buffer, theme: &Theme) {
        if let Some(card) = &self.card {
            card.draw(self.areas.card, buffer);
        }
        for pane in self.areas.visible() {
            let border = Focus::when(pane == self.focus()).border(theme);
            let title = self.title(pane, theme);
            let inside = layout::draw_frame(title, border, self.areas.of(pane), buffer);
            match pane {
                Pane::Timeline => self.timeline.draw(inside, buffer, theme),
                Pane::Cost => self.cost.draw(inside, buffer),
                Pane::Verifier => self.verifier.draw(inside, buffer, theme),
                Pane::Diff => self.diff.draw(inside, buffer, theme),
            }
        }
    }

    fn is_tabbed(&self, pane: Pane) -> bool {
        self.areas.has_tabs && pane != Pane::Timeline
    }

    fn title(&self, pane: Pane, theme: &Theme) -> Line<'static> {
        if self.is_tabbed(pane) {
            let names = Pane::SIDES.into_iter().map(|side| self.name(side));
            let chosen = Pane::SIDES.iter().position(|side| *side == pane);
            return layout::tabs(names, chosen.unwrap_or(0), theme);
        }
        let style = if pane == self.focus() {
            theme.accent.bold()
        } else {
            theme.text.patch(theme.strong)
        };
        layout::title(&self.name(pane), style)
    }

    fn name(&self, pane: Pane) -> String {
        match pane {
            Pane::Timeline => match self.timeline.filtered() {
                Some(steps) => {
                    let count = units::plural(steps.count(), "step");
                    format!("1 Timeline · only {} · {count}", steps.filter)
                }
                None => "1 Timeline".to_owned(),
            },
            Pane::Cost => "2 Cost and tokens".to_owned(),
            Pane::Verifier => "3 Verifier".to_owned(),
            Pane::Diff => format!("4 Diff · {}", self.diff.subject()),
        }
    }
}
