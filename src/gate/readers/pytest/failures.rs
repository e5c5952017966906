//! Joins what pytest says of each failure: its id from one place, and its traceback from another.

use std::collections::{HashMap, HashSet, VecDeque};

use super::node_id;
use super::session::Block;
use super::short_summary::{Report, Word};
use crate::domain::FailedTest;
use crate::gate::readers::outcomes::TestOutcome;
use crate::gate::readers::{failure, lines};

#[derive(Default)]
pub struct Failures {
    /// Each test once, and each file that did not load under its own name.
    pub failing: Vec<FailedTest>,
    pub unloaded: Vec<String>,
    pub collection_errors: u32,
    /// Failures that pytest counts, of a test or a file that it has already counted.
    pub repeats: u32,
    /// Tests that pytest counts as passed, though their teardown or a subtest failed.
    pub counted_as_passed: Vec<String>,
}

/// Where a failure happened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Collection,
    Setup,
    Call,
    Subtest,
    Teardown,
}

/// One of the failures that pytest counts.
struct Entry<'a> {
    name: String,
    phase: Phase,
    short_message: &'a str,
    block: Option<&'a Block<'a>>,
}

impl Failures {
    pub fn gather(blocks: &[Block], summary: &[Report], progress: &[Report]) -> Self {
        let mut entries = entries(blocks, summary, progress);
        // A test's own failure says more than that of its teardown.
        entries.sort_by_key(|entry| entry.phase == Phase::Teardown);
        let is_outright = |entry: &&Entry| !matches!(entry.phase, Phase::Subtest | Phase::Teardown);
        let outright = entries.iter().filter(is_outright);
        let failed_outright: HashSet<&str> = outright.map(|it| it.name.as_str()).collect();

        let mut failures = Self::default();
        let mut seen = HashSet::new();
        for entry in &entries {
            let is_collection = entry.phase == Phase::Collection;
            failures.collection_errors += u32::from(is_collection);
            if !seen.insert(&entry.name) {
                failures.repeats += 1;
                continue;
            }
            if is_collection {
                // No later run lists a folder or its settings, so it could never be seen to pass.
                if !is_file_of_tests(&entry.name) {
                    continue;
                }
                failures.unloaded.push(entry.name.clone());
            }
            if !failed_outright.contains(entry.name.as_str()) {
                failures.counted_as_passed.push(entry.name.clone());
            }
            failures.failing.push(entry.failed_test());
        }
        failures
    }
}

fn is_file_of_tests(path: &str) -> bool {
    let name = base_name(path);
    name.contains('.') && !matches!(name, "." | "conftest.py" | "__init__.py")
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn entries<'a>(
    blocks: &'a [Block],
    summary: &[Report<'a>],
    progress: &[Report<'a>],
) -> Vec<Entry<'a>> {
    let is_failure = |report: &&Report| report.word.outcome() == TestOutcome::Failed;
    // `-r` can leave failures, errors or both out of the short summary.
    let lists = |word| summary.iter().any(|report| report.word == word);
    let (lists_failures, lists_errors) = (lists(Word::Failed), lists(Word::Error));
    let is_unlisted = |report: &&Report| match report.word {
        Word::Error => !lists_errors,
        _ => !lists_failures,
    };
    let reports = summary.iter().chain(progress.iter().filter(is_unlisted));

    let mut unclaimed = Unclaimed::new(blocks);
    let mut entries: Vec<Entry> = Vec::new();
    for report in reports.filter(is_failure) {
        entries.push(unclaimed.entry_for(report));
    }
    // Without `-r`, there may be only the heading, whose file has to come from the traceback.
    let is_listed = |phase| match phase {
        Phase::Call | Phase::Subtest => lists_failures,
        _ => lists_errors,
    };
    let titles = entries
        .iter()
        .map(|it| (node_id::title(&it.name), it.name.clone()));
    let mut names: HashMap<String, String> = titles.collect();
    for block in unclaimed.rest() {
        let (phase, title) = phase_and_title(block.title);
        if is_listed(phase) {
            continue;
        }
        let name = match names.get(title) {
            _ if phase == Phase::Collection => title.to_owned(),
            Some(known) if phase != Phase::Call => known.clone(),
            _ => match first_file(block) {
                Some(file) => node_id::from_title(file, title),
                None => continue,
            },
        };
        names.insert(title.to_owned(), name.clone());
        entries.push(Entry {
            name,
            phase,
            short_message: "",
            block: Some(block),
        });
    }
    entries
}

/// The blocks that no report has been matched with yet. Tests in two files can have one title, and
/// then their blocks come in the order of their reports.
struct Unclaimed<'a> {
    blocks: Vec<Option<&'a Block<'a>>>,
    by_title: HashMap<(Phase, String), VecDeque<usize>>,
}

impl<'a> Unclaimed<'a> {
    fn new(blocks: &'a [Block]) -> Self {
        let mut by_title: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, block) in blocks.iter().enumerate() {
            let key = match phase_and_title(block.title) {
                // A heading's path is from the project's root, and a report's from the workdir.
                (Phase::Collection, path) => (Phase::Collection, base_name(path).to_owned()),
                (phase, title) => (phase, title.to_owned()),
            };
            by_title.entry(key).or_default().push_back(index);
        }
        Self {
            blocks: blocks.iter().map(Some).collect(),
            by_title,
        }
    }

    fn entry_for(&mut self, report: &Report<'a>) -> Entry<'a> {
        let phases: &[Phase] = match report.word {
            Word::Error if !report.is_of_a_test() => &[Phase::Collection],
            // The error in collecting a class is reported under the name of the class.
            Word::Error => &[Phase::Setup, Phase::Teardown, Phase::Collection],
            Word::SubtestFailed => &[Phase::Subtest],
            _ => &[Phase::Call],
        };
        let claimed = phases
            .iter()
            .find_map(|&phase| Some((phase, self.claim(phase, report.name)?)));
        let phase = claimed.map_or(phases[0], |(phase, _)| phase);
        let name = match phase {
            Phase::Collection => node_id::file(report.name),
            _ => report.name,
        };
        Entry {
            name: name.to_owned(),
            phase,
            short_message: report.message,
            block: claimed.map(|(_, block)| block),
        }
    }

    fn claim(&mut self, phase: Phase, id: &str) -> Option<&'a Block<'a>> {
        let title = match phase {
            Phase::Collection => base_name(node_id::file(id)).to_owned(),
            _ => node_id::title(id),
        };
        let index = self.by_title.get_mut(&(phase, title))?.pop_front()?;
        self.blocks[index].take()
    }

    /// Failures come before errors, since their tracebacks begin in the test's own file.
    fn rest(self) -> Vec<&'a Block<'a>> {
        let mut blocks: Vec<&Block> = self.blocks.into_iter().flatten().collect();
        blocks.sort_by_key(|block| block.title.starts_with("ERROR "));
        blocks
    }
}

fn phase_and_title(heading: &str) -> (Phase, &str) {
    let prefixes = [
        ("ERROR collecting ", Phase::Collection),
        ("ERROR at setup of ", Phase::Setup),
        ("ERROR at teardown of ", Phase::Teardown),
        ("[doctest] ", Phase::Call),
    ];
    for (prefix, phase) in prefixes {
        if let Some(title) = heading.strip_prefix(prefix) {
            return (phase, title);
        }
    }
    match node_id::split(heading, " ") {
        (title, subtest) if subtest.starts_with(['(', '[']) => (Phase::Subtest, title),
        _ => (Phase::Call, heading),
    }
}

/// The file in the first line like `tests/test_cart.py:21: AssertionError`.
fn first_file<'a>(block: &Block<'a>) -> Option<&'a str> {
    let mut places = block.lines.iter().filter_map(|it| it.text.split_once(':'));
    let (file, _) = places.find(|(file, _)| file.ends_with(".py") && !file.contains(' '))?;
    Some(file)
}

impl Entry<'_> {
    fn failed_test(&self) -> FailedTest {
        let Some(block) = self.block else {
            return failure::new(&self.name, self.short_message, "");
        };
        let mismatch = failure::doctest_mismatch(&block.lines);
        let error = error_in(block).or(mismatch.as_deref());
        let message = error.unwrap_or(self.short_message);
        failure::new(&self.name, message, lines::verbatim(&block.lines))
    }
}

/// The error in full. Of a chain of exceptions it is the last, as in the short summary.
fn error_in<'a>(block: &Block<'a>) -> Option<&'a str> {
    let is_captured = |text: &str| text.starts_with('-') && text.contains("- Captured ");
    let end = block.lines.iter().position(|line| is_captured(line.text));
    let traceback = &block.lines[..end.unwrap_or(block.lines.len())];

    let is_marked = |text: &str| text == "E" || text.starts_with("E  ");
    let groups = traceback.chunk_by(|one, next| is_marked(one.text) && is_marked(next.text));
    let Some(marked) = groups.rev().find(|group| is_marked(group[0].text)) else {
        return failure::python_exception(traceback);
    };
    let mut texts = marked.iter().map(|line| line.text[1..].trim_start());
    let first = texts.next()?;
    // A syntax error quotes its place first.
    if first.starts_with("File \"") {
        return texts.next_back();
    }
    Some(first)
}
