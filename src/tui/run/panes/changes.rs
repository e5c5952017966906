//! The diff pane: the changes of the selected step, or of the whole run up to it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::app::Feed;
use crate::app::view::Viewpoint;
use crate::app::view::authorship::DiffLine;
use crate::app::view::changes::{AttributedChange, DiffChoice, DiffScope, DiffSubject};
use crate::domain::Result;
use crate::tui::key::Key;
use crate::tui::layout;
use crate::tui::parts::diff::{DiffPane, LabelledChange};
use crate::tui::parts::highlight::Highlighter;
use crate::tui::theme::Theme;

#[derive(Default)]
pub struct ChangesPane {
    pub scope: DiffScope,
    diff: DiffPane,
    subject: DiffSubject,
    /// What was last read. Reading a diff is slow, so it is kept while the choice is the same.
    choice: Option<DiffChoice>,
    /// The chosen step has had new events since then.
    is_outdated: bool,
}

impl ChangesPane {
    pub fn toggle_scope(&mut self) {
        self.scope = match self.scope {
            DiffScope::Step => DiffScope::WholeRun,
            DiffScope::WholeRun => DiffScope::Step,
        };
    }

    pub fn subject(&self) -> DiffSubject {
        self.subject
    }

    pub fn is_proposal(&self) -> bool {
        self.subject == DiffSubject::Proposed
    }

    pub fn patch(&self) -> String {
        self.diff.patch()
    }

    /// Only the whole run's diff has a cursor, since only there can a line be from any step.
    pub fn set_focused(&mut self, is_focused: bool) {
        if is_focused && self.subject == DiffSubject::WholeRun {
            self.diff.show_cursor();
        } else {
            self.diff.hide_cursor();
        }
    }

    pub fn has_cursor(&self) -> bool {
        self.diff.has_cursor()
    }

    pub fn line_at_cursor(&self) -> Option<DiffLine<'_>> {
        self.diff.line_at_cursor()
    }

    /// To be called when the run has new events.
    pub fn expire(&mut self, viewpoint: Viewpoint) {
        if let Some(choice) = self.choice {
            self.is_outdated |= !viewpoint.details.is_settled(choice.step);
        }
    }

    pub fn read(&mut self, viewpoint: Viewpoint, feed: &Feed) -> Result<()> {
        let choice = DiffChoice::of(viewpoint, self.scope);
        let is_same_choice = self.choice == Some(choice);
        if is_same_choice && !self.is_outdated {
            return Ok(());
        }
        // These are set first, so that a diff that cannot be read is not tried at every tick.
        self.choice = Some(choice);
        self.is_outdated = false;

        let view = choice.read(viewpoint, feed)?;
        let mut diff = DiffPane::new(view.changes.into_iter().map(labelled).collect());
        // The reader keeps their place when the same diff has only grown.
        if is_same_choice {
            diff.scroll_like(&self.diff);
        }
        self.diff = diff;
        self.subject = view.subject;
        Ok(())
    }

    pub fn press(&mut self, key: Key) {
        self.diff.press(key);
    }

    pub fn fit(&mut self, area: Rect, theme: &Theme, highlighter: &mut Highlighter) {
        self.diff.fit(area, theme, highlighter);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        if !self.diff.is_empty() {
            return self.diff.draw(area, buffer, theme);
        }
        let words = match self.scope {
            DiffScope::Step => "No file changed in this step; d shows the whole run.",
            DiffScope::WholeRun => "No file has changed.",
        };
        let lines = layout::wrap(words, usize::from(area.width), theme.dim);
        layout::draw_lines(lines, area, buffer);
    }
}

fn labelled(attributed: AttributedChange) -> LabelledChange {
    LabelledChange {
        label: attributed.origin.label(),
        change: attributed.change,
    }
}
