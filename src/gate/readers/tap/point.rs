//! The results in a stream of TAP, which calls them points.

use crate::gate::readers::js;
use crate::gate::readers::pattern::Pattern;

static POINT: Pattern = Pattern::new(r"^ *(not )?ok(?: \d+)?(?: -)?(?: (\S.*)?)?$");

/// Any other `#` is part of the title, which not every producer escapes.
static DIRECTIVE: Pattern = Pattern::new(r"(?:^| )# (?:((?i-u:skip|todo))\S*|time=\S*) ?(.*)");

/// One `ok` or `not ok`.
pub struct Point<'a> {
    pub indent: usize,
    pub is_ok: bool,
    pub title: String,
    /// Why it is skipped or still to do, if it is. That may be empty.
    pub excuse: Option<&'a str>,
    /// The `tap` package times each subtest, which shows it to be one even if it is empty.
    pub is_timed: bool,
    /// Its line, and the YAML or the comments that explain it.
    pub text: &'a str,
}

/// A point comes after those of its subtests, wherever it was printed.
pub fn all(stream: &str) -> Vec<Point<'_>> {
    let mut points = Vec::new();
    // Older versions of `tap` print a point first, and its subtests after it in braces.
    let mut braced: Vec<Point> = Vec::new();
    let mut explained_to = 0;
    for (start, line) in js::lines(stream) {
        let is_here = |point: &mut Point| point.indent == js::indent(line);
        if start < explained_to {
            continue;
        } else if line.trim() == "{" {
            braced.extend(points.pop_if(is_here));
        } else if line.trim() == "}" {
            points.extend(braced.pop_if(is_here));
        } else if let Some(point) = Point::parse(line, &stream[start..]) {
            explained_to = start + point.text.len();
            if point.is_timed && line.ends_with(" {") {
                braced.push(point);
            } else {
                points.push(point);
            }
        }
    }
    points.extend(braced.into_iter().rev());
    points
}

impl<'a> Point<'a> {
    /// `rest` is the stream from the start of `line`.
    fn parse(line: &'a str, rest: &'a str) -> Option<Self> {
        let found = POINT.matches(line).next()?;
        let is_ok = found.get(1).is_none();
        let mut title = found.get(2).map_or("", |title| title.as_str());
        let mut excuse = None;
        if let Some(directive) = DIRECTIVE.matches(title).next() {
            if directive.get(1).is_some() {
                excuse = Some(directive.get(2)?.as_str());
            }
            title = &title[..directive.get(0)?.start()];
        }
        Some(Self {
            indent: js::indent(line),
            is_ok,
            title: title.replace(r"\#", "#").replace(r"\\", r"\"),
            excuse,
            is_timed: line.contains("# time="),
            text: with_explanation(line, rest, is_ok),
        })
    }

    pub fn has_failed(&self) -> bool {
        !self.is_ok && self.excuse.is_none()
    }

    /// The text of a value in the point's YAML, without its quotes.
    pub fn field(&self, key: &str) -> Option<&'a str> {
        let value = self.field_as_written(key)?;
        let unquoted = value
            .strip_prefix('\'')
            .and_then(|it| it.strip_suffix('\''));
        Some(unquoted.unwrap_or(value))
    }

    /// Much of this YAML is too loose for a real parser.
    fn field_as_written(&self, key: &str) -> Option<&'a str> {
        let mut lines = js::lines(self.text).skip(2).peekable();
        let key_indent = js::indent(lines.peek()?.1);
        let (start, _) = lines.find(|(_, line)| {
            let after_key = line.trim_start().strip_prefix(key);
            js::indent(line) == key_indent && after_key.is_some_and(|it| it.starts_with(':'))
        })?;
        let (_key, value) = js::block(&self.text[start..], key_indent + 1).split_once(':')?;
        let value = value.trim();
        if let Some(("|" | "|-" | ">" | ">-", lines)) = value.split_once('\n') {
            return Some(lines);
        }
        Some(value)
    }

    /// What the point says went wrong, with its values, on one line for each thing that it says.
    pub fn error(&self) -> String {
        let mut said = Vec::new();
        for key in ["message", "details", "diff"] {
            said.extend(self.field(key).map(String::from));
        }
        for key in ["expected", "actual", "wanted", "found"] {
            // The quotes may be all the difference.
            if let Some(value) = self.field_as_written(key) {
                let words: Vec<_> = value.split_whitespace().collect();
                said.push(format!("{key}: {}", words.join(" ")));
            }
        }
        for line in self.text.lines().skip(1) {
            let Some(comment) = line.trim_start().strip_prefix('#') else {
                break;
            };
            said.push(comment.to_owned());
        }
        said.join("\n")
    }
}

fn with_explanation<'a>(line: &'a str, rest: &'a str, is_ok: bool) -> &'a str {
    let indent = js::indent(line);
    let mut following = js::lines(rest).skip(1).peekable();
    let mut end = line.len();
    let opens_yaml = |(_, next): &(usize, &str)| next.trim() == "---" && js::indent(next) > indent;
    if let Some((_, opening)) = following.next_if(opens_yaml) {
        for (start, next) in following {
            // Output can be cut off, and then the YAML is never closed.
            if !next.trim().is_empty() && js::indent(next) <= indent {
                break;
            }
            end = start + next.len();
            if next.trim() == "..." && js::indent(next) == js::indent(opening) {
                break;
            }
        }
    } else if !is_ok {
        for (start, next) in following {
            if !next.trim_start().starts_with('#') || next.contains("# Subtest") {
                break;
            }
            end = start + next.len();
        }
    }
    &rest[..end]
}
