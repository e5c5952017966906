//! The labelled lines under an open step.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::app::view::activity::{ActivityView, StreamedText};
use crate::app::view::gist::Gist;
use crate::app::view::phases::{CallProgress, StepPart, why_a_stop_was_refused};
use crate::domain::{Inner, InnerKind, text};
use crate::state::Remark;
use crate::tui::layout::{self, span};
use crate::tui::parts::markdown;
use crate::tui::run::marks::status_mark;
use crate::tui::theme::Theme;

/// An agent's step is many calls in one, so it is given the room of about three parts.
pub const INNER_EVENTS_PER_LINE: usize = 3;

/// The longest label is `↳observation`, and a space follows it.
const LABEL_WIDTH: usize = 13;
const RAIL: &str = "│ ";
const END_OF_RAIL: &str = "╰ ";

/// Only a text's first lines show, so no more than this is cleaned and wrapped.
const MAX_TEXT_BYTES: usize = 2000;
const MAX_OUTPUT_BYTES: usize = 8000;
const MAX_INNER_CHARS: usize = 300;

/// What is being done is cut short before the timer beside it is.
const TIMER_WIDTH: usize = 9;

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

/// The time between two frames of a running run.
const SPINNER_FRAME_MS: u64 = 80;

pub struct BodyWriter<'a> {
    lines: Vec<Line<'static>>,
    /// Of the text, beside the rail and the label.
    width: usize,
    lines_per_part: usize,
    theme: &'a Theme,
}

impl<'a> BodyWriter<'a> {
    pub fn new(pane_width: usize, lines_per_part: usize, theme: &'a Theme) -> Self {
        Self {
            lines: Vec::new(),
            width: pane_width.saturating_sub(RAIL.chars().count() + LABEL_WIDTH),
            lines_per_part,
            theme,
        }
    }

    pub fn finish(mut self) -> Vec<Line<'static>> {
        let last_line = self.lines.last_mut();
        if let Some(rail) = last_line.and_then(|line| line.spans.first_mut()) {
            rail.content = END_OF_RAIL.into();
        }
        self.lines
    }

    pub fn part(&mut self, part: &StepPart) {
        let theme = self.theme;
        match part {
            StepPart::Goal(goal) => self.paragraph("goal", goal, theme.text),
            StepPart::Remark(remark) => self.remark(remark),
            StepPart::EarlierInner(count) => {
                let words = format!("({count} earlier; enter shows all)");
                self.paragraph("", &words, theme.dim);
            }
            StepPart::Inner(inner) => self.inner(inner),
            StepPart::Thought(thought) => self.thought("thought", thought),
            StepPart::EmptyReply => self.paragraph("thought", "(an empty reply)", theme.text),
            StepPart::Call {
                tool,
                subject,
                progress,
            } => self.call(tool, subject, *progress),
            StepPart::Observation(gist) => self.observation(gist),
            StepPart::Verdict {
                status,
                summary,
                stage,
            } => {
                let mark = status_mark(*status, theme);
                let summary = span(format!("{summary}  "), mark.style);
                self.row(
                    "verdict",
                    vec![mark, summary, span(stage, theme.dim)],
                    vec![],
                );
            }
            StepPart::Secured => {
                let remark = Remark::secured();
                self.paragraph(remark.label, &remark.text, theme.dim);
            }
            StepPart::StopRefused(status) => {
                let mark = status_mark(*status, theme);
                let words = format!("{}{}", mark.content, why_a_stop_was_refused(*status));
                self.paragraph("verdict", &words, mark.style);
            }
        }
    }

    pub fn finding(&mut self, sentence: &str) {
        let lines = self.first_lines(sentence, self.theme.text);
        self.push("◆ finding", self.theme.warn, lines);
    }

    /// What is being waited for, below the end of what has arrived so far.
    pub fn activity(&mut self, activity: ActivityView, clock_ms: u64) {
        let theme = self.theme;
        match activity.streamed {
            Some(StreamedText::Thought(text)) => {
                self.latest_lines("thought", markdown::wrap(text, self.width, theme));
            }
            Some(StreamedText::Output(text)) => {
                self.latest_lines("output", layout::wrap(text, self.width, theme.dim));
            }
            None => {}
        }
        let doing = layout::clipped(activity.doing, self.width.saturating_sub(TIMER_WIDTH));
        let line = self.clipped(&format!("{doing} {}", activity.timer), theme.accent);
        let spinner = SPINNER[(clock_ms / SPINNER_FRAME_MS) as usize % SPINNER.len()];
        self.push(spinner, theme.accent, [line]);
    }

    fn remark(&mut self, remark: &Remark) {
        let theme = self.theme;
        if remark.by_person {
            let lines = self.first_lines(&remark.text, theme.person);
            self.push(remark.label, theme.person, lines);
        } else {
            // No pane has the rest of a warning, as the others have of a thought or an output.
            let words = text::head(&remark.text, MAX_TEXT_BYTES);
            let lines = layout::wrap(words, self.width, theme.text);
            let lines = self.cut_to(2 * self.lines_per_part, lines);
            self.push(remark.label, theme.warn, lines);
        }
    }

    fn inner(&mut self, inner: &Inner) {
        let label = format!("↳{}", inner.kind.label());
        let words = text::headline(&inner.text, MAX_INNER_CHARS);
        let style = match inner.kind {
            InnerKind::Thought => return self.thought(&label, &words),
            InnerKind::Tool => self.theme.accent,
            InnerKind::Denied => self.theme.fail,
            _ => self.theme.dim,
        };
        self.paragraph(&label, &words, style);
    }

    fn call(&mut self, tool: &str, subject: &str, progress: CallProgress) {
        let theme = self.theme;
        let progress = progress.to_string();
        let call = vec![
            span(format!("{tool} "), theme.accent),
            span(subject, theme.text),
        ];
        self.row("tool", call, vec![span(progress, theme.warn)]);
    }

    /// The summary and the output share half of the lines that prose gets. A single line of
    /// output is wrapped instead, because that is often an error which has to be read whole.
    fn observation(&mut self, gist: &Gist) {
        let theme = self.theme;
        let (summary_style, style) = match (gist.failed, gist.summary.is_empty()) {
            (true, true) => (theme.fail, theme.fail),
            (true, false) => (theme.fail, theme.dim),
            (false, _) => (theme.text, theme.dim),
        };
        let room = self.lines_per_part / 2;
        let with_words = text::head(&gist.excerpt, MAX_OUTPUT_BYTES)
            .lines()
            .filter(|line| !line.trim().is_empty());
        let first: Vec<&str> = with_words.take(room + 1).collect();

        let lines = match (gist.summary.as_str(), &first[..]) {
            ("", []) => self.first_lines("(no output)", style),
            ("", [only]) => self.first_lines(only, style),
            ("", _) => self.output_lines(&first, room, style),
            (summary, [only]) => {
                let both = vec![
                    span(summary, summary_style),
                    span(format!(" · {only}"), style),
                ];
                self.cut_short(layout::wrap_line(both.into(), self.width))
            }
            (summary, _) => {
                let mut lines = vec![self.clipped(summary, summary_style)];
                // However short the pane, a failure gets a line to say why.
                let room = room.saturating_sub(1).max(usize::from(gist.failed));
                lines.extend(self.output_lines(&first, room, style));
                lines
            }
        };
        self.push("observation", theme.dim, lines);
    }

    /// Output keeps its own line breaks.
    fn output_lines(&self, output: &[&str], room: usize, style: Style) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        for (index, line) in output.iter().enumerate().take(room) {
            let is_cut_here = index + 1 == room && output.len() > room;
            let more = if is_cut_here { " …" } else { "" };
            lines.push(self.clipped(&format!("{line}{more}"), style));
        }
        lines
    }

    fn thought(&mut self, label: &str, words: &str) {
        let lines = markdown::wrap(text::head(words, MAX_TEXT_BYTES), self.width, self.theme);
        self.push(label, self.theme.dim, self.cut_short(lines));
    }

    fn paragraph(&mut self, label: &str, words: &str, style: Style) {
        let lines = self.first_lines(words, style);
        self.push(label, self.theme.dim, lines);
    }

    fn first_lines(&self, words: &str, style: Style) -> Vec<Line<'static>> {
        self.cut_short(layout::wrap(
            text::head(words, MAX_TEXT_BYTES),
            self.width,
            style,
        ))
    }

    /// As many of the lines as a part may take, without the blank ones.
    fn cut_short(&self, lines: Vec<Line<'static>>) -> Vec<Line<'static>> {
        self.cut_to(self.lines_per_part, lines)
    }

    fn cut_to(&self, count: usize, mut lines: Vec<Line<'static>>) -> Vec<Line<'static>> {
        lines.retain(|line| line.width() > 0);
        if lines.len() > count {
            lines.truncate(count);
            if let Some(last) = lines.last_mut() {
                *last = self.with_ellipsis(std::mem::take(last));
            }
        }
        lines
    }

    fn with_ellipsis(&self, mut line: Line<'static>) -> Line<'static> {
        if let Some(end) = line.spans.last_mut() {
            end.content = format!("{} …", end.content.trim_end()).into();
        }
        layout::spread(line.spans, Vec::new(), self.width)
    }

    /// Text that is still arriving gets a line more than a part, since its last line is partial.
    fn latest_lines(&mut self, label: &str, lines: Vec<Line<'static>>) {
        let left_out = lines.len().saturating_sub(self.lines_per_part + 1);
        self.push(label, self.theme.dim, lines.into_iter().skip(left_out));
    }

    fn row(&mut self, label: &str, left: Vec<Span<'static>>, right: Vec<Span<'static>>) {
        let line = layout::spread(left, right, self.width);
        self.push(label, self.theme.dim, [line]);
    }

    fn clipped(&self, words: &str, style: Style) -> Line<'static> {
        span(layout::clipped(words, self.width), style).into()
    }

    /// Puts lines beside the rail, with the label before the first of them.
    fn push(&mut self, label: &str, style: Style, lines: impl IntoIterator<Item = Line<'static>>) {
        let mut label = label;
        for line in lines {
            let mut spans = vec![
                Span::styled(RAIL, self.theme.border),
                Span::styled(format!("{label:LABEL_WIDTH$}"), style),
            ];
            spans.extend(line.spans);
            self.lines.push(spans.into());
            label = "";
        }
    }
}
