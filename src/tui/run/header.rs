//! The top line: the run's status and goal on the left, its model and progress on the right.

use ratatui::text::{Line, Span};

use super::panes::{Panes, WIDE};
use super::watched::WatchedRun;
use crate::app::view::Viewpoint;
use crate::app::view::status::{RunStatus, StatusLine};
use crate::domain::Style;
use crate::tui::layout::{self, span};
use crate::tui::parts::status::StatusLook;
use crate::tui::theme::Theme;

/// Below this width the right side gives up all but the step, so that the status can be read.
const ROOMY: usize = 64;

pub struct Header<'a> {
    run: &'a WatchedRun,
    viewpoint: Viewpoint<'a>,
    is_playing: bool,
}

impl<'a> Header<'a> {
    pub fn of(run: &'a WatchedRun, panes: &Panes) -> Self {
        Self {
            run,
            viewpoint: run.viewpoint(panes.cursor()),
            is_playing: panes.timeline.is_playing(),
        }
    }

    /// For the terminal's title bar.
    pub fn title(&self) -> String {
        let look = self.look(RunStatus::of(self.viewpoint));
        format!("{} - {}", look.words, self.run.state().spec.goal)
    }

    pub fn line(&self, width: usize, theme: &Theme) -> Line<'static> {
        let view = StatusLine::of(self.viewpoint);
        let StatusLook { glyph, words, tone } = self.look(view.status);
        let left = vec![
            layout::badge(theme),
            span(self.mode(), theme.dim.reversed()),
            span(format!(" {glyph} {words}  "), tone(theme).bold()),
            span(&view.goal, theme.text),
        ];
        layout::spread(left, progress(&view, width, theme), width)
    }

    fn mode(&self) -> &'static str {
        if self.run.feed.is_replay() {
            " replay "
        } else if self.run.was_driven_here {
            ""
        } else if self.run.is_over_a_race {
            " branch "
        } else {
            " attached "
        }
    }

    /// The run's own status, unless this screen is doing something that the run knows nothing of.
    fn look(&self, status: RunStatus) -> StatusLook {
        if self.is_playing {
            return StatusLook {
                glyph: "▶",
                words: format!("playing step {}", self.viewpoint.selected()),
                tone: |theme| theme.accent,
            };
        }
        if status == RunStatus::Running && self.run.is_pausing() {
            return StatusLook {
                glyph: "‖",
                words: "pausing".to_owned(),
                tone: |theme| theme.warn,
            };
        }
        StatusLook::of(status)
    }
}

fn progress(view: &StatusLine, width: usize, theme: &Theme) -> Vec<Span<'static>> {
    if width < ROOMY {
        return vec![span(format!("{} ", view.position), theme.dim)];
    }
    let mut model = layout::clipped(&view.model.label(), width / 4);
    let mut figures = format!(" · {} · {} ", view.position, view.clock);
    let has_room_for_the_usual = width >= usize::from(WIDE) && !view.model.is_agent();
    if let Some(agent) = &view.watched {
        // Until its first call, the agent's name stands in for the model's.
        if has_room_for_the_usual && *agent != model {
            figures.insert_str(0, &format!(" · in {agent}"));
        }
    } else if view.model.style == Style::Blocks || has_room_for_the_usual {
        figures.insert_str(0, &format!(" · {}", view.model.style.name()));
    }
    // On a narrow screen the cost pane may be hidden behind a tab.
    if width < usize::from(WIDE) {
        figures += &format!("· {} ", view.spent.brief());
        if view.model.scripted {
            model = "scripted".to_owned();
        }
    }
    let model_style = if view.model.scripted {
        theme.warn
    } else {
        theme.text
    };
    vec![span(model, model_style), span(figures, theme.dim)]
}
