//! A project's files, read for a guess. One that is missing or does not parse says nothing.

use std::path::{Path, PathBuf};

use ini::{Ini, ParseOption};
use serde_json::Value;

use crate::host::fs::read_text;

/// No real manifest comes near this.
const MAX_MIB: u64 = 1;

pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: folder.canonicalize().unwrap_or_else(|_| folder.into()),
        }
    }

    /// This folder and those above it in its repository, where a workspace keeps its lock file.
    pub fn and_enclosing(&self) -> Vec<Self> {
        let mut folders = self.folder.ancestors();
        let depth = folders.position(|folder| folder.join(".git").exists());
        let within_repository = self.folder.ancestors().take(depth.unwrap_or(0) + 1);
        within_repository.map(Self::at).collect()
    }

    pub fn has(&self, file: &str) -> bool {
        self.folder.join(file).exists()
    }

    pub fn has_any(&self, files: &[&str]) -> bool {
        files.iter().any(|file| self.has(file))
    }

    pub fn text(&self, file: &str) -> String {
        let path = self.folder.join(file);
        // Opening a pipe would wait for ever.
        if !path.is_file() {
            return String::new();
        }
        read_text(&path, "the manifest", MAX_MIB).unwrap_or_default()
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.text(file)).unwrap_or_default()
    }

    /// As JSON, in which a key that is not there is null.
    pub fn toml(&self, file: &str) -> Value {
        toml::from_str(&self.text(file)).unwrap_or_default()
    }

    pub fn has_ini_section(&self, file: &str, section: &str) -> bool {
        let as_python_reads_it = ParseOption {
            enabled_quote: false,
            enabled_escape: false,
            enabled_indented_mutiline_value: true,
            ..ParseOption::default()
        };
        Ini::load_from_str_opt(&self.text(file), as_python_reads_it)
            .is_ok_and(|ini| ini.section(Some(section)).is_some())
    }
}
