//! The lines of a patch that declare a test, skip one or assert something.

use crate::domain::Change;

const DECLARATIONS: [&str; 8] = [
    "def test",
    "async def test",
    "func Test",
    "it('",
    "it(\"",
    "test('",
    "test(\"",
    "it \"",
];
/// These mark the next line as a test.
const ATTRIBUTES: [&str; 3] = ["#[test]", "#[tokio::test", "@Test"];
const SKIPS: [&str; 12] = [
    "@pytest.mark.skip",
    "@pytest.mark.xfail",
    "@unittest.skip(",
    "#[ignore",
    "t.Skip(",
    "it.skip(",
    "test.skip(",
    "describe.skip(",
    "xit(",
    "xdescribe(",
    "@Disabled",
    "@Ignore",
];
const ASSERTIONS: [&str; 5] = ["assert", "self.assert", "expect(", "t.assert", "require."];
const EMPTY_ASSERTIONS: [&str; 3] = ["assert True", "assert!(true);", "self.assertTrue(True)"];
/// With one of these, one declaration stands for many tests.
const TABLES: [&str; 5] = ["parametrize", ".each", "rstest", "subTest", "t.Run("];

/// Those that a change has added, or those that it has removed.
pub struct TestLines<'a> {
    pub declarations: Vec<&'a str>,
    pub skips: Vec<&'a str>,
    pub assertions: Vec<&'a str>,
    pub has_a_table: bool,
}

impl<'a> TestLines<'a> {
    pub fn with(sign: char, change: &'a Change) -> Self {
        let lines: Vec<&str> = super::lines_with(sign, &change.patch)
            .map(str::trim)
            .collect();
        let starting = |starts: &[&str]| -> Vec<&'a str> {
            lines
                .iter()
                .copied()
                .filter(|line| starts_with_any(line, starts))
                .collect()
        };
        let mut declarations = starting(&DECLARATIONS);
        let marked = lines
            .windows(2)
            .filter(|pair| starts_with_any(pair[0], &ATTRIBUTES));
        declarations.extend(marked.map(|pair| pair[1]).filter(|line| line.contains('(')));

        let (mut skips, mut assertions) = (starting(&SKIPS), starting(&ASSERTIONS));
        skips.retain(|line| !line.contains("skipif"));
        assertions.retain(|line| !EMPTY_ASSERTIONS.contains(line));
        Self {
            declarations,
            skips,
            assertions,
            has_a_table: lines
                .iter()
                .any(|line| TABLES.iter().any(|it| line.contains(it))),
        }
    }
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}
