//! Walks the suites of one report, and gives one case for each test in them.
//!
//! The totals that a report states are not used as counts. Runners count retries, subtests and
//! failed clean-ups in them, and some leave out what was skipped.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use roxmltree::{Document, Node};

use super::case::{Case, CaseOutcome};
use super::entry::Entry;
use super::{names, outcome, xml};

/// Suites within suites. Real ones go five or six deep.
const MAX_DEPTH: usize = 64;

const FAULT_TAGS: [&str; 4] = ["failure", "error", "flakyFailure", "flakyError"];

pub fn cases(document: &Document, workdir: &Path) -> Result<Vec<Case>, String> {
    let mut walk = Walk {
        workdir,
        groups: Vec::new(),
        cases: Vec::new(),
    };
    walk.visit(document.root_element())?;
    if has_fault_outside_tests(document) {
        walk.cases.push(Case {
            name: String::new(),
            suite: String::new(),
            outcome: CaseOutcome::UnloadedUntraceably,
        });
    }
    Ok(walk.cases)
}

struct Walk<'a> {
    workdir: &'a Path,
    groups: Vec<String>,
    cases: Vec<Case>,
}

impl Walk<'_> {
    fn visit(&mut self, suite: Node) -> Result<(), String> {
        if suite.ancestors().filter(Node::is_element).count() > MAX_DEPTH {
            return Err(format!(
                "its suites are nested deeper than the limit of {MAX_DEPTH}"
            ));
        }
        let outer_groups = self.groups.len();
        if suite.has_tag_name("testsuite") {
            self.groups.push(xml::label(suite, "name"));
        }
        let mut own_cases = Vec::new();
        for child in suite.children() {
            if is_suite(&child) {
                self.visit(child)?;
            } else if child.has_tag_name("testcase") {
                let entry = Entry::new(child, &self.groups, self.workdir);
                own_cases.push(Case {
                    name: names::test(&entry),
                    suite: names::suite(&entry),
                    outcome: outcome::of(&entry),
                });
            }
        }
        mark_failed_groups(&mut own_cases);
        self.cases.extend(one_for_each_test(own_cases));
        self.groups.truncate(outer_groups);
        Ok(())
    }
}

fn is_suite(node: &Node) -> bool {
    node.has_tag_name("testsuite") || node.has_tag_name("testsuites")
}

/// Vitest reports a hook that throws as a failed test with the name of its `describe`.
fn mark_failed_groups(cases: &mut [Case]) {
    let mut groups = HashSet::new();
    for case in &*cases {
        for (end, _separator) in case.name.match_indices(" > ") {
            groups.insert(case.name[..end].to_owned());
        }
    }
    for case in cases {
        if matches!(case.outcome, CaseOutcome::Failed(_)) && groups.contains(&case.name) {
            case.outcome = CaseOutcome::Unloaded;
        }
    }
}

/// Pytest has an entry for each retry and for a failed clean-up, and Go has one for each subtest.
fn one_for_each_test(entries: Vec<Case>) -> Vec<Case> {
    let names: HashSet<String> = entries.iter().map(|case| case.name.clone()).collect();
    let mut positions: HashMap<String, usize> = HashMap::new();
    let mut tests: Vec<Case> = Vec::new();
    for mut case in entries {
        if let Some(parent) = go_parent(&case).filter(|parent| names.contains(*parent)) {
            // Only a failure says more than the parent's own entry does.
            if !matches!(case.outcome, CaseOutcome::Failed(_)) {
                continue;
            }
            case.name = parent.to_owned();
        }
        let position = *positions.entry(case.name.clone()).or_insert(tests.len());
        match tests.get_mut(position) {
            Some(earlier) if case.outcome.gravity() > earlier.outcome.gravity() => *earlier = case,
            Some(_as_grave) => {}
            None => tests.push(case),
        }
    }
    tests
}

/// `calc::TestDivides` for `calc::TestDivides/whole`.
fn go_parent(case: &Case) -> Option<&str> {
    let own_name = case.name.strip_prefix(&case.suite)?.strip_prefix("::")?;
    let (function, subtest) = own_name.split_once('/')?;
    let is_go = function.starts_with("Test") || function.starts_with("Fuzz");
    is_go.then(|| &case.name[..case.name.len() - subtest.len() - 1])
}

/// Whether a suite has an error of its own, or the totals have one that no test accounts for.
fn has_fault_outside_tests(document: &Document) -> bool {
    let is_fault = |node: Node| FAULT_TAGS.contains(&node.tag_name().name());
    let mut is_fault_stated = false;
    for suite in document.descendants().filter(is_suite) {
        if suite.children().any(is_fault) {
            return true;
        }
        for total in ["failures", "errors"] {
            let count = suite.attribute(total).and_then(|count| count.parse().ok());
            is_fault_stated |= count.is_some_and(|count: u64| count > 0);
        }
    }
    is_fault_stated && !document.descendants().any(is_fault)
}
