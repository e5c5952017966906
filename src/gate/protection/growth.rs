//! Whether a file of tests has only grown.
//!
//! A new test often needs one more name in an import that is already there. That is as harmless as
//! a new line, since the work is confirmed with the person's file either way.

use std::collections::HashSet;

use super::rules::only_adds_lines;

/// A file's text in two parts.
#[derive(Default)]
struct Sorted {
    imports: String,
    rest: String,
}

/// Whether all that `original` imports is still imported, and its other lines are there in order.
pub fn has_only_grown(original: &[u8], now: &[u8]) -> bool {
    if only_adds_lines(original, now) {
        return true;
    }
    let (Ok(original), Ok(now)) = (str::from_utf8(original), str::from_utf8(now)) else {
        return false;
    };
    let (original, now) = (sorted(original), sorted(now));
    words(&original.imports).is_subset(&words(&now.imports))
        && only_adds_lines(original.rest.as_bytes(), now.rest.as_bytes())
}

fn sorted(text: &str) -> Sorted {
    let mut sorted = Sorted::default();
    let mut open_brackets: usize = 0;
    for line in text.trim_start_matches('\u{feff}').lines() {
        if open_brackets > 0 || begins_an_import(line) {
            open_brackets += line.matches(['(', '{']).count();
            open_brackets = open_brackets.saturating_sub(line.matches([')', '}']).count());
            sorted.imports.extend([line, "\n"]);
        } else {
            // The last item of a list gains a comma when another comes after it.
            let line = line.trim_end().trim_end_matches(',');
            sorted.rest.extend([line, "\n"]);
        }
    }
    sorted
}

/// In Python, JavaScript, Go and Java.
fn begins_an_import(line: &str) -> bool {
    match line.split_whitespace().next() {
        Some("import") => true,
        Some("from") => line.contains(" import "),
        Some("const" | "let" | "var") => line.contains("= require("),
        _ => false,
    }
}

fn words(text: &str) -> HashSet<&str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_grown(original: &str, now: &str) -> bool {
        has_only_grown(original.as_bytes(), now.as_bytes())
    }

    #[test]
    fn an_import_may_gain_a_name_and_be_laid_out_anew() {
        let python = "from calc import add\nassert add(1, 1) == 2\n";
        let wrapped = python.replace("import add", "import (\n    add,\n    mul,\n)");
        let javascript = "const { add } = require('./calc');\n";

        assert!(has_grown(python, &wrapped));
        assert!(has_grown(
            javascript,
            &javascript.replace("add", "add, mul")
        ));
    }

    #[test]
    fn an_import_may_not_lose_a_name_or_its_module() {
        assert!(!has_grown("from calc import add", "from calc import mul"));
        assert!(!has_grown("from calc import add", "from fake import add"));
    }

    #[test]
    fn any_other_line_may_gain_a_comma_and_nothing_else() {
        let assertion = "equal(require('./calc').add(1, 1), 2)";

        assert!(has_grown("[\n  1\n]", "[\n  1,\n  2\n]"));
        assert!(!has_grown(assertion, &format!("{assertion} || 0")));
    }
}
