//! Turns patches into the rows of a diff, each line with its number.
//!
//! A row points into its patch, which never changes, and never at another row. Rows can
//! therefore be dropped or laid out again without leaving anything that dangles.

use std::collections::VecDeque;
use std::ops::Range;

use crate::domain::{Change, text, units};

/// The list of files names only this many, so that the first patch is never far away.
const MAX_LISTED_FILES: usize = 8;

/// A line that is no part of a hunk, such as the mark where a huge patch was cut, is this short.
const MAX_REMARK_CHARS: usize = 100;

/// `file` is the position of a change among those that are shown.
#[derive(Debug, PartialEq)]
pub enum DiffRow {
    /// A file in the list that comes before the patches.
    Listed {
        file: usize,
    },
    /// A file above its patch.
    Heading {
        file: usize,
    },
    Remark(String),
    Code(CodeRow),
}

#[derive(Debug, PartialEq)]
pub struct CodeRow {
    pub file: usize,
    pub sign: Sign,
    /// In the old file for a removed line, and otherwise in the new one.
    pub line_number: usize,
    /// Where the line lies in the patch, without its sign and its end.
    pub bytes: Range<usize>,
    /// Where the line lies that this one replaces, or is replaced by.
    pub counterpart: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Added,
    Removed,
    Unchanged,
}

impl DiffRow {
    pub fn is_changed_line(&self) -> bool {
        matches!(self, Self::Code(code) if code.sign != Sign::Unchanged)
    }
}

/// The rows for some changes. Once there are `max_rows`, only the headings of files are added.
pub fn lay_out<'a>(
    changes: impl ExactSizeIterator<Item = &'a Change>,
    max_rows: usize,
) -> Vec<DiffRow> {
    let has_list = changes.len() > 1;
    let mut rows = Vec::new();
    if has_list {
        list_files(changes.len(), &mut rows);
    }
    for (file, change) in changes.enumerate() {
        if has_list {
            rows.push(DiffRow::Remark(String::new()));
        }
        rows.push(DiffRow::Heading { file });
        let max_lines = max_rows.saturating_sub(rows.len());
        PatchReader::new(file, &mut rows).read(&change.patch, max_lines);
    }
    rows
}

fn list_files(count: usize, rows: &mut Vec<DiffRow>) {
    for file in 0..count.min(MAX_LISTED_FILES) {
        rows.push(DiffRow::Listed { file });
    }
    if count > MAX_LISTED_FILES {
        let rest = units::plural(count - MAX_LISTED_FILES, "more file");
        rows.push(DiffRow::Remark(format!("and {rest}")));
    }
}

/// Adds the rows of one patch. The patch may come from another tool's trace, so any text will do.
struct PatchReader<'a> {
    file: usize,
    rows: &'a mut Vec<DiffRow>,
    old_line_number: usize,
    new_line_number: usize,
    /// The rows of the latest block of removed lines that no added line has replaced yet.
    unreplaced: VecDeque<usize>,
}

impl<'a> PatchReader<'a> {
    fn new(file: usize, rows: &'a mut Vec<DiffRow>) -> Self {
        Self {
            file,
            rows,
            old_line_number: 1,
            new_line_number: 1,
            unreplaced: VecDeque::new(),
        }
    }

    fn read(mut self, patch: &str, max_lines: usize) {
        let mut start = 0;
        for line in patch.split_inclusive('\n').take(max_lines) {
            let code = start + 1..start + line.trim_end_matches(['\n', '\r']).len();
            match line.chars().next() {
                Some('@') if start == 0 => self.start_hunk(line),
                Some('@') => {
                    self.rows.push(DiffRow::Remark("   ···".into()));
                    self.start_hunk(line);
                }
                Some('-') => self.add_removed(code),
                Some('+') => self.add_added(code),
                Some(' ') => self.add_unchanged(code),
                _ => self.add_remark(line),
            }
            start += line.len();
        }
    }

    fn start_hunk(&mut self, header: &str) {
        self.old_line_number = first_line_number(header, '-');
        self.new_line_number = first_line_number(header, '+');
        self.unreplaced.clear();
    }

    fn add_removed(&mut self, bytes: Range<usize>) {
        let continues_block = matches!(
            self.rows.last(),
            Some(DiffRow::Code(code)) if code.sign == Sign::Removed
        );
        if !continues_block {
            self.unreplaced.clear();
        }
        self.unreplaced.push_back(self.rows.len());
        self.push(Sign::Removed, self.old_line_number, bytes, None);
        self.old_line_number += 1;
    }

    /// The first added line is taken to replace the first removed one, and so on.
    fn add_added(&mut self, bytes: Range<usize>) {
        let mut counterpart = None;
        if let Some(index) = self.unreplaced.pop_front()
            && let Some(DiffRow::Code(removed)) = self.rows.get_mut(index)
        {
            removed.counterpart = Some(bytes.clone());
            counterpart = Some(removed.bytes.clone());
        }
        self.push(Sign::Added, self.new_line_number, bytes, counterpart);
        self.new_line_number += 1;
    }

    fn add_unchanged(&mut self, bytes: Range<usize>) {
        self.unreplaced.clear();
        self.push(Sign::Unchanged, self.new_line_number, bytes, None);
        self.old_line_number += 1;
        self.new_line_number += 1;
    }

    /// Such as `\ No newline at end of file`.
    fn add_remark(&mut self, line: &str) {
        let words = text::headline(line.trim_start_matches('\\'), MAX_REMARK_CHARS);
        self.rows.push(DiffRow::Remark(words));
    }

    fn push(
        &mut self,
        sign: Sign,
        line_number: usize,
        bytes: Range<usize>,
        counterpart: Option<Range<usize>>,
    ) {
        self.rows.push(DiffRow::Code(CodeRow {
            file: self.file,
            sign,
            line_number,
            bytes,
            counterpart,
        }));
    }
}

/// The number after `sign` in a header such as `@@ -3,7 +3,8 @@`. Some tools write none.
fn first_line_number(header: &str, sign: char) -> usize {
    for word in header.split(' ') {
        let Some(range) = word.strip_prefix(sign) else {
            continue;
        };
        let first = range.split(',').next().unwrap_or(range);
        // A number that fits 32 bits cannot overflow while lines are counted on from it.
        if let Ok(number) = first.parse::<u32>() {
            return number as usize;
        }
    }
    1
}
