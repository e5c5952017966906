//! The edits that a foreign trace records, as far as its calls and patches tell.

use crate::domain::json::{list, text};
use crate::domain::{Call, Change};

pub fn of_call(call: &Call, result: Option<&str>) -> Vec<Change> {
    let arguments = &call.arguments;
    let field = |names: &[&str]| names.iter().find_map(|name| arguments[name].as_str());
    if result.is_some_and(|result| result.starts_with("error:")) {
        return Vec::new();
    }
    let texts = arguments
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .chain([arguments]);
    if let Some(patch) = texts
        .flat_map(|value| list(value).iter().chain([value]))
        .map(text)
        .find(|text| text.contains("*** Begin Patch"))
    {
        // Inside a script the patch is a string literal, with its line ends escaped.
        return of_patch(&if patch.contains("Patch\\n") {
            patch.replace("\\n", "\n")
        } else {
            patch.to_owned()
        });
    }
    let Some(path) = field(&["file_path", "filePath", "path"]) else {
        return Vec::new();
    };
    let several = list(&arguments["edits"])
        .iter()
        .map(|edit| (text(&edit["old_string"]), text(&edit["new_string"])));
    let one =
        field(&["old_string", "old_str", "old"]).zip(field(&["new_string", "new_str", "new"]));
    let whole = field(&["content", "file_text"]).map(|content| ("", content));
    several
        .chain(one.or(whole))
        .map(|(old, new)| Change::between(path, old, new))
        .collect()
}

/// Reads a unified diff, or the patch format of Codex.
pub fn of_patch(patch: &str) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut in_header = false;
    for line in patch.lines() {
        let starts = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];
        let git = line
            .strip_prefix("diff --git ")
            .and_then(|paths| Some(paths.rsplit_once(" b/")?.1));
        if let Some(path) = git.or_else(|| starts.iter().find_map(|start| line.strip_prefix(start)))
        {
            changes.push(Change {
                path: path.trim().to_owned(),
                ..Change::default()
            });
            in_header = git.is_some();
            continue;
        }
        in_header &= !line.starts_with("@@");
        if let Some(change) = changes
            .last_mut()
            .filter(|_| !in_header && line.starts_with(['+', '-', ' ', '@']))
        {
            change.added += u32::from(line.starts_with('+'));
            change.removed += u32::from(line.starts_with('-'));
            change.patch.extend([line, "\n"]);
        }
    }
    changes
}
