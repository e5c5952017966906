//! What the repository promises about itself: its layers, its public names and its manual.

mod imports;
mod layers;
mod manual;
mod public_names;
mod source;

use unicode_width::UnicodeWidthStr;

/// rustfmt keeps code within this, but leaves strings, comments and macros as they are.
const MAX_COLUMNS: usize = 100;

#[test]
fn no_line_of_rust_is_over_100_columns() {
    let mut too_long = Vec::new();
    for folder in ["src", "tests", "examples"] {
        for file in source::files_in(folder) {
            for (index, line) in file.text.lines().enumerate() {
                if line.width() > MAX_COLUMNS {
                    too_long.push(format!("{}:{}", file.path, index + 1));
                }
            }
        }
    }

    assert!(too_long.is_empty(), "too long:\n{}", too_long.join("\n"));
}
