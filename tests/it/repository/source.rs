//! The repository's Rust files.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::{read_repository_file, repository_path};

/// Whatever can hold text that only looks like code.
static COMMENT_OR_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"//[^\n]*",
        r"/\*.*?\*/",
        r###"\bb?r##".*?"##"###,
        r##"\bb?r#".*?"#"##,
        r#"\bb?r"[^"]*""#,
        r#""(?:\\.|[^"\\])*""#,
        r"'(?:\\.|[^'\\])'",
    ];
    Regex::new(&format!("(?s){}", forms.join("|"))).unwrap()
});

/// The start of a module that only tests have. It ends in `{` when the module is inline.
static TEST_MODULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod (?<name>\w+) ?(?<end>[{;])").unwrap()
});

pub struct SourceFile {
    /// Relative to the repository, such as `src/tui/keys.rs`.
    pub path: String,
    pub text: String,
}

pub fn files_in(folder: &str) -> Vec<SourceFile> {
    let root = repository_path("");
    let mut files = Vec::new();
    for entry in ignore::Walk::new(root.join(folder)) {
        let entry = entry.unwrap();
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        if path.ends_with(".rs") {
            files.push(SourceFile {
                path: path.to_owned(),
                text: read_repository_file(path),
            });
        }
    }
    files.sort_by(|left, right| left.path.cmp(&right.path));
    files
}

/// The files of `src`, without those that only tests are built from.
pub fn product_files() -> Vec<SourceFile> {
    let mut files = files_in("src");
    let test_modules: Vec<_> = files.iter().flat_map(SourceFile::test_modules).collect();
    files.retain(|file| {
        let module = file.module();
        !test_modules.iter().any(|tests| module.starts_with(tests))
    });
    files
}

impl SourceFile {
    /// The file's path below the crate's root, such as `["tui", "keys"]`.
    pub fn module(&self) -> Vec<String> {
        let path = self.path.strip_prefix("src/").unwrap();
        let names = path.strip_suffix(".rs").unwrap().split('/');
        names
            .filter(|name| !["mod", "lib"].contains(name))
            .map(str::to_owned)
            .collect()
    }

    /// The text without comments and literals.
    pub fn code(&self) -> String {
        COMMENT_OR_LITERAL.replace_all(&self.text, " ").into_owned()
    }

    /// The code above the unit tests, which come last in a file.
    pub fn product_code(&self) -> String {
        let mut code = self.code();
        let inline_tests = TEST_MODULE
            .captures_iter(&code)
            .find(|module| &module["end"] == "{")
            .map(|module| module.get(0).unwrap().start());
        if let Some(start) = inline_tests {
            code.truncate(start);
        }
        code
    }

    fn test_modules(&self) -> Vec<Vec<String>> {
        let mut modules = Vec::new();
        for found in TEST_MODULE.captures_iter(&self.text) {
            let mut module = self.module();
            module.push(found["name"].to_owned());
            modules.push(module);
        }
        modules
    }
}
