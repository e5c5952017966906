//! A working copy: another folder in which a run works on the person's project.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Check, Spec};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkingCopy {
    /// The person's folder that the run's workdir stands for, and that `apply` writes to.
    pub home: PathBuf,
    /// What was copied: `home`, or the repository around it.
    pub original: PathBuf,
    /// The copy of that.
    pub root: PathBuf,
    /// Put first on Python's path, where an environment outside would import the original.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub python_path: Vec<PathBuf>,
    /// The one that Poetry or Pipenv uses for the original.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python_environment: Option<PathBuf>,
}

/// What a copy gets beyond the project's source and its installed dependencies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Furnishing {
    /// Globs of ignored files to bring along.
    pub carry: Vec<String>,
    /// A command that is run once in the copy, before anything else.
    pub setup: Option<String>,
}

impl Furnishing {
    pub fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

impl WorkingCopy {
    pub fn new(home: &Path, original: &Path, root: &Path) -> Self {
        Self {
            home: home.to_owned(),
            original: original.to_owned(),
            root: root.to_owned(),
            python_path: Vec::new(),
            python_environment: None,
        }
    }

    pub fn workdir(&self) -> PathBuf {
        match self.home.strip_prefix(&self.original) {
            Ok(below) if !below.as_os_str().is_empty() => self.root.join(below),
            _ => self.root.clone(),
        }
    }

    /// The text, with each path into the original turned into the same path in the copy.
    pub fn relocate(&self, text: &str) -> String {
        relocate(text, &self.original, &self.root)
    }
}

impl Spec {
    /// Has the run work in a copy. A gate that named its old folder would go on testing that.
    pub fn move_into(&mut self, copy: WorkingCopy) {
        let (old, new) = match &self.copy {
            None => (copy.original.clone(), copy.root.clone()),
            Some(old) if old.original == copy.original => (old.root.clone(), copy.root.clone()),
            Some(_) => (self.workdir.clone(), copy.workdir()),
        };
        let commands = self.gate.iter_mut().filter_map(|check| match check {
            Check::Command(command) => Some(command),
            Check::Function => None,
        });
        let globs = [&mut self.reports, &mut self.protect, &mut self.unprotect];
        let tools = self.program.iter_mut().flat_map(|it| &mut it.tools);
        let bodies = tools.flat_map(|tool| &mut tool.body);
        let commands = commands.chain(&mut self.held_out).chain(bodies);
        for text in commands.chain(globs.into_iter().flatten()) {
            *text = relocate(text, &old, &new);
        }
        for folder in &mut self.sandbox.allow_write {
            *folder = relocate(&folder.to_string_lossy(), &old, &new).into();
        }
        self.workdir = copy.workdir();
        self.copy = Some(copy);
    }
}

fn relocate(text: &str, from: &Path, to: &Path) -> String {
    let (from, to) = (from.to_string_lossy(), to.to_string_lossy());
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let mut relocated = String::new();
    let mut copied_up_to = 0;
    for (start, _) in text.match_indices(&*from) {
        let rest = &text[start + from.len()..];
        // The copy may itself lie inside the original, and `..` leads out of both.
        let is_another_path = text[..start].ends_with(is_in_a_name)
            || rest.starts_with(is_in_a_name)
            || rest.starts_with("/..")
            || text[start..].starts_with(&*to);
        if !is_another_path {
            relocated += &text[copied_up_to..start];
            relocated += &to;
            copied_up_to = start + from.len();
        }
    }
    relocated + &text[copied_up_to..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_into_the_original_are_relocated() {
        let moved = |text| relocate(text, Path::new("/me/app"), Path::new("/copy"));

        assert_eq!(
            moved("/me/app/bin:/usr/bin:/me/app"),
            "/copy/bin:/usr/bin:/copy"
        );
        assert_eq!(moved("{'m': '/me/app/m'}"), "{'m': '/copy/m'}");
        for other in ["/me/app-2/x", "/you/me/app/x", "/me/app/../x"] {
            assert_eq!(moved(other), other);
        }
    }
}
