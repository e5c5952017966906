//! The verifier pane: the gate's stages, its failures over time, and what is wrong now.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::test_list;
use crate::app::view::Viewpoint;
use crate::app::view::caveats::Weight;
use crate::app::view::failures::{FailureReport, RedExplanation};
use crate::app::view::history::FailureHistory;
use crate::app::view::program::ProgramView;
use crate::app::view::verifier::{StageEntry, VerifierView, standing_verdict};
use crate::domain::units;
use crate::tui::key::Movement;
use crate::tui::layout::{self, span};
use crate::tui::parts::history::history_bar;
use crate::tui::parts::scroll::Scroll;
use crate::tui::run::marks::status_mark;
use crate::tui::run::program;
use crate::tui::theme::Theme;

/// The columns that the words and figures beside the history's bars need.
const BESIDE_HISTORY: usize = 32;

/// Fewer bars would show no trend, so in a narrow pane the words give way instead.
const MIN_HISTORY_BARS: usize = 4;

/// Enough for a traceback or a compiler's error. The inspector has the rest.
const MAX_OUTPUT_LINES: usize = 12;

#[derive(Default)]
pub struct VerifierPane {
    lines: Vec<Line<'static>>,
    scroll: Scroll,
}

impl VerifierPane {
    pub fn write(&mut self, viewpoint: Viewpoint, width: usize, theme: &Theme) {
        let bars = width.saturating_sub(BESIDE_HISTORY).max(MIN_HISTORY_BARS);
        let mut writer = VerifierWriter {
            lines: Vec::new(),
            width,
            theme,
        };
        let verdict = standing_verdict(viewpoint);
        writer.view(&VerifierView::of(viewpoint, verdict.as_deref(), bars));
        self.lines = writer.lines;
    }

    pub fn lines(&self) -> &[Line<'static>] {
        &self.lines
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn scroll(&mut self, movement: Movement) {
        self.scroll.go(movement);
    }

    pub fn fit(&mut self, area: Rect) {
        self.scroll.fit(self.lines.len(), usize::from(area.height));
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let visible = self.lines.iter().skip(self.scroll.top()).cloned();
        layout::draw_lines(visible, area, buffer);
        self.scroll.draw_bar(area, buffer, theme);
    }
}

struct VerifierWriter<'a> {
    lines: Vec<Line<'static>>,
    width: usize,
    theme: &'a Theme,
}

impl VerifierWriter<'_> {
    fn view(&mut self, view: &VerifierView) {
        let theme = self.theme;
        for stage in &view.stages {
            self.stage(stage);
        }
        // On a small terminal there may be room for little else.
        for caveat in view.caveats() {
            let style = match caveat.weight {
                Weight::Warning => theme.warn,
                Weight::Advice => theme.text,
                Weight::ByPerson => theme.person,
                Weight::Aside => theme.dim,
            };
            self.paragraph(&caveat.words, style);
        }
        if let Some(history) = &view.history {
            self.history(history);
        }
        if let Some(progress) = view.red_team {
            self.heading(&progress.to_string());
        }
        if let Some(grade) = view.grade {
            self.heading("the watcher's grade");
            self.paragraph(grade, theme.text);
        }
        if let Some(failures) = &view.failures {
            self.failures(failures);
        }
        if let Some(program) = &view.program {
            self.program(program);
        }
    }

    fn row(&mut self, left: Vec<Span<'static>>, right: Vec<Span<'static>>) {
        self.lines.push(layout::spread(left, right, self.width));
    }

    fn heading(&mut self, words: &str) {
        self.lines.push(span(words, self.theme.accent).into());
    }

    fn paragraph(&mut self, words: &str, style: Style) {
        self.lines.extend(layout::wrap(words, self.width, style));
    }

    fn stage(&mut self, stage: &StageEntry) {
        match stage {
            StageEntry::NotReached(name) => self.stage_without_result(name, "not reached"),
            StageEntry::NoResultYet(name) => self.stage_without_result(name, "no result yet"),
            StageEntry::Ran {
                name,
                status,
                result,
                ms,
            } => {
                let mark = status_mark(*status, self.theme);
                let mut right = vec![span(result, mark.style)];
                if let Some(ms) = ms {
                    right.push(span(
                        format!(" {:>5}", units::duration(*ms)),
                        self.theme.dim,
                    ));
                }
                self.row(vec![mark, span(name, self.theme.text)], right);
            }
        }
    }

    fn stage_without_result(&mut self, name: &str, why: &str) {
        let dim = self.theme.dim;
        self.row(vec![span(format!("○ {name}"), dim)], vec![span(why, dim)]);
    }

    /// The first count, a bar for each verdict, and the count that stands.
    fn history(&mut self, history: &FailureHistory) {
        let theme = self.theme;
        let figure = |count: Option<u32>| count.map_or("?".to_owned(), |count| count.to_string());
        let first = match history.points.first() {
            Some(point) if !history.is_cut => figure(point.failures),
            // The first figure would be taken for the one at the start.
            _ => "…".to_owned(),
        };

        let mut left = vec![
            span("failures ", theme.dim),
            span(format!("{first} "), theme.text),
        ];
        for point in &history.points {
            left.push(history_bar(*point, history.peak, theme));
        }
        left.push(span(format!(" {}", figure(history.standing)), theme.strong));

        let best = history.best_in_words();
        self.row(left, vec![span(best, theme.dim)]);
    }

    fn failures(&mut self, report: &FailureReport) {
        let tests = test_list::lines(report, self.width, self.theme);
        self.lines.extend(tests);
        match report.explanation {
            Some(RedExplanation::Output(output)) => self.end_of_output(output),
            Some(RedExplanation::Words(words)) => self.paragraph(words, self.theme.text),
            None => {}
        }
    }

    fn end_of_output(&mut self, output: &str) {
        let lines = layout::coloured(output);
        let left_out = lines.len().saturating_sub(MAX_OUTPUT_LINES);
        for line in lines.into_iter().skip(left_out) {
            self.row(line.spans, vec![]);
        }
    }

    fn program(&mut self, view: &ProgramView) {
        for condition in &view.conditions {
            let lines = program::condition_lines(condition, self.width, self.theme);
            self.lines.extend(lines);
        }
        for field in &view.fields {
            self.row(program::field_line(field, self.theme).spans, vec![]);
        }
    }
}
