//! Lets a script import the few modules of Node.js that `require` has.
//!
//! QuickJS would look for a file named `fs` in the workdir, so the import is pointed at ours.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::job::{ATTACHMENTS, Attachment};

const MODULES: [(&str, &str); 3] = [
    ("fs", include_str!("../../../assets/quickjs/imports/fs.mjs")),
    (
        "fs/promises",
        include_str!("../../../assets/quickjs/imports/promises.mjs"),
    ),
    (
        "path",
        include_str!("../../../assets/quickjs/imports/path.mjs"),
    ),
];

/// The comments and imports that a script begins with. Further down, what looks like an import
/// may be text that the script is to write.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"//.*|#!.*|/\*(?s:.*?)\*/";
    let import = r#"import\b[\w\s{},*$]*['"][^'"\n]*['"]"#;
    let header = format!(r#"\A(?:[\s;]|{comment}|['"]use strict['"]|{import})*"#);
    Regex::new(&header).expect("the pattern is valid")
});

static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"['"](?:node:)?(?<name>fs|fs/promises|path)['"]"#).expect("the pattern is valid")
});

/// What QuickJS says of an import that it cannot answer.
const COMPLAINTS: [&str; 2] = ["could not load module", "Could not find export"];

const ADVICE: &str = "This is not Node.js. Only fs (its Sync calls), fs/promises and path can be \
    imported, at the top of the script.\n";

pub fn attachments() -> [(String, Attachment); 3] {
    MODULES.map(|(name, source)| (format!("node/{name}"), Attachment::Text(source.to_owned())))
}

/// The script with its imports pointed at our modules. Every line keeps its number.
pub fn redirected(source: &str) -> String {
    // Most scripts are spared the compiling of the patterns.
    if !source.contains("import") {
        return source.to_owned();
    }
    let header_end = HEADER.find(source).map_or(0, |header| header.end());
    let (header, rest) = source.split_at(header_end);
    let ours = |found: &Captures| format!("\"{ATTACHMENTS}/node/{}\"", &found["name"]);
    format!("{}{rest}", SPECIFIER.replace_all(header, ours))
}

/// What to add to a script's standard error, if it tells of a failed import.
pub fn advice_on(stderr: &str) -> Option<&'static str> {
    let has_failed = COMPLAINTS.iter().any(|words| stderr.contains(words));
    has_failed.then_some(ADVICE)
}
