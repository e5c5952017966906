//! Lines that take the place of other lines.

use std::ops::Range;

use crate::tools::outline::{Outline, Part};

#[derive(Clone)]
pub struct Splice {
    pub old: Range<usize>,
    pub new: Vec<String>,
}

impl Splice {
    pub fn insertion(at: usize, new: Vec<String>) -> Self {
        Self { old: at..at, new }
    }

    pub fn replacement(part: &Part, new: Vec<String>) -> Self {
        let old = part.lines.clone();
        Self { old, new }
    }

    /// Takes the blank lines on one side too, so that no double gap is left.
    pub fn removal(file: &Outline, part: &Part) -> Self {
        let mut old = part.with_lead();
        let is_blank = |line: &&&str| line.trim().is_empty();
        let upwards = file.lines[..old.start].iter().rev();
        match upwards.take_while(is_blank).count() {
            0 => old.end += file.lines[old.end..].iter().take_while(is_blank).count(),
            above => old.start -= above,
        }
        let new = Vec::new();
        Self { old, new }
    }
}

/// Of two splices that overlap, the one that begins first is made.
pub fn spliced(file: &Outline, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| (splice.old.start, splice.old.end));
    let mut lines: Vec<&str> = Vec::new();
    let mut next = 0;
    for Splice { old, new } in &splices {
        if old.start >= next {
            lines.extend(&file.lines[next..old.start]);
            lines.extend(new.iter().map(String::as_str));
            next = old.end;
        }
    }
    lines.extend(&file.lines[next..]);
    lines.join("\n") + "\n"
}

/// These lines of a block, moved from one indent to another.
pub fn moved(lines: &[&str], from: &str, to: &str) -> Vec<String> {
    let move_line = |line: &&str| match line.strip_prefix(from) {
        Some(rest) if !rest.is_empty() => format!("{to}{rest}"),
        _ => (*line).to_owned(),
    };
    lines.iter().map(move_line).collect()
}
