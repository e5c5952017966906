//! Names for the tests of one binary that stay the same from one run to the next.
//!
//! A doc test's line number moves with every edit, so it is no part of the name. The second
//! example of an item is its case `[2]`. With `-q` only the examples that fail can be numbered.

use std::collections::HashMap;

/// One name for each of the `printed` ones.
pub fn stable(printed: &[&str], prefix: &str) -> Vec<String> {
    let mut lines_by_item: HashMap<&str, Vec<u32>> = HashMap::new();
    for (item, line) in printed.iter().filter_map(|name| example(name)) {
        lines_by_item.entry(item).or_default().push(line);
    }
    for lines in lines_by_item.values_mut() {
        lines.sort_unstable();
    }
    let name = |printed: &&str| {
        let Some((item, line)) = example(printed) else {
            return format!("{prefix}{printed}");
        };
        // The crate's own documentation belongs to no item.
        let own = if item.ends_with(" -") { " (crate)" } else { "" };
        match lines_by_item[item].partition_point(|&other| other < line) {
            0 => format!("{item}{own}"),
            earlier => format!("{item}{own}[{}]", earlier + 1),
        }
    };
    printed.iter().map(name).collect()
}

/// Splits `src/lib.rs - add (line 4)`.
fn example(name: &str) -> Option<(&str, u32)> {
    let (item, line) = name.strip_suffix(')')?.rsplit_once(" (line ")?;
    Some((item, line.parse().ok()?))
}
