//! Syntax colours for single lines of code.
//!
//! Loading the grammars and parsing a line are too slow for a frame, so both happen on a thread
//! of their own. A line is drawn plain until its colours have come back.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};

use ratatui::style::Style;
use syntect::parsing::{ParseState, ScopeStack, SyntaxSet};

use crate::domain::LogFailure;
use crate::tui::theme::Tone;

/// A longer line is data or minified code, on which a grammar can take seconds.
const MAX_LINE_BYTES: usize = 400;

/// Bounds the memory of a long session. What is forgotten is parsed again when it shows.
const MAX_REMEMBERED_LINES: usize = 20_000;

/// The look of each kind of scope, by the start of its name. The first that matches counts.
const SCOPE_TONES: [(&str, Tone); 7] = [
    ("comment", |theme| theme.comment),
    ("string", |theme| theme.string),
    ("constant", |theme| theme.number),
    ("keyword.operator", |_| Style::new()),
    ("keyword", |theme| theme.keyword),
    ("storage", |theme| theme.keyword),
    ("entity.name", |theme| theme.function),
];

#[derive(Default)]
pub struct Highlighter {
    /// A line that is still being parsed is here too, without colours.
    known: HashMap<SourceLine, LineColours>,
    lines_awaited: usize,
    /// Started for the first line, so that a session without a diff never loads the grammars.
    parser: Option<ParserThread>,
}

impl Highlighter {
    /// The colours of a line of the file at `path`, as far as they are known yet.
    pub fn colours(&mut self, path: &str, line: &str) -> LineColours {
        if line.len() > MAX_LINE_BYTES {
            return LineColours::default();
        }
        let line = SourceLine::new(path, line);
        if let Some(colours) = self.known.get(&line) {
            return colours.clone();
        }
        self.known.insert(line.clone(), LineColours::default());
        let parser = self.parser.get_or_insert_with(ParserThread::start);
        if parser.lines.send(line).or_log("colour a line").is_some() {
            self.lines_awaited += 1;
        }
        LineColours::default()
    }

    pub fn is_busy(&self) -> bool {
        self.lines_awaited > 0
    }

    /// Takes in the lines that have been parsed, and says whether there were any.
    pub fn collect(&mut self) -> bool {
        let Some(parser) = &self.parser else {
            return false;
        };
        if self.known.len() > MAX_REMEMBERED_LINES {
            self.known.clear();
        }
        let awaited_before = self.lines_awaited;
        for (line, colours) in parser.results.try_iter() {
            self.known.insert(line, colours);
            self.lines_awaited -= 1;
        }
        self.lines_awaited < awaited_before
    }
}

/// The colours of one line, which hold in any theme.
#[derive(Clone, Default)]
pub struct LineColours {
    /// In the order of the line.
    stretches: Vec<Stretch>,
}

#[derive(Clone)]
struct Stretch {
    first_byte: usize,
    tone: Option<Tone>,
}

impl LineColours {
    pub fn tone_at(&self, byte: usize) -> Option<Tone> {
        let begun = self
            .stretches
            .partition_point(|stretch| stretch.first_byte <= byte);
        self.stretches[..begun].last()?.tone
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct SourceLine {
    /// The file's extension, or its whole name if it has none, as with `Makefile`.
    extension: String,
    text: String,
}

impl SourceLine {
    fn new(path: &str, text: &str) -> Self {
        let extension = path.rsplit(['.', '/']).next().unwrap_or_default();
        Self {
            extension: extension.to_owned(),
            text: text.to_owned(),
        }
    }
}

struct ParserThread {
    lines: Sender<SourceLine>,
    results: Receiver<(SourceLine, LineColours)>,
}

impl ParserThread {
    /// The thread ends when this is dropped.
    fn start() -> Self {
        let (lines, lines_to_parse) = mpsc::channel();
        let (parsed, results) = mpsc::channel();
        std::thread::spawn(move || {
            let grammars = two_face::syntax::extra_no_newlines();
            for line in lines_to_parse {
                let colours = parse(&line, &grammars).unwrap_or_default();
                if parsed.send((line, colours)).is_err() {
                    break;
                }
            }
        });
        Self { lines, results }
    }
}

/// Parses a line as if it began its file, since a diff does not hold what came before.
fn parse(line: &SourceLine, grammars: &SyntaxSet) -> Option<LineColours> {
    let grammar = grammars.find_syntax_by_extension(&line.extension)?;
    let operations = ParseState::new(grammar)
        .parse_line(&line.text, grammars)
        .or_log("parse a line of code")?;

    let mut scopes = ScopeStack::new();
    let mut stretches = Vec::new();
    for (first_byte, operation) in operations {
        scopes.apply(&operation).or_log("follow a line's scopes")?;
        let tone = innermost_tone(&scopes);
        stretches.push(Stretch { first_byte, tone });
    }
    Some(LineColours { stretches })
}

fn innermost_tone(scopes: &ScopeStack) -> Option<Tone> {
    for scope in scopes.as_slice().iter().rev() {
        let name = scope.build_string();
        for (prefix, tone) in SCOPE_TONES {
            if name.starts_with(prefix) {
                return Some(tone);
            }
        }
    }
    None
}
