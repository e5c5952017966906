//! Finds pytest's sessions in an output, and sorts their lines by the part that they belong to.
//!
//! What a test prints appears among the progress with `-s`, and otherwise below a `Captured`
//! heading. Only there can a summary be a test's, so only there is it in doubt: it then holds
//! unless the same session has a later one.

use std::ops::Range;

use super::progress;
use crate::gate::readers::counts;
use crate::gate::readers::lines::Line;
use crate::gate::readers::pattern::{Pattern, group};

/// `=== 2 failed, 2 passed in 0.03s ===`, where `-q` leaves the rules out. Plugins add words.
static SUMMARY: Pattern = Pattern::new(concat!(
    r"^(?:=+ )?(",
    r"\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|subtests \w+)",
    r"(?:, \d+ [a-z ]+)*",
    r"|no tests ran",
    r"|(?:no|\d+(?:/\d+)?) tests? collected.*",
    r") in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$",
));

/// pytest's rules fill the width of the terminal, which it takes to be at least this.
const MIN_RULE_WIDTH: usize = 40;

#[derive(Default)]
pub struct Session<'a> {
    /// Which lines of the output it takes up.
    pub lines: Range<usize>,
    /// All that precedes the first section.
    pub progress: Vec<&'a str>,
    /// One for each heading in the sections of errors and failures.
    pub blocks: Vec<Block<'a>>,
    pub short_summary: Vec<&'a str>,
    /// Why it stopped early, as in `!!! stopping after 1 failures !!!`.
    pub banners: Vec<&'a str>,
    /// The counts, which `-qq` leaves out.
    pub summary: Option<&'a str>,
    /// It never started, because a `conftest.py` could not be imported.
    pub lacks_conftest: bool,
    /// There is nothing but the summary.
    pub is_bare: bool,

    section: Section,
    reached_last_test: bool,
    is_in_captured: bool,
    /// A test is running pytest itself.
    is_in_nested_session: bool,
    is_closed: bool,
}

pub struct Block<'a> {
    pub title: &'a str,
    pub lines: Vec<Line<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Progress,
    Failures,
    ShortSummary,
    Other,
}

pub fn find_all<'a>(lines: &[Line<'a>]) -> Vec<Session<'a>> {
    let last_with_words = lines.iter().rposition(|line| !line.text.is_empty());
    let mut sessions: Vec<Session> = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        if let Some(session) = sessions.last_mut()
            && session.goes_on_with(line.text, index)
        {
            session.take(line, index);
        } else if let Some(session) = begin(lines, index, Some(index) == last_with_words) {
            sessions.push(session);
        }
    }
    // Other programs have sections of errors too.
    sessions.retain(|session| {
        session.summary.is_some() || session.lacks_conftest || !session.progress.is_empty()
    });
    sessions
}

/// The session that shows itself at this line, if one does.
fn begin<'a>(lines: &[Line<'a>], index: usize, is_last: bool) -> Option<Session<'a>> {
    let text = lines[index].text;
    // With `-q` there is no header, and a run that stops early shows no percentage.
    let follows_marks = index > 0 && progress::are_marks(lines[index - 1].text);
    let lacks_conftest = text.starts_with("ImportError while loading conftest '");
    let summary = summary(text);
    let ran_nothing = |summary: &str| counts::of_summary(summary).ran() == Some(0);
    let is_believable = |summary| follows_marks || is_last || ran_nothing(summary);
    let is_section = matches!(
        section(text),
        Some(Section::Failures | Section::ShortSummary)
    );
    if !is_start(text) && !is_section && !lacks_conftest && !summary.is_some_and(is_believable) {
        return None;
    }
    let mut session = Session {
        lines: index..index + 1,
        lacks_conftest,
        is_bare: lacks_conftest || (summary.is_some() && !follows_marks),
        is_closed: lacks_conftest,
        ..Session::default()
    };
    if follows_marks && !is_start(text) {
        session.progress.push(lines[index - 1].text);
    }
    session.take(lines[index], index);
    session.is_closed |= session.is_bare;
    Some(session)
}

impl<'a> Session<'a> {
    pub fn is_finished(&self) -> bool {
        self.summary.is_some() || self.reached_last_test || self.section != Section::Progress
    }

    fn goes_on_with(&self, text: &str, index: usize) -> bool {
        if self.is_closed {
            // `pytest.exit` has its say after the summary.
            return index == self.lines.end && titled(text, '!').is_some();
        }
        let may_be_over = self.is_finished() && !self.is_in_captured;
        !(may_be_over && is_start(text))
    }

    fn take(&mut self, line: Line<'a>, index: usize) {
        let text = line.text;
        if self.is_in_nested_session {
            self.is_in_nested_session = summary(text).is_none();
        } else if self.begins_nested_session(text) {
            self.is_in_nested_session = true;
        } else if self.take_structure(text) {
            self.lines.end = index + 1;
        }
        match self.section {
            Section::Progress if !self.is_in_nested_session && !self.reached_last_test => {
                self.progress.push(text);
                self.reached_last_test = progress::is_complete(text);
                if self.reached_last_test || self.summary.is_none() {
                    self.lines.end = index + 1;
                }
            }
            // The last test may yet fail in its teardown.
            Section::Progress if progress::is_complete(text) => self.progress.push(text),
            Section::Failures if !self.is_closed => {
                if let Some(block) = self.blocks.last_mut() {
                    block.lines.push(line);
                }
            }
            Section::ShortSummary => self.short_summary.push(text),
            _ => {}
        }
    }

    fn begins_nested_session(&self, text: &str) -> bool {
        if self.is_in_captured {
            return is_start(text);
        }
        is_header(text) && !self.progress.is_empty()
    }

    /// Follows the session's own rules and headings, and says whether the line is one.
    fn take_structure(&mut self, text: &'a str) -> bool {
        if let Some(summary) = summary(text) {
            self.is_closed = self.is_surely_its_own(summary);
            self.summary = Some(summary);
            self.is_in_captured = false;
            return true;
        }
        if let Some(banner) = titled(text, '!').filter(|it| self.is_banner(it)) {
            self.banners.push(banner);
        } else if let Some(section) = section(text).filter(|&it| self.can_enter(it)) {
            self.section = section;
            self.is_in_captured = false;
        } else if self.section == Section::Progress {
            return false;
        } else if let Some(title) = heading(text) {
            self.is_in_captured = false;
            if self.section == Section::Failures {
                let lines = Vec::new();
                self.blocks.push(Block { title, lines });
            }
        } else if titled(text, '-').is_some_and(|title| title.starts_with("Captured ")) {
            self.is_in_captured = true;
        } else {
            return false;
        }
        // The session goes on, so an earlier summary was not its own.
        if !self.is_closed {
            self.summary = None;
        }
        true
    }

    fn is_surely_its_own(&self, summary: &str) -> bool {
        match self.section {
            Section::Progress => self.reached_last_test || self.has_a_mark_for_each(summary),
            Section::ShortSummary => true,
            Section::Failures | Section::Other => !self.is_in_captured && self.summary.is_none(),
        }
    }

    fn has_a_mark_for_each(&self, summary: &str) -> bool {
        let stated = counts::of_summary(summary);
        let tests = stated.ran().unwrap_or(0).saturating_add(stated.skipped);
        let last = self.progress.last().copied().unwrap_or_default();
        progress::are_marks(last) && last.len() == tests as usize
    }

    fn is_banner(&self, title: &str) -> bool {
        let reasons = ["stopping after", "Interrupt", "Exit: "];
        self.section == Section::ShortSummary || reasons.iter().any(|it| title.contains(it))
    }

    /// With `-s`, a rule among the progress may be a test's.
    fn can_enter(&self, section: Section) -> bool {
        let is_running = self.section == Section::Progress && !self.reached_last_test;
        section != Section::Other || !is_running
    }
}

fn is_start(text: &str) -> bool {
    is_header(text) || progress::is_quiet_line(text)
}

fn is_header(text: &str) -> bool {
    text.ends_with('=') && text.contains("= test session starts =")
}

fn summary(text: &str) -> Option<&str> {
    if !text.ends_with(['s', '=', ')']) || !text.contains(" in ") {
        return None;
    }
    SUMMARY.first_match(text).map(|found| group(&found, 1))
}

fn section(text: &str) -> Option<Section> {
    match titled(text, '=')? {
        "ERRORS" | "FAILURES" => Some(Section::Failures),
        "short test summary info" => Some(Section::ShortSummary),
        "test session starts" => None,
        _ => Some(Section::Other),
    }
}

fn heading(text: &str) -> Option<&str> {
    // A row of `_ _ _` parts the frames of a traceback.
    titled(text, '_').filter(|title| !title.starts_with("_ "))
}

/// The title within a rule such as `=== FAILURES ===`.
fn titled(text: &str, rule: char) -> Option<&str> {
    if text.len() < MIN_RULE_WIDTH || !text.starts_with(rule) || !text.ends_with(rule) {
        return None;
    }
    text.trim_matches(rule).strip_prefix(' ')?.strip_suffix(' ')
}
