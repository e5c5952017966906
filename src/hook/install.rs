//! Writes our skills, and for Claude Code the plugin, into a project or a home folder.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::agent_cli::AgentCli;
use crate::domain::{Context, Error, Result};
use crate::host;

macro_rules! assets {
    ($below:literal: $($path:literal),*) => { [$(($path, include_str!(concat!("../../assets/plugin/", $below, $path)))),*] };
}

const SKILLS: [(&str, &str); 8] = assets!("spinloop/":
    "skills/spinloop/SKILL.md", "skills/loop/SKILL.md", "skills/flash/SKILL.md", "skills/deepseek/SKILL.md",
    "skills/luna/SKILL.md", "skills/sol/SKILL.md", "skills/build/SKILL.md", "skills/utility/SKILL.md");
const PLUGIN: [(&str, &str); 6] = assets!("":
    ".claude-plugin/marketplace.json", "spinloop/.claude-plugin/plugin.json", "spinloop/hooks/hooks.json",
    "spinloop/commands/start.md", "spinloop/commands/cancel.md", "spinloop/commands/explain.md");
/// Ends each skill that we write, and so tells it from a person's own skill of the same name.
const SIGNATURE: &str =
    "\n<!-- Written by `spinloop-tui install`. Delete this line to keep your own changes. -->\n";

/// Returns a line for each file. `base` is the project's folder or the home folder.
pub fn install(cli: &AgentCli, base: &Path, uninstall: bool) -> Result<Vec<String>> {
    let root = base.join(cli.skills_folder);
    let marketplace = root.join("spinloop-marketplace");
    let mut files: Vec<(PathBuf, String)> = SKILLS
        .map(|(path, text)| (root.join(path), format!("{text}{SIGNATURE}")))
        .into();
    let mut report = Vec::new();
    if cli.takes_plugin {
        files.extend(PLUGIN.map(|(path, text)| (marketplace.join(path), text.to_owned())));
        report.extend(register(
            &root.join("settings.json"),
            (!uninstall).then_some(&marketplace),
        )?);
    }
    for (path, text) in files {
        let verb = match std::fs::read(&path)
            .ok()
            .map(|existing| String::from_utf8_lossy(&existing).into_owned())
        {
            Some(existing)
                if !existing.contains(SIGNATURE.trim()) && !path.starts_with(&marketplace) =>
            {
                "kept your own"
            }
            None if uninstall => continue,
            Some(_) if uninstall => {
                std::fs::remove_file(&path)
                    .or_failed(format_args!("cannot remove {}", path.display()))?;
                path.ancestors()
                    .skip(1)
                    .take_while(|folder| *folder != base)
                    .for_each(|folder| drop(std::fs::remove_dir(folder)));
                "removed"
            }
            Some(existing) if existing == text => "unchanged",
            _ => host::fs::write_whole(&path, text.as_bytes()).map(|()| "wrote")?,
        };
        report.push(format!("{verb} {}", path.display()));
    }
    Ok(report)
}

/// Adds our two entries to Claude Code's settings, or takes them out, and leaves the rest as it is.
fn register(path: &Path, marketplace: Option<&Path>) -> Result<Option<String>> {
    let unusable = |why: &dyn std::fmt::Display| {
        Error::input(format!("{} cannot be parsed: {why}", path.display()))
            .help("mend it and try again; nothing was written")
    };
    let text = if path.exists() {
        host::fs::read_text(path, "the settings", 16)?
    } else {
        String::new()
    };
    let before: Map<String, Value> =
        serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text })
            .map_err(|why| unusable(&why))?;
    let mut settings = before.clone();
    let source = marketplace
        .map(|folder| json!({"source": {"source": "directory", "path": folder.to_string_lossy()}}));
    for (table, key, value) in [
        ("extraKnownMarketplaces", "spinloop", source),
        (
            "enabledPlugins",
            "spinloop@spinloop",
            marketplace.map(|_| true.into()),
        ),
    ] {
        let entries = settings
            .entry(table)
            .or_insert(json!({}))
            .as_object_mut()
            .ok_or_else(|| unusable(&format!("`{table}` is not an object")))?;
        match value {
            Some(value) => entries.insert(key.to_owned(), value),
            None => entries.shift_remove(key),
        };
        if entries.is_empty() {
            settings.shift_remove(table);
        }
    }
    if settings == before {
        return Ok(None);
    }
    match settings.is_empty() {
        true => std::fs::remove_file(path)
            .or_failed(format_args!("cannot remove {}", path.display()))?,
        false => {
            host::fs::write_whole(path, format!("{:#}\n", Value::Object(settings)).as_bytes())?
        }
    }
    Ok(Some(format!("updated {}", path.display())))
}
