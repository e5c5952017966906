//! Makes one Rust file of the source of one version and the tests of another.
//!
//! The gate may also check format and lints, so the result should be as clean as its two halves.

use super::outline::{Part, Role};
use super::{Known, RustFile};
use crate::gate::protection::saved::Replacement;

impl RustFile {
    /// This file, with each pair's second part replaced by its first, which is from `donor`.
    pub(super) fn with_parts_of(&self, donor: &Self, pairs: &[(&Part, &Part)]) -> Vec<u8> {
        let replacements = pairs.iter().map(|(theirs, ours)| {
            let text = &donor.saved.text[theirs.range.clone()];
            (ours.range.clone(), text.to_owned())
        });
        self.saved.with(replacements.collect())
    }

    /// This file, with the donor's test modules and tests in place of those of the same names.
    pub fn with_tests_of(&self, donor: &Self) -> Vec<u8> {
        let mut unreplaced: Vec<_> = self.outline.regions.iter().collect();
        let mut replacements = Vec::new();
        for region in &donor.outline.regions {
            let text = &donor.saved.text[region.range.clone()];
            let same = unreplaced
                .iter()
                .position(|ours| ours.module == region.module && ours.name == region.name);
            if let Some(same) = same {
                replacements.push((unreplaced.remove(same).range.clone(), text.to_owned()));
            } else if let Some(&end) = self.outline.module_ends.get(&region.module) {
                replacements.push((end..end, format!("\n{text}\n")));
            }
        }
        self.saved.with(replacements)
    }

    /// This file, with only the `originals` among its tests. `None` if it has no others.
    pub fn without_added_tests(&self, originals: &Known) -> Option<Vec<u8>> {
        let (kept, added): (Vec<&Part>, Vec<&Part>) = self
            .protected_parts()
            .partition(|part| originals.has_original_of(part));

        // A new helper can hide the function or macro that the person's tests mean.
        let hides_a_name = |part: &&Part| {
            let mut in_reach = kept.iter().filter(|it| it.module.starts_with(&part.module));
            part.role == Role::Helper && in_reach.any(|it| it.tokens.contains(&part.name))
        };

        let mut replacements = Vec::new();
        if added.iter().any(hides_a_name) {
            replacements.extend(added.iter().map(|part| self.removal_of(part)));
        } else {
            replacements.extend(added.iter().flat_map(|part| self.switched_off(part)));
        }
        (!replacements.is_empty()).then(|| self.saved.with(replacements))
    }

    /// Makes a test a plain function. Taking it out would leave imports and helpers unused, which
    /// is an error where warnings are denied.
    fn switched_off(&self, test: &Part) -> Vec<Replacement> {
        let text = &self.saved.text;
        let mut replacements = Vec::new();
        for switch in &test.switches {
            if !replacements.is_empty() {
                let end_of_previous = text[..switch.start].trim_end().len();
                replacements.push((end_of_previous..switch.end, String::new()));
                continue;
            }
            let mut attributes = String::from("#[allow(dead_code)]");
            if !test.is_in_test_module {
                let line = text[..switch.start].rsplit('\n').next().unwrap_or_default();
                let indent = &line[..line.len() - line.trim_start().len()];
                attributes += &format!("\n{indent}#[cfg(test)]");
            }
            replacements.push((switch.clone(), attributes));
        }
        replacements
    }

    /// Takes the space before it too, but never the end of a comment's line.
    fn removal_of(&self, part: &Part) -> Replacement {
        let text = &self.saved.text;
        let mut start = part.range.start;
        if text[part.range.end..].starts_with('\n') {
            start = text[..start].trim_end().len();
        }
        (start..part.range.end, String::new())
    }
}
