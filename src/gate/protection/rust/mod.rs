//! The tests inside Rust files: `#[test]` functions, and all that is under `#[cfg(test)]`.
//!
//! They are compared by their tokens, so they may be formatted, renamed and moved. One that leaves
//! a file may be on its way to another, so only the whole project can tell whether it is lost.
//! One that stays where it is may gain lines, as a file of tests may.

mod extent;
mod lost;
mod outline;
mod parse;
mod splice;
mod tokens;

use std::collections::HashMap;

use extent::extent_of;
pub use lost::{lost_in, made_conditional_by, orphaned_by, without_stray_files};
use outline::{Outline, Part, Role};
use parse::Extent;

use super::project::{Breach, Project, Substitute, Versions};
use super::rules::only_adds_lines;
use super::saved::Saved;
use crate::domain::Result;

pub struct RustFile {
    saved: Saved,
    extent: Extent,
    outline: Outline,
}

/// A Rust file at two times. No file counts as an empty one.
pub struct RustChange<'a> {
    pub path: &'a str,
    pub before: RustFile,
    pub after: RustFile,
}

/// Parts from any number of files, to be looked up by their tokens.
#[derive(Clone, Default)]
pub struct Known<'a>(HashMap<&'a [String], Vec<&'a Part>>);

/// A change to one of the person's tests or helpers that is still in this file.
pub fn breach(change: &RustChange) -> Option<Breach> {
    let altered = altered(&change.before, &change.after);
    if altered.is_empty() {
        return None;
    }
    let parts = altered.iter().map(|(original, _)| describe(original));
    let mut repairs = [
        change.after.with_parts_of(&change.before, &altered),
        // It was not the tests that changed, but a module around them.
        change.after.with_tests_of(&change.before),
    ]
    .into_iter();
    let sound = repairs.find(|repair| {
        let repaired = RustFile::read(Some(repair), change.after.extent);
        self::altered(&change.before, &repaired).is_empty()
    });
    Some(Breach {
        parts: parts.collect(),
        repair: sound.map_or(Substitute::Original, Substitute::Spliced),
    })
}

/// One of the person's parts that is no longer as it was, and what now has its name.
type Edit<'a> = (&'a Part, &'a Part);

fn altered<'a>(before: &'a RustFile, after: &'a RustFile) -> Vec<Edit<'a>> {
    let mut edits = edits(before, after);
    edits.retain(|edit| !is_an_addition(*edit, before, after));
    edits
}

/// As with one more assertion in a test, or one more row in its table.
fn is_an_addition((original, successor): Edit, before: &RustFile, after: &RustFile) -> bool {
    let was = &before.saved.text[original.range.clone()];
    let is = &after.saved.text[successor.range.clone()];
    successor.role == original.role
        && successor.runs_whenever(original)
        && only_adds_lines(was.as_bytes(), is.as_bytes())
}

fn edits<'a>(before: &'a RustFile, after: &'a RustFile) -> Vec<Edit<'a>> {
    let originals = Known::of([before]);
    let present = Known::of([after]);
    let modules_are_known = before.parses() && after.parses();
    let mut edits = Vec::new();
    for original in before.protected_parts() {
        if present.has_as_it_was(original) || matches!(original.name.as_str(), "" | "_") {
            continue;
        }
        let successor = after.outline.parts.iter().find(|part| {
            part.name == original.name
                && (part.module == original.module || !modules_are_known)
                && !originals.has_original_of(part)
        });
        edits.extend(successor.map(|successor| (original, successor)));
    }
    edits
}

fn describe(part: &Part) -> String {
    match part.role {
        Role::Test => format!("the test `{}`", part.full_name()),
        Role::Helper | Role::Source => format!("the tests' helper `{}`", part.full_name()),
    }
}

impl<'a> RustChange<'a> {
    pub fn of(versions: &Versions<'a>, project: &impl Project) -> Result<Self> {
        let extent = extent_of(versions.path, project)?;
        Ok(Self {
            path: versions.path,
            before: RustFile::read(versions.before.as_deref(), extent),
            after: RustFile::read(versions.after.as_deref(), extent),
        })
    }

    /// Takes out the lines that were added to the person's tests and helpers. If there were any,
    /// it returns the file as it then is.
    pub fn take_back_additions(&mut self) -> Option<Vec<u8>> {
        let Self { before, after, .. } = &*self;
        let mut additions = edits(before, after);
        additions.retain(|edit| is_an_addition(*edit, before, after));
        if additions.is_empty() {
            return None;
        }
        let bytes = after.with_parts_of(before, &additions);
        self.after = RustFile::read(Some(&bytes), self.after.extent);
        Some(bytes)
    }

    /// Whether all that the file had is still in it, however it is laid out.
    pub fn keeps_every_part(&self) -> bool {
        let present = Known::of([&self.after]);
        let mut parts = self.before.outline.parts.iter();
        self.parses() && parts.all(|part| present.has_as_it_was(part))
    }

    /// Whether anything but tests, comments and layout has changed.
    pub fn changes_source(&self) -> bool {
        !self.parses() || !self.before.source().eq(self.after.source())
    }

    pub fn parses(&self) -> bool {
        self.before.parses() && self.after.parses()
    }
}

impl RustFile {
    fn read(bytes: Option<&[u8]>, extent: Extent) -> Self {
        let saved = Saved::read_lossily(bytes.unwrap_or_default());
        let outline = parse::outline(&saved.text, extent);
        Self {
            saved,
            extent,
            outline,
        }
    }

    pub fn parses(&self) -> bool {
        !self.outline.is_partial
    }

    /// Whether it has tests or helpers, and nothing else.
    pub fn is_only_for_tests(&self) -> bool {
        let parts = &self.outline.parts;
        self.parses()
            && !parts.is_empty()
            && self.outline.regions.is_empty()
            && parts.iter().all(|part| part.is_in_test_module)
    }

    pub fn has_test_beside(&self, originals: &Known) -> bool {
        self.tests().any(|test| !originals.has_original_of(test))
    }

    pub fn has_test_among(&self, originals: &Known) -> bool {
        self.tests().any(|test| originals.has_original_of(test))
    }

    /// Whether it names a test module in another file, which `other` does not.
    pub fn declares_tests_beside(&self, other: &Self) -> bool {
        let known = Known::of([other]);
        let mut parts = self.protected_parts();
        parts.any(|part| part.declares_module && !known.has_original_of(part))
    }

    /// Whether it has `#[cfg(test)] mod name;`.
    pub fn has_test_module(&self, name: &str) -> bool {
        let mut parts = self.protected_parts();
        parts.any(|part| part.declares_module && part.name == name)
    }

    fn tests(&self) -> impl Iterator<Item = &Part> {
        let parts = self.outline.parts.iter();
        parts.filter(|part| part.role == Role::Test)
    }

    fn protected_parts(&self) -> impl Iterator<Item = &Part> {
        let parts = self.outline.parts.iter();
        parts.filter(|part| part.role != Role::Source)
    }

    fn source(&self) -> impl Iterator<Item = &[String]> {
        let parts = self.outline.parts.iter();
        parts
            .filter(|part| part.role == Role::Source)
            .map(|part| part.tokens.as_slice())
    }
}

impl<'a> Known<'a> {
    pub fn of(files: impl IntoIterator<Item = &'a RustFile>) -> Self {
        files.into_iter().fold(Self::default(), Self::and)
    }

    /// The parts that have left their files, and may have moved to others.
    pub fn departed_in(changes: &'a [RustChange]) -> Self {
        let mut departed = Self::default();
        for change in changes {
            let stayed = Self::of([&change.after]);
            let parts = change.before.protected_parts();
            departed.add(parts.filter(|part| !stayed.has_as_it_was(part)));
        }
        departed
    }

    pub fn and(mut self, file: &'a RustFile) -> Self {
        self.add(&file.outline.parts);
        self
    }

    fn add(&mut self, parts: impl IntoIterator<Item = &'a Part>) {
        for part in parts {
            self.0.entry(&part.tokens).or_default().push(part);
        }
    }

    fn alike(&self, part: &Part) -> &[&'a Part] {
        self.0.get(&part.tokens[..]).map_or(&[], Vec::as_slice)
    }

    fn has_as_it_was(&self, original: &Part) -> bool {
        self.alike(original).iter().any(|it| it.keeps(original))
    }

    fn has_original_of(&self, part: &Part) -> bool {
        self.alike(part).iter().any(|original| part.keeps(original))
    }

    /// Uses up one part that is `original` as it was, so that it cannot stand for two.
    fn claim(&mut self, original: &Part) -> bool {
        let Some(alike) = self.0.get_mut(&original.tokens[..]) else {
            return false;
        };
        let position = alike.iter().position(|part| part.keeps(original));
        position.map(|position| alike.remove(position)).is_some()
    }
}
