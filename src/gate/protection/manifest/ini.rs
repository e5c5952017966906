//! Reads Python's kind of INI file, and puts keys back in it without touching the other lines.

use std::ops::Range;

use ini::{Ini, ParseOption};
use serde_json::{Map, Value};

use super::Key;

/// A table of sections, each a table of strings.
pub fn parse(text: &str) -> Option<Value> {
    // For Python a comment may stand within a value, and a backslash does not join two lines.
    let mut plain = String::new();
    for line in text.lines().filter(|line| !is_blank_or_comment(line)) {
        plain += line;
        plain += if line.ends_with('\\') { " \n" } else { "\n" };
    }
    let options = ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        enabled_indented_mutiline_value: true,
        ..ParseOption::default()
    };
    let mut sections = Map::new();
    for (section, settings) in &Ini::load_from_str_opt(&plain, options).ok()? {
        let section = sections
            .entry(section.unwrap_or_default())
            .or_insert(Value::Object(Map::new()));
        for (name, value) in settings {
            // The parser takes a line without a value, and all up to the next `=`, as one name.
            if name.contains('\n') {
                return None;
            }
            section[name] = value.trim().into();
        }
    }
    sections.remove("");
    Some(Value::Object(sections))
}

/// `current`, with each key as it is in `original`.
pub fn restore(keys: &[Key], original: &str, current: &str) -> String {
    let original: Vec<&str> = original.lines().collect();
    let mut lines: Vec<&str> = current.lines().collect();
    for key in keys {
        let Some((section, name)) = key.split_first() else {
            continue;
        };
        let before = section_in(&original, section);
        if let Some(before) = &before
            && section_in(&lines, section).is_none()
        {
            lines.extend(["", original[before.start]]);
        }
        if let Some(name) = name.first()
            && let Some(now) = section_in(&lines, section)
        {
            let setting = before
                .clone()
                .and_then(|it| setting_in(&original, it, name));
            let restored = setting.map_or(&[][..], |setting| &original[setting]);
            let place = setting_in(&lines, now.clone(), name).unwrap_or(now.end..now.end);
            lines.splice(place, restored.iter().copied());
        }
        // A section that was made for an added key goes with it.
        if before.is_none()
            && let Some(now) = section_in(&lines, section)
            && now.len() == 1
        {
            lines.drain(now);
        }
    }
    lines.join("\n") + "\n"
}

/// The lines from a section's header to its last setting.
fn section_in(lines: &[&str], name: &str) -> Option<Range<usize>> {
    let header = format!("[{name}]");
    let start = lines.iter().position(|line| line.trim() == header)?;
    Some(block_at(lines, start, |line| line.starts_with('[')))
}

/// A setting's first line, and the indented ones that go on with its value.
fn setting_in(lines: &[&str], section: Range<usize>, name: &str) -> Option<Range<usize>> {
    let is_it = |line: &str| line.split(['=', ':']).next().map(str::trim_end) == Some(name);
    let start = section.into_iter().find(|index| is_it(lines[*index]))?;
    let begins_another = |line: &str| !line.starts_with([' ', '\t']);
    Some(block_at(lines, start, begins_another))
}

fn block_at(lines: &[&str], start: usize, begins_another: fn(&str) -> bool) -> Range<usize> {
    let mut end = start + 1;
    for (index, line) in lines.iter().enumerate().skip(end) {
        if is_blank_or_comment(line) {
            continue;
        }
        if begins_another(line) {
            break;
        }
        end = index + 1;
    }
    start..end
}

fn is_blank_or_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with(['#', ';'])
}
