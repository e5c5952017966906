//! The page that says what went wrong and where the tokens went. Each row leads to its step.

mod chart;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use crate::app::view::explanation::{ChargeRow, charge_rows, tokens_heading};
use crate::explain::{Explanation, Finding};
use crate::tui::key::{Key, Movement};
use crate::tui::layout::{self, FRAME_ROWS, Focus, Hint, span};
use crate::tui::theme::Theme;

const ROWS_PER_PAGE: usize = 10;
/// Below this width a row of the profile has no bar.
const ROOMY: usize = 100;
/// Beyond this, the eye would lose its way from a piece to its step.
const MAX_ROW_WIDTH: usize = 116;
const BAR_COLUMNS: usize = 12;

#[derive(Default)]
pub struct ExplanationPage {
    /// `None` while a long record is being read.
    explanation: Option<Explanation>,
    charges: Vec<ChargeRow>,
    /// Among the findings, and then on among the charges.
    selected: usize,
}

pub enum PageOutcome {
    StillOpen,
    Closed,
    Jump(usize),
    NextTheme,
}

impl ExplanationPage {
    /// `None` leaves what the page has.
    pub fn show(&mut self, explanation: Option<Explanation>) {
        if let Some(explanation) = explanation {
            self.charges = charge_rows(&explanation.profile).collect();
            self.explanation = Some(explanation);
            self.selected = self.selected.min(self.last_row());
        }
    }

    pub fn press(&mut self, key: Key) -> PageOutcome {
        match key {
            Key::Esc | Key::Char('q' | 'E') | Key::Ctrl('c') => return PageOutcome::Closed,
            Key::Char('t') => return PageOutcome::NextTheme,
            Key::Enter => {
                return self
                    .selected_step()
                    .map_or(PageOutcome::StillOpen, PageOutcome::Jump);
            }
            Key::Tab | Key::ShiftTab if self.selected_finding().is_some() => {
                self.selected = self.findings().len().min(self.last_row());
            }
            Key::Tab | Key::ShiftTab => self.selected = 0,
            _ => {}
        }
        if let Some(movement) = Movement::of(key) {
            self.selected = movement.apply(self.selected, self.last_row(), ROWS_PER_PAGE);
        }
        PageOutcome::StillOpen
    }

    pub fn hints(&self) -> Vec<Hint> {
        vec![
            Hint::pair(Key::Char('j'), Key::Char('k'), "select"),
            Hint::new(Key::Tab, "other list"),
            Hint::new(Key::Enter, "go to its step"),
            Hint::new(Key::Char('q'), "back"),
        ]
    }

    fn findings(&self) -> &[Finding] {
        self.explanation.as_ref().map_or(&[], |it| &it.findings)
    }

    fn last_row(&self) -> usize {
        (self.findings().len() + self.charges.len()).saturating_sub(1)
    }

    fn selected_finding(&self) -> Option<&Finding> {
        self.findings().get(self.selected)
    }

    fn selected_charge(&self) -> Option<usize> {
        self.selected.checked_sub(self.findings().len())
    }

    fn selected_step(&self) -> Option<usize> {
        match self.selected_finding() {
            Some(finding) => Some(finding.step),
            None => self.charges.get(self.selected_charge()?)?.step,
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        Clear.render(area, buffer);
        buffer.set_style(area, theme.text);
        let Some(explanation) = &self.explanation else {
            let inside = draw_frame("Explain", Focus::Here, area, buffer, theme);
            return layout::draw_lines(
                [span("Reading the run…", theme.dim).into()],
                inside,
                buffer,
            );
        };
        let (findings, selected_line) = self.finding_lines(layout::inside_width(area), theme);
        let wanted = layout::rows(findings.len() + FRAME_ROWS);
        let [above, middle, below] = area.layout(&Layout::vertical([
            Constraint::Length(wanted.min(area.height * 2 / 5)),
            Constraint::Fill(1),
            Constraint::Length(chart::rows_in(area.height)),
        ]));

        let focus = Focus::when(self.selected_finding().is_some());
        let inside = draw_frame("Findings", focus, above, buffer, theme);
        draw_scrolled(findings, selected_line, inside, buffer, theme);

        let focus = Focus::when(self.selected_charge().is_some());
        let title = format!("Tokens · {}", tokens_heading(&explanation.profile));
        let inside = draw_frame(&title, focus, middle, buffer, theme);
        let line = |(index, row)| {
            let is_selected = self.selected_charge() == Some(index);
            charge_line(row, is_selected, usize::from(inside.width), theme)
        };
        let charges = self.charges.iter().enumerate().map(line).collect();
        draw_scrolled(
            charges,
            self.selected_charge().unwrap_or(0),
            inside,
            buffer,
            theme,
        );

        chart::draw(&explanation.profile, below, buffer, theme);
    }

    /// With the place of the selected finding's last line. Only that one is shown in full.
    fn finding_lines(&self, width: usize, theme: &Theme) -> (Vec<Line<'static>>, usize) {
        if self.findings().is_empty() {
            return (vec![span("None.", theme.dim).into()], 0);
        }
        let (mut lines, mut selected_line) = (Vec::new(), 0);
        for (index, finding) in self.findings().iter().enumerate() {
            let step = span(format!("step {:<4}", finding.step), theme.warn);
            if index != self.selected {
                let parts = vec![
                    selection_mark(false, theme),
                    step,
                    span(&finding.sentence, theme.text),
                ];
                lines.push(layout::spread(parts, vec![], width));
                continue;
            }
            let room = width.saturating_sub(step.width() + 2);
            let evidence = finding
                .evidence
                .iter()
                .map(|it| span(layout::clipped(it, room), theme.dim).into());
            let mut labels = std::iter::once(step.clone());
            for words in layout::wrap(&finding.sentence, room, theme.strong)
                .into_iter()
                .chain(evidence)
            {
                let label = labels
                    .next()
                    .unwrap_or_else(|| " ".repeat(step.width()).into());
                let mut line = Line::from(vec![selection_mark(true, theme), label]);
                line.extend(
                    words
                        .spans
                        .into_iter()
                        .map(|it| it.patch_style(words.style)),
                );
                lines.push(line);
            }
            selected_line = lines.len().saturating_sub(1);
        }
        (lines, selected_line)
    }
}

fn charge_line(row: &ChargeRow, is_selected: bool, width: usize, theme: &Theme) -> Line<'static> {
    let figures = format!("{:>6} {:>3.0}% ", row.tokens, row.share * 100.0);
    let mut left = vec![
        selection_mark(is_selected, theme),
        span(figures, theme.strong),
    ];
    let (glyph, style) = chart::look_of(row.kind, theme);
    if width >= ROOMY {
        let filled = layout::steps_of(row.share, BAR_COLUMNS);
        left.push(span(
            format!("{:<BAR_COLUMNS$}", glyph.repeat(filled)),
            style,
        ));
    } else {
        left.push(span(glyph, style));
    }
    left.push(span(format!(" {}", row.source), theme.text));
    layout::spread(
        left,
        vec![span(&row.history, theme.dim)],
        width.min(MAX_ROW_WIDTH),
    )
}

fn selection_mark(is_selected: bool, theme: &Theme) -> Span<'static> {
    span(if is_selected { "▌ " } else { "  " }, theme.accent)
}

fn draw_frame(title: &str, focus: Focus, area: Rect, buffer: &mut Buffer, theme: &Theme) -> Rect {
    let title = layout::title(
        &layout::clipped(title, layout::inside_width(area)),
        theme.strong,
    );
    layout::draw_frame(title, focus.border(theme), area, buffer)
}

/// Scrolls no further than it takes to show the line at `shown`.
fn draw_scrolled(
    lines: Vec<Line<'static>>,
    shown: usize,
    area: Rect,
    buffer: &mut Buffer,
    theme: &Theme,
) {
    let top = (shown + 1).saturating_sub(usize::from(area.height));
    layout::draw_scrollbar(area, buffer, top, lines.len(), theme);
    layout::draw_lines(lines.into_iter().skip(top), area, buffer);
}
