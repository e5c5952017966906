//! What every file tool tells the model about a path that it cannot use, and the one that it
//! probably meant.
//!
//! Small models invent folders such as `/Users/name/Desktop`, and go on asking for them until they
//! are given the real path.

use std::io::{self, ErrorKind};

use crate::domain::text;
use crate::workspace::Confined;

/// An error names this many files, and counts the rest.
const PATHS_NAMED: usize = 4;

/// The real path below the workdir.
pub fn resolve(files: &Confined, given: &str) -> Result<String, String> {
    if given == super::GATE_LOG {
        return Err(format!(
            "{given} is no file. It can only be read, and only while the gate is not green"
        ));
    }
    files
        .resolve(given)
        .map_err(|refusal| match probably_meant(files, given) {
            Some(meant) => format!("{refusal}. Did you mean {meant}?"),
            None => refusal,
        })
}

pub fn unreadable(files: &Confined, given: &str, cause: &io::Error) -> String {
    if cause.kind() != ErrorKind::NotFound {
        return format!("cannot read {given}: {cause}");
    }
    match probably_meant(files, given) {
        Some(meant) => format!("{given} does not exist. Did you mean {meant}?"),
        None => format!("{given} does not exist; list_dir shows what does"),
    }
}

fn probably_meant(files: &Confined, given: &str) -> Option<String> {
    let paths = files.paths_in_sight();
    let closest = closest(&paths, &given.replace('\\', "/"));
    (!closest.is_empty()).then(|| text::some_of(closest, PATHS_NAMED))
}

/// The paths with the same name or nearly so, and of those the ones with most of the same folders.
fn closest<'a>(paths: &'a [String], given: &str) -> Vec<&'a str> {
    let Some(name) = text::nearest(name_of(given), paths.iter().map(|path| name_of(path))) else {
        return Vec::new();
    };
    let shared_folders = |path: &str| {
        let pairs = path.rsplit('/').zip(given.rsplit('/')).skip(1);
        pairs.take_while(|(real, given)| real == given).count()
    };
    let mut namesakes: Vec<&str> = paths.iter().map(String::as_str).collect();
    namesakes.retain(|path| name_of(path) == name);
    let most = namesakes.iter().map(|path| shared_folders(path)).max();
    namesakes.retain(|path| Some(shared_folders(path)) == most);
    namesakes
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closest_to(given: &str) -> String {
        let paths = ["calc.py", "app/util.py", "lib/util.py"].map(String::from);
        closest(&paths, given).join(" ")
    }

    #[test]
    fn a_file_is_found_by_its_name_under_any_folder_or_with_a_slip() {
        assert_eq!(closest_to("/Users/name/Desktop/calc.py"), "calc.py");
        assert_eq!(closest_to("clac.py"), "calc.py");
        assert_eq!(closest_to("notes.txt"), "");
    }

    #[test]
    fn its_folders_choose_among_namesakes() {
        assert_eq!(closest_to("/repo/lib/util.py"), "lib/util.py");
        assert_eq!(closest_to("util.py"), "app/util.py lib/util.py");
    }
}
