//! The edits that a foreign trace records, as far as its calls and patches tell.
//!
//! A trace holds no files, so these changes have patches and no blobs. What a shell command did to
//! a file cannot be known.

use serde_json::Value;

use crate::domain::json::{list, text};
use crate::domain::{Call, Change};

const CODEX_PATCH_START: &str = "*** Begin Patch";
const CODEX_FILE_HEADERS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

/// What a call changes if it succeeds. It is known by its arguments, since every agent has its own
/// names for its tools.
pub fn of_call(call: &Call) -> Vec<Change> {
    let arguments = &call.arguments;
    if let Some(patch) = codex_patch_in(arguments) {
        // Inside a script the patch is a string literal, with its line ends escaped.
        if patch.contains("Patch\\n") {
            return of_patch(&patch.replace("\\n", "\n"));
        }
        return of_patch(patch);
    }
    let argument = |names: &[&str]| names.iter().find_map(|name| arguments[name].as_str());
    let Some(path) = argument(&["file_path", "filePath", "path"]) else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    for edit in list(&arguments["edits"]) {
        let old = text(&edit["old_string"]);
        changes.push(Change::between(path, old, text(&edit["new_string"])));
    }
    if let Some(old) = argument(&["old_string", "oldString", "old_str", "old"])
        && let Some(new) = argument(&["new_string", "newString", "new_str", "new"])
    {
        changes.push(Change::between(path, old, new));
    } else if let Some(content) = argument(&["content", "file_text"]) {
        changes.push(Change::between(path, "", content));
    }
    changes
}

/// A patch can be any argument, or one word of a command that is given as a list.
fn codex_patch_in(arguments: &Value) -> Option<&str> {
    match arguments {
        Value::Object(fields) => fields.values().find_map(codex_patch_among_words),
        other => codex_patch_among_words(other),
    }
}

fn codex_patch_among_words(value: &Value) -> Option<&str> {
    let mut words = list(value).iter().chain([value]).map(text);
    words.find(|word| word.contains(CODEX_PATCH_START))
}

/// Reads a git diff, or a patch in the format of Codex.
pub fn of_patch(patch: &str) -> Vec<Change> {
    let mut changes = Vec::new();
    // Git has `---` and `+++` lines before the first hunk, which are no changes.
    let mut is_in_git_header = false;
    for line in patch.lines() {
        if let Some(path) = path_in_git_header(line) {
            changes.push(empty_change(path));
            is_in_git_header = true;
        } else if let Some(path) = path_in_codex_header(line) {
            changes.push(empty_change(path));
            is_in_git_header = false;
        } else if line.starts_with("@@") {
            is_in_git_header = false;
        }
        let is_in_hunk = !is_in_git_header && line.starts_with(['+', '-', ' ', '@']);
        if is_in_hunk && let Some(change) = changes.last_mut() {
            change.added += u32::from(line.starts_with('+'));
            change.removed += u32::from(line.starts_with('-'));
            change.patch.extend([line, "\n"]);
        }
    }
    changes
}

fn path_in_git_header(line: &str) -> Option<&str> {
    let (_old, new) = line.strip_prefix("diff --git ")?.rsplit_once(" b/")?;
    Some(new)
}

fn path_in_codex_header(line: &str) -> Option<&str> {
    let mut headers = CODEX_FILE_HEADERS.iter();
    headers.find_map(|header| line.strip_prefix(header))
}

fn empty_change(path: &str) -> Change {
    Change {
        path: path.trim().to_owned(),
        ..Change::default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn effects(changes: &[Change]) -> Vec<String> {
        let effect = |edit: &Change| format!("{} +{} -{}", edit.path, edit.added, edit.removed);
        changes.iter().map(effect).collect()
    }

    fn effects_of_call(arguments: Value) -> Vec<String> {
        effects(&of_call(&Call::new("", "any", arguments)))
    }

    #[test]
    fn a_git_diff_s_file_headers_are_not_counted_as_lines() {
        let diff = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n-a\n+b\n+c\n";

        assert_eq!(effects(&of_patch(diff)), ["x +2 -1"]);
    }

    #[test]
    fn a_codex_patch_is_found_in_a_command_and_in_a_script() {
        let patch = "*** Begin Patch\n*** Add File: x\n+a\n*** End Patch";
        let script = format!("apply({patch:?})");

        assert_eq!(
            effects_of_call(json!({"command": ["apply", patch]})),
            ["x +1 -0"]
        );
        assert_eq!(effects_of_call(json!({"input": script})), ["x +1 -0"]);
    }

    #[test]
    fn a_call_that_only_names_a_file_changes_nothing() {
        assert!(effects_of_call(json!({"path": "x"})).is_empty());
        assert_eq!(
            effects_of_call(json!({"path": "x", "content": "a\n"})),
            ["x +1 -0"]
        );
    }
}
