//! The parts of a test's name, by which a test is known again after it has moved.
//!
//! Every reader spells a name as `PLACE OWN_NAME[CASE]`, as far as its runner allows:
//!
//! - The place is a file, a module, a class or a group, each ended by `::`, ` > ` or ` › `.
//! - The own name is the function's, or the test's title.
//! - The case holds the parameters of one run of that function.
//!
//! An example in documentation is `FILE - ITEM`, as in `src/lib.rs - Parser::new`.

const PLACE_ENDINGS: [&str; 3] = ["::", " > ", " › "];
const AFTER_FILE: &str = " - ";

/// The name without its case.
pub fn function(name: &str) -> &str {
    match name.split_once('[') {
        Some((function, _case)) if name.ends_with(']') && !function.is_empty() => function,
        _ => name,
    }
}

pub fn is_case(name: &str) -> bool {
    function(name) != name
}

/// The name without its place.
pub fn own_name(name: &str) -> &str {
    // A case's parameters can hold anything, so the place is looked for before them.
    let function = function(name);
    let mut start = example_file(function).map_or(0, |file| file.len() + AFTER_FILE.len());
    for ending in PLACE_ENDINGS {
        if let Some(found) = function.rfind(ending) {
            start = start.max(found + ending.len());
        }
    }
    &name[start..]
}

/// All that comes before the own name. It may be empty.
pub fn place(name: &str) -> &str {
    &name[..name.len() - own_name(name).len()]
}

/// Whether it is an example in Rust's documentation, which comes and goes with the source.
pub fn is_example(name: &str) -> bool {
    example_file(name).is_some()
}

fn example_file(name: &str) -> Option<&str> {
    let (file, _item) = name.split_once(AFTER_FILE)?;
    (file.ends_with(".rs") || file.ends_with(".md")).then_some(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_belongs_to_its_function_whatever_its_parameters_hold() {
        let name = "test_a.py::test_parses[a::b[0]]";

        assert_eq!(function(name), "test_a.py::test_parses");
        assert_eq!(own_name(name), "test_parses[a::b[0]]");
    }

    #[test]
    fn a_bracket_within_a_title_is_no_case() {
        assert!(!is_case("list › keeps [] as it is"));
    }

    #[test]
    fn a_test_has_the_same_own_name_in_any_place() {
        for name in [
            "adds",
            "calc::tests::adds",
            "a.js > calc › adds",
            "lib.rs - adds",
        ] {
            assert_eq!(own_name(name), "adds");
        }
    }

    #[test]
    fn only_documentation_has_examples() {
        assert!(is_example("src/lib.rs - Parser::new"));
        assert!(!is_example("calc › 3 - 1 is 2"));
    }
}
