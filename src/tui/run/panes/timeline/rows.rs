//! Fills the pane's height: the selected step open, its neighbours closed, and as many of the
//! latest steps open as there is then room for.

use ratatui::text::Line;

use super::body::{self, BodyWriter};
use super::head;
use super::window::{Entries, Entry, StepWindow};
use crate::app::view::activity::ActivityView;
use crate::app::view::details::recent_steps;
use crate::app::view::folds::FoldEntry;
use crate::app::view::listing::Listing;
use crate::app::view::timeline::{CycleHeading, TimelineEntry};
use crate::app::view::{Viewpoint, phases};
use crate::tui::theme::Theme;

/// How many lines each part of an open step may take. The selected step's grow with the pane.
const MIN_LINES_PER_PART: usize = 2;
const MAX_LINES_PER_PART: usize = 8;

/// A usual step has a head, a thought, a call, an observation and a verdict.
const PARTS_PER_STEP: usize = 5;

/// The rows of one frame.
#[derive(Default)]
pub struct TimelineRows {
    pub lines: Vec<Line<'static>>,
    /// The step that each line belongs to. A fold goes by its first.
    pub steps: Vec<usize>,
    pub selected_row: usize,
    /// How many steps of the run are out of sight, above and below.
    pub hidden_steps: usize,
    pub steps_above: usize,
}

impl TimelineRows {
    pub fn first_step(&self) -> usize {
        self.steps.first().copied().unwrap_or(0)
    }
}

pub struct TimelineWriter<'a> {
    pub viewpoint: Viewpoint<'a>,
    pub listing: Listing<'a>,
    pub activity: Option<ActivityView<'a>>,
    pub width: usize,
    pub theme: &'a Theme,
}

impl TimelineWriter<'_> {
    /// `earlier_first` was the first step of the last frame.
    pub fn rows(&self, height: usize, earlier_first: usize) -> TimelineRows {
        let selected = self.viewpoint.selected();
        let mut selected_lines = self.selected_step(height);
        let spare_rows = height.saturating_sub(selected_lines.len());
        let mut window = StepWindow::at(selected, spare_rows).widened(earlier_first, self);

        // The spare rows go to the latest steps first, so the steps are written backwards.
        let mut blocks = Vec::new();
        let mut has_room = true;
        for entry in window.entries.clone().into_iter().rev() {
            let step = *entry.start();
            if step == selected {
                blocks.push(std::mem::take(&mut selected_lines));
                continue;
            }
            if step < *entry.end() {
                blocks.push(vec![self.fold(entry)]);
                continue;
            }
            let mut lines = self.closed(step);
            if has_room && recent_steps(self.viewpoint.state).contains(&step) {
                let body = self.body(step, MIN_LINES_PER_PART);
                has_room = window.take_rows(body.len());
                if has_room {
                    lines.extend(body);
                }
            }
            blocks.push(lines);
        }
        blocks.reverse();
        self.joined(blocks, &window)
    }

    /// `blocks` has the lines of each entry in the window.
    fn joined(&self, blocks: Vec<Vec<Line<'static>>>, window: &StepWindow) -> TimelineRows {
        let (steps_above, steps_below) = self.listing.steps_outside(window.first, window.last);
        let mut rows = TimelineRows {
            steps_above,
            hidden_steps: steps_above + steps_below,
            ..TimelineRows::default()
        };
        for (entry, lines) in window.entries.iter().zip(blocks) {
            let step = *entry.start();
            if step == self.viewpoint.selected() {
                rows.selected_row = rows.lines.len() + self.heading_rows(step);
            }
            rows.steps.extend(std::iter::repeat_n(step, lines.len()));
            rows.lines.extend(lines);
        }
        rows
    }

    /// A step that is too tall keeps its first line and its latest ones, and leaves one row for
    /// a neighbour.
    fn selected_step(&self, height: usize) -> Vec<Line<'static>> {
        let step = self.viewpoint.selected();
        let lines_per_part =
            (height / PARTS_PER_STEP).clamp(MIN_LINES_PER_PART, MAX_LINES_PER_PART);
        let mut lines = self.closed(step);
        lines.extend(self.body(step, lines_per_part));

        let latest_kept = height.saturating_sub(2).max(1);
        if lines.len() > 1 + latest_kept {
            lines.drain(1..lines.len() - latest_kept);
        }
        lines
    }

    fn heading_rows(&self, step: usize) -> usize {
        usize::from(CycleHeading::above(self.viewpoint.state, step).is_some())
    }

    fn fold(&self, steps: Entry) -> Line<'static> {
        let entry = FoldEntry::of(self.viewpoint, steps);
        head::fold_line(&entry, self.viewpoint.state, self.width, self.theme)
    }

    fn closed(&self, step: usize) -> Vec<Line<'static>> {
        let entry = TimelineEntry::of(self.viewpoint, step);
        let mut lines = Vec::new();
        if let Some(heading) = entry.heading {
            lines.push(head::heading_line(heading, self.theme));
        }
        let state = self.viewpoint.state;
        lines.push(head::step_line(&entry, state, self.width, self.theme));
        lines
    }

    fn body(&self, step: usize, lines_per_part: usize) -> Vec<Line<'static>> {
        let max_inner = body::INNER_EVENTS_PER_LINE * lines_per_part;
        let Some(parts) = phases::parts(self.viewpoint, step, max_inner) else {
            return Vec::new();
        };
        let mut body = BodyWriter::new(self.width, lines_per_part, self.theme);
        for part in &parts {
            body.part(part);
        }
        for finding in self.viewpoint.findings_at(step) {
            body.finding(&finding.sentence);
        }
        if let Some(activity) = self.activity
            && self.viewpoint.is_current(step)
        {
            body.activity(activity, self.viewpoint.clock_ms());
        }
        body.finish()
    }
}

impl Entries for TimelineWriter<'_> {
    fn before(&self, step: usize) -> Option<Entry> {
        self.listing.before(step)
    }

    fn after(&self, step: usize) -> Option<Entry> {
        self.listing.after(step)
    }

    fn closed_rows(&self, entry: &Entry) -> usize {
        1 + self.heading_rows(*entry.start())
    }
}
