//! Syntax colours for single lines. The grammars load, and lines are parsed, on a thread of their own.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};

use ratatui::style::Style;
use syntect::parsing::{ParseState, ScopeStack, SyntaxSet};

use super::theme::Tone;

const MAX_LINE: usize = 400;
const MAX_REMEMBERED: usize = 20_000;

/// A file's extension, and one of its lines.
type Key = (String, String);
/// Where each stretch of a line starts, and its style.
pub type Stretches = Vec<(usize, Option<Tone>)>;

type Worker = (Sender<Key>, Receiver<(Key, Stretches)>);

#[derive(Default)]
pub struct Highlighter {
    known: HashMap<Key, Stretches>,
    waiting: usize,
    worker: Option<Worker>,
}

impl Highlighter {
    /// Empty until the line has been parsed.
    pub fn stretches(&mut self, path: &str, line: &str) -> &[(usize, Option<Tone>)] {
        if line.len() > MAX_LINE {
            return &[];
        }
        let key = (
            path.rsplit(['.', '/'])
                .next()
                .unwrap_or_default()
                .to_owned(),
            line.to_owned(),
        );
        self.known.entry(key).or_insert_with_key(|key| {
            self.waiting += usize::from(
                self.worker
                    .get_or_insert_with(start)
                    .0
                    .send(key.clone())
                    .is_ok(),
            );
            Vec::new()
        })
    }

    pub fn is_busy(&self) -> bool {
        self.waiting > 0
    }

    /// Takes in the lines that are ready, and says whether there were any.
    pub fn collect(&mut self) -> bool {
        let ready: Vec<_> = self
            .worker
            .iter()
            .flat_map(|(_, results)| results.try_iter())
            .collect();
        let any = !ready.is_empty();
        if self.known.len() > MAX_REMEMBERED {
            self.known.clear();
        }
        self.waiting -= ready.len();
        self.known.extend(ready);
        any
    }
}

fn start() -> Worker {
    let ((ask, asked), (answer, answered)) = (mpsc::channel::<Key>(), mpsc::channel());
    std::thread::spawn(move || {
        let syntaxes = two_face::syntax::extra_no_newlines();
        for key in asked {
            let stretches = parse(&syntaxes, &key).unwrap_or_default();
            let _ = answer.send((key, stretches));
        }
    });
    (ask, answered)
}

fn parse(syntaxes: &SyntaxSet, (extension, line): &Key) -> Option<Stretches> {
    const CLASSES: [(&str, Tone); 7] = [
        ("comment", |theme| theme.comment),
        ("string", |theme| theme.string),
        ("constant", |theme| theme.number),
        ("keyword.operator", |_| Style::new()),
        ("keyword", |theme| theme.keyword),
        ("storage", |theme| theme.keyword),
        ("entity.name", |theme| theme.function),
    ];
    let (mut stack, mut stretches) = (ScopeStack::new(), Vec::new());
    for (at, op) in ParseState::new(syntaxes.find_syntax_by_extension(extension)?)
        .parse_line(line, syntaxes)
        .ok()?
    {
        stack.apply(&op).ok()?;
        let mut scopes = stack
            .as_slice()
            .iter()
            .rev()
            .map(|scope| scope.build_string());
        stretches.push((
            at,
            scopes.find_map(|scope| {
                CLASSES
                    .iter()
                    .find(|(class, _)| scope.starts_with(class))
                    .map(|(_, style)| *style)
            }),
        ));
    }
    Some(stretches)
}
