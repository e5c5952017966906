//! Every command, flag and argument of the released binary is still there. More may be added.
//!
//! The released help pages and today's are both read into facts, such as "`--model` is also `-m`".
//! Descriptions and order are no facts, so they are free to change.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::{Project, read_repository_file};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Command(String),
    /// A flag by its long name, or an argument by its place, such as `argument 1`.
    Parameter(String, Property),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Property {
    /// Such as `<FILE>` or `[<N>]`, and empty for a flag that takes no value.
    Takes(String),
    Short(String),
    Alias(String),
    Default(String),
    MayBe(String),
}

#[test]
fn every_released_command_keeps_its_flags_arguments_and_defaults() {
    let project = Project::empty();
    let pages = read_repository_file("tests/fixtures/format-1/help.txt");

    for page in format!("\n{pages}").split("\n$ spinloop-tui ").skip(1) {
        let (command, help) = page.split_once('\n').unwrap();
        let released = facts_of(help);
        let today = facts_of(&project.spinloop(command).succeeds().stdout);

        let lost: Vec<_> = released.difference(&today).collect();
        assert!(!released.is_empty(), "`{command}` was not understood");
        assert!(lost.is_empty(), "`{command}` has lost {lost:#?}");
    }
}

#[test]
fn a_help_page_is_read_into_facts() {
    let help = "\
Commands:
  stop  Ends it

Arguments:
  [NAME]  Which one [default:
          tour]

Limits:
  -n, --steps <N>  How many [aliases: --turns] [possible values: 1, 2]
";
    let name = |property| Fact::Parameter("argument 1".into(), property);
    let steps = |property| Fact::Parameter("--steps".into(), property);

    let expected = BTreeSet::from([
        Fact::Command("stop".into()),
        name(Property::Takes("[NAME]".into())),
        name(Property::Default("tour".into())),
        steps(Property::Takes("<N>".into())),
        steps(Property::Short("-n".into())),
        steps(Property::Alias("--turns".into())),
        steps(Property::MayBe("1".into())),
        steps(Property::MayBe("2".into())),
    ]);
    assert_eq!(facts_of(help), expected);
}

fn facts_of(help: &str) -> BTreeSet<Fact> {
    let mut facts = BTreeSet::new();
    let mut arguments = 0;
    for entry in entries_of(help) {
        if entry.section == "Commands:" {
            facts.insert(Fact::Command(entry.term));
            continue;
        }
        let mut properties = bracketed_properties(&entry.description);
        let name = if entry.section == "Arguments:" {
            arguments += 1;
            properties.push(Property::Takes(entry.term));
            format!("argument {arguments}")
        } else if entry.term.starts_with('-') {
            read_flag(&entry.term, &mut properties)
        } else {
            continue;
        };
        for property in properties {
            facts.insert(Fact::Parameter(name.clone(), property));
        }
    }
    facts
}

struct Entry {
    section: String,
    term: String,
    description: String,
}

/// A term is indented by at most this much. A line that is indented further goes on describing it.
const TERM_INDENT: usize = 6;

fn entries_of(help: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut section = "";
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let words = line.trim_start();
        let indent = line.len() - words.len();
        if indent == 0 {
            section = line;
        } else if indent <= TERM_INDENT {
            let (term, description) = words.split_once("  ").unwrap_or((words, ""));
            entries.push(Entry {
                section: section.to_owned(),
                term: term.to_owned(),
                description: description.to_owned(),
            });
        } else if let Some(entry) = entries.last_mut() {
            entry.description += &format!(" {words}");
        }
    }
    entries
}

/// Reads a term such as `-m, --model <SPEC>`, and returns the long name.
fn read_flag(term: &str, properties: &mut Vec<Property>) -> String {
    let mut long = term;
    if let Some((short, rest)) = term.split_once(", ") {
        properties.push(Property::Short(short.to_owned()));
        long = rest;
    }
    let (name, value) = long.split_once(' ').unwrap_or((long, ""));
    properties.push(Property::Takes(value.to_owned()));
    name.to_owned()
}

fn bracketed_properties(description: &str) -> Vec<Property> {
    static BRACKETS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[([a-z ]+): ([^\]]*)\]").unwrap());
    let mut properties = Vec::new();
    for found in BRACKETS.captures_iter(description) {
        let listed = found[2].split(", ").map(str::to_owned);
        match &found[1] {
            "default" => properties.push(Property::Default(found[2].to_owned())),
            "alias" | "aliases" => properties.extend(listed.map(Property::Alias)),
            "possible values" => properties.extend(listed.map(Property::MayBe)),
            _ => {}
        }
    }
    properties
}
