//! What the readers of JavaScript's runners share: they all nest tests in titled groups, show
//! that by indenting, and print errors in much the same way.
//!
//! Every name is made by [`name`], so a test is spelt alike wherever its runner mentions it.

mod layout;
mod message;
#[cfg(test)]
pub mod samples;

pub use layout::{block, indent, lines, sections};
pub use message::failure;

use crate::domain::{Cutoff, Reading, Suite, SuiteStatus, text};

/// A group's title is repeated in the name of each of its tests, and can hold a whole document.
const MAX_NAME_BYTES: usize = 1000;

const SCRIPT_ENDINGS: [&str; 8] = [".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"];

/// `calc › division › divides`. Groups without a title are left out, as some reporters do.
pub fn name<'a>(titles: impl IntoIterator<Item = &'a str>) -> String {
    let mut name = String::new();
    for title in titles {
        let mut separator = if name.is_empty() { "" } else { " › " };
        for word in text::head(title, MAX_NAME_BYTES).split_whitespace() {
            name.push_str(separator);
            name.push_str(word);
            separator = " ";
        }
        if name.len() > MAX_NAME_BYTES {
            break;
        }
    }
    text::head(&name, MAX_NAME_BYTES).to_owned()
}

/// Where one result stands among the others.
pub struct Placed {
    pub name: String,
    /// The index of the group that it is directly in.
    pub group: Option<usize>,
    pub is_group: bool,
}

/// Places results, each an indent and a title, where a group's own comes after its members'.
pub fn place(results: &[(usize, &str)]) -> Vec<Placed> {
    let mut placed = Vec::new();
    // Going backwards, a group is met before its members: its indent, its index and its name.
    let mut open: Vec<(usize, usize, String)> = Vec::new();
    for (index, &(indent, title)) in results.iter().enumerate().rev() {
        while open.pop_if(|group| group.0 >= indent).is_some() {}
        let (group, place) = match open.last() {
            Some((_, group, place)) => (Some(*group), place.as_str()),
            None => (None, ""),
        };
        let name = name([place, title]);
        open.push((indent, index, name.clone()));
        placed.push(Placed {
            name,
            group,
            is_group: index > 0 && results[index - 1].0 > indent,
        });
    }
    placed.reverse();
    placed
}

/// A reading of no tests yet.
pub fn reading(runner: &str) -> Reading {
    Reading {
        runner: Some(runner.to_owned()),
        passed: Some(0),
        ..Reading::default()
    }
}

pub fn cut_short(runner: &str, cutoff: Cutoff) -> Reading {
    Reading {
        broken: cutoff == Cutoff::Collection,
        cutoff: Some(cutoff),
        ..reading(runner)
    }
}

/// A file that did not load is no failing test: its name will never be among those that pass.
pub fn add_suite(reading: &mut Reading, name: &str, status: SuiteStatus, passed: Option<u32>) {
    if status == SuiteStatus::Unloaded {
        reading.broken = true;
        reading.cutoff = Some(Cutoff::Collection);
    }
    reading.suites.push(Suite {
        name: name.to_owned(),
        status,
        passed,
    });
}

/// Drops each list of names that the runner's counts contradict, as when a test printed a tick.
pub fn checked(mut reading: Reading) -> Reading {
    if !reading.names_its_passes() {
        reading.passing.clear();
    }
    if reading.skipping.len() > reading.skipped as usize {
        reading.skipping.clear();
    }
    reading
}

/// A list with one passing suite is taken to be complete, so it has all of them or none.
pub fn check_passing_suites(reading: &mut Reading, stated: u32) {
    if reading.suites_that(SuiteStatus::Passed).count() != stated as usize {
        let suites = &mut reading.suites;
        suites.retain(|suite| suite.status != SuiteStatus::Passed);
    }
}

/// The number before these words, in a summary such as `2 failed, 3 passed`. It is 0 if left out.
pub fn count(summary: &str, words: &str) -> u32 {
    let mut parts = summary.split([',', '|', '(', '\n']);
    let digits = parts.find_map(|part| part.trim().strip_suffix(words)?.strip_suffix(' '));
    match digits {
        Some(digits) if is_number(digits) => super::counts::parse(digits),
        _ => 0,
    }
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_script(path: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_same_however_its_titles_are_spaced() {
        assert_eq!(name([" calc ", "", "adds  up"]), "calc › adds up");
    }

    #[test]
    fn a_huge_title_makes_a_name_of_bounded_size() {
        let title = "é".repeat(MAX_NAME_BYTES);

        assert_eq!(name([title.as_str(), "adds"]).len(), MAX_NAME_BYTES);
    }

    #[test]
    fn a_result_is_in_the_next_group_that_is_less_indented() {
        let placed = place(&[(4, "a"), (2, "inner"), (2, "b"), (0, "outer"), (0, "c")]);

        let names: Vec<_> = placed.iter().map(|it| it.name.as_str()).collect();
        let inner = "outer › inner";
        assert_eq!(
            names,
            ["outer › inner › a", inner, "outer › b", "outer", "c"]
        );
    }
}
