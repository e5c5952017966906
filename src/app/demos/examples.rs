//! The programs in `examples/`, built in so that the picker can offer them in any folder.

/// A `.loop` program with its file's name.
pub struct ExampleProgram {
    pub name: &'static str,
    pub source: &'static str,
}

macro_rules! example {
    ($name:literal) => {
        ExampleProgram {
            name: $name,
            source: include_str!(concat!("../../../examples/", $name)),
        }
    };
}

pub const EXAMPLES: [ExampleProgram; 4] = [
    example!("fix_tests.loop"),
    example!("migrate_client.loop"),
    example!("raise_coverage.loop"),
    example!("tally_receipts.loop"),
];
