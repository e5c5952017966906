//! What protection says: what was stopped or put back, and how to go on.

use std::collections::BTreeMap;

use crate::domain::text;

/// A message names this many files, or parts of one file, and counts the rest.
const NAMED: usize = 10;
/// The name of a snapshot can be a whole sentence.
const PART_CHARS: usize = 120;

/// With no `parts`, it is about the whole file. The person's `note` may be empty.
pub fn edit_refused(path: &str, parts: &[String], note: &str) -> String {
    format!("{}\n{note}", protected(path, parts)).trim().into()
}

/// `restored` has the parts of each path, or none for a whole file.
pub fn put_back(restored: &BTreeMap<String, Vec<String>>) -> String {
    let places = restored.iter().map(|(path, parts)| place(path, parts));
    let mut words = format!(
        "Your changes to {} were put back.",
        text::some_of(places, NAMED)
    );
    if let Some((path, parts)) = restored.first_key_value() {
        words += &format!(" {}", protected(path, parts));
    }
    words
}

/// For the person, who has edited the `kept` files meanwhile.
pub fn swap_was_abandoned(kept: &[String]) -> String {
    let news = "the run was cut off with original files swapped in, and the model's are now back";
    if kept.is_empty() {
        return news.to_owned();
    }
    let kept = text::some_of(kept, NAMED);
    format!("{news}, except that your edits stay in {kept}, in place of the model's")
}

fn protected(path: &str, parts: &[String]) -> String {
    let place = place(path, parts);
    let rule = match parts.len() {
        0 => format!(
            "{place} is protected, because it checks your work. \
             You may add test files, and add lines to test files."
        ),
        _ => format!(
            "You may not change {place}, because that checks your work. \
             You may add tests, and change the rest of the file."
        ),
    };
    format!(
        "{rule} Fix the work itself. \
         If changing it is the task, a person can allow that with --unprotect {path}"
    )
}

fn place(path: &str, parts: &[String]) -> String {
    if parts.is_empty() {
        return path.to_owned();
    }
    let parts = parts.iter().map(|part| text::headline(part, PART_CHARS));
    format!("{} in {path}", text::some_of(parts, NAMED))
}
