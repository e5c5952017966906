//! The steps, one line each. The selected and the recent ones open into thought, tool, observation and verdict.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::RunScreen;
use super::loaded::RECENT;
use super::loaded::seat;
use crate::domain::{InnerKind, Trend, text, units};
use crate::state::{Detail, Remark, StepSummary};
use crate::tui::Theme;
use crate::tui::layout::{self, span};

const LABEL: usize = 13;
const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

impl RunScreen {
    pub(super) fn draw_timeline(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let (height, width) = (area.height as usize, area.width as usize);
        let (selected, last) = (self.selected(), self.state().step());
        let folded = |step: usize| 1 + usize::from(self.starts_group(step));
        let mut open = self.step_lines(selected, Some((height / 5).clamp(2, 8)), width, theme);
        if open.len() > height.saturating_sub(1).max(2) {
            // The head and the latest lines matter most.
            open.drain(1..open.len() - height.saturating_sub(2).max(1));
        }

        // The window moves only as far as it must to keep the selected step, and two after it, in view.
        let mut room = height.saturating_sub(open.len());
        let (mut top, mut bottom) = (selected, selected);
        let mut fits = |step: usize| {
            room.checked_sub(folded(step))
                .map(|left| room = left)
                .is_some()
        };
        for (highest, lowest) in [
            (selected, selected + 2),
            (self.timeline_top, last),
            (0, last),
        ] {
            while top > highest && fits(top - 1) {
                top -= 1;
            }
            while bottom < lowest.min(last) && fits(bottom + 1) {
                bottom += 1;
            }
        }
        let mut blocks: Vec<_> = (top..=bottom)
            .map(|step| {
                if step == selected {
                    open.clone()
                } else {
                    self.step_lines(step, None, width, theme)
                }
            })
            .collect();
        for step in (top.max(last.saturating_sub(RECENT))..=bottom)
            .rev()
            .filter(|step| *step != selected)
        {
            let opened = self.step_lines(step, Some(2), width, theme);
            let Some(left) = room.checked_sub(opened.len() - folded(step)) else {
                break;
            };
            (room, blocks[step - top]) = (left, opened);
        }
        self.timeline_top = top;
        self.timeline_steps = blocks
            .iter()
            .zip(top..)
            .flat_map(|(block, step)| block.iter().map(move |_| step))
            .collect();
        let head = self
            .timeline_steps
            .iter()
            .position(|step| *step == selected)
            .unwrap_or(0)
            + usize::from(self.starts_group(selected));
        layout::lines(blocks.into_iter().flatten(), area, buffer);
        if head < height {
            let y = area.y + head as u16;
            buffer.set_style(Rect::new(area.x - 1, y, area.width + 2, 1), theme.selected);
            buffer.set_string(area.x - 1, y, "▌", theme.accent);
        }
        if top > 0 || bottom < last {
            layout::scrollbar(
                area,
                buffer,
                top,
                last + 1 + height.saturating_sub(bottom + 1 - top),
                theme,
            );
        }
    }

    fn starts_group(&self, step: usize) -> bool {
        let rows = &self.state().timeline;
        step > 0 && rows[step].task.is_some() && seat(&rows[step]) != seat(&rows[step - 1])
    }

    /// `depth` is how many lines each part of an open step may take.
    fn step_lines(
        &self,
        step: usize,
        depth: Option<usize>,
        width: usize,
        theme: &Theme,
    ) -> Vec<Line<'static>> {
        let row = &self.state().timeline[step];
        let group = seat(row)
            .filter(|_| self.starts_group(step))
            .map(|(cycle, role)| {
                Line::from(vec![
                    span(format!("── cycle {cycle} · {} ", role.name()), theme.accent),
                    span(row.model.label(), theme.dim),
                ])
            });
        let mut body = Body {
            lines: Vec::new(),
            width: width.saturating_sub(LABEL + 2),
            depth: depth.unwrap_or(0),
            theme,
        };
        if let Some(detail) = self.loaded.get(step).filter(|_| depth.is_some()) {
            self.fill(&mut body, step, detail);
        }
        if let Some(last) = body.lines.last_mut() {
            last.spans[0].content = "╰ ".into();
        }
        group
            .into_iter()
            .chain([self.head(step, row, width, theme)])
            .chain(body.lines)
            .collect()
    }

    fn head(&self, step: usize, row: &StepSummary, width: usize, theme: &Theme) -> Line<'static> {
        let state = self.state();
        let current = step == state.step() && state.step_is_open() && self.feed.is_live();
        let dot = match row.mark {
            _ if current => span("◉ ", theme.accent),
            _ if step == 0 => span("○ ", theme.dim),
            Some(mark) if mark.passed => span("● ", theme.pass),
            _ if row.reverted || row.troubled => span("● ", theme.warn),
            _ => span("● ", theme.accent),
        };
        let number = if step == 0 {
            "start".into()
        } else {
            format!("{step:<2} ")
        };
        let (name, subject) = if row.calls > 0 {
            row.title.split_once(' ').unwrap_or((&row.title, ""))
        } else {
            ("", &*row.title)
        };
        let mut left = vec![
            dot,
            span(number, if step == 0 { theme.text } else { theme.dim }),
            span(
                if row.sub_agent { "↳ sub-agent " } else { "" },
                theme.person,
            ),
        ];
        left.extend((row.calls > 0).then(|| span(format!("{name} "), theme.strong)));
        left.push(span(
            subject,
            if row.calls > 0 {
                theme.text
            } else {
                theme.text.italic()
            },
        ));
        left.extend(
            (row.calls > 1).then(|| span(format!(" and {} more", row.calls - 1), theme.dim)),
        );

        let mut right = Vec::new();
        right.extend(row.steered.then(|| span(" you", theme.person)));
        right.extend((row.troubled && row.mark.is_some()).then(|| span(" !", theme.warn.bold())));
        if row.edited {
            right.extend([
                span(format!(" +{}", row.added), theme.pass),
                span(format!(" -{}", row.removed), theme.fail),
            ]);
        }
        let (words, style) = outcome(row, theme);
        right.extend(
            (!words.is_empty() || row.edited && state.gate.verdict.is_some())
                .then(|| span(format!("  {words:<12}"), style)),
        );
        right.extend((!state.totals.cost.is_zero() && width > 50).then(|| {
            span(
                if row.cost.is_zero() {
                    " ".repeat(8)
                } else {
                    format!("{:>8}", row.cost)
                },
                theme.dim,
            )
        }));
        layout::spread(left, right, width)
    }

    fn fill(&self, body: &mut Body, step: usize, detail: &Detail) {
        let (theme, state) = (body.theme, self.state());
        if step == 0 {
            body.entry("goal", theme.dim, &state.spec.goal, theme.text);
        }
        let (early, late) = detail.remarks.split_at(detail.early_remarks);
        body.remarks(early);
        let shown = detail.inner.len().saturating_sub(3 * body.depth);
        if shown > 0 {
            body.entry(
                "",
                theme.dim,
                &format!("({shown} earlier; enter shows all)"),
                theme.dim,
            );
        }
        for inner in detail.inner[shown..]
            .iter()
            .filter(|inner| !inner.text.is_empty())
        {
            let style = match inner.kind {
                InnerKind::Thought => theme.text,
                InnerKind::Tool => theme.accent,
                InnerKind::Denied => theme.fail,
                _ => theme.dim,
            };
            body.entry(
                &format!("↳{}", inner.kind.label()),
                theme.dim,
                &text::headline(&inner.text, 300),
                style,
            );
        }
        if let Some(reply) = detail.reply.as_ref().filter(|_| {
            detail
                .inner
                .iter()
                .all(|inner| inner.kind != InnerKind::Thought)
        }) {
            let parts = [&reply.thinking, &reply.text]
                .map(|part| text::head(part.trim(), 2000).replace('\r', "\n"))
                .join("\n");
            body.entry(
                "thought",
                theme.dim,
                if parts == "\n" && detail.calls.is_empty() {
                    "(an empty reply)"
                } else {
                    &parts
                },
                theme.text,
            );
        }
        let current = step == state.step() && self.feed.is_live();
        for made in detail.calls.iter().take(12) {
            let note = match &made.output {
                Some(_) if made.ms >= 100 => units::duration(made.ms),
                Some(_) => String::new(),
                None if made.started => "running".into(),
                None => if current { "waiting" } else { "not run" }.into(),
            };
            let call = vec![
                span(format!("{} ", made.call.name), theme.accent),
                span(made.call.subject(), theme.text),
            ];
            body.line(
                "tool",
                theme.dim,
                layout::spread(call, vec![span(note, theme.warn)], body.width),
            );
            if let Some(output) = &made.output {
                body.output(
                    output,
                    if made.status.is_some_and(|status| status.is_failure()) {
                        theme.fail
                    } else {
                        theme.dim
                    },
                );
            }
        }
        if let Some(verdict) = &detail.verdict {
            let (glyph, style) = if verdict.passed() {
                ("✓", theme.pass)
            } else {
                ("✗", theme.fail)
            };
            let stage = verdict
                .red()
                .or(verdict.stages.last())
                .map_or("", |stage| &stage.name);
            body.line(
                "verdict",
                theme.dim,
                layout::spread(
                    vec![
                        span(format!("{glyph} {}  ", verdict.summary()), style),
                        span(stage, theme.dim),
                    ],
                    vec![],
                    body.width,
                ),
            );
        } else if detail.stop_refused {
            body.entry(
                "verdict",
                theme.dim,
                "✗ the model stopped, but the gate is still red",
                theme.fail,
            );
        }
        body.remarks(late);
        if current && self.is_running() {
            self.activity(body);
        }
    }

    /// What is being waited for, for how long, and the end of what it has said so far.
    fn activity(&self, body: &mut Body) {
        let (theme, state) = (body.theme, self.state());
        let spinner = SPINNER[(self.clock_ms / 80) as usize % SPINNER.len()];
        let doing = match &self.live {
            Some(live) => &live.doing,
            None if state.is_hooked() && !state.step_is_open() => "the agent is taking its turn",
            None if state.in_flight.is_some() => "waiting for the model",
            None if state.call_is_running() => "running the call",
            None if state.step_is_open() && state.reply().is_none() && state.step() > 0 => {
                "waiting to retry"
            }
            None => "checking",
        };
        let clock = match self.live.as_ref().map(|live| (live.until, live.since)) {
            Some((Some(until), _)) => format!(
                " in {}s",
                until.saturating_duration_since(self.now).as_secs() + 1
            ),
            Some((None, since)) => {
                format!(
                    " · {}",
                    units::duration(self.now.saturating_duration_since(since).as_millis() as u64)
                )
            }
            None => format!(
                " · {}",
                units::duration(self.clock_ms.saturating_sub(state.totals.elapsed_ms))
            ),
        };
        let words = layout::clipped(doing, body.width.saturating_sub(9)) + &clock;
        if let Some(live) = self
            .live
            .as_ref()
            .filter(|live| !live.text.trim().is_empty())
        {
            let (label, style) = if state.in_flight.is_some() {
                ("thought", theme.text)
            } else {
                ("output", theme.dim)
            };
            let lines = layout::wrap(text::tail(live.text.trim(), 4000), body.width, style);
            let latest = lines.len().saturating_sub(body.depth + 1);
            lines
                .into_iter()
                .skip(latest)
                .enumerate()
                .for_each(|(at, line)| {
                    body.line(if at == 0 { label } else { "" }, theme.dim, line)
                });
        }
        body.line(
            spinner,
            theme.accent,
            span(layout::clipped(&words, body.width), theme.accent).into(),
        );
    }
}

fn outcome(row: &StepSummary, theme: &Theme) -> (String, Style) {
    let Some(mark) = row.mark.filter(|_| !row.reverted) else {
        let words = [(row.reverted, "↺ reverted"), (row.troubled, "! error")]
            .into_iter()
            .find(|(applies, _)| *applies);
        return (words.map_or("", |(_, words)| words).into(), theme.warn);
    };
    let failing = mark
        .failures
        .filter(|failures| *failures > 0)
        .map(|failures| format!("{failures} failing"));
    match mark.trend {
        _ if mark.passed => ("✓ passed".into(), theme.pass),
        Some(Trend::Better) => (
            format!("▼ {}", failing.as_deref().unwrap_or("better")),
            theme.pass,
        ),
        Some(Trend::Worse) => (
            format!("▲ {}", failing.as_deref().unwrap_or("worse")),
            theme.fail,
        ),
        _ => (
            format!("✗ {}", failing.as_deref().unwrap_or("red")),
            theme.fail,
        ),
    }
}

/// The labelled lines under an open step.
struct Body<'a> {
    lines: Vec<Line<'static>>,
    width: usize,
    depth: usize,
    theme: &'a Theme,
}

impl Body<'_> {
    fn line(&mut self, label: &str, style: Style, line: Line<'static>) {
        let gutter = [
            Span::styled("│ ", self.theme.border),
            Span::styled(format!("{label:<LABEL$}"), style),
        ];
        self.lines
            .push(gutter.into_iter().chain(line.spans).collect());
    }

    fn entry(&mut self, label: &str, label_style: Style, words: &str, style: Style) {
        let lines: Vec<_> = layout::wrap(text::head(words, 2000), self.width, style)
            .into_iter()
            .filter(|line| line.width() > 0)
            .collect();
        for (at, mut line) in lines.iter().take(self.depth).cloned().enumerate() {
            if at + 1 == self.depth && lines.len() > self.depth {
                line = span(
                    layout::clipped(&format!("{} …", line.to_string().trim_end()), self.width),
                    style,
                )
                .into();
            }
            self.line(if at == 0 { label } else { "" }, label_style, line);
        }
    }

    fn remarks(&mut self, remarks: &[Remark]) {
        for remark in &remarks[remarks.len().saturating_sub(8)..] {
            let (label, words) = if remark.by_person {
                (self.theme.person, self.theme.person)
            } else {
                (self.theme.warn, self.theme.text)
            };
            self.entry(remark.label, label, &remark.text, words);
        }
    }

    /// Output keeps its own line breaks, unless it is an error that has to be read whole.
    fn output(&mut self, output: &str, style: Style) {
        let first: Vec<_> = text::head(output, 8000)
            .lines()
            .filter(|line| !line.trim().is_empty())
            .take(self.depth / 2 + 1)
            .collect();
        if first.len() <= 1 {
            return self.entry(
                "observation",
                self.theme.dim,
                first.first().unwrap_or(&"(no output)"),
                style,
            );
        }
        for (at, line) in first.iter().enumerate().take(self.depth / 2) {
            let more = if at + 1 == self.depth / 2 && first.len() > at + 1 {
                " …"
            } else {
                ""
            };
            let line = span(layout::clipped(&format!("{line}{more}"), self.width), style).into();
            self.line(
                if at == 0 { "observation" } else { "" },
                self.theme.dim,
                line,
            );
        }
    }
}
