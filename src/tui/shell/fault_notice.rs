//! The plain lines that stand in for the screen after a fault, and the keys that work there.
//!
//! Nothing here uses a pane, a theme or the broken screen's own state. The person's keys do not
//! reach that screen either, where a `y` could approve something that they cannot see.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::app::Feed;
use crate::domain::{Directive, text};
use crate::tui::fault::ScreenFault;
use crate::tui::key::Key;
use crate::tui::layout;

/// A panic's message may quote a whole line of somebody's file.
const MAX_ACCOUNT_CHARS: usize = 300;

/// No letter quits, because the fault may come while the person is typing a message.
const QUIT: Key = Key::Ctrl('c');

pub enum FaultChoice {
    Redraw,
    Direct(Directive),
    Quit,
}

/// What a key does on the notice. `feed` is the run that the broken screen showed, if any.
pub fn choice(key: Key, feed: Option<&Feed>) -> Option<FaultChoice> {
    match key {
        Key::Enter => Some(FaultChoice::Redraw),
        QUIT => Some(FaultChoice::Quit),
        Key::SPACE => match RunStanding::of(feed?) {
            RunStanding::Running => Some(FaultChoice::Direct(Directive::Pause)),
            RunStanding::Paused => Some(FaultChoice::Direct(Directive::Continue)),
            RunStanding::Asking | RunStanding::Over => None,
        },
        _ => None,
    }
}

pub fn draw(fault: &ScreenFault, feed: Option<&Feed>, area: Rect, buffer: &mut Buffer) {
    let mut lines = vec!["The screen could not be drawn.".to_owned()];
    if let Some(feed) = feed {
        let standing = RunStanding::of(feed).words();
        let step = feed.state().step();
        lines.push(format!("The run {standing} at step {step}."));
    }
    lines.push(format!("Keys: {}.", working_keys(feed).join(", ")));
    let account = text::headline(&fault.account, MAX_ACCOUNT_CHARS);
    lines.push(format!("\nThis is a bug in spinloop-tui, which {account}"));

    let rows = layout::wrap(&lines.join("\n"), usize::from(area.width), Style::new());
    layout::draw_lines(rows, area, buffer);
}

fn working_keys(feed: Option<&Feed>) -> Vec<String> {
    let mut keys = Vec::new();
    match feed.map(RunStanding::of) {
        Some(RunStanding::Running) => keys.push(format!("{} pauses", Key::SPACE)),
        Some(RunStanding::Paused) => keys.push(format!("{} continues", Key::SPACE)),
        Some(RunStanding::Asking | RunStanding::Over) | None => {}
    }
    keys.push(format!("{} draws the screen afresh", Key::Enter));
    if feed.is_some_and(|feed| feed.is_live() && feed.is_own()) {
        keys.push(format!("{QUIT} cancels the run and quits"));
    } else {
        keys.push(format!("{QUIT} quits"));
    }
    keys
}

#[derive(Clone, Copy)]
enum RunStanding {
    Running,
    Paused,
    Asking,
    Over,
}

impl RunStanding {
    fn of(feed: &Feed) -> Self {
        if !feed.is_live() {
            Self::Over
        } else if feed.state().question.is_some() {
            Self::Asking
        } else if feed.state().paused.is_some() {
            Self::Paused
        } else {
            Self::Running
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Running => "is still going,",
            Self::Paused => "is paused",
            Self::Asking => "is waiting for your answer",
            Self::Over => "is over",
        }
    }
}
