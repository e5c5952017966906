//! The run screen's keys. This one table drives the dispatch, the footer, the help and the manual.

use crate::tui::key::Key::{self, Char};

/// The first row that has the key and works now is the one that acts. The footer lists its rows
/// in this order, and drops the later ones first when it is short of room.
pub const BINDINGS: &[KeyBinding] = &[
    steer(&[Char('y')], Steering::Allow, "answer yes, when asked")
        .when(When::AskedYesOrNo)
        .in_footer("yes"),
    steer(
        &[Char('a')],
        Steering::AllowAlways,
        "allow such calls from now on",
    )
    .when(When::AskedForLeave)
    .in_footer("always"),
    steer(&[Char('n')], Steering::Refuse, "answer no, with a note")
        .when(When::AskedYesOrNo)
        .in_footer("no"),
    steer(&[Char('m')], Steering::Reply, "answer the model's question")
        .when(When::AskedForWords)
        .in_footer("answer"),
    steer(&[Key::SPACE], Steering::Pause, "pause, continue or play")
        .when(When::Running)
        .in_footer("pause"),
    steer(&[Key::SPACE], Steering::Continue, ONLY_IN_THE_FOOTER)
        .when(When::Paused)
        .in_footer("continue"),
    bind(&[Key::SPACE], RunAction::Play, ONLY_IN_THE_FOOTER)
        .when(When::NotLive)
        .in_footer("play"),
    steer(
        &[Char('A')],
        Steering::AcceptDoubt,
        "accept a doubted verdict",
    )
    .when(When::Doubted)
    .in_footer("accept"),
    steer(&[Char('s')], Steering::Step, "run one step; one phase")
        .shown_as("s .")
        .when(When::Live)
        .in_footer("step"),
    steer(&[Char('.')], Steering::Phase, ONLY_IN_THE_FOOTER)
        .when(When::Live)
        .in_footer("phase"),
    steer(&[Char('a')], Steering::EditCall, "edit the pending call")
        .when(When::PausedAtCall)
        .in_footer("edit call"),
    steer(&[Char('x')], Steering::SkipCall, "skip it, with a note")
        .when(When::PausedAtCall)
        .in_footer("skip"),
    steer(&[Char('X')], Steering::Excuse, "excuse failing tests")
        .when(When::TestsFail)
        .in_footer("excuse"),
    steer(&[Char('F')], Steering::Race, ONLY_IN_THE_FOOTER)
        .when(When::Stalled)
        .in_footer("race from here"),
    steer(&[Char('R')], Steering::Resume, "resume the run")
        .when(When::CanResume)
        .in_footer("resume"),
    bind(&[Char('w')], RunAction::Author, ONLY_IN_THE_FOOTER)
        .when(When::InTheWholeDiff)
        .in_footer("who wrote it"),
    bind(&[Key::Esc], RunAction::Back, ONLY_IN_THE_FOOTER)
        .when(When::Filtered)
        .in_footer("all steps"),
    bind(&[Key::Enter], RunAction::Inspect, "inspect the step").in_footer("inspect"),
    bind(
        &[Char('E')],
        RunAction::Explain,
        "explain: findings, tokens",
    )
    .in_footer("explain"),
    steer(&[Char('m')], Steering::Message, "message, or /command")
        .when(When::CanSteer)
        .in_footer("message"),
    steer(
        &[Char('r')],
        Steering::Rewind,
        "rewind to the selected step",
    )
    .when(When::CanBranch)
    .in_footer("rewind"),
    steer(&[Char('b')], Steering::Breakpoints, "set breakpoints")
        .when(When::Live)
        .in_footer("breakpoints"),
    steer(&[Char('f')], Steering::Fork, "fork; race from this step")
        .shown_as("f F")
        .when(When::CanBranch)
        .in_footer("fork"),
    steer(&[Char('F')], Steering::Race, ONLY_IN_THE_FOOTER)
        .when(When::CanRace)
        .in_footer("race"),
    steer(
        &[Char('c')],
        Steering::Compare,
        "compare with the parent run",
    )
    .when(When::HasParent)
    .in_footer("compare"),
    steer(&[Char('M')], Steering::SwitchModel, "switch model").when(When::CanSteer),
    steer(&[Char('L')], Steering::Limits, "change the limits").when(When::Live),
    steer(&[Char('S')], Steering::EditState, "edit the .loop state").when(When::HasState),
    bind(&[Key::Esc], RunAction::Back, "back; interrupt the call"),
    bind(LINE_KEYS, RunAction::Move, "move; so does the wheel"),
    bind(END_KEYS, RunAction::Move, "first; last and follow").shown_as("g G"),
    bind(&[Key::PageUp, Key::PageDown], RunAction::Move, "page"),
    bind(FOCUS_KEYS, RunAction::Focus, "focus a pane, or click it").shown_as("tab 1-4"),
    bind(&[Char('z')], RunAction::Zoom, "zoom the pane"),
    bind(
        &[Char('d')],
        RunAction::DiffScope,
        "diff of the step or the run",
    )
    .in_footer("diff"),
    bind(&[Char('w')], RunAction::Author, "who wrote a diff's line"),
    bind(&[Char('/')], RunAction::Search, "search the run").in_footer("search"),
    bind(&[Char('o')], RunAction::Filter, "filter by kind or file").in_footer("filter"),
    bind(MATCH_KEYS, RunAction::Find, "next, previous match")
        .when(When::Searched)
        .in_footer("next"),
    bind(
        VERDICT_KEYS,
        RunAction::Verdict,
        "previous, next new verdict",
    ),
    bind(&[Char('y')], RunAction::Copy, "copy (OSC 52)"),
    steer(&[Char('e')], Steering::Export, "export the trace"),
    bind(&[Char('t')], RunAction::Theme, "next theme"),
    bind(&[Key::Ctrl('z')], RunAction::Suspend, "suspend"),
    bind(&[Char('?')], RunAction::Help, "this help").in_footer("help"),
    steer(&[Char('q')], Steering::Quit, ONLY_IN_THE_FOOTER)
        .when(When::OverARace)
        .in_footer("back"),
    steer(&[Char('q'), Key::Ctrl('c')], Steering::Quit, "quit").in_footer("quit"),
];

/// In place of help, for a row that another row's help covers.
const ONLY_IN_THE_FOOTER: &str = "";

/// The rows that the help and the manual list.
pub fn explained() -> Vec<&'static KeyBinding> {
    let has_help = |binding: &&KeyBinding| binding.help != ONLY_IN_THE_FOOTER;
    BINDINGS.iter().filter(has_help).collect()
}

const LINE_KEYS: &[Key] = &[Char('j'), Char('k'), Key::Down, Key::Up];
const END_KEYS: &[Key] = &[Char('g'), Char('G'), Key::Home, Key::End];
const MATCH_KEYS: &[Key] = &[Char('n'), Char('N')];
const VERDICT_KEYS: &[Key] = &[Char('['), Char(']')];
const FOCUS_KEYS: &[Key] = &[
    Key::Tab,
    Key::ShiftTab,
    Char('1'),
    Char('2'),
    Char('3'),
    Char('4'),
];

pub struct KeyBinding {
    pub keys: &'static [Key],
    pub action: RunAction,
    pub when: When,
    pub help: &'static str,
    /// `None` for a key that the footer leaves to the help.
    pub footer: Option<&'static str>,
    /// Stands for keys that are too many to list.
    short_label: Option<&'static str>,
}

/// What a key does. Where a row has keys for opposite directions, the key says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunAction {
    Steer(Steering),
    Play,
    Inspect,
    Explain,
    Back,
    Move,
    Focus,
    Zoom,
    DiffScope,
    Author,
    Filter,
    Search,
    Find,
    Verdict,
    Copy,
    Theme,
    Suspend,
    Help,
}

/// An action on the run itself, and not on how it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steering {
    Allow,
    AllowAlways,
    Refuse,
    Reply,
    Pause,
    Continue,
    Step,
    Phase,
    EditCall,
    SkipCall,
    AcceptDoubt,
    Excuse,
    Message,
    Breakpoints,
    Limits,
    EditState,
    Rewind,
    Fork,
    Race,
    Resume,
    SwitchModel,
    Compare,
    Export,
    Quit,
}

/// When a key works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Always,
    AskedYesOrNo,
    AskedForLeave,
    AskedForWords,
    Running,
    Paused,
    PausedAtCall,
    /// A live run's latest verdict is doubted, and it is not asking about that already.
    Doubted,
    /// A live run's latest verdict names failing tests.
    TestsFail,
    Live,
    NotLive,
    /// A live `.loop` program.
    HasState,
    /// The run's checkpoints are here, and no other process drives it.
    CanBranch,
    /// The run has a gate, and its checkpoints are here.
    CanRace,
    /// It could be raced from, and has ended on a stall.
    Stalled,
    OverARace,
    CanResume,
    /// Live, or able to go on.
    CanSteer,
    HasParent,
    Searched,
    Filtered,
    /// The whole run's diff has the focus, and a cursor.
    InTheWholeDiff,
}

const fn bind(keys: &'static [Key], action: RunAction, help: &'static str) -> KeyBinding {
    KeyBinding {
        keys,
        action,
        when: When::Always,
        help,
        footer: None,
        short_label: None,
    }
}

const fn steer(keys: &'static [Key], steering: Steering, help: &'static str) -> KeyBinding {
    bind(keys, RunAction::Steer(steering), help)
}

impl KeyBinding {
    const fn when(mut self, when: When) -> Self {
        self.when = when;
        self
    }

    const fn in_footer(mut self, words: &'static str) -> Self {
        self.footer = Some(words);
        self
    }

    const fn shown_as(mut self, label: &'static str) -> Self {
        self.short_label = Some(label);
        self
    }

    /// Its keys, as the help and the manual name them.
    pub fn label(&self) -> String {
        if let Some(label) = self.short_label {
            return label.to_owned();
        }
        let names: Vec<String> = self.keys.iter().map(Key::to_string).collect();
        names.join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_fits_two_columns_on_a_terminal_of_24_rows() {
        assert!(explained().len() <= 40);
    }

    #[test]
    fn the_manual_lists_every_key() {
        let row = |binding: &KeyBinding| format!("| `{}` | {} |\n", binding.label(), binding.help);
        let table: String = explained().into_iter().map(row).collect();

        let manual = include_str!("../../../docs/screens.md");
        assert!(
            manual.contains(&table),
            "docs/screens.md should hold:\n{table}"
        );
    }
}
