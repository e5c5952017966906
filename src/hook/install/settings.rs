//! Our two entries in Claude Code's `settings.json`. The rest of the file is the person's, and
//! keeps its values and its order.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{FileFate, FileReport};
use crate::domain::{Context, Error, Result};
use crate::host;

/// Far more than any settings file holds.
const MAX_FILE_MIB: u64 = 16;

/// A key in one of the settings' tables.
struct Slot {
    table: &'static str,
    key: &'static str,
}

const MARKETPLACE: Slot = Slot {
    table: "extraKnownMarketplaces",
    key: "spinloop",
};
const PLUGIN: Slot = Slot {
    table: "enabledPlugins",
    key: "spinloop@spinloop",
};

/// Makes our marketplace known, and enables its plugin. Reports the file if that changed it.
pub(super) fn register(root: &Path, marketplace: &Path) -> Result<Option<FileReport>> {
    let source = json!({"source": "directory", "path": marketplace.to_string_lossy()});
    let mut settings = ClaudeSettings::load(root)?;
    settings.insert(&MARKETPLACE, json!({"source": source}))?;
    settings.insert(&PLUGIN, Value::Bool(true))?;
    settings.save()
}

/// Takes out what [`register`] put in.
pub(super) fn unregister(root: &Path) -> Result<Option<FileReport>> {
    let mut settings = ClaudeSettings::load(root)?;
    settings.remove(&MARKETPLACE)?;
    settings.remove(&PLUGIN)?;
    settings.save()
}

struct ClaudeSettings {
    path: PathBuf,
    as_loaded: Map<String, Value>,
    fields: Map<String, Value>,
}

impl ClaudeSettings {
    fn load(root: &Path) -> Result<Self> {
        let path = root.join("settings.json");
        let mut fields = Map::new();
        if path.exists() {
            let text = host::fs::read_text(&path, "the settings", MAX_FILE_MIB)?;
            if !text.trim().is_empty() {
                fields = serde_json::from_str(&text).map_err(|why| unusable(&path, why))?;
            }
        }
        Ok(Self {
            path,
            as_loaded: fields.clone(),
            fields,
        })
    }

    fn insert(&mut self, slot: &Slot, value: Value) -> Result<()> {
        self.table(slot.table)?.insert(slot.key.to_owned(), value);
        Ok(())
    }

    /// Removes the key, and its table with it if that is then empty.
    fn remove(&mut self, slot: &Slot) -> Result<()> {
        let table = self.table(slot.table)?;
        table.shift_remove(slot.key);
        if table.is_empty() {
            self.fields.shift_remove(slot.table);
        }
        Ok(())
    }

    fn table(&mut self, name: &str) -> Result<&mut Map<String, Value>> {
        match self.fields.entry(name).or_insert(json!({})) {
            Value::Object(table) => Ok(table),
            _ => Err(unusable(&self.path, format!("`{name}` is not an object"))),
        }
    }

    /// Writes the file if it has changed. One that held only our entries is removed.
    fn save(self) -> Result<Option<FileReport>> {
        if self.fields == self.as_loaded {
            return Ok(None);
        }
        if self.fields.is_empty() {
            std::fs::remove_file(&self.path)
                .or_failed(format_args!("cannot remove {}", self.path.display()))?;
        } else {
            let text = format!("{:#}\n", Value::Object(self.fields));
            host::fs::write_whole(&self.path, text.as_bytes())?;
        }
        Ok(Some(FileFate::Updated.of(self.path)))
    }
}

fn unusable(path: &Path, why: impl Display) -> Error {
    Error::input(format!("{} cannot be parsed: {why}", path.display()))
        .help("mend it and try again; nothing was written")
}
