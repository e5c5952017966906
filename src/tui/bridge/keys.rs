//! The run screen's keys. This one table drives the dispatch, the footer, the help and the manual.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Allow,
    AllowAlways,
    Refuse,
    Reply,
    Pause,
    Continue,
    Play,
    Step,
    Phase,
    EditCall,
    SkipCall,
    Inspect,
    Message,
    Breakpoints,
    Rewind,
    Fork,
    Compare,
    Resume,
    SwitchModel,
    Limits,
    EditState,
    Back,
    Move,
    Focus,
    Zoom,
    DiffScope,
    Search,
    Find,
    Verdicts,
    Copy,
    Export,
    Theme,
    Suspend,
    Help,
    Quit,
}

/// When a key works.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    /// A yes or no is asked for.
    Asked,
    AskedShell,
    AskedWords,
    Running,
    Paused,
    Live,
    /// Paused before a call.
    AtCall,
    HasState,
    NotLive,
    /// The run's checkpoints are here, and no other process drives it.
    CanBranch,
    CanResume,
    /// Live, or able to go on.
    CanSteer,
    HasParent,
    Searched,
}

pub struct Binding {
    pub keys: &'static [&'static str],
    pub act: Act,
    pub when: When,
    /// Empty for keys that the footer leaves to the help.
    pub footer: &'static str,
    pub help: &'static str,
}

const fn key(
    keys: &'static [&'static str],
    act: Act,
    when: When,
    footer: &'static str,
    help: &'static str,
) -> Binding {
    Binding {
        keys,
        act,
        when,
        footer,
        help,
    }
}

/// The first row that has the key and works now is the one that acts.
pub const KEYS: [Binding; 37] = [
    key(
        &["y"],
        Act::Allow,
        When::Asked,
        "yes",
        "answer yes, when asked",
    ),
    key(
        &["a"],
        Act::AllowAlways,
        When::AskedShell,
        "always",
        "allow commands from now on",
    ),
    key(
        &["n"],
        Act::Refuse,
        When::Asked,
        "no",
        "answer no, with a note",
    ),
    key(
        &["m"],
        Act::Reply,
        When::AskedWords,
        "answer",
        "answer the model's question",
    ),
    key(&["space"], Act::Pause, When::Running, "pause", "pause"),
    key(
        &["space"],
        Act::Continue,
        When::Paused,
        "continue",
        "continue",
    ),
    key(
        &["space"],
        Act::Play,
        When::NotLive,
        "play",
        "play a finished run",
    ),
    key(&["s"], Act::Step, When::Live, "step", "run one step"),
    key(&["."], Act::Phase, When::Live, "phase", "run one phase"),
    key(
        &["a"],
        Act::EditCall,
        When::AtCall,
        "edit call",
        "edit the pending call",
    ),
    key(
        &["x"],
        Act::SkipCall,
        When::AtCall,
        "skip",
        "skip it, with a note",
    ),
    key(
        &["enter"],
        Act::Inspect,
        When::Always,
        "inspect",
        "inspect the step",
    ),
    key(
        &["m"],
        Act::Message,
        When::CanSteer,
        "message",
        "message, or /command",
    ),
    key(
        &["r"],
        Act::Rewind,
        When::CanBranch,
        "rewind",
        "rewind to the selected step",
    ),
    key(
        &["b"],
        Act::Breakpoints,
        When::Live,
        "breakpoints",
        "set breakpoints",
    ),
    key(
        &["f"],
        Act::Fork,
        When::CanBranch,
        "fork",
        "fork from the selected step",
    ),
    key(
        &["c"],
        Act::Compare,
        When::HasParent,
        "compare",
        "compare with the parent run",
    ),
    key(
        &["R"],
        Act::Resume,
        When::CanResume,
        "resume",
        "resume the run",
    ),
    key(&["M"], Act::SwitchModel, When::CanSteer, "", "switch model"),
    key(&["L"], Act::Limits, When::Live, "", "change the limits"),
    key(
        &["S"],
        Act::EditState,
        When::HasState,
        "",
        "edit the .loop state",
    ),
    key(
        &["esc"],
        Act::Back,
        When::Always,
        "",
        "back; interrupt the call",
    ),
    key(
        &["j", "k", "down", "up"],
        Act::Move,
        When::Always,
        "",
        "move; so does the wheel",
    ),
    key(
        &["g", "G", "home", "end"],
        Act::Move,
        When::Always,
        "",
        "first; last and follow",
    ),
    key(&["pgup", "pgdn"], Act::Move, When::Always, "", "page"),
    key(
        &["tab", "1", "2", "3", "4", "shift-tab"],
        Act::Focus,
        When::Always,
        "",
        "focus a pane, or click it",
    ),
    key(&["z"], Act::Zoom, When::Always, "", "zoom the pane"),
    key(
        &["d"],
        Act::DiffScope,
        When::Always,
        "diff",
        "diff of the step or the run",
    ),
    key(
        &["/"],
        Act::Search,
        When::Always,
        "search",
        "search the run",
    ),
    key(
        &["n", "N"],
        Act::Find,
        When::Searched,
        "next",
        "next, previous match",
    ),
    key(
        &["[", "]"],
        Act::Verdicts,
        When::Always,
        "",
        "previous, next new verdict",
    ),
    key(&["y"], Act::Copy, When::Always, "", "copy (OSC 52)"),
    key(&["e"], Act::Export, When::Always, "", "export the trace"),
    key(&["t"], Act::Theme, When::Always, "", "next theme"),
    key(&["ctrl-z"], Act::Suspend, When::Always, "", "suspend"),
    key(&["?"], Act::Help, When::Always, "help", "this help"),
    key(&["q", "ctrl-c"], Act::Quit, When::Always, "quit", "quit"),
];

impl Binding {
    /// Its keys in brief.
    pub fn shown(&self) -> String {
        match self.act {
            Act::Focus => "tab 1-4".into(),
            _ => self
                .keys
                .join(" ")
                .replace("down up", "↓ ↑")
                .replace(" home end", ""),
        }
    }
}

pub fn name(key: KeyEvent) -> String {
    let base = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::BackTab => "shift-tab".into(),
        KeyCode::PageUp => "pgup".into(),
        KeyCode::PageDown => "pgdn".into(),
        code => format!("{code:?}").to_lowercase(),
    };
    let held = |modifier, prefix| {
        if key.modifiers.contains(modifier) {
            prefix
        } else {
            ""
        }
    };
    format!(
        "{}{}{base}",
        held(KeyModifiers::CONTROL, "ctrl-"),
        held(KeyModifiers::ALT, "alt-")
    )
}

/// The name of a key that was pressed. The wheel counts as the arrows.
pub fn of(event: &Event) -> String {
    match event.as_mouse_event().map(|mouse| mouse.kind) {
        Some(MouseEventKind::ScrollDown) => "down".into(),
        Some(MouseEventKind::ScrollUp) => "up".into(),
        _ => event.as_key_press_event().map(name).unwrap_or_default(),
    }
}

/// Where a movement key takes a position between 0 and `last`.
pub fn moved(key: &str, at: usize, last: usize, page: usize) -> Option<usize> {
    let to = match key {
        "j" | "down" => at.saturating_add(1),
        "k" | "up" => at.min(last).saturating_sub(1),
        "pgdn" => at.saturating_add(page.max(1)),
        "pgup" => at.min(last).saturating_sub(page.max(1)),
        "g" | "home" => 0,
        "G" | "end" => last,
        _ => return None,
    };
    Some(to.min(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_s_release_is_not_a_second_press() {
        let event = |kind| {
            Event::Key(KeyEvent::new_with_kind(
                KeyCode::Char(' '),
                KeyModifiers::NONE,
                kind,
            ))
        };
        let kinds = [
            crossterm::event::KeyEventKind::Press,
            crossterm::event::KeyEventKind::Release,
        ];
        assert_eq!(kinds.map(|kind| of(&event(kind))), ["space", ""]);
    }

    #[test]
    fn the_manual_lists_every_key() {
        let table: String = KEYS
            .iter()
            .map(|key| format!("| `{}` | {} |\n", key.shown(), key.help))
            .collect();
        assert!(
            include_str!("../../../docs/screens.md").contains(&table),
            "docs/screens.md should hold:\n{table}"
        );
    }
}
