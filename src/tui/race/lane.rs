//! The rows of one lane: who it is, its failures over time, and its present step.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::app::view::race::{BranchView, LaneProgress, RaceView};
use crate::app::view::timeline::StepTitle;
use crate::tui::layout::{self, span};
use crate::tui::parts::history::history_bar;
use crate::tui::parts::status::StatusLook;
use crate::tui::theme::Theme;

const ROWS: usize = 3;
/// An empty row lies between two lanes.
const PITCH: usize = ROWS + 1;
/// Each verdict's bar is this wide, so that a short history still reads as a chart.
const BAR_COLUMNS: usize = 2;

pub fn rows_for(lanes: usize) -> usize {
    (lanes * PITCH).saturating_sub(1)
}

/// The lanes that fit into `height` rows, with the selected one among them.
pub fn shown(selected: usize, lanes: usize, height: usize) -> Range<usize> {
    let fitting = ((height + 1) / PITCH).max(1);
    let first = selected.saturating_sub(fitting / 2);
    let first = first.min(lanes.saturating_sub(fitting));
    first..lanes.min(first + fitting)
}

pub struct Look {
    pub number: usize,
    pub is_selected: bool,
    pub is_marked: bool,
    pub width: usize,
}

/// The two ends of a row.
#[derive(Default)]
struct Row {
    left: Vec<Span<'static>>,
    right: Vec<Span<'static>>,
}

impl Look {
    pub fn lines(&self, race: RaceView, theme: &Theme) -> [Line<'static>; ROWS] {
        let lane = race.lane(self.number, self.width / 2 / BAR_COLUMNS);
        let waiting = |status: &str| {
            [
                Row::status(status, theme.dim),
                Row::default(),
                Row::default(),
            ]
        };
        let [mut head, failures, step] = match lane.progress {
            LaneProgress::Queued => waiting("○ queued"),
            LaneProgress::Copying => waiting("◉ copying the project"),
            LaneProgress::NotNeeded => waiting("○ not started"),
            LaneProgress::Failed(cause) => {
                let (first, rest) = cause.split_once('\n').unwrap_or((cause, ""));
                let [first, rest] = [first, rest].map(|words| Row::words(words, theme.text));
                [Row::status("✗ could not start", theme.fail), first, rest]
            }
            LaneProgress::Started(branch) => {
                [head, failures, present_step].map(|row| row(&branch, theme))
            }
        };

        let model_style = if lane.is_scripted {
            theme.warn
        } else {
            theme.strong
        };
        head.left.push(span(lane.model, model_style));
        if self.is_marked {
            head.left.push(span("  to compare", theme.person));
        }
        let number = (self.number + 1).to_string();
        [(head, &*number), (failures, ""), (step, "")]
            .map(|(row, label)| self.line(row, label, theme))
    }

    fn line(&self, row: Row, label: &str, theme: &Theme) -> Line<'static> {
        let mark = if self.is_selected { "▌" } else { " " };
        let mut left = vec![
            span(mark, theme.accent),
            span(format!("{label:>2}  "), theme.strong),
        ];
        left.extend(row.left);
        layout::spread(left, row.right, self.width)
    }
}

impl Row {
    fn words(words: &str, style: Style) -> Self {
        Self {
            left: vec![span(words, style)],
            right: Vec::new(),
        }
    }

    /// It is as wide as the longest usual one, so that the models line up.
    fn status(words: &str, style: Style) -> Self {
        Self::words(&format!("{words:<22} "), style.bold())
    }
}

fn head(branch: &BranchView, theme: &Theme) -> Row {
    let StatusLook { glyph, words, tone } = StatusLook::of(branch.status);
    let verdict = if branch.has_won { ", and wins" } else { "" };
    Row {
        right: vec![span(branch.spent.brief(), theme.text)],
        ..Row::status(&format!("{glyph} {words}{verdict}"), tone(theme))
    }
}

fn failures(branch: &BranchView, theme: &Theme) -> Row {
    let mut left = Vec::new();
    if let Some(history) = &branch.history {
        for point in &history.points {
            let bar = history_bar(*point, history.peak, theme);
            left.push(match point.failures {
                Some(_) => span(bar.content.repeat(BAR_COLUMNS), bar.style),
                None => span(format!("{:>BAR_COLUMNS$}", bar.content), bar.style),
            });
        }
        left.push("  ".into());
    }
    left.push(span(&branch.standing, theme.text));
    Row {
        left,
        right: vec![span(&branch.state.id, theme.dim)],
    }
}

fn present_step(branch: &BranchView, theme: &Theme) -> Row {
    let mut left = match branch.step.step {
        0 => Vec::new(),
        step => vec![span(format!("step {step}  "), theme.dim)],
    };
    match branch.step.title {
        StepTitle::Words(words) => left.push(span(words, theme.text.italic())),
        StepTitle::Call { tool, subject, .. } => {
            left.push(span(format!("{tool} "), theme.strong));
            left.push(span(subject, theme.text));
        }
    }
    let activity = branch.activity.iter();
    let right = activity.map(|it| span(format!("{} {}", it.doing, it.timer), theme.accent));
    Row {
        left,
        right: right.collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_selected_lane_always_shows() {
        assert_eq!(shown(0, 8, rows_for(3)), 0..3);
        assert_eq!(shown(4, 8, rows_for(3)), 3..6);
        assert_eq!(shown(7, 8, rows_for(3)), 5..8);
        assert_eq!(shown(1, 2, 0), 1..2);
    }
}
