//! Merges two changes to one file, as git does.

use git2::{MergeFileInput, merge_file};

use super::stat::LINK_MODE;
use crate::domain::LogFailure;

const EXECUTABLE_BITS: u32 = 0o111;

/// One version of a file or a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub bytes: Vec<u8>,
    pub mode: u32,
}

/// The two changes cannot both be had. It says why, to follow the file's name.
#[derive(Debug, PartialEq)]
pub struct Conflict(pub &'static str);

/// Makes the change from `base` to `theirs` in `ours`. `None` is no file.
pub fn merge(
    base: Option<&Contents>,
    ours: Option<&Contents>,
    theirs: Option<&Contents>,
) -> Result<Option<Contents>, Conflict> {
    // Git may give two checkouts of one commit different line ends.
    if let (Some(base), Some(ours)) = (base, ours)
        && let (Some(from), Some(to)) = (line_end_of(base), line_end_of(ours))
        && from != to
        && theirs.is_none_or(|it| !it.bytes.contains(&0))
    {
        let [base, theirs] = [Some(base), theirs].map(|it| it.map(|it| with_line_end(it, to)));
        return merge_as_they_are(base.as_ref(), Some(ours), theirs.as_ref());
    }
    merge_as_they_are(base, ours, theirs)
}

fn merge_as_they_are(
    base: Option<&Contents>,
    ours: Option<&Contents>,
    theirs: Option<&Contents>,
) -> Result<Option<Contents>, Conflict> {
    if are_alike(ours, theirs) || are_alike(base, theirs) {
        return Ok(ours.cloned());
    }
    match (base, ours, theirs) {
        (Some(base), Some(ours), Some(theirs)) => merge_versions(base, ours, theirs).map(Some),
        _ if are_alike(base, ours) => Ok(theirs.cloned()),
        (None, ..) => Err(Conflict("you have made a file of that name too")),
        (_, None, _) => Err(Conflict("you do not have it")),
        (.., None) => Err(Conflict("the run deletes it, and you have changed it")),
    }
}

/// `None` unless it is text, and ends all of its lines alike.
fn line_end_of(file: &Contents) -> Option<&'static [u8]> {
    let line_ends = file.bytes.iter().filter(|byte| **byte == b'\n').count();
    let with_a_return = file.bytes.windows(2).filter(|pair| pair == b"\r\n").count();
    match with_a_return {
        _ if line_ends == 0 || file.bytes.contains(&0) => None,
        0 => Some(b"\n"),
        _ => (with_a_return == line_ends).then_some(b"\r\n"),
    }
}

fn with_line_end(file: &Contents, line_end: &[u8]) -> Contents {
    let mut bytes = Vec::new();
    for line in file.bytes.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")) {
            Some(words) => bytes.extend([words, line_end].concat()),
            None => bytes.extend(line),
        }
    }
    Contents { bytes, ..*file }
}

/// Permissions beyond being executable differ between a checkout and the next, and mean nothing.
fn are_alike(one: Option<&Contents>, other: Option<&Contents>) -> bool {
    let gist = |it: &Contents| (it.mode == LINK_MODE, it.mode & EXECUTABLE_BITS != 0);
    one.map(|it| (&it.bytes, gist(it))) == other.map(|it| (&it.bytes, gist(it)))
}

fn merge_versions(
    base: &Contents,
    ours: &Contents,
    theirs: &Contents,
) -> Result<Contents, Conflict> {
    let all = [base, ours, theirs];
    let mode = if base.mode == theirs.mode {
        ours.mode
    } else {
        theirs.mode
    };
    let has_a_link = all.iter().any(|it| it.mode == LINK_MODE);
    let bytes = if are_alike(Some(base), Some(ours)) || (!has_a_link && base.bytes == ours.bytes) {
        theirs.bytes.clone()
    } else if !has_a_link && (base.bytes == theirs.bytes || ours.bytes == theirs.bytes) {
        ours.bytes.clone()
    } else if has_a_link || all.iter().any(|it| it.bytes.contains(&0)) {
        return Err(Conflict("you have changed it too, and it is not text"));
    } else {
        let [base, ours, theirs] = all.map(|version| {
            let mut input = MergeFileInput::new();
            input.content(&version.bytes);
            input
        });
        let merged = merge_file(&base, &ours, &theirs, None).or_log("merge a file");
        let merged = merged.filter(|merged| merged.is_automergeable());
        merged
            .ok_or(Conflict("you have changed the same lines"))?
            .content()
            .to_vec()
    };
    Ok(Contents { bytes, mode })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A dash is no file.
    fn merged(versions: [&str; 3]) -> Result<String, Conflict> {
        let [base, ours, theirs] = versions.map(|text| {
            (text != "-").then(|| Contents {
                bytes: text.replace(' ', "\n").into(),
                mode: 0o100_644,
            })
        });
        let merged = merge(base.as_ref(), ours.as_ref(), theirs.as_ref())?;
        Ok(merged.map_or("-".into(), |it| {
            String::from_utf8(it.bytes).unwrap().replace('\n', " ")
        }))
    }

    #[test]
    fn changes_to_different_lines_are_both_made() {
        assert_eq!(
            merged(["a b c d", "A b c d", "a b c D"]),
            Ok("A b c D".into())
        );
        assert_eq!(merged(["a b ", "a\r b\r ", "a B "]), Ok("a\r B\r ".into()));
        assert_eq!(merged(["a", "a", "-"]), Ok("-".into()));
        assert_eq!(merged(["-", "new", "new"]), Ok("new".into()));
    }

    #[test]
    fn changes_that_contradict_each_other_are_a_conflict() {
        for versions in [
            ["a", "b", "c"],
            ["a", "b", "-"],
            ["a", "-", "c"],
            ["-", "b", "c"],
        ] {
            assert!(merged(versions).is_err(), "{versions:?}");
        }
    }
}
