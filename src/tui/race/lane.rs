//! The rows of one lane: who it is, its failures over time, and its present step.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::app::view::race::{BranchView, LaneProgress, RaceView};
use crate::app::view::status::RunStatus;
use crate::app::view::timeline::StepTitle;
use crate::domain::Reason;
use crate::tui::layout::{self, span};
use crate::tui::parts::history::history_bar;
use crate::tui::parts::status::StatusLook;
use crate::tui::theme::Theme;

/// Each verdict's bar is this wide, so that a short history still reads as a chart.
const BAR_COLUMNS: usize = 2;

/// How much room each lane takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Density {
    /// Three rows, and an empty one between two lanes.
    Roomy,
    /// Two rows, of which the second has both the failures and the step.
    Compact,
}

impl Density {
    pub fn fitting(lanes: usize, height: usize) -> Self {
        if Self::Roomy.rows_for(lanes) <= height {
            Self::Roomy
        } else {
            Self::Compact
        }
    }

    pub fn rows_for(self, lanes: usize) -> usize {
        match self {
            Self::Roomy => (lanes * 4).saturating_sub(1),
            Self::Compact => lanes * 2,
        }
    }
}

/// The lanes that fit into `height` rows, with the selected one among them.
pub fn shown(selected: usize, lanes: usize, height: usize) -> Range<usize> {
    let fitting = (height / Density::Compact.rows_for(1)).max(1);
    let first = selected.saturating_sub(fitting / 2);
    let first = first.min(lanes.saturating_sub(fitting));
    first..lanes.min(first + fitting)
}

pub struct Look {
    pub number: usize,
    pub is_selected: bool,
    /// What the person has done with it, such as `applied`.
    pub tag: Option<&'static str>,
    pub density: Density,
    pub width: usize,
}

/// The two ends of a row.
#[derive(Default)]
struct Row {
    left: Vec<Span<'static>>,
    right: Vec<Span<'static>>,
}

impl Look {
    pub fn lines(&self, race: RaceView, theme: &Theme) -> Vec<Line<'static>> {
        let lane = race.lane(self.number, self.width / 3 / BAR_COLUMNS);
        let waiting = |status: &str| {
            [
                Row::status(status, theme.dim),
                Row::default(),
                Row::default(),
            ]
        };
        let [mut head, mut failures, step] = match lane.progress {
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
        head.left
            .extend(self.tag.map(|tag| span(format!("  {tag}"), theme.person)));

        let mut lines = vec![self.line(head, &(self.number + 1).to_string(), theme)];
        if self.density == Density::Compact {
            failures.left.push("  ".into());
            failures.left.extend(step.left);
            lines.push(self.line(failures, "", theme));
        } else {
            lines.extend([failures, step].map(|row| self.line(row, "", theme)));
            lines.push(Line::default());
        }
        lines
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
    let StatusLook { glyph, words, tone } = match branch.status {
        // It is no fault of a branch that another was sooner.
        RunStatus::NotDone(Reason::Cancelled) => StatusLook {
            glyph: "○",
            words: "cancelled".to_owned(),
            tone: |theme| theme.dim,
        },
        status => StatusLook::of(status),
    };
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
        assert_eq!(shown(0, 8, 6), 0..3);
        assert_eq!(shown(4, 8, 6), 3..6);
        assert_eq!(shown(7, 8, 6), 5..8);
        assert_eq!(shown(1, 2, 0), 1..2);
    }

    #[test]
    fn eight_lanes_fit_a_small_screen() {
        assert_eq!(Density::fitting(4, 17), Density::Roomy);
        assert_eq!(Density::fitting(8, 17), Density::Compact);
        assert_eq!(shown(0, 8, 17), 0..8);
    }
}
