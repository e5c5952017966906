//! The tools that write: what a file's bytes become, or why they must stay as they are.

use std::io::ErrorKind;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::text;
use crate::host::REDACTED;
use crate::workspace::{Confined, MAX_FILE};

const MARK: &str = "\u{feff}";

pub struct Edit {
    pub path: String,
    /// The text to replace, or `None` for the whole file.
    pub old: Option<String>,
    pub new: String,
}

/// An edit that has been worked out and not yet made.
pub struct Proposal {
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: String,
}

impl Edit {
    pub fn propose(&self, files: &Confined) -> Result<Proposal, String> {
        if self.path.ends_with('/') {
            return Err(format!(
                "{} names a folder; folders are made when a file is written into them",
                self.path
            ));
        }
        let path = files.resolve(&self.path)?;
        let before = match files.read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound && self.old.is_none() => None,
            read => Some(read.map_err(|cause| super::look::unreadable(&self.path, &cause))?),
        };
        let after = self.apply(before.as_deref().unwrap_or_default())?;
        if after.len() as u64 > MAX_FILE {
            return Err(format!("{path} would be over 16 MiB"));
        }
        Ok(Proposal {
            path,
            before,
            after,
        })
    }

    fn apply(&self, bytes: &[u8]) -> Result<String, String> {
        let Ok(whole) = str::from_utf8(bytes) else {
            return match self.old.is_some()
                || self.new.contains('\u{fffd}')
                || encoding_rs::Encoding::for_bom(bytes).is_some()
            {
                true => Err(format!(
                    "{} is not UTF-8, and rewriting it would damage it",
                    self.path
                )),
                false => Ok(self.new.clone()),
            };
        };
        if self.new.contains(REDACTED) && !whole.contains(REDACTED) && !whole.is_empty() {
            return Err(format!(
                "{REDACTED} stands for text that you were not shown; use edit_file on other lines"
            ));
        }
        let (mark, current) = whole
            .strip_prefix(MARK)
            .map_or(("", whole), |rest| (MARK, rest));
        let new = self.new.trim_start_matches(MARK);
        let edited = match &self.old {
            Some(old) => replace(current, old.trim_start_matches(MARK), new)?,
            None => rewrite(current, new)?,
        };
        Ok(format!(
            "{}{edited}",
            if self.new.starts_with(MARK) {
                MARK
            } else {
                mark
            }
        ))
    }
}

fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

fn uses_crlf(text: &str) -> bool {
    text.matches("\r\n").count() * 2 > text.matches('\n').count()
}

fn rewrite(current: &str, new: &str) -> Result<String, String> {
    static GAP: LazyLock<Regex> = LazyLock::new(|| {
        let opens = r"^[\s{]*(#|//|/\*|<!--|--|;|\[|\(|\.\.\.|…)[\s(\[.…*]*";
        let names =
            r"(the )?(rest|remaining|remainder|existing|other|previous|everything else)\b.{0,40}";
        let says = r"(unchanged|the same|as before|omitted|\.\.\.|…)";
        let bare = r"(rest of (the )?(file|code)|unchanged|same as before)[\s)\].…*/>}-]*$";
        let pattern = format!("(?i){opens}({names}{says}|{bare})");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let may_be_gap = |line: &str| {
        [
            "est",
            "emain",
            "xisting",
            "ther",
            "revious",
            "unchanged",
            "before",
        ]
        .iter()
        .any(|part| line.contains(part))
    };
    let stands_for_code =
        |line: &&str| may_be_gap(line) && GAP.is_match(line) && !current.contains(line.trim());
    match new
        .lines()
        .find(stands_for_code)
        .filter(|_| !current.trim().is_empty())
    {
        Some(line) => Err(format!(
            "`{}` would replace real code. write_file needs the whole file; use edit_file for a part",
            text::headline(line, 80)
        )),
        None => Ok(if uses_crlf(current) {
            with_crlf(new)
        } else {
            new.to_owned()
        }),
    }
}

fn replace(current: &str, old: &str, new: &str) -> Result<String, String> {
    if old.is_empty() {
        return Err("`old` is empty; give the text to replace, or use write_file".into());
    }
    let (old, new) =
        match current.contains(&with_crlf(old)) && (old.contains('\n') || uses_crlf(current)) {
            true => (with_crlf(old), with_crlf(new)),
            false => (old.to_owned(), new.to_owned()),
        };
    let Some(first) = current.find(&old) else {
        return Err(format!(
            "`old` does not occur in the file, so nothing changed. The nearest lines:\n{}",
            nearest(current, &old)
        ));
    };
    if let Some(last) = current.rfind(&old).filter(|last| *last != first) {
        let around = |at: usize| excerpt(current, current[..at].matches('\n').count(), 1);
        let places = [around(first), around(last)].join("\n...\n");
        return Err(format!(
            "`old` occurs more than once, so nothing changed. Add lines around it:\n{places}"
        ));
    }
    let mut edited = current.replacen(&old, &new, 1);
    if current.ends_with('\n') && !edited.ends_with('\n') && !edited.is_empty() {
        edited.push_str(if current.ends_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        });
    }
    Ok(edited)
}

fn nearest(current: &str, old: &str) -> String {
    let wanted = text::head(
        old.lines()
            .map(str::trim)
            .find(|line| !line.is_empty())
            .unwrap_or_default(),
        200,
    );
    let likeness =
        |line: &str| (strsim::sorensen_dice(text::head(line.trim(), 200), wanted) * 1000.0) as u32;
    let best = current
        .lines()
        .take(50_000)
        .enumerate()
        .min_by_key(|(_, line)| std::cmp::Reverse(likeness(line)));
    excerpt(
        current,
        best.map_or(0, |(at, _)| at),
        old.lines().count().min(12),
    )
}

/// Numbered lines from `at`, with one more on each side.
fn excerpt(text: &str, at: usize, count: usize) -> String {
    let lines = text
        .lines()
        .enumerate()
        .skip(at.saturating_sub(1))
        .take(count + 2);
    lines
        .map(|(at, line)| format!("{}: {}", at + 1, text::head(line, 200)))
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(file: impl AsRef<[u8]>, old: Option<&str>, new: &str) -> Result<String, String> {
        Edit {
            path: "f".into(),
            old: old.map(String::from),
            new: new.into(),
        }
        .apply(file.as_ref())
    }

    #[test]
    fn an_edit_keeps_line_ends_the_mark_and_the_final_newline() {
        assert_eq!(
            edit("\u{feff}a\r\nb\r\n", Some("a\nb\n"), "x\ny").unwrap(),
            "\u{feff}x\r\ny\r\n"
        );
        assert_eq!(
            edit("a\r\nb\r\n", Some("b"), "b\nc").unwrap(),
            "a\r\nb\r\nc\r\n"
        );
        assert_eq!(
            edit("\u{feff}a\r\n", None, "x\ny\n").unwrap(),
            "\u{feff}x\r\ny\r\n"
        );
        assert_eq!(edit("a\nb", Some("a"), "x").unwrap(), "x\nb");
    }

    #[test]
    fn old_text_must_match_exactly_once() {
        assert!(
            edit("x = 1\ny\nx = 1\n", Some("x = 1"), "")
                .unwrap_err()
                .contains("3: x = 1")
        );
        assert!(
            edit("aaa", Some("aa"), "")
                .unwrap_err()
                .contains("more than once")
        );
        assert!(
            edit("a\nb\nc\nreturn a + b\n", Some("return a+b"), "")
                .unwrap_err()
                .contains("4: return a + b")
        );
    }

    #[test]
    fn nothing_is_rewritten_lossily() {
        assert!(
            edit(b"caf\xe9", Some("caf"), "x")
                .unwrap_err()
                .contains("not UTF-8")
        );
        assert!(edit(b"caf\xe9", None, "caf\u{fffd}!").is_err());
        assert!(edit("KEY=real", None, &format!("KEY={REDACTED}")).is_err());
        for gap in [
            "# ... rest unchanged ...",
            "// … existing code …",
            "/* rest of the file */",
            "# rest unchanged",
            "# (rest of file unchanged)",
            "# Rest of code remains the same",
            "# other functions unchanged ...",
            "# ... remaining code ...",
            "{/* ... rest unchanged ... */}",
        ] {
            assert!(
                edit("def a(): pass\n", None, &format!("x\n{gap}\n"))
                    .unwrap_err()
                    .contains("real code"),
                "{gap}"
            );
        }
        assert!(
            edit(b"\xff\xfea\0", None, "b").is_err()
                && edit("old", None, "# rest of the file is parsed lazily").is_ok()
        );
        assert!(edit("old\n", None, "print('the rest of it... is unchanged')\n").is_ok());
    }
}
