//! What a file becomes with a block in it.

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
fn a_method_and_a_function_of_one_name_each_replace_their_own_kind() {
    let function = "def pop():\n    return STACK.pop()\n";
    let both = format!("{STACK}\n{function}");
    let after = |code: &str| with(&[("a.py", &both)]).answered(&fenced(code)).files;

    let method_changed = after("def pop(self):\n    return self.items[1]\n");
    let function_changed = after(&function.replace("STACK", "OTHER"));

    assert_eq!(method_changed["a.py"], both.replace("[0]", "[1]"));
    assert_eq!(function_changed["a.py"], both.replace("STACK", "OTHER"));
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
    let examples = "\nfrom calc import add\nx = 2\nprint(add(x, 1))\ndef test_add():\n    pass\n";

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
    let after =
        calc_after("import os\nimport operator\ndef add(a, b):\n    return operator.add(a, b)\n");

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
    let answer = |code: &str| with(&[("notes.md", notes)]).answered(&labelled("notes.md", code));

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
