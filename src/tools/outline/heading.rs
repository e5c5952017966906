//! What a piece of source is, by how it begins.

use std::sync::LazyLock;

use regex::Regex;

use super::Role;
use super::syntax::{Syntax, compiled};

const MODIFIERS: &str = "(?:(?:pub(?:\\([a-z ]+\\))?|export|default|async|public|private|protected|\
    internal|static|final|abstract|override|open|data|sealed|const|unsafe|extern \"C\") +)*";
/// Anything beyond ASCII counts as a letter, which compiles far faster than Unicode's own classes.
const NAME: &str = r"[A-Za-z_$#[:^ascii:]][A-Za-z0-9_$[:^ascii:]]*";

const DOCSTRING_QUOTES: &[&str] = &["\"\"\"", "r\"\"\"", "'''"];

/// These are followed by brackets and a body, as a function's name is.
const CONTROL_WORDS: &[&str] = &[
    "if", "for", "foreach", "while", "switch", "match", "with", "using", "return", "function",
];

/// The first that matches decides. A pattern's groups make up the name.
static PATTERNS: LazyLock<Vec<(Role, Regex)>> = LazyLock::new(|| {
    let declared = format!("(?:(?:let|var|val) +)?({NAME}(?:\\.{NAME})*)(?: *: [^=\n]+)?");
    let patterns = [
        (Role::Import, r"from +(\S+) +import ".to_owned()),
        (
            Role::Import,
            r#"(?:import [^;'"]*from +|(?:let |var )?[^=;(]*= *require\()['"]([^'"]+)"#.to_owned(),
        ),
        (Role::Import, r"use +([^{;]*)(?:::|;)".to_owned()),
        (Role::Import, r"(?:import|using|#include) +(.*)".to_owned()),
        (
            Role::Function,
            format!(r"func +\((?:{NAME} )?\*?({NAME})[^)]*\) *({NAME}) *\("),
        ),
        (
            Role::Function,
            format!(r"(?:def|fn|function\*?|func|fun) +((?:self\.)?{NAME}[?!=]?)"),
        ),
        (
            Role::Class,
            format!("(?:class|trait|mod|module|namespace|object) +({NAME})"),
        ),
        (Role::Class, "(impl[ <][^{\n]*)".to_owned()),
        (
            Role::Type,
            format!("(?:struct|enum|union|interface|type) +({NAME})"),
        ),
        (
            Role::Function,
            format!(r"{declared} *[=:] *(?:async +)?(?:function[ (*]|(?:\([^()]*\)|{NAME}) *=>)"),
        ),
        (Role::Value, format!("{declared} *=[^=>]")),
        // A method of JavaScript or Java, or a function of C.
        (
            Role::Function,
            format!(r"(?:[A-Za-z0-9_<>\[\],.:*&?]+ +)*\*?({NAME}) *\([^()]*\)[^;=()\n]*\s*\{{"),
        ),
    ];
    let at_the_start = |(role, pattern)| (role, compiled(&format!("^{MODIFIERS}{pattern}")));
    patterns.into_iter().map(at_the_start).collect()
});

/// A wrapped heading or import ends within this many lines.
const HEADING_LINES: usize = 30;

/// The role and the name of the piece that has these lines, of which there is at least one.
pub fn read(lines: &[&str], syntax: Syntax) -> (Role, String) {
    let first = lines[0].trim();
    if DOCSTRING_QUOTES.iter().any(|it| first.starts_with(it)) {
        return (Role::Docstring, String::new());
    }
    if syntax.is_comment(first) || syntax.is_decorator(first) {
        return (Role::Comment, first.to_owned());
    }
    let start = lines[..lines.len().min(HEADING_LINES)].join("\n");
    for (role, pattern) in PATTERNS.iter() {
        let Some(found) = pattern.captures(start.trim_start()) else {
            continue;
        };
        let groups = found.iter().skip(1).flatten();
        let name = Vec::from_iter(groups.map(|group| group.as_str().trim())).join(".");
        if !CONTROL_WORDS.contains(&name.as_str()) {
            return (*role, name);
        }
    }
    (Role::Statement, first.to_owned())
}
