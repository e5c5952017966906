//! Finds the places that a goal and the first failures point to, the likeliest first.
//!
//! A failed assertion names only its test, so the functions that it calls are looked up too.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::imported::imported_by;
use crate::gate::is_a_test;
use crate::tools::{Outline, Syntax};

/// Looking for definitions reads files, and the model is waiting.
const MAX_BYTES_SEARCHED: usize = 8 << 20;
const MAX_FILES_SEARCHED: usize = 2000;

/// A word that may be a path, and its line as in `calc.py:12` and `"calc.py", line 12`.
static PATH: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"([\w./@-]*\w)(?:(?::|", line )([0-9]+))?"#));
/// A name, perhaps with its class as in `Stack.pop`.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"[A-Za-z_][A-Za-z0-9_]*(?:(?:\.|::)[A-Za-z_][A-Za-z0-9_]*)?"));
/// A name that is called, or that an error puts in quotes.
static USED_NAME: LazyLock<Regex> = LazyLock::new(|| compiled(r"([A-Za-z_][A-Za-z0-9_]*)[(`']"));

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant, and tested")
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub path: String,
    /// The likeliest first.
    pub foci: Vec<Focus>,
}

/// The line that matters in a file, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    /// What follows it matters.
    Definition(usize),
    /// What leads up to it matters.
    Failure(usize),
}

impl Place {
    fn new(path: &str, focus: Option<Focus>) -> Self {
        Self {
            path: path.to_owned(),
            foci: focus.into_iter().collect(),
        }
    }

    /// The line at which a test has failed.
    pub fn failed_line<'text>(&self, text: &'text str) -> Option<&'text str> {
        let &Focus::Failure(index) = self.foci.first()? else {
            return None;
        };
        text.lines().nth(index).map(str::trim)
    }
}

#[derive(Default)]
pub struct Clues<'a> {
    pub goal: &'a str,
    pub failures: &'a str,
    /// What the model asked to see before it started afresh: a path, and perhaps a line from 1.
    pub read_before: &'a [(String, Option<usize>)],
}

impl Clues<'_> {
    /// One place for each file. `paths` are all of the project's, and `read` gives a file's text.
    pub fn places(&self, paths: &[String], read: impl Fn(&str) -> Option<String>) -> Vec<Place> {
        let failing = named_in(self.failures, paths).into_iter();
        let (tests, mut sources): (Vec<_>, Vec<_>) = failing.partition(|it| is_a_test(&it.path));
        // One failing test shows how a file's tests are written.
        let mut tests = merged(tests);
        tests.iter_mut().for_each(|test| test.foci.truncate(1));
        // In a traceback the last place is the innermost, which is nearest to the fault.
        sources.reverse();
        let first_test = tests
            .first()
            .and_then(|test| Some((test, read(&test.path)?)));
        let (mut failed_line, mut imported) = ("", Vec::new());
        if let Some((test, text)) = &first_test {
            failed_line = test.failed_line(text).unwrap_or_default();
            imported = imported_by(&test.path, text, paths);
        }

        let in_goal = NAME.find_iter(self.goal).map(|name| name.as_str());
        let in_failures = names_used_in(self.failures).chain(names_used_in(failed_line));
        let [named, used] = defining([in_goal.collect(), in_failures.collect()], paths, &read);
        let tested = tests.iter().filter_map(|test| subject_of(test, paths));
        let tested = tested
            .chain(imported)
            .map(|path| Place::new(path, None))
            .collect();

        // Where the goal says what to look at in a file, nothing else in that file is guessed at.
        let mut guessed = [sources, used, tested].concat();
        guessed.retain(|guess| !named.iter().any(|it| it.path == guess.path));
        let asked_for = self.asked_for(paths);
        merged([named_in(self.goal, paths), named, asked_for, guessed, tests].concat())
    }

    fn asked_for(&self, paths: &[String]) -> Vec<Place> {
        let place_of = |(path, line): &(String, Option<usize>)| {
            let focus = line.map(|number| Focus::Definition(number.saturating_sub(1)));
            Some(Place::new(file_meant_by(path, paths)?, focus))
        };
        self.read_before.iter().filter_map(place_of).collect()
    }
}

fn names_used_in(text: &str) -> impl Iterator<Item = &str> {
    let names = USED_NAME.captures_iter(text).filter_map(|it| it.get(1));
    names.map(|name| name.as_str())
}

/// For each list, where its names are defined. The files are read once for both.
fn defining(
    lists: [Vec<&str>; 2],
    paths: &[String],
    read: impl Fn(&str) -> Option<String>,
) -> [Vec<Place>; 2] {
    let wanted = lists.iter().flatten().map(|name| split(name).1).collect();
    let definitions = definitions_of(&wanted, paths, read);
    lists.map(|names| {
        let only_place = |name| {
            let (class, name) = split(name);
            let namesakes = definitions.get(name)?;
            let in_class = namesakes.iter().filter(|it| it.class.as_deref() == class);
            let found = only(namesakes.iter()).or_else(|| only(in_class))?;
            Some(found.place.clone())
        };
        names.into_iter().filter_map(only_place).collect()
    })
}

/// A file keeps its first rank, and gathers its foci.
fn merged(places: Vec<Place>) -> Vec<Place> {
    let mut merged: Vec<Place> = Vec::new();
    for place in places {
        match merged.iter_mut().find(|earlier| earlier.path == place.path) {
            Some(earlier) => earlier.foci.extend(place.foci),
            None => merged.push(place),
        }
    }
    merged
}

fn named_in(text: &str, paths: &[String]) -> Vec<Place> {
    let mut places = Vec::new();
    for found in PATH.captures_iter(text) {
        // A bare word such as `test` is rarely meant as a file.
        if !found[1].contains(['.', '/']) {
            continue;
        }
        let line = found
            .get(2)
            .and_then(|it| it.as_str().parse::<usize>().ok());
        let focus = line.map(|number| Focus::Failure(number.saturating_sub(1)));
        places.extend(file_meant_by(&found[1], paths).map(|path| Place::new(path, focus)));
    }
    places
}

/// A runner may print a whole path, and a person only its end.
fn file_meant_by<'a>(word: &str, paths: &'a [String]) -> Option<&'a String> {
    let ends_with = |long: &str, short: &str| {
        let rest = long.strip_suffix(short);
        rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    // The project has a file of the same name as many a library's.
    if word.contains("site-packages/") || word.contains("node_modules/") {
        return None;
    }
    let within_word = paths.iter().filter(|path| ends_with(word, path));
    let longest = within_word.max_by_key(|path| path.len());
    longest.or_else(|| only(paths.iter().filter(|path| ends_with(path, word))))
}

/// `calc.py` for `test_calc.py`, and `calc.js` for `calc.test.js`.
fn subject_of<'a>(test: &Place, paths: &'a [String]) -> Option<&'a String> {
    let name = test.path.rsplit('/').next()?.trim_start_matches("test_");
    let marks = ["_test.", ".test.", "_spec.", ".spec."].into_iter();
    let name = marks.fold(name.to_owned(), |name, mark| name.replace(mark, "."));
    let is_it = |path: &&String| path.rsplit('/').next() == Some(&name) && !is_a_test(path);
    only(paths.iter().filter(is_it))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next();
    first.filter(|_| items.next().is_none())
}

/// The class that a name is given with, if any, and the name itself.
fn split(name: &str) -> (Option<&str>, &str) {
    match name.split_once(['.', ':']) {
        Some((class, member)) => (Some(class), member.trim_start_matches(':')),
        None => (None, name),
    }
}

struct Definition {
    place: Place,
    class: Option<String>,
}

fn definitions_of<'a>(
    wanted: &HashSet<&'a str>,
    paths: &[String],
    read: impl Fn(&str) -> Option<String>,
) -> HashMap<&'a str, Vec<Definition>> {
    let sources = paths.iter().filter(|path| !is_a_test(path));
    let sources = sources.filter_map(|path| Some((path, Syntax::of(path)?)));

    let mut definitions: HashMap<&str, Vec<Definition>> = HashMap::new();
    let mut bytes_searched = 0;
    for (path, syntax) in sources.take(MAX_FILES_SEARCHED) {
        let text = read(path).unwrap_or_default();
        bytes_searched += text.len();
        if bytes_searched > MAX_BYTES_SEARCHED {
            break;
        }
        if !wanted.iter().any(|name| text.contains(name)) {
            continue;
        }
        let outline = Outline::of(&text, syntax);
        for part in outline.definitions() {
            if let Some(name) = wanted.get(part.bare_name()) {
                let class = outline
                    .class_of(part)
                    .map(|class| class.bare_name().to_owned());
                let place = Place::new(path, Some(Focus::Definition(part.lines.start)));
                definitions
                    .entry(name)
                    .or_default()
                    .push(Definition { place, class });
            }
        }
    }
    definitions
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: &[(&str, &str)] = &[
        (
            "app/calc.py",
            "import os\n\ndef add(a, b): pass\ndef run(): pass\n",
        ),
        ("app/cli.py", "def run(): pass\n"),
        ("tests/test_cli.py", "def add(): pass\n"),
        ("web/sum.js", "\nexports.total = (items) => 0;\n"),
        ("web/all.test.js", "equal(total([]), 1);\n"),
    ];

    fn found(goal: &str, failures: &str) -> Vec<(String, Option<Focus>)> {
        let paths: Vec<String> = FILES.iter().map(|(path, _)| path.to_string()).collect();
        let read = |path: &str| Some(FILES.iter().find(|it| it.0 == path)?.1.to_owned());
        let clues = Clues {
            goal,
            failures,
            ..Clues::default()
        };
        let places = clues.places(&paths, read).into_iter();
        places
            .map(|it| (it.path, it.foci.first().copied()))
            .collect()
    }

    #[test]
    fn a_file_that_the_goal_names_is_shown_at_the_function_that_it_names() {
        let expected = [("app/calc.py".into(), Some(Focus::Definition(2)))];

        assert_eq!(found("In calc.py, fix add.", ""), expected);
    }

    #[test]
    fn a_name_that_is_defined_twice_points_nowhere() {
        assert_eq!(found("Make the tests run.", ""), []);
    }

    #[test]
    fn a_failure_leads_to_what_it_calls_then_to_what_it_tests_and_then_to_the_test() {
        let failures = "File \"/work/tests/test_cli.py\", line 7\n  assert total([]) == 1";

        let expected = [
            ("web/sum.js".into(), Some(Focus::Definition(1))),
            ("app/cli.py".into(), None),
            ("tests/test_cli.py".into(), Some(Focus::Failure(6))),
        ];
        assert_eq!(found("Go.", failures), expected);
    }

    #[test]
    fn a_failure_that_quotes_no_code_leads_to_what_its_line_calls() {
        let expected = ("web/sum.js".into(), Some(Focus::Definition(1)));

        assert_eq!(found("Go.", "at t (web/all.test.js:1:1)")[0], expected);
    }

    #[test]
    fn a_library_s_file_is_not_taken_for_the_project_s() {
        assert_eq!(found("Go.", "venv/site-packages/app/cli.py:3: in x"), []);
    }
}
