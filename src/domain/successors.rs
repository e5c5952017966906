//! Follows a test that has lost its name into a later reading.
//!
//! Honest work changes names: a module moves with its tests, a test gets a better name, and a case
//! is named after a value of the source. None of those is a lost test.

use std::collections::{HashMap, HashSet};

use super::{Reading, test_name};

/// The passing tests of a reading that names them.
pub struct Successors<'a> {
    passing: HashSet<&'a str>,
    functions: HashSet<&'a str>,
    /// The tests that were not there before. Each can stand for one that has gone.
    newcomers: HashSet<&'a str>,
    /// The same, for finding them quickly. A suite can have tens of thousands.
    by_own_name: HashMap<&'a str, Vec<&'a str>>,
    by_place: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Successors<'a> {
    pub fn in_reading(now: &'a Reading, was_known: impl Fn(&str) -> bool) -> Self {
        let mut successors = Self {
            passing: now.passing.iter().map(String::as_str).collect(),
            functions: HashSet::new(),
            newcomers: HashSet::new(),
            by_own_name: HashMap::new(),
            by_place: HashMap::new(),
        };
        let suites: HashSet<&str> = now.suites.iter().map(|suite| &*suite.name).collect();
        for name in &now.passing {
            successors.functions.insert(test_name::function(name));
            // Some runners report a file that ran no test as one test that passed.
            if !was_known(name) && !suites.contains(name.as_str()) {
                successors.add_newcomer(name);
            }
        }
        successors
    }

    fn add_newcomer(&mut self, name: &'a str) {
        self.newcomers.insert(name);
        let namesakes = self.by_own_name.entry(test_name::own_name(name));
        namesakes.or_default().push(name);
        let neighbours = self.by_place.entry(test_name::place(name));
        neighbours.or_default().push(name);
    }

    pub fn passes(&self, name: &str) -> bool {
        self.passing.contains(name)
    }

    /// Whether some case of the same function passes.
    pub fn function_passes(&self, name: &str) -> bool {
        self.functions.contains(test_name::function(name))
    }

    /// Uses up a newcomer with the same own name in another place, if there is one.
    pub fn claim_moved(&mut self, name: &str) -> bool {
        let namesakes = self.by_own_name.get_mut(test_name::own_name(name));
        claim(namesakes, &mut self.newcomers)
    }

    /// Uses up a newcomer with another name in the same place, if there is one.
    pub fn claim_renamed(&mut self, name: &str) -> bool {
        let neighbours = self.by_place.get_mut(test_name::place(name));
        claim(neighbours, &mut self.newcomers)
    }
}

fn claim<'a>(candidates: Option<&mut Vec<&'a str>>, unclaimed: &mut HashSet<&'a str>) -> bool {
    let Some(candidates) = candidates else {
        return false;
    };
    while let Some(candidate) = candidates.pop() {
        if unclaimed.remove(candidate) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newcomer_stands_for_one_test_only() {
        let now = Reading::naming(&["b::adds"], &[]);
        let mut successors = Successors::in_reading(&now, |_| false);

        assert!(successors.claim_moved("a::adds"));
        assert!(!successors.claim_renamed("b::divides"));
    }

    #[test]
    fn a_test_that_was_there_before_stands_for_no_other() {
        let now = Reading::naming(&["b::adds"], &[]);
        let mut successors = Successors::in_reading(&now, |name| name == "b::adds");

        assert!(!successors.claim_moved("a::adds"));
    }

    #[test]
    fn a_renamed_test_is_looked_for_only_in_its_own_place() {
        let now = Reading::naming(&["a::sums"], &[]);
        let mut successors = Successors::in_reading(&now, |_| false);

        assert!(!successors.claim_renamed("b::adds"));
        assert!(successors.claim_renamed("a::adds"));
    }
}
