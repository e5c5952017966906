//! Writes our skills, and for Claude Code the plugin, into a project or a home folder.
//!
//! A file that the person wrote is never overwritten or removed, and `uninstall` leaves nothing of
//! ours behind.

mod settings;

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::agent_cli::AgentCli;
use crate::domain::{Context, LogFailure, Result};
use crate::host;

/// A file of `assets/plugin`, with its path below `$folder`.
macro_rules! asset {
    ($folder:literal, $path:literal) => {
        Asset {
            path: $path,
            text: include_str!(concat!("../../../assets/plugin/", $folder, $path)),
        }
    };
}

struct Asset {
    path: &'static str,
    text: &'static str,
}

const SKILLS: [Asset; 8] = [
    asset!("spinloop/", "skills/spinloop/SKILL.md"),
    asset!("spinloop/", "skills/loop/SKILL.md"),
    asset!("spinloop/", "skills/flash/SKILL.md"),
    asset!("spinloop/", "skills/deepseek/SKILL.md"),
    asset!("spinloop/", "skills/luna/SKILL.md"),
    asset!("spinloop/", "skills/sol/SKILL.md"),
    asset!("spinloop/", "skills/build/SKILL.md"),
    asset!("spinloop/", "skills/utility/SKILL.md"),
];

const PLUGIN: [Asset; 6] = [
    asset!("", ".claude-plugin/marketplace.json"),
    asset!("", "spinloop/.claude-plugin/plugin.json"),
    asset!("", "spinloop/hooks/hooks.json"),
    asset!("", "spinloop/commands/start.md"),
    asset!("", "spinloop/commands/cancel.md"),
    asset!("", "spinloop/commands/explain.md"),
];

/// Claude Code takes plugins only from a marketplace, so ours comes in a local one.
const MARKETPLACE: &str = "spinloop-marketplace";

/// Ends each skill that we write, and so tells it from a person's own skill of the same name.
const SIGNATURE: &str =
    "<!-- Written by `spinloop-tui install`. Delete this line to keep your own changes. -->";

/// Installs below `base`, which is the project's folder or the home folder.
pub fn install(cli: &AgentCli, base: &Path) -> Result<Vec<FileReport>> {
    let root = base.join(cli.skills_folder);
    let mut reports = Vec::new();
    // The settings come first, so that nothing is written if they cannot be parsed.
    if cli.takes_plugin {
        reports.extend(settings::register(&root, &root.join(MARKETPLACE))?);
    }
    for file in our_files(cli, &root) {
        let fate = match file.existing() {
            Some(existing) if file.is_the_person_s(&existing) => FileFate::Kept,
            Some(existing) if existing == file.text => FileFate::Unchanged,
            _ => {
                host::fs::write_whole(&file.path, file.text.as_bytes())?;
                FileFate::Written
            }
        };
        reports.push(fate.of(file.path));
    }
    Ok(reports)
}

/// Removes what [`install`] wrote below `base`.
pub fn uninstall(cli: &AgentCli, base: &Path) -> Result<Vec<FileReport>> {
    let root = base.join(cli.skills_folder);
    let mut reports = Vec::new();
    if cli.takes_plugin {
        reports.extend(settings::unregister(&root)?);
    }
    for file in our_files(cli, &root) {
        let Some(existing) = file.existing() else {
            continue;
        };
        let fate = if file.is_the_person_s(&existing) {
            FileFate::Kept
        } else {
            remove_with_empty_folders(&file.path, base)?;
            FileFate::Removed
        };
        reports.push(fate.of(file.path));
    }
    Ok(reports)
}

/// What became of one file. It displays as a line for the person.
pub struct FileReport {
    fate: FileFate,
    path: PathBuf,
}

#[derive(Clone, Copy, strum::Display)]
enum FileFate {
    #[strum(to_string = "wrote")]
    Written,
    #[strum(to_string = "updated")]
    Updated,
    #[strum(to_string = "unchanged")]
    Unchanged,
    #[strum(to_string = "kept your own")]
    Kept,
    #[strum(to_string = "removed")]
    Removed,
}

impl FileFate {
    fn of(self, path: PathBuf) -> FileReport {
        FileReport { fate: self, path }
    }
}

impl fmt::Display for FileReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.fate, self.path.display())
    }
}

/// A file as we would write it.
struct OurFile {
    path: PathBuf,
    text: String,
    /// Skills share a folder with the person's own. The marketplace is ours alone.
    is_skill: bool,
}

fn our_files(cli: &AgentCli, root: &Path) -> Vec<OurFile> {
    let mut files = Vec::from(SKILLS.map(|skill| OurFile {
        path: root.join(skill.path),
        text: format!("{}\n{SIGNATURE}\n", skill.text),
        is_skill: true,
    }));
    if cli.takes_plugin {
        files.extend(PLUGIN.map(|part| OurFile {
            path: root.join(MARKETPLACE).join(part.path),
            text: part.text.to_owned(),
            is_skill: false,
        }));
    }
    files
}

impl OurFile {
    /// What is at the file's path now.
    fn existing(&self) -> Option<String> {
        let bytes = match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return None,
            read => read.or_log("read an installed file")?,
        };
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn is_the_person_s(&self, existing: &str) -> bool {
        self.is_skill && !existing.contains(SIGNATURE)
    }
}

fn remove_with_empty_folders(path: &Path, base: &Path) -> Result<()> {
    std::fs::remove_file(path).or_failed(format_args!("cannot remove {}", path.display()))?;
    for folder in path.ancestors().skip(1) {
        // A folder that still holds anything cannot be removed, and neither can those above it.
        if folder == base || std::fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}
