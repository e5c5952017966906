//! Random files, of which a block changes random functions.

use fastrand::Rng;

use super::*;

/// A language's way to write a function, and lines for its bodies and for between them. They
/// repeat, and some look like the end of one function or the start of another.
struct Language {
    path: &'static str,
    function: fn(usize, &str) -> String,
    in_a_body: &'static [&'static str],
    between: &'static [&'static str],
    /// How a model shows its work in use.
    example: &'static str,
}

const LANGUAGES: [Language; 3] = [
    Language {
        path: "a.py",
        example: "\na = 3\nprint(f0(a))\n",
        function: |number, body| format!("def f{number}(a):\n{body}    return a\n"),
        in_a_body: &[
            "    a += 1\n",
            "\n",
            "# off\n",
            "    a = '''\nx = 1\n'''\n",
            "    if a:\n        a = ('\"',\n)\n",
        ],
        between: &[
            "\n",
            "\n\n",
            "# Note.\n",
            "X = 1\n",
            "run()\n",
            "import os\n",
            "@wrap\n",
        ],
    },
    Language {
        path: "a.js",
        example: "\nconsole.log(f0(3));\n",
        function: |number, body| format!("function f{number}(a) {{\n{body}  return a;\n}}\n"),
        in_a_body: &[
            "  a += 1;\n",
            "\n",
            "// off\n",
            "  a = `\n}\n`;\n",
            "  a = /['{]/;\n",
        ],
        between: &["\n", "/*\n * It's }\n */\n", "const X = 1;\n", "run();\n"],
    },
    Language {
        path: "a.rs",
        example: "\nfn main() {\n    f0(&3);\n}\n",
        function: |number, body| format!("pub fn f{number}<'a>(a: &'a u8) {{\n{body}}}\n"),
        in_a_body: &[
            "    a += 1;\n",
            "\n",
            "    let b = '\"';\n",
            "    let b = r#\"\n}\"\n\"#;\n",
        ],
        between: &[
            "\n",
            "/// It's \"so.\n",
            "#[inline]\n",
            "use a::B;\n",
            "struct S;\n",
        ],
    },
];

fn some_of(lines: &[&str], rng: &mut Rng) -> String {
    let count = rng.usize(0..4);
    (0..count)
        .map(|_| lines[rng.usize(..lines.len())])
        .collect()
}

#[test]
fn a_block_changes_nothing_outside_the_functions_that_it_names() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let language = &LANGUAGES[rng.usize(..LANGUAGES.len())];
        let mut before = String::new();
        let mut expected = String::new();
        let mut block = String::new();
        for number in 0..rng.usize(1..6) {
            let between = some_of(language.between, rng);
            let mut function = (language.function)(number, &some_of(language.in_a_body, rng));
            before += &format!("{between}{function}");
            if rng.bool() {
                function = (language.function)(number, &some_of(language.in_a_body, rng));
                block += &function;
            }
            expected += &format!("{between}{function}");
        }
        if !block.is_empty() && rng.bool() {
            block += language.example;
        }
        // A block that is the whole file does not have these.
        let (before, expected) = (before.trim_start(), expected.trim_start());
        let line_end = if rng.bool() { "\n" } else { "\r\n" };

        let file = with(&[(language.path, &before.replace('\n', line_end))]);
        let answered = file.answered(&labelled(language.path, &block));

        let expected = expected.replace('\n', line_end);
        assert_eq!(
            answered.file(language.path),
            expected,
            "seed {seed}:\n{before}\n{block}"
        );
    }
}
