//! Seeded text, files and replies of the kinds that break layouts.

use serde_json::{Value, json};

use crate::domain::Change;

/// Wide and joined characters, characters without width, and what would steer a terminal.
const AWKWARD_WORDS: [&str; 12] = [
    "漢字",
    "ｶﾞ",
    "❤\u{fe0f}",
    "👩\u{200d}💻",
    "🇳🇿",
    "e\u{301}",
    "\u{200b}",
    "\t",
    "a\rb",
    "\x1b[31mred\x1b[2J",
    "\x1b]0;title\x07",
    "\u{202e}",
];

/// Some of these start with the signs of a patch.
const PLAIN_WORDS: [&str; 8] = ["let", "total", "=", "42", "-", "+", "@@", "\\"];

/// Wider than the largest terminal.
const LONG_LINE_WORDS: usize = 70;

pub struct Generator {
    pub random: fastrand::Rng,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// A line that is mostly short, and now and then very long, with or without spaces.
    pub fn line(&mut self) -> String {
        match self.random.u8(..10) {
            0 => self.words(LONG_LINE_WORDS).join(" "),
            1 => self.words(LONG_LINE_WORDS).concat(),
            count => self.words(count.into()).join(" "),
        }
    }

    pub fn paragraph(&mut self) -> String {
        let lines: Vec<String> = (0..self.random.usize(1..5)).map(|_| self.line()).collect();
        lines.join("\n")
    }

    /// A file that may be empty, and may lack its final newline.
    pub fn file(&mut self) -> String {
        let count = self.random.usize(..12);
        let lines = (0..count).map(|_| self.line()).collect();
        self.join_into_file(lines)
    }

    /// The file with its first, its last or some other line changed, or with all of them gone.
    pub fn edit(&mut self, file: &str) -> String {
        let mut lines: Vec<String> = file.lines().map(String::from).collect();
        let Some(last) = lines.len().checked_sub(1) else {
            return self.file();
        };
        match self.random.u8(..8) {
            0 => lines.clear(),
            1 => lines.push(self.line()),
            2 | 3 => lines[0].push_str(" first"),
            4 | 5 => lines[last].push_str(" last"),
            _ => lines[self.random.usize(..=last)] = self.line(),
        }
        self.join_into_file(lines)
    }

    pub fn change(&mut self) -> Change {
        let old = self.file();
        let new = self.edit(&old);
        Change::between(&self.line(), &old, &new)
    }

    /// A scripted reply that makes one call.
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        let call = json!({"name": name, "arguments": arguments});
        json!({"thought": self.paragraph(), "tool_calls": [call]})
    }

    pub fn write(&mut self, path: &str, content: &str) -> Value {
        self.call("write_file", json!({"path": path, "content": content}))
    }

    /// Scripted replies that edit the file at `path` again and again.
    pub fn edits(&mut self, path: &str, count: usize) -> Vec<Value> {
        let mut content = self.file();
        let mut replies = Vec::new();
        for _ in 0..count {
            content = self.edit(&content);
            replies.push(self.write(path, &content));
        }
        replies
    }

    fn words(&mut self, count: usize) -> Vec<&'static str> {
        let all = [&AWKWARD_WORDS[..], &PLAIN_WORDS].concat();
        (0..count)
            .map(|_| all[self.random.usize(..all.len())])
            .collect()
    }

    fn join_into_file(&mut self, lines: Vec<String>) -> String {
        let mut file = lines.join("\n");
        if !file.is_empty() && self.random.bool() {
            file.push('\n');
        }
        file
    }
}
