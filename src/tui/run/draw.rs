//! Lays the run screen out: header, panes, card, footer, and whatever lies over them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::{Overlay, PANES, Pane, RunScreen, card, cost, verifier};
use crate::app::report;
use crate::domain::text;
use crate::tui::Theme;
use crate::tui::bridge::keys::{Act, KEYS};
use crate::tui::layout::{self, span};
use crate::tui::parts::highlight::Highlighter;

/// Below this the side panes become tabs.
const WIDE: u16 = 100;

impl RunScreen {
    pub fn paint(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        highlighter: &mut Highlighter,
    ) {
        let [header, body, footer] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(1),
        ]));
        layout::lines([self.header(area.width as usize, theme)], header, buffer);
        let hints: Vec<_> = KEYS
            .iter()
            .filter(|key| !key.footer.is_empty() && self.works_now(key.when))
            .collect();
        let taken = |at: usize| {
            hints[..at]
                .iter()
                .any(|earlier| earlier.keys[0] == hints[at].keys[0])
        };
        let asked = self.question().is_some();
        let shown =
            |at: &usize| !(taken(*at) || asked && matches!(hints[*at].act, Act::Step | Act::Phase));
        let mut hints: Vec<_> = (0..hints.len())
            .filter(shown)
            .map(|at| (hints[at].keys[0], hints[at].footer))
            .collect();

        match &mut self.overlay {
            Some(Overlay::Inspector(inspector)) => {
                hints = inspector.draw(body, buffer, theme, self.feed.reader().state())
            }
            _ => self.draw_panes(body, buffer, theme, highlighter),
        }
        layout::mark_matches(&self.query, body, buffer);
        match &mut self.overlay {
            Some(Overlay::Dialog(dialog)) => hints = dialog.draw(body, buffer, theme),
            Some(Overlay::Help) => {
                help(body, buffer, theme);
                hints = vec![("any key", "close")];
            }
            _ => {}
        }
        match &self.toast {
            Some((words, _)) => layout::lines(
                [span(format!(" {words}"), theme.warn).into()],
                footer,
                buffer,
            ),
            None => layout::footer(&hints, footer, buffer, theme),
        }
    }

    fn header(&self, width: usize, theme: &Theme) -> Line<'static> {
        let (state, (glyph, words, style)) = (self.state(), self.status());
        let row = &state.timeline[self.selected()];
        let model = if self.cursor.is_none() || row.model.spec.as_str().is_empty() {
            &state.model
        } else {
            &row.model
        };
        let steps = match (self.cursor, state.spec.limits.max_steps) {
            (Some(step), _) => format!("step {step} of {}", state.step()),
            (None, limit) if limit == 0 || state.task.is_some() => format!("step {}", state.step()),
            (None, limit) => format!("{}/{limit}", state.step()),
        };
        let seconds = if self.cursor.is_some() {
            row.totals.elapsed_ms
        } else {
            self.clock_ms
        } / 1000;
        let clock = match seconds / 3600 {
            0 => format!("{}:{:02}", seconds / 60, seconds % 60),
            hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
        };
        let narrow = width < WIDE as usize;
        let label = if narrow && model.scripted {
            "scripted".into()
        } else {
            layout::clipped(&model.label(), width / 4)
        };
        let cost = if narrow {
            format!(" · {}", report::cost(state, &row.totals).brief())
        } else {
            String::new()
        };
        let right = vec![
            span(
                label,
                if model.scripted {
                    theme.warn
                } else {
                    theme.text
                },
            ),
            span(format!(" · {steps} · {clock}{cost} "), theme.dim),
        ];
        let right = if width < 64 {
            vec![span(format!("{steps} "), theme.dim)]
        } else {
            right
        };
        let mode = match (self.feed.is_replay(), self.drove) {
            (true, _) => " replay ",
            (false, false) => " attached ",
            (false, true) => "",
        };
        let status = span(format!(" {glyph} {words}  "), style(theme).bold());
        let left = vec![
            layout::badge(theme),
            span(mode, theme.dim.reversed()),
            status,
            span(text::headline(&state.spec.goal, 300), theme.text),
        ];
        layout::spread(left, right, width)
    }

    fn draw_panes(
        &mut self,
        body: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        highlighter: &mut Highlighter,
    ) {
        let wide = body.width >= WIDE;
        let [left, right] = body.layout(&Layout::horizontal([
            Constraint::Percentage(if wide && !self.zoomed { 56 } else { 100 }),
            Constraint::Fill(1),
        ]));
        let card = card::of(
            self,
            left.width as usize - 4,
            body.height as usize / 2,
            theme,
        );
        let card_height = card.as_ref().map_or(0, |card| card.lines.len() as u16 + 2);
        let [left, below] = left.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(card_height),
        ]));
        if let Some(card) = card {
            layout::lines(
                card.lines,
                layout::frame(
                    layout::title(&card.title, card.style.bold()),
                    card.style,
                    below,
                    buffer,
                ),
                buffer,
            );
        }

        let side_width = if right.is_empty() {
            left.width
        } else {
            right.width
        } as usize
            - 4;
        let (cost, verdict) = (
            cost::lines(self, side_width, theme),
            verifier::lines(self, side_width, theme),
        );
        self.areas = Default::default();
        if self.zoomed {
            self.areas[self.focus as usize] = left;
        } else if wide {
            let share = if self.focus == Pane::Verifier { 3 } else { 2 };
            let verifier =
                (verdict.len() as u16 + 2).clamp(right.height / 4, right.height * share / 5);
            let sides: [Rect; 3] = right.layout(&Layout::vertical([
                Constraint::Length(cost.len() as u16 + 2),
                Constraint::Length(verifier),
                Constraint::Fill(1),
            ]));
            self.areas = [left, sides[0], sides[1], sides[2]];
        } else {
            let share = Constraint::Percentage(if self.focus == Pane::Timeline { 36 } else { 62 });
            [self.areas[0], self.areas[self.tab as usize]] =
                left.layout(&Layout::vertical([Constraint::Fill(1), share]));
        }

        for (pane, area) in PANES
            .into_iter()
            .zip(self.areas)
            .filter(|(_, area)| !area.is_empty())
        {
            let focused = pane == self.focus;
            let title = match wide || self.zoomed || pane == Pane::Timeline {
                true => layout::title(
                    &self.pane_name(pane),
                    if focused {
                        theme.accent.bold()
                    } else {
                        theme.text.patch(theme.strong)
                    },
                ),
                false => layout::tabs(
                    PANES[1..].iter().map(|pane| self.pane_name(*pane)),
                    pane as usize - 1,
                    theme,
                ),
            };
            let inner = layout::frame(
                title,
                if focused { theme.accent } else { theme.border },
                area,
                buffer,
            );
            match pane {
                Pane::Timeline => self.draw_timeline(inner, buffer, theme),
                Pane::Cost => layout::lines(cost.clone(), inner, buffer),
                Pane::Verifier => {
                    self.verifier_top = self
                        .verifier_top
                        .min(verdict.len().saturating_sub(inner.height as usize));
                    layout::lines(
                        verdict.iter().skip(self.verifier_top).cloned(),
                        inner,
                        buffer,
                    );
                    layout::scrollbar(inner, buffer, self.verifier_top, verdict.len(), theme);
                }
                Pane::Diff if self.loaded.diff.is_empty() => {
                    let words = if self.whole_run {
                        "No file has changed."
                    } else {
                        "No file changed in this step; d shows the whole run."
                    };
                    layout::lines(
                        layout::wrap(words, inner.width as usize, theme.dim),
                        inner,
                        buffer,
                    );
                }
                Pane::Diff => self.loaded.diff.draw(inner, buffer, theme, highlighter),
            }
        }
    }

    fn pane_name(&self, pane: Pane) -> String {
        match pane {
            Pane::Timeline => "1 Timeline".into(),
            Pane::Cost => "2 Cost and tokens".into(),
            Pane::Verifier => "3 Verifier".into(),
            Pane::Diff => format!("4 Diff · {}", self.loaded.diff_title),
        }
    }
}

fn help(body: Rect, buffer: &mut Buffer, theme: &Theme) {
    let rows = KEYS.len().div_ceil(2);
    let inner = layout::popup(body, buffer, (86, rows + 2), "Keys", theme.accent, theme);
    let columns: [Rect; 2] = inner.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
    for (keys, column) in KEYS.chunks(rows).zip(columns) {
        let width = keys
            .iter()
            .map(|key| key.shown().chars().count())
            .max()
            .unwrap_or(0);
        let line = |key: &crate::tui::bridge::keys::Binding| {
            Line::from(vec![
                span(format!("{:>width$} ", key.shown()), theme.accent.bold()),
                span(key.help, theme.text),
            ])
        };
        layout::lines(keys.iter().map(line), column, buffer);
    }
}
