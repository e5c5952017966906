//! `write_file`: a file's whole contents.
//!
//! It refuses contents that would lose what the file held without the model meaning to.

use super::{BuiltIn, OTHER_NAMES_OF_PATH};
use crate::domain::{Type, text};
use crate::tools::arguments::Arguments;
use crate::tools::edit::{EditRule, Edited};
use crate::tools::placeholder::placeholder_for;
use crate::tools::text_file::{edit_text, not_utf8, uses_crlf, with_crlf};
use crate::tools::tool::Behaviour;

/// Enough of a line for the model to recognise it.
const MAX_QUOTED_CHARS: usize = 80;

pub fn tool() -> BuiltIn {
    let behaviour = Behaviour::EditsFile(EditRule {
        verb: "wrote",
        creates_files: true,
        apply,
    });
    let description = "Create a file, or replace all of it.";
    BuiltIn::new("write_file", description, behaviour)
        .known_elsewhere_as(&["write", "create_file", "write_to_file", "save_file"])
        .required("path", Type::String)
        .or_given_as(OTHER_NAMES_OF_PATH)
        .required("content", Type::String)
        .or_given_as(&["contents", "text", "file_text", "code"])
}

fn apply(arguments: &Arguments, before: &[u8]) -> Result<Edited, String> {
    let text = overwrite(&arguments.text("path"), before, &arguments.text("content"))?;
    // The model has just written every line of it.
    let shown = String::new();
    Ok(Edited { text, shown })
}

fn overwrite(path: &str, before: &[u8], content: &str) -> Result<String, String> {
    if let Ok(whole) = str::from_utf8(before) {
        return edit_text(whole, content, rewrite);
    }
    // The model was shown such a file with its odd bytes replaced, or converted from UTF-16.
    // Writing that back would damage the file, while writing something else is a choice.
    let copies_lost_bytes = content.contains(char::REPLACEMENT_CHARACTER);
    let declares_its_encoding = encoding_rs::Encoding::for_bom(before).is_some();
    if copies_lost_bytes || declares_its_encoding {
        return Err(not_utf8(path));
    }
    Ok(content.to_owned())
}

fn rewrite(current: &str, content: &str) -> Result<String, String> {
    if let Some(line) = placeholder_for(current, content) {
        return Err(format!(
            "`{}` would replace real code. \
             write_file needs the whole file; use edit_file for a part",
            text::headline(line, MAX_QUOTED_CHARS)
        ));
    }
    if uses_crlf(current) {
        Ok(with_crlf(content))
    } else {
        Ok(content.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::REDACTED;

    fn write(before: impl AsRef<[u8]>, content: &str) -> Result<String, String> {
        overwrite("f", before.as_ref(), content)
    }

    #[test]
    fn the_mark_and_the_line_ends_are_kept() {
        let after = write("\u{feff}a\r\n", "x\ny\n").unwrap();

        assert_eq!(after, "\u{feff}x\r\ny\r\n");
    }

    #[test]
    fn a_file_in_another_encoding_is_not_written_back_damaged() {
        assert_eq!(write(b"caf\xe9", "caf\u{fffd}!"), Err(not_utf8("f")));
        assert_eq!(write(b"\xff\xfea\0", "b"), Err(not_utf8("f")));
    }

    #[test]
    fn a_file_in_another_encoding_can_be_replaced_outright() {
        assert_eq!(write(b"caf\xe9", "tea"), Ok("tea".to_owned()));
    }

    #[test]
    fn a_secret_is_not_overwritten_with_its_redaction() {
        let redacted = format!("KEY={REDACTED}");

        assert!(write("KEY=real", &redacted).is_err());
        assert!(write("", &redacted).is_ok());
    }

    #[test]
    fn a_file_that_holds_the_mark_may_keep_it_unless_it_holds_a_secret_too() {
        let with_a_key = format!("# {REDACTED}\nKEY=sk-ant-{}", "a".repeat(20));
        let copied = format!("# {REDACTED}\nKEY={REDACTED}");

        assert!(write(with_a_key, &copied).is_err());
        assert!(write(format!("# {REDACTED}"), &copied).is_ok());
    }

    #[test]
    fn a_comment_that_stands_for_code_is_refused() {
        for placeholder in [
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
            let refusal = write("def a(): pass\n", &format!("x\n{placeholder}\n")).unwrap_err();

            assert!(refusal.contains("real code"), "{placeholder}");
        }
    }

    #[test]
    fn a_line_that_only_uses_the_same_words_is_written() {
        assert!(write("old", "# rest of the file is parsed lazily").is_ok());
        assert!(write("old\n", "print('the rest of it... is unchanged')\n").is_ok());
    }
}
