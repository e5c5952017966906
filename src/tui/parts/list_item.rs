//! One thing that a list offers, and its row.

use ratatui::text::Line;

use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

pub struct ListItem<T> {
    /// The heading that it is listed under.
    pub group: &'static str,
    pub label: String,
    /// A few words beside the label.
    pub summary: String,
    /// A word at the end of the row, such as "recommended".
    pub tag: &'static str,
    /// The explanation that shows below the list while it is selected.
    pub about: String,
    /// More text that the filter finds it by, in lower case.
    pub searched: String,
    pub is_usable: bool,
    pub value: T,
}

impl<T> ListItem<T> {
    pub fn new(
        group: &'static str,
        label: impl Into<String>,
        summary: impl Into<String>,
        value: T,
    ) -> Self {
        Self {
            group,
            label: label.into(),
            summary: summary.into(),
            tag: "",
            about: String::new(),
            searched: String::new(),
            is_usable: true,
            value,
        }
    }

    pub fn about(mut self, about: impl Into<String>) -> Self {
        self.about = about.into();
        self
    }

    pub fn tagged(mut self, tag: &'static str) -> Self {
        self.tag = tag;
        self
    }

    /// It is listed only to say why it cannot be chosen.
    pub fn unusable(mut self) -> Self {
        self.is_usable = false;
        self
    }

    /// The first two columns stay free for the cursor.
    pub fn line(&self, label_width: usize, width: usize, theme: &Theme) -> Line<'static> {
        let label_style = if self.is_usable {
            theme.text
        } else {
            theme.dim
        };
        let tag_style = if self.is_usable {
            theme.pass
        } else {
            theme.fail
        };
        let label = layout::clipped(&self.label, label_width);
        let left = vec![
            span(format!("  {label:<label_width$}  "), label_style),
            span(&self.summary, theme.dim),
        ];
        layout::spread(left, vec![span(self.tag, tag_style)], width)
    }
}
