//! The outline that Mocha's `spec` reporter prints as the tests run.
//!
//! A group's title has no mark, so it has to be told from an indented line that a test logged.
//! Where the outline does not add up, no test is named from it.

use crate::domain::Reading;
use crate::gate::readers::js;
use crate::gate::readers::pattern::Pattern;

/// Only a slow test has a time. Node's own runner has the same tick, but times with fractions.
static PASS: Pattern = Pattern::new(r"^ +[✔✓] ?(.*?)(?: \(\d+ms\))?$");
static PASS_OF_NODE: Pattern = Pattern::new(r"\(\d+\.\d+ms\)$");

/// The `list` reporter joins titles with spaces, so its names are not those of the failures.
static PASS_IN_LIST: Pattern = Pattern::new(r"^  [✔✓] .*: \d+ms$");

/// What the `dot` reporter prints for a pass, a skip and a failure.
const DOTS: [char; 4] = ['.', '․', ',', '!'];

const INDENT_PER_LEVEL: usize = 2;

pub fn read(run: &mut Reading, text: &str) {
    let mut outline = Outline::default();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let next_indent = lines.peek().map_or(0, |next| js::indent(next));
        outline.add(line, next_indent == js::indent(line) + INDENT_PER_LEVEL);
    }
    if !outline.is_inconsistent {
        run.passing = outline.passing;
        run.skipping = outline.skipping;
    }
}

/// How many ticks and dots there are.
pub fn count_marks(text: &str) -> usize {
    let mut marks = 0;
    for line in text.lines() {
        // A test may have left its last line unfinished.
        if (line.contains("  ✔ ") || line.contains("  ✓ ")) && !PASS_OF_NODE.is_in(line) {
            marks += 1;
        } else {
            let dots = line.trim_start().chars().take_while(|it| DOTS.contains(it));
            marks += dots.count();
        }
    }
    marks
}

/// Whether the output ends within a group, some of whose tests have passed.
pub fn breaks_off(output: &str) -> bool {
    let Some((_, last_paragraph)) = output.rsplit_once("\n\n") else {
        return false;
    };
    let mut lines = last_paragraph.lines();
    lines.clone().all(|line| line.starts_with("  "))
        && lines.any(|line| line.starts_with("    ✔ ") && !PASS_OF_NODE.is_in(line))
}

#[derive(Default)]
struct Outline {
    /// The full name of each open group, from the outermost.
    groups: Vec<String>,
    /// How many of those have a result. Mocha prints no empty group, so the rest are not over.
    filled: usize,
    /// Mocha leaves a blank line after each outermost group.
    is_after_blank: bool,
    /// The very last line was blank.
    was_blank: bool,
    /// The lines are those of an object or an array that a test logs.
    is_in_value: bool,
    is_inconsistent: bool,
    passing: Vec<String>,
    skipping: Vec<String>,
}

impl Outline {
    fn add(&mut self, line: &str, next_is_deeper: bool) {
        let title = line.trim();
        if line.is_empty() {
            // Mocha begins with two blank lines, and a linter may have spoken before them.
            if self.was_blank && self.filled == 0 {
                self.groups.clear();
            }
            self.is_after_blank = true;
            self.was_blank = true;
            return;
        }
        self.was_blank = false;
        let Some(depth) = (js::indent(line) / INDENT_PER_LEVEL).checked_sub(1) else {
            self.is_in_value = title.ends_with(['{', '[']);
            return;
        };
        if let Some(pass) = PASS.matches(line).next() {
            self.is_inconsistent |= depth > self.groups.len() || PASS_IN_LIST.is_in(line);
            let name = self.close_with(depth, &pass[1]);
            self.passing.push(name);
        } else if self.is_in_value || depth > self.groups.len() || is_frame(title) {
            // A test logged it.
        } else if let Some(title) = title.strip_prefix("- ")
            && !next_is_deeper
        {
            let name = self.close_with(depth, title);
            self.skipping.push(name);
        } else if is_failure(title) && !next_is_deeper {
            self.close_with(depth, title);
        } else if self.may_open_group(depth) {
            self.groups.truncate(depth);
            self.groups.push(self.name(title));
            self.filled = self.filled.min(depth);
            self.is_after_blank = false;
        }
    }

    fn may_open_group(&self, depth: usize) -> bool {
        let may_end_one = depth < self.filled && (depth > 0 || self.is_after_blank);
        depth == self.groups.len() || may_end_one
    }

    /// Closes the groups that a result is not in, and gives its name.
    fn close_with(&mut self, depth: usize, title: &str) -> String {
        self.groups.truncate(depth);
        self.filled = self.groups.len();
        self.is_after_blank = false;
        self.is_in_value = false;
        self.name(title)
    }

    fn name(&self, title: &str) -> String {
        js::name([self.groups.last().map_or("", String::as_str), title])
    }
}

/// `2) divides`
fn is_failure(line: &str) -> bool {
    line.split_once(") ")
        .is_some_and(|(number, _)| js::is_number(number))
}

/// `at divide (calc.js:3:36)`
fn is_frame(line: &str) -> bool {
    let column = line.trim_end_matches([')', ' ', '{']).rsplit(':').next();
    line.starts_with("at ") && (column.is_some_and(js::is_number) || line.ends_with("mous>)"))
}
