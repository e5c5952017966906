//! The globs that a person gives for paths in the workdir.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::domain::{Context, Result};

/// As in `.gitignore`, a pattern without a slash matches at any depth, and a folder covers what
/// is in it.
pub fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for given in patterns {
        let pattern = given.trim_end_matches('/');
        let itself = if pattern.contains('/') {
            without_anchor(pattern).to_owned()
        } else {
            format!("**/{pattern}")
        };
        let its_contents = format!("{itself}/**");
        for pattern in [its_contents, itself] {
            let glob = GlobBuilder::new(&pattern)
                .literal_separator(true)
                .build()
                // The whole error would quote our pattern, and not the person's.
                .map_err(|error| error.kind().clone())
                .or_input(format!("`{given}` is not a glob like tests/** or *.snap"))?;
            set.add(glob);
        }
    }
    set.build().or_input("the globs cannot be combined")
}

/// A pattern without the `./` or `/` that ties it to the top of the workdir.
pub fn without_anchor(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_start_matches('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, path: &str) -> bool {
        globs(&[pattern.to_owned()]).unwrap().is_match(path)
    }

    #[test]
    fn only_a_pattern_without_a_slash_matches_at_any_depth() {
        assert!(matches("*.snap", "src/ui/a.snap"));
        assert!(!matches("./*.snap", "src/ui/a.snap"));
    }

    #[test]
    fn a_folder_covers_what_is_in_it() {
        assert!(matches("golden/", "golden/deep/a.txt"));
        assert!(!matches("golden/", "golden.txt"));
    }
}
