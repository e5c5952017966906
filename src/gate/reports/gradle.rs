//! The one kind of report that counts although the stage did not write it.
//!
//! Gradle leaves out a task if its inputs and its outputs are, by their hashes, as they were after
//! its last success. Ignoring its reports would lose the tests of every module that a change did
//! not reach.

use std::collections::HashSet;
use std::path::Path;

const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

/// The tasks that the output calls up to date, as `PROJECT:TASK`. The root project has no name.
pub struct UpToDate<'a>(HashSet<&'a str>);

impl<'a> UpToDate<'a> {
    pub fn in_output(plain_output: &'a str) -> Self {
        Self(plain_output.lines().filter_map(task_in).collect())
    }

    pub fn vouches_for(&self, report: &Path) -> bool {
        !self.0.is_empty() && task_that_writes(report).is_some_and(|task| self.0.contains(&*task))
    }
}

/// `core:test` for `> Task :libs:core:test UP-TO-DATE`.
fn task_in(line: &str) -> Option<&str> {
    let line = line.strip_prefix("> Task ").unwrap_or(line);
    let path = line.strip_suffix(" UP-TO-DATE")?;
    if !path.starts_with(':') {
        return None;
    }
    let before_project = path.rmatch_indices(':').nth(1);
    Some(before_project.map_or(path, |(colon, _)| &path[colon + 1..]))
}

/// For a report in Gradle's own place, which is `PROJECT/build/test-results/TASK`.
fn task_that_writes(report: &Path) -> Option<String> {
    let folder = report.parent()?;
    let task = folder.file_name()?.to_str()?;
    if !folder.parent()?.ends_with("test-results") {
        return None;
    }
    let project = folder.ancestors().nth(3)?;
    let has_settings = |folder: &&Path| SETTINGS.iter().any(|file| folder.join(file).exists());
    let root = project.ancestors().find(has_settings).unwrap_or(project);
    if project == root {
        return Some(format!(":{task}"));
    }
    Some(format!("{}:{task}", project.file_name()?.to_str()?))
}
