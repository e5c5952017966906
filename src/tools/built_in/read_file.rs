//! `read_file`: a text file, in parts when it is long.
//!
//! A part ends on a whole line and says how to get the next, so the engine never has to cut it.

use std::sync::Arc;

use async_trait::async_trait;

use super::{BuiltIn, OTHER_NAMES_OF_PATH};
use crate::domain::{Result, Type, Verdict, text};
use crate::tools::arguments::Arguments;
use crate::tools::paths::{resolve, unreadable};
use crate::tools::tool::{Behaviour, Callable, Observation, ToolContext};
use crate::workspace::Confined;

pub const READ_FILE: &str = "read_file";

/// The name under which the output of the gate's latest run is read. It is in no folder.
pub const GATE_LOG: &str = "@gate.log";

/// Bytes kept free for the remarks before and after a part.
const ROOM_FOR_REMARKS: usize = 120;

/// Bytes kept free for the remark in the middle of a line that is too long by itself.
const ROOM_FOR_GAP: usize = 40;

pub fn tool() -> BuiltIn {
    let description =
        "Read a text file. offset is the first line, from 1; limit is a number of lines.";
    let behaviour = Behaviour::Reads(Arc::new(ReadFile));
    BuiltIn::new(READ_FILE, description, behaviour)
        .known_elsewhere_as(&["read", "view", "view_file", "open_file", "cat"])
        .required("path", Type::String)
        .or_given_as(OTHER_NAMES_OF_PATH)
        .optional("offset", Type::Int)
        .or_given_as(&["start_line", "line_start", "from_line", "start"])
        .optional("limit", Type::Int)
        .or_given_as(&["num_lines", "max_lines", "line_count"])
}

struct ReadFile;

/// Which lines of a file to show.
struct LineRange {
    /// Counted from 1.
    first: usize,
    max_lines: usize,
    max_bytes: usize,
}

#[async_trait]
impl Callable for ReadFile {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        // Models give 0 for "from the start", and for "no limit".
        let range = LineRange {
            first: arguments.count("offset").unwrap_or(1).max(1),
            max_lines: match arguments.count("limit") {
                None | Some(0) => usize::MAX,
                Some(limit) => limit,
            },
            max_bytes: context.max_bytes,
        };
        let path = arguments.text("path");
        if path == GATE_LOG
            && let Some(stage) = context.verdict.and_then(Verdict::blocker)
        {
            return Ok(part_of(
                &text::plain_keeping_tabs(stage.output_for_the_model()),
                &range,
            ));
        }
        Ok(read(context.files, &path, &range))
    }

    fn file_shown(&self, arguments: &Arguments) -> Option<String> {
        Some(arguments.text("path"))
    }
}

fn read(files: &Confined, path: &str, range: &LineRange) -> Observation {
    let bytes = files
        .read(&resolve(files, path)?)
        .map_err(|cause| unreadable(files, path, &cause))?;
    if let Ok(text) = text::decode(&bytes) {
        return part_of(&text, range);
    }
    if bytes.contains(&0) {
        return Err(format!("{path} is a binary file of {} bytes", bytes.len()));
    }
    let part = part_of(&String::from_utf8_lossy(&bytes), range)?;
    Ok(format!(
        "[{path} is not UTF-8, so it cannot be edited]\n{part}"
    ))
}

fn part_of(text: &str, range: &LineRange) -> Observation {
    let first = range.first;
    let total = text.lines().count();
    // An empty file can still be read from its start.
    if first > total.max(1) {
        return Err(format!(
            "offset {first} is past the end; the file has {total} lines"
        ));
    }

    let room = range.max_bytes.saturating_sub(ROOM_FOR_REMARKS);
    let wanted = text.split_inclusive('\n').skip(first - 1);
    let mut part = String::new();
    let mut next = first;
    for line in wanted.take(range.max_lines) {
        // The first line is shown whatever its length, or the model could never get past it.
        if !part.is_empty() && part.len() + line.len() > room {
            break;
        }
        part += &text::clip(line, room.saturating_sub(ROOM_FOR_GAP));
        next += 1;
    }
    if next <= total {
        part += &format!("[more follows; go on with offset {next} of {total}]");
    }
    Ok(part)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_line(first: usize) -> LineRange {
        LineRange {
            first,
            max_lines: usize::MAX,
            max_bytes: usize::MAX,
        }
    }

    #[test]
    fn a_part_says_where_the_next_begins() {
        let second_line = LineRange {
            max_lines: 1,
            ..from_line(2)
        };

        let part = part_of("a\nb\nc\n", &second_line).unwrap();

        assert_eq!(part, "b\n[more follows; go on with offset 3 of 3]");
    }

    #[test]
    fn a_long_file_is_cut_to_fit() {
        let range = LineRange {
            max_bytes: 1000,
            ..from_line(1)
        };

        let part = part_of(&"line\n".repeat(1000), &range).unwrap();

        assert!(part.len() <= 1000);
    }

    #[test]
    fn an_offset_past_the_end_is_an_error_and_an_empty_file_is_not() {
        assert!(part_of("a\n", &from_line(2)).is_err());
        assert_eq!(part_of("", &from_line(1)), Ok(String::new()));
    }
}
