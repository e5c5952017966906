//! The files that a goal asks for, and that the project did not have.

use super::reply::paths_in_sentence;
use crate::tools::outline::{Syntax, words_of};

/// Without one of these, a goal only speaks of a file, such as one whose lack causes a crash.
const WORDS_FOR_MAKING: &[&str] = &["write", "create", "save", "add", "move", "new", "generate"];

/// Beside those of source. With any other ending, a word is likelier a name such as `Stack.pop`.
const ENDINGS: &[&str] = &[
    ".md", ".rst", ".txt", ".json", ".toml", ".yaml", ".yml", ".csv", ".html", ".css",
];

/// `paths` are the project's, and `created` those of them that the run has made.
pub fn new_files_in(goal: &str, paths: &[String], created: &[String]) -> Vec<String> {
    if !words_of(&goal.to_lowercase()).any(|word| WORDS_FOR_MAKING.contains(&word)) {
        return Vec::new();
    }
    let is_a_file =
        |path: &str| Syntax::of(path).is_some() || ENDINGS.iter().any(|it| path.ends_with(it));
    // People name a file without its folder.
    let exists = |name: &str| {
        let mut own = paths.iter().filter(|path| !created.contains(path));
        own.any(|path| path == name || path.ends_with(&format!("/{name}")))
    };
    let mut files = paths_in_sentence(goal);
    files.retain(|path| is_a_file(path) && !exists(path) && !is_a_product(path));
    files
}

/// Such as Node.js and Vue.js.
fn is_a_product(word: &str) -> bool {
    word.ends_with(".js") && word.starts_with(char::is_uppercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_new_until_the_run_is_over_and_a_name_is_no_file() {
        let goal = "Sum up notes.md and `Stack.pop` of a.py for Node.js, and save it as out.md.";
        let paths = ["notes.md", "src/a.py", "out.md"].map(String::from);

        assert_eq!(new_files_in(goal, &paths[..2], &[]), ["out.md"]);
        assert_eq!(new_files_in(goal, &paths, &paths[2..]), ["out.md"]);
        assert!(new_files_in(goal, &paths, &[]).is_empty());
        assert!(new_files_in("Fix the crash without b.json.", &paths, &[]).is_empty());
    }
}
