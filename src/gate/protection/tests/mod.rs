//! Each test gives the person's files, the model's changes, and what protection makes of them.

mod files;
mod inline_tests;
mod package;
mod python;
mod revision;
mod snapshots;
mod workspace;

use std::collections::BTreeMap;

use super::*;
use crate::domain::Check;

/// A project in memory, and its protection.
struct Work {
    protection: Protection,
    files: Texts,
}

struct Texts {
    original: BTreeMap<String, String>,
    current: BTreeMap<String, String>,
}

fn gated(command: &str) -> Spec {
    Spec {
        workdir: "/no/such".into(),
        gate: vec![Check::Command(command.to_owned())],
        ..Spec::default()
    }
}

fn work(command: &str, files: &[(&str, &str)]) -> Work {
    Work::under(&gated(command), files)
}

fn work_releasing(pattern: &str, command: &str, files: &[(&str, &str)]) -> Work {
    let mut spec = gated(command);
    spec.unprotect.push(pattern.to_owned());
    Work::under(&spec, files)
}

impl Work {
    fn under(spec: &Spec, files: &[(&str, &str)]) -> Self {
        let files = Texts {
            original: texts(files),
            current: texts(files),
        };
        let mut protection = Protection::new(spec).unwrap();
        protection.survey(&files).unwrap();
        Self { protection, files }
    }

    fn write(mut self, path: &str, text: &str) -> Self {
        self.files.current.insert(path.into(), text.into());
        self
    }

    #[track_caller]
    fn replace(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.files.current[path].clone();
        assert!(text.contains(old), "`{old}` is not in {path}");
        self.write(path, &text.replacen(old, new, 1))
    }

    fn append(self, path: &str, more: &str) -> Self {
        let text = self.files.current[path].clone() + more;
        self.write(path, &text)
    }

    fn remove(mut self, path: &str) -> Self {
        self.files.current.remove(path);
        self
    }

    fn breach(&self, path: &str) -> Option<Breach> {
        let versions = self.files.versions(path).unwrap();
        self.protection.breach(&versions, &self.files).unwrap()
    }

    /// Each part that may not be as it is, or the file's path where it is about the whole.
    fn refused(&self) -> Vec<String> {
        let mut refused = Vec::new();
        for path in self.files.changed() {
            match self.breach(path) {
                Some(breach) if breach.parts.is_empty() => refused.push(path.to_owned()),
                Some(breach) => refused.extend(breach.parts),
                None => {}
            }
        }
        refused
    }

    fn put_back(&self, path: &str) -> String {
        self.text_of(path, &self.breach(path).unwrap().repair)
    }

    fn lost(&self) -> Vec<String> {
        self.protection.lost_tests(&self.files).unwrap()
    }

    fn original_tests(&self) -> BTreeMap<String, String> {
        self.texts_of(self.protection.original_tests(&self.files).unwrap())
    }

    fn original_source(&self) -> BTreeMap<String, String> {
        self.texts_of(self.protection.original_source(&self.files).unwrap())
    }

    fn texts_of(&self, swap: Substitutes) -> BTreeMap<String, String> {
        swap.iter()
            .map(|(path, substitute)| (path.clone(), self.text_of(path, substitute)))
            .collect()
    }

    /// No file is an empty text.
    fn text_of(&self, path: &str, substitute: &Substitute) -> String {
        match substitute {
            Substitute::Original => self.files.original.get(path).cloned().unwrap_or_default(),
            Substitute::Spliced(bytes) => String::from_utf8(bytes.clone()).unwrap(),
        }
    }

    /// Nothing is refused or lost, and there is nothing to confirm.
    #[track_caller]
    fn assert_free(&self) {
        assert_eq!(self.refused(), [""; 0]);
        assert_eq!(self.lost(), [""; 0]);
        assert_eq!(self.original_tests(), BTreeMap::new());
    }

    /// Nothing is refused, but the run with the original tests has just this file in another form.
    #[track_caller]
    fn assert_swapped(&self, path: &str, text: &str) {
        assert_eq!(self.refused(), [""; 0]);
        assert_eq!(self.original_tests(), texts(&[(path, text)]));
    }
}

fn texts(files: &[(&str, &str)]) -> BTreeMap<String, String> {
    let owned = files.iter().map(|&(path, text)| (path.into(), text.into()));
    owned.collect()
}

impl Project for Texts {
    fn paths(&self) -> Vec<&str> {
        self.current.keys().map(String::as_str).collect()
    }

    fn changed(&self) -> Vec<&str> {
        let all = self.original.keys().chain(self.current.keys());
        let mut changed: Vec<&str> = all.map(String::as_str).collect();
        changed.retain(|path| self.original.get(*path) != self.current.get(*path));
        changed.sort();
        changed.dedup();
        changed
    }

    fn is_new(&self, path: &str) -> bool {
        self.current.contains_key(path) && !self.original.contains_key(path)
    }

    fn original(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.original.get(path).cloned().map(String::into_bytes))
    }

    fn current(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.current.get(path).cloned().map(String::into_bytes))
    }

    fn is_released(&self, _path: &str) -> bool {
        false
    }
}
