//! The project's files on a few lines: as many levels of folders as fit.

use std::collections::BTreeMap;

use crate::domain::{text, units};

const MAX_ENTRIES: usize = 40;
const MAX_BYTES: usize = 1500;

pub fn listing(paths: &[String]) -> String {
    if paths.is_empty() {
        return "The project has no files yet.".to_owned();
    }
    let deepest = paths.iter().map(|path| path.split('/').count()).max();
    let mut entries = entries_down_to(1, paths);
    for depth in 2..=deepest.unwrap_or(1) {
        let deeper = entries_down_to(depth, paths);
        if deeper.len() > MAX_ENTRIES {
            break;
        }
        entries = deeper;
    }
    let entries = text::some_of(entries, MAX_ENTRIES);
    format!("Files: {}", text::clip(&entries, MAX_BYTES))
}

/// The files at up to this depth, and each folder there with a count of what is in it.
fn entries_down_to(depth: usize, paths: &[String]) -> Vec<String> {
    let mut files_below: BTreeMap<&str, usize> = BTreeMap::new();
    for path in paths {
        let end_of_folder = path.match_indices('/').nth(depth - 1);
        let entry = end_of_folder.map_or(path.as_str(), |(slash, _)| &path[..=slash]);
        *files_below.entry(entry).or_default() += 1;
    }
    let mut entries = Vec::new();
    for (entry, count) in files_below {
        if entry.ends_with('/') {
            entries.push(format!("{entry} ({})", units::plural(count, "file")));
        } else {
            entries.push(entry.to_owned());
        }
    }
    // Settings of editors and services are the least likely to be the work.
    entries.sort_by_key(|entry| entry.starts_with('.'));
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_project_is_listed_whole() {
        let paths = [".gitignore", "calc.py", "tests/unit/a.py"].map(String::from);

        assert_eq!(
            listing(&paths),
            "Files: calc.py, tests/unit/a.py, .gitignore"
        );
    }

    #[test]
    fn a_large_folder_is_counted() {
        let mut paths: Vec<String> = (0..99).map(|n| format!("src/{n}.py")).collect();
        paths.push("setup.py".to_owned());

        assert_eq!(listing(&paths), "Files: setup.py, src/ (99 files)");
    }
}
