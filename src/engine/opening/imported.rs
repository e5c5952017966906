//! The project's files that a test imports, for when nothing else says what it tests.

use std::path::{Component, Path, PathBuf};

use crate::gate::is_a_test;
use crate::tools::{Outline, Role, Syntax};

/// What a module's name may lack to be a file's.
const ENDINGS: &[&str] = &[
    "",
    ".js",
    ".ts",
    "/index.js",
    "/index.ts",
    ".py",
    "/__init__.py",
];

/// `paths` are all of the project's.
pub fn imported_by<'a>(test: &str, text: &str, paths: &'a [String]) -> Vec<&'a String> {
    let Some(outline) = Syntax::of(test).map(|syntax| Outline::of(text, syntax)) else {
        return Vec::new();
    };
    let imports = outline.parts.iter().filter(|it| it.role == Role::Import);
    let modules = imports.flat_map(|import| modules_meant_by(&import.name, test, outline.syntax));
    let file_of = |module: String| {
        ENDINGS.iter().find_map(|ending| {
            let wanted = format!("{module}{ending}");
            paths
                .iter()
                .find(|it| *it == wanted.trim_start_matches('/'))
        })
    };
    let files = modules.filter_map(file_of);
    files.filter(|path| !is_a_test(path)).collect()
}

/// Paths from the workdir, without their endings.
fn modules_meant_by(name: &str, test: &str, syntax: Syntax) -> Vec<String> {
    if syntax == Syntax::Python {
        let module = name.replace('.', "/");
        return vec![format!("src/{module}"), module];
    }
    if !name.starts_with('.') {
        return Vec::new();
    }
    let mut module = PathBuf::from(test);
    module.pop();
    for component in Path::new(name).components() {
        match component {
            Component::ParentDir => _ = module.pop(),
            Component::Normal(folder) => module.push(folder),
            _ => {}
        }
    }
    vec![module.display().to_string()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_project_s_own_modules_are_found_and_those_of_libraries_are_not() {
        let paths = ["index.js", "lib/a.js", "assert.js", "src/shop/__init__.py"].map(String::from);
        let js = "const assert = require('assert');\nconst all = require('..');\n\
                  import { a } from '../lib/a.js';\n";
        let python = "import os\nfrom shop import total\n";

        assert_eq!(
            imported_by("test/a.js", js, &paths),
            ["index.js", "lib/a.js"]
        );
        assert_eq!(
            imported_by("test_a.py", python, &paths),
            ["src/shop/__init__.py"]
        );
    }
}
