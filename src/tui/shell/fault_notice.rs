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
    let mut keys = Vec::new();
    let mut quit = "quits";
    if let Some(feed) = feed {
        let standing = RunStanding::of(feed);
        let step = feed.state().step();
        lines.push(format!("The run {} at step {step}.", standing.words()));
        match standing {
            RunStanding::Running => keys.push(format!("{} pauses", Key::SPACE)),
            RunStanding::Paused => keys.push(format!("{} continues", Key::SPACE)),
            RunStanding::Asking | RunStanding::Over => {}
        }
        if feed.is_live() && feed.is_own() {
            quit = "cancels the run and quits";
        }
    }
    keys.push(format!("{} draws the screen afresh", Key::Enter));
    keys.push(format!("{QUIT} {quit}"));
    lines.push(format!("Keys: {}.", keys.join(", ")));

    let account = text::headline(&fault.account, MAX_ACCOUNT_CHARS);
    lines.push(format!("\nThis is a bug in spinloop-tui, which {account}"));
    let rows = layout::wrap(&lines.join("\n"), usize::from(area.width), Style::new());
    layout::draw_lines(rows, area, buffer);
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
