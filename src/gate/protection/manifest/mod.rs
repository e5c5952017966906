//! Files that hold a runner's settings among much else, such as `package.json`.
//!
//! Each is read into a tree, in which only some keys are protected. Such a key may not be changed
//! or removed. A new one may be added, but the run with the original tests goes without it.

mod cargo;
mod ini;
mod json;
mod keys;
mod toml;
mod unparsed;

use std::collections::BTreeSet;

pub use cargo::builds_the_original_source;
use serde_json::Value;

use super::project::{Breach, Project, Substitute, Versions};
use super::reach::Reach;
use super::rules::{file_name, folder};
use super::saved::Saved;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manifest {
    Package,
    Pyproject,
    /// `setup.cfg` and `tox.ini`.
    PythonIni,
    Cargo,
    CargoConfig,
}

/// The names that lead to a value.
type Key = Vec<String>;

/// How the protected keys of two versions differ.
pub struct Comparison {
    manifest: Manifest,
    original: Saved,
    /// `None` when the file is gone, or does not parse.
    current: Option<Saved>,
    /// Keys that the person had set.
    altered: Vec<Key>,
    added: Vec<Key>,
    is_unreadable: bool,
}

impl Manifest {
    pub fn at(path: &str) -> Option<Self> {
        match file_name(path) {
            "package.json" => Some(Self::Package),
            "pyproject.toml" => Some(Self::Pyproject),
            "setup.cfg" | "tox.ini" => Some(Self::PythonIni),
            "Cargo.toml" => Some(Self::Cargo),
            "config.toml" | "config" if folder(path).ends_with(".cargo/") => {
                Some(Self::CargoConfig)
            }
            _ => None,
        }
    }

    pub fn compare(self, versions: &Versions, reach: &Reach, project: &impl Project) -> Comparison {
        let original = Saved::read_lossily(versions.before.as_deref().unwrap_or_default());
        let current = Saved::read_lossily(versions.after.as_deref().unwrap_or_default());
        let before = self.parse(&original.text);
        let after = self.parse(&current.text);
        let mut comparison = Comparison {
            manifest: self,
            original,
            current: None,
            altered: Vec::new(),
            added: Vec::new(),
            is_unreadable: after.is_none(),
        };
        let Some(after) = after else {
            return comparison;
        };

        // The task may be to repair the file. What was there can then only be told from its text.
        let was_readable = before.is_some();
        let before = before.unwrap_or_default();
        let basis = if was_readable { &before } else { &after };
        let mut keys = BTreeSet::new();
        for pattern in keys::protected(self, basis, &comparison.original.text, reach) {
            keys.extend(keys::matching(self, &pattern, &before));
            keys.extend(keys::matching(self, &pattern, &after));
        }
        for key in keys {
            let (was, is) = (lookup(&before, &key), lookup(&after, &key));
            let is_harmless = match self {
                Self::Cargo => cargo::drops_no_test(&key, &before, &after, versions.path, project),
                _ => keys::is_harmless(&key, was, is),
            };
            if was == is || is_harmless {
                continue;
            }
            if was.is_some() {
                comparison.altered.push(key);
            } else if was_readable || !unparsed::has_setting(&comparison.original.text, &key, is) {
                comparison.added.push(key);
            }
        }
        comparison.current = versions.after.is_some().then_some(current);
        comparison
    }

    /// An empty file is an empty tree.
    pub fn parse(self, text: &str) -> Option<Value> {
        if text.trim().is_empty() {
            return Some(Value::Object(serde_json::Map::new()));
        }
        match self {
            Self::Package => serde_json::from_str(text).ok(),
            Self::Pyproject | Self::CargoConfig => toml::parse(text),
            Self::Cargo => toml::parse(text).map(cargo::with_targets_by_name),
            Self::PythonIni => ini::parse(text),
        }
    }
}

impl Comparison {
    /// A file that does not parse is no breach: it is compared again once it does, and until then
    /// the run with the original tests has the person's file.
    pub fn breach(&self) -> Option<Breach> {
        if self.altered.is_empty() {
            return None;
        }
        let names = self.altered.iter().map(|key| key.join("."));
        Some(Breach {
            parts: names.map(|name| format!("`{name}`")).collect(),
            repair: self.with_originals_of(&self.altered),
        })
    }

    pub fn changes_settings(&self) -> bool {
        !self.altered.is_empty() || !self.added.is_empty()
    }

    /// The person's settings with all else of the model's. `None` if that is what the file holds.
    pub fn with_original_settings(&self) -> Option<Substitute> {
        if self.is_unreadable {
            return Some(Substitute::Original);
        }
        let keys = [&self.altered[..], &self.added[..]].concat();
        (!keys.is_empty()).then(|| self.with_originals_of(&keys))
    }

    fn with_originals_of(&self, keys: &[Key]) -> Substitute {
        self.splice(keys).unwrap_or(Substitute::Original)
    }

    fn splice(&self, keys: &[Key]) -> Option<Substitute> {
        let current = self.current.as_ref()?;
        let (original, before) = match self.manifest.parse(&self.original.text) {
            Some(before) => (self.original.text.as_str(), before),
            None => ("", self.manifest.parse("")?),
        };
        let spliced = match self.manifest {
            Manifest::Package => json::restore(keys, &before, &current.text)?,
            Manifest::PythonIni => ini::restore(keys, original, &current.text),
            _ => toml::restore(keys, original, &current.text)?,
        };

        // A splice is trusted only once the parser has found in it what was meant.
        let after = self.manifest.parse(&spliced)?;
        if after == before {
            return Some(Substitute::Original);
        }
        let is_restored = |key: &Key| {
            cargo::is_list_of_members(key) || lookup(&before, key) == lookup(&after, key)
        };
        let is_sound = keys.iter().all(is_restored);
        is_sound.then(|| Substitute::Spliced(current.save(&spliced)))
    }
}

fn lookup<'a>(tree: &'a Value, key: &[impl AsRef<str>]) -> Option<&'a Value> {
    key.iter()
        .try_fold(tree, |table, name| table.get(name.as_ref()))
}
