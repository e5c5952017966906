//! The tests that the person lets fail.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Excuses {
    /// From `--allow-failing`. Each covers the tests whose names contain it.
    pub patterns: Vec<String>,
    /// Chosen on screen, by their whole names, so that `test_a` does not cover `test_ab`.
    pub tests: Vec<String>,
}

impl Excuses {
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && self.tests.is_empty()
    }

    pub fn cover(&self, name: &str) -> bool {
        self.tests.iter().any(|test| test == name)
            || self.patterns.iter().any(|part| name.contains(part))
    }
}
