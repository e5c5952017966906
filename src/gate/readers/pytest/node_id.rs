//! Node ids, such as `tests/test_cart.py::TestPrices::test_parses[a - b]`.

use crate::domain::test_name;

pub fn file(id: &str) -> &str {
    id.split_once("::").map_or(id, |(file, _)| file)
}

/// How the heading of a failure spells it: `TestPrices.test_parses[a - b]`.
pub fn title(id: &str) -> String {
    let within_file = id.split_once("::").map_or(id, |(_, rest)| rest);
    let function = test_name::function(within_file);
    function.replace("::", ".") + &within_file[function.len()..]
}

/// The reverse of [`title`].
pub fn from_title(file: &str, title: &str) -> String {
    let function = test_name::function(title);
    let case = &title[function.len()..];
    format!("{file}::{}{case}", function.replace('.', "::"))
}

/// Splits a text that begins with an id at the `separator` that follows the id. A case can hold
/// the separator too, and even brackets that do not pair up.
pub fn split<'a>(text: &'a str, separator: &str) -> (&'a str, &'a str) {
    let cut = |end: usize| (&text[..end], &text[end + separator.len()..]);
    let mut depth = 0;
    let mut first_after_bracket = None;
    for (index, character) in text.char_indices() {
        if text[index..].starts_with(separator) {
            if depth <= 0 {
                return cut(index);
            }
            if text[..index].ends_with(']') {
                first_after_bracket.get_or_insert(index);
            }
        }
        match character {
            '[' => depth += 1,
            ']' => depth -= 1,
            _ => {}
        }
    }
    match first_after_bracket {
        Some(index) if depth > 0 => cut(index),
        _ => (text, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_ends_where_its_case_does() {
        for id in ["a.py::t", "a.py::t[x[0] - y]", "a.py::t[[]", "a.py::t[]]"] {
            let line = format!("{id} - assert [1] - 2");

            assert_eq!(split(&line, " - "), (id, "assert [1] - 2"));
            assert_eq!(split(id, " - "), (id, ""));
        }
    }
}
