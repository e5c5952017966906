//! A reply and a project in, the project's files out. The calls are made by the real tools.

use std::collections::{BTreeMap, HashMap};

use super::*;
use crate::domain::Spec;
use crate::tools::{Invocation, Offering, Toolbox};

const CALC: &str = "\
\"\"\"Sums.\"\"\"
import math

LIMIT = 9


def add(a, b):
    return a - b


# Rounds down.
@cached
def half(a):
    \"\"\"Half of it.\"\"\"
    return math.floor(a / 3)
";

const STACK: &str = "\
class Stack:
    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items[0]
";

const SUM_JS: &str = "function sum(items) {\n  return 0;\n}\n\nmodule.exports = { sum };\n";
const FIXED_ADD: &str = "def add(a, b):\n    return a + b\n";

struct Answered {
    files: BTreeMap<String, String>,
    reply: Reply,
}

#[derive(Default)]
struct Case {
    files: Vec<(&'static str, String)>,
    aim: Aim<'static>,
    is_cut_off: bool,
}

fn with(files: &[(&'static str, &str)]) -> Case {
    let files = files.iter().map(|(path, text)| (*path, text.to_string()));
    Case {
        files: files.collect(),
        ..Case::default()
    }
}

fn calc_and_stack() -> Case {
    with(&[("calc.py", CALC), ("stack.py", STACK)])
}

fn fenced(code: &str) -> String {
    format!("```\n{code}```\n")
}

fn labelled(path: &str, code: &str) -> String {
    format!("{path}\n{}", fenced(code))
}

impl Case {
    fn for_goal(mut self, goal: &'static str) -> Self {
        self.aim.goal = goal;
        self
    }

    fn answered(self, text: &str) -> Answered {
        let files = self
            .files
            .into_iter()
            .map(|(path, text)| (path.to_owned(), text));
        let mut files: BTreeMap<String, String> = files.collect();
        let paths: Vec<String> = files.keys().cloned().collect();
        let mut reply = Reply::saying(text);
        reply.cut_off = self.is_cut_off;
        let project = Project {
            aim: self.aim,
            paths: &paths,
            seen: &paths,
            read: &|path| crate::domain::text::decode(files.get(path)?.as_bytes()).ok(),
            is_a_test: |path| path.starts_with("test_"),
            needs_work: true,
        };
        translate(&mut reply, &project);

        let toolbox = Toolbox::open(&Spec::default(), HashMap::new()).unwrap();
        for call in &reply.calls {
            if let Ok(Invocation::EditsFile(edit)) = toolbox.resolve(call, Offering::All) {
                let text = files.entry(edit.path.clone()).or_default();
                *text = edit.applied_to(text.as_bytes()).unwrap().text;
            }
        }
        Answered { files, reply }
    }
}

impl Answered {
    fn file(&self, path: &str) -> &str {
        &self.files[path]
    }

    #[track_caller]
    fn assert_only_asks(&self, words: &str) {
        assert_eq!(self.reply.calls, []);
        let told = self.reply.unplaced.join("\n");
        assert!(told.contains(words), "{told}");
    }
}

mod targets {
    use super::*;

    #[test]
    fn a_path_is_read_wherever_models_put_it() {
        let code = "def one():\n    return 1\n";
        for reply in [
            labelled("app/new.py", code),
            labelled("**`app/new.py`**:\n", code),
            labelled("### File: ./app/new.py", code),
            labelled("Create `app/new.py` with this:", code),
            format!("```python app/new.py\n{code}```"),
            format!("```python:app/new.py\n{code}```"),
            format!("```python\n# app/new.py\n{code}```"),
            format!(
                "1. app/new.py\n   ```\n   {}```",
                code.replace('\n', "\n   ")
            ),
        ] {
            let answered = calc_and_stack().answered(&reply);

            assert_eq!(answered.files.get("app/new.py").unwrap(), code, "{reply}");
        }
    }

    #[test]
    fn one_block_is_shared_out_among_the_files_that_have_its_definitions() {
        let pop = "def pop(self):\n    return self.items.pop()\n";

        let answered = calc_and_stack().answered(&fenced(&format!("{FIXED_ADD}\n{pop}")));

        assert_eq!(answered.file("calc.py"), CALC.replace("a - b", "a + b"));
        assert_eq!(answered.file("stack.py"), STACK.replace("[0]", ".pop()"));
    }

    #[test]
    fn a_definition_that_two_files_have_is_asked_about_unless_the_block_has_a_path() {
        let twice = || with(&[("a.py", CALC), ("b.py", CALC)]);

        twice()
            .answered(&fenced(FIXED_ADD))
            .assert_only_asks("a.py, b.py");
        let answered = twice().answered(&labelled("b.py", FIXED_ADD));
        assert_eq!(answered.file("a.py"), CALC);
        assert_ne!(answered.file("b.py"), CALC);
    }

    #[test]
    fn a_new_function_is_asked_about_unless_only_one_file_can_be_meant() {
        let reply = fenced("def double(a):\n    return a * 2\n");

        calc_and_stack()
            .answered(&reply)
            .assert_only_asks("Which file");
        let answered = with(&[("calc.py", CALC), ("test_calc.py", "")]).answered(&reply);
        assert_eq!(
            answered.file("calc.py"),
            format!("{CALC}\n\ndef double(a):\n    return a * 2\n")
        );
    }

    #[test]
    fn an_invented_folder_makes_no_new_file() {
        let answered = calc_and_stack().answered(&labelled("/Users/me/calc.py", FIXED_ADD));

        assert_eq!(answered.file("calc.py"), CALC.replace("a - b", "a + b"));
    }

    #[test]
    fn a_command_beside_the_work_is_passed_over_and_a_reply_of_words_is_final() {
        let command = "Run:\n```bash\npytest -q\n```\n";

        let answered = calc_and_stack().answered(&(fenced(FIXED_ADD) + command));

        assert_eq!(
            (answered.reply.calls.len(), answered.reply.unplaced.len()),
            (1, 0)
        );
        assert!(calc_and_stack().answered(command).reply.is_final());
    }

    #[test]
    fn a_diff_is_not_taken_for_code() {
        let diff = "```diff\n def add(a, b):\n-    return a - b\n+    return a + b\n```";

        calc_and_stack().answered(diff).assert_only_asks("diff");
    }

    #[test]
    fn of_a_reply_that_was_cut_off_only_the_finished_blocks_are_applied() {
        let reply = fenced(FIXED_ADD) + "```\ndef pop(self):\n    return self\n";
        let cut_off = Case {
            is_cut_off: true,
            ..calc_and_stack()
        };

        let answered = cut_off.answered(&reply);

        assert_ne!(answered.file("calc.py"), CALC);
        assert_eq!(answered.file("stack.py"), STACK);
        assert_ne!(calc_and_stack().answered(&reply).file("stack.py"), STACK);
    }

    #[test]
    fn a_file_can_be_asked_for_whole_or_from_a_line_or_by_a_definition() {
        let asked = |line: &str| {
            let calls = calc_and_stack().answered(line).reply.calls;
            calls.first().map(|call| call.arguments.clone())
        };

        assert_eq!(asked("`show calc.py`"), Some(json!({"path": "calc.py"})));
        assert_eq!(
            asked("```\nSHOW: calc.py\n```"),
            Some(json!({"path": "calc.py"}))
        );
        assert_eq!(
            asked("show calc.py 7"),
            Some(json!({"path": "calc.py", "offset": 7}))
        );
        assert_eq!(
            asked("show stack.py Stack.pop"),
            Some(json!({"path": "stack.py", "offset": 5, "limit": 2}))
        );
        assert_eq!(asked("Show results."), None);
    }
}

mod merging {
    use super::*;

    fn calc_after(code: &str) -> String {
        let answered = calc_and_stack().answered(&labelled("calc.py", code));
        answered.file("calc.py").to_owned()
    }

    #[test]
    fn a_function_keeps_the_comment_decorator_and_docstring_that_the_block_leaves_out() {
        let after = calc_after("def half(a):\n    return math.floor(a / 2)\n");

        assert_eq!(after, CALC.replace("/ 3", "/ 2"));
    }

    #[test]
    fn a_block_with_every_part_of_the_file_replaces_it() {
        let whole = CALC
            .replace("Sums.", "Adds.")
            .replace("LIMIT = 9", "LIMIT = 9\nsetup()");

        assert_eq!(calc_after(&whole), whole);
    }

    #[test]
    fn a_block_with_every_function_still_drops_nothing_else() {
        let functions = format!("{FIXED_ADD}\ndef half(a):\n    return math.floor(a / 3)\n");

        assert_eq!(calc_after(&functions), CALC.replace("a - b", "a + b"));
    }

    #[test]
    fn a_class_keeps_the_methods_that_the_block_leaves_out_or_only_hints_at() {
        let block = "\
class Stack:
    def push(self, item):
        ...

    # ... the rest

    def peek(self):
        return 1
";

        let answered = calc_and_stack().answered(&fenced(block));

        let peek = "    def peek(self):\n        return 1\n\n    def pop";
        assert_eq!(
            answered.file("stack.py"),
            STACK.replace("    def pop", peek)
        );
    }

    #[test]
    fn a_new_method_goes_into_the_class_and_a_function_with_a_method_s_name_does_not() {
        let after = |code| with(&[("stack.py", STACK)]).answered(&fenced(code)).files;

        let method = after("def peek(self):\n    return 1\n");
        let function = after("def pop(stack):\n    return 1\n");

        assert_eq!(
            method["stack.py"],
            format!("{STACK}\n    def peek(self):\n        return 1\n")
        );
        assert_eq!(
            function["stack.py"],
            format!("{STACK}\n\ndef pop(stack):\n    return 1\n")
        );
    }

    #[test]
    fn a_method_that_two_classes_have_goes_to_the_one_in_the_goal_or_is_asked_about() {
        let queue = STACK.replace("Stack", "Queue");
        let both = || with(&[("a.py", &format!("{STACK}\n{queue}"))]);
        let reply = fenced("def pop(self):\n    return 1\n");

        both().answered(&reply).assert_only_asks("more than once");
        let answered = both().for_goal("Fix Queue.pop.").answered(&reply);
        let fixed = queue.replace("self.items[0]", "1");
        assert_eq!(answered.file("a.py"), format!("{STACK}\n{fixed}"));
    }

    #[test]
    fn lines_from_the_middle_of_a_function_change_nothing() {
        let reply = labelled("calc.py", "total = a + b\nreturn total\n");

        calc_and_stack()
            .answered(&reply)
            .assert_only_asks("no whole definition");
    }

    #[test]
    fn a_comment_that_stands_for_a_part_of_a_function_changes_nothing() {
        let reply = fenced("def half(a):\n    a = abs(a)\n    # ... rest unchanged ...\n");

        calc_and_stack()
            .answered(&reply)
            .assert_only_asks("real code");
    }

    #[test]
    fn examples_stay_out_and_the_model_is_told() {
        let examples =
            "\nfrom calc import add\nx = 2\nprint(add(x, 1))\ndef test_add():\n    pass\n";

        let answered = calc_and_stack().answered(&fenced(&format!("{FIXED_ADD}{examples}")));

        assert_eq!(answered.file("calc.py"), CALC.replace("a - b", "a + b"));
        assert!(answered.reply.unplaced[0].contains("`print(add(x, 1))`"));
    }

    #[test]
    fn a_script_that_prints_may_print_something_else() {
        let script = format!("{FIXED_ADD}\nprint(add(1, 2))\n");
        let changed = script.replace("1, 2", "3, 4");

        let answered = with(&[("a.py", &script)]).answered(&fenced(&changed));

        assert_eq!(answered.file("a.py"), changed);
    }

    #[test]
    fn an_import_comes_along_only_if_the_code_uses_it() {
        let after = calc_after(
            "import os\nimport operator\ndef add(a, b):\n    return operator.add(a, b)\n",
        );

        let expected = CALC.replace("a - b", "operator.add(a, b)");
        assert_eq!(after, expected.replace("math\n", "math\nimport operator\n"));
    }

    #[test]
    fn an_import_goes_only_when_the_gate_calls_it_unused() {
        let file = format!("import json\n\n{FIXED_ADD}");
        let mut linted = with(&[("a.py", &file)]);
        linted.aim.feedback = "F401 `json` imported but unused";

        assert_eq!(
            with(&[("a.py", &file)])
                .answered(&fenced(FIXED_ADD))
                .file("a.py"),
            file
        );
        assert_eq!(linted.answered(&fenced(FIXED_ADD)).file("a.py"), FIXED_ADD);
    }

    #[test]
    fn a_function_is_renamed_only_when_the_goal_asks_for_that() {
        let user = "from a import add\n\ndef f():\n    return add(1, 2)\n\ndef g(): pass\n";
        let files = || with(&[("a.py", FIXED_ADD), ("b.py", user)]);
        let plus = FIXED_ADD.replace("add", "plus");
        let reply = labelled("a.py", &plus)
            + &labelled(
                "b.py",
                "from a import plus\ndef f():\n    return plus(1, 2)\n",
            );

        let renamed = files().for_goal("Rename add to plus.").answered(&reply);

        assert_eq!(renamed.file("a.py"), plus);
        assert_eq!(renamed.file("b.py"), user.replace("add", "plus"));
        assert!(files().answered(&reply).file("a.py").starts_with(FIXED_ADD));
    }

    #[test]
    fn a_definition_can_be_removed_by_name() {
        let answered = calc_and_stack().answered("remove `Stack.pop` from stack.py");

        assert_eq!(
            answered.file("stack.py"),
            STACK.split("\n    def pop").next().unwrap()
        );
        calc_and_stack()
            .answered("remove sub from calc.py")
            .assert_only_asks("0 definitions");
    }

    #[test]
    fn a_new_javascript_function_goes_above_the_exports() {
        let reply = "```js\nfunction max(items) {\n  return 1;\n}\nconsole.log(max([]));\n```";

        let answered = with(&[("sum.js", SUM_JS)]).answered(reply);

        let max = "function max(items) {\n  return 1;\n}\n\nmodule";
        assert_eq!(answered.file("sum.js"), SUM_JS.replace("module", max));
    }

    #[test]
    fn a_rust_function_leaves_the_tests_below_it_and_a_shell_function_its_neighbours() {
        let rust = "/// One.\npub fn one() -> u8 {\n    0\n}\n\n#[cfg(test)]\nmod tests {\n}\n";
        let shell = "one() {\n    echo 0\n}\n\ntwo() {\n    echo 2\n}\n";
        let reply = "```rust\npub fn one() -> u8 {\n    1\n}\nfn main() {}\n```\n\
                     ```sh\none() {\n    echo 1\n}\n```";

        let answered = with(&[("lib.rs", rust), ("a.sh", shell)]).answered(reply);

        assert_eq!(answered.file("lib.rs"), rust.replace('0', "1"));
        assert_eq!(answered.file("a.sh"), shell.replace('0', "1"));
    }

    #[test]
    fn a_document_is_replaced_by_all_of_it_and_not_by_a_part() {
        let notes = "# Notes\n\nOne.\n\n```sh\nmake\n```\n\nTwo.\n";
        let answer =
            |code: &str| with(&[("notes.md", notes)]).answered(&labelled("notes.md", code));

        let whole = notes.replace("One", "First");
        assert_eq!(answer(&whole).file("notes.md"), whole);
        answer("Two.\nThree.\n").assert_only_asks("only a part");
    }

    #[test]
    fn a_file_keeps_its_mark_and_its_line_ends() {
        let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));

        let answered = with(&[("calc.py", &as_saved(CALC))]).answered(&fenced(FIXED_ADD));

        assert_eq!(
            answered.file("calc.py"),
            as_saved(&CALC.replace("a - b", "a + b"))
        );
    }
}

mod properties {
    use fastrand::Rng;

    use super::*;

    /// A language's way to write a function, and lines for its bodies and for between them. They
    /// repeat, and some look like the end of one function or the start of another.
    struct Language {
        path: &'static str,
        function: fn(usize, &str) -> String,
        in_a_body: &'static [&'static str],
        between: &'static [&'static str],
    }

    const LANGUAGES: [Language; 3] = [
        Language {
            path: "a.py",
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
            // The last function is never in the block, which would otherwise be the whole file.
            let last = rng.usize(1..6);
            for number in 0..=last {
                let between = some_of(language.between, rng);
                let mut function = (language.function)(number, &some_of(language.in_a_body, rng));
                before += &format!("{between}{function}");
                if number < last && rng.bool() {
                    function = (language.function)(number, &some_of(language.in_a_body, rng));
                    block.insert_str(0, &function);
                }
                expected += &format!("{between}{function}");
            }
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
}
