//! Small things that every page has.

use std::path::Path;

use maud::{Markup, Render, html};

use crate::app::view::status::RunStatus;
use crate::domain::{Alert, Reason, Status, text};

/// Words from outside. Control characters and escape sequences are taken out, and the rest is
/// escaped.
pub struct Text<Words>(pub Words);

impl<Words: AsRef<str>> Render for Text<Words> {
    fn render_to(&self, page: &mut String) {
        text::plain(self.0.as_ref()).render_to(page);
    }
}

/// What a colour means. Each is a class of the style sheet.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Tone {
    Plain,
    Dim,
    Accent,
    Pass,
    Warn,
    Fail,
    Person,
}

impl Render for Tone {
    fn render_to(&self, page: &mut String) {
        page.push_str(self.into());
    }
}

impl Tone {
    pub fn of_status(status: Status) -> Self {
        match status {
            Status::Green => Self::Pass,
            Status::Doubted => Self::Warn,
            Status::Red => Self::Fail,
        }
    }

    pub fn of_run(status: RunStatus) -> Self {
        match status {
            RunStatus::Running => Self::Accent,
            RunStatus::Paused(_) | RunStatus::WaitingForYou | RunStatus::NeedsPerson => Self::Warn,
            RunStatus::Done => Self::Pass,
            RunStatus::NotDone(Reason::Cancelled)
            | RunStatus::Unverified
            | RunStatus::NoEndRecorded => Self::Dim,
            RunStatus::NotDone(_) => Self::Fail,
        }
    }
}

/// Colour alone would not tell everyone.
pub fn mark(status: Status) -> Markup {
    let (glyph, name) = match status {
        Status::Green => ("✓", "green"),
        Status::Doubted => ("?", "doubted"),
        Status::Red => ("✗", "red"),
    };
    html! { span.mark.(Tone::of_status(status)) role="img" aria-label=(name) { (glyph) } }
}

pub fn pill(tone: Tone, words: impl ToString) -> Markup {
    html! { span.pill.(tone) { (Text(words.to_string())) } }
}

pub fn status_pill(status: RunStatus) -> Markup {
    html! {
        span.pill.status.(Tone::of_run(status)).running[status == RunStatus::Running] {
            (Text(status.to_string()))
        }
    }
}

pub fn alert_banner(alert: Option<&Alert>) -> Markup {
    html! {
        @if let Some(alert) = alert {
            p #alert .banner.warn role="alert" { strong { "Budget alert" } " · " (alert) }
        }
    }
}

/// A bar that is filled to a share from 0 to 1, with a notch at each of some others.
pub fn meter(tone: Tone, share: f64, notches: &[f64]) -> Markup {
    html! {
        svg.meter.(tone) aria-hidden="true" {
            rect.fill width=(percent(share)) height="100%" {}
            @for notch in notches {
                rect.notch x=(percent(*notch)) width="2" height="100%" {}
            }
        }
    }
}

/// The colour of a bar that must not fill up.
pub fn tone_of_fill(share: f64) -> Tone {
    match share {
        0.9.. => Tone::Fail,
        0.7.. => Tone::Warn,
        _ => Tone::Accent,
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.2}%", (share * 100.0).clamp(0.0, 100.0))
}

/// A project goes by the name of its folder, and the whole path is a tooltip.
pub fn project(folder: &Path) -> Markup {
    let name = folder.file_name().unwrap_or(folder.as_os_str());
    html! { span title=(Text(folder.to_string_lossy())) { (Text(name.to_string_lossy())) } }
}

/// A choice that applies at once. Each option is its value and its words.
pub fn select(name: &str, label: &str, chosen: &str, options: &[(String, String)]) -> Markup {
    html! {
        select name=(name) aria-label=(label) {
            @for (value, words) in options {
                option value=(value) selected[value == chosen] { (Text(words)) }
            }
        }
    }
}

/// How many more bytes a part of a page may take, so that no output can swamp a browser.
pub struct Room(pub usize);

impl Room {
    /// What a part of the dashboard may take.
    pub const AMPLE: Self = Self(512 << 10);

    /// The text, without its middle if it is too long.
    pub fn take(&mut self, words: &str) -> String {
        /// Each text keeps this much, whatever came before it.
        const LEAST: usize = 200;

        let kept = text::clip(words, (self.0 / 2).max(LEAST));
        self.0 = self.0.saturating_sub(kept.len().max(LEAST / 2));
        kept
    }

    pub fn is_used_up(&self) -> bool {
        self.0 == 0
    }
}
