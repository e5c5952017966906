//! A block loses nothing that it does not mean to.

use super::*;

/// The file after a block under its path.
fn after(path: &'static str, text: &str, code: &str) -> String {
    let answered = with(&[(path, text)]).answered(&labelled(path, code));
    answered.file(path).to_owned()
}

/// Each block changes `111` to `222`, and must change nothing else.
#[track_caller]
fn assert_only_the_number_changes(cases: &[(&'static str, &str, &str)]) {
    for (path, text, code) in cases {
        assert_eq!(
            after(path, text, code),
            text.replace("111", "222"),
            "{code}"
        );
    }
}

#[test]
fn what_stands_around_a_definition_stays() {
    let f = "def f():\n    return 222\n";
    assert_only_the_number_changes(&[
        (
            "a.py",
            "@route('/')\n@login\ndef f():\n    return 111\n",
            &format!("@route('/')\n{f}"),
        ),
        (
            "a.py",
            "@cache\ndef f():\n    return 111\n",
            &format!("# Fixed\n{f}"),
        ),
        (
            "a.py",
            "# Licence: MIT\ndef f():\n    return 111\n",
            &format!("# Fixed\n{f}"),
        ),
        (
            "a.py",
            "from os import a, b\ndef f():\n    return 111\n",
            &format!("from os import a\n{f}"),
        ),
        (
            "a.rs",
            "pub fn f() -> u8 {\n    111\n}\n",
            "fn f() -> u8 {\n    222\n}\n",
        ),
        (
            "a.py",
            "class A(Base):\n    def f(self):\n        return 111\n",
            "class A:\n    def f(self):\n        return 222\n",
        ),
        (
            "a.js",
            "export default class A {\n\tf() {\n\t\treturn 111;\n\t}\n}\n",
            "class A {\n  f() {\n    return 222;\n  }\n}\nexport default A;\n",
        ),
        (
            "a.js",
            "const api = {\n  get() {\n    return 111;\n  },\n  put() {\n  },\n};\n",
            "get() {\n  return 222;\n}\n",
        ),
        (
            "a.cpp",
            "class A {\npublic:\n    int f() {\n        return 111;\n    }\nprivate:\n};\n",
            "int f() {\n    return 222;\n}\n",
        ),
    ]);
}

#[test]
fn a_decorator_and_a_base_class_can_be_changed() {
    let old = "@route('/a')\nclass A(Base):\n    x = 1\n    y = 2\n";
    let new = old.replace("/a", "/b").replace("Base", "Other");

    assert_eq!(after("a.py", old, &new.replace("    y = 2\n", "")), new);
}

#[test]
fn the_prose_inside_a_function_stays() {
    assert_only_the_number_changes(&[
        (
            "a.py",
            "def f():\n    \"\"\"One.\n\n    >>> f()\n    \"\"\"\n    return 111\n",
            "def f():\n    \"\"\"Fixed.\"\"\"\n    return 222\n",
        ),
        (
            "a.js",
            "function f() {\n  // Why.\n  // And how.\n  g();\n  return 111;\n}\n",
            "function f() {\n  g();\n  return 222;\n}\n",
        ),
    ]);
}

#[test]
fn a_model_that_writes_comments_of_its_own_has_the_last_word() {
    let new = "def f():\n    \"\"\"Two.\"\"\"\n    # New.\n    g()\n";
    let old = new.replace("Two", "One").replace("New", "Old");

    assert_eq!(after("a.py", &old, new), new);
}

#[test]
fn an_example_takes_the_place_of_nothing() {
    let (old, new) = ("def f(n):\n    return 111\n", "def f(n):\n    return 222\n");
    let pair = |real: &str, example: &str| (format!("{old}\n{real}"), format!("{new}\n{example}"));
    for (text, code) in [
        pair("register(f)\n", "f()\n"),
        pair(
            "def main():\n    serve(parse(argv))\n",
            "def main():\n    print(f(1))\n",
        ),
        pair(
            "if __name__ == '__main__':\n    setup()\n    serve(f)\n",
            "if __name__ == '__main__':\n    print(f(1))\n",
        ),
        pair("result = None\n", "result = f(1)\nprint(result)\n"),
        pair("X = 1\n", "# Usage\nn = 13\nprint(f(n))\n"),
        pair(
            "X = 1\n",
            "CASES = [1]\ndef test_f():\n    assert f(CASES)\n",
        ),
    ] {
        assert_only_the_number_changes(&[("a.py", &text, &code)]);
    }
    assert_only_the_number_changes(&[(
        "index.js",
        "function bytes() {\n  return 111;\n}\nmodule.exports = bytes;\n",
        "function bytes() {\n  return 222;\n}\nconst bytes = require('bytes');\nconsole.log(1);\n",
    )]);
}

#[test]
fn a_real_main_can_be_changed_beside_other_work_or_alone() {
    let old = "def f():\n    return 111\n\ndef main():\n    serve(f, port=111)\n";
    let other_main = "def main():\n    print(1)\n";

    assert_only_the_number_changes(&[("a.py", old, &old.replace("111", "222"))]);
    assert!(after("a.py", old, other_main).ends_with(other_main));
}

#[test]
fn a_definition_that_only_shares_a_name_is_added() {
    for (path, text, code) in [
        (
            "a.py",
            "class A:\n    @property\n    def x(self):\n        return 1\n",
            "@x.setter\ndef x(self, value):\n    self.y = value\n",
        ),
        (
            "a.py",
            "def outer():\n    def helper(x):\n        return x\n    return helper\n",
            "def helper(a, b):\n    return a\n",
        ),
        (
            "a.py",
            "def größe():\n    return 1\n",
            "def grün():\n    return 2\n",
        ),
        (
            "A.java",
            "class A {\n    int add(int a) {\n        return a;\n    }\n}\n",
            "int add(int a, int b) {\n    return b;\n}\n",
        ),
        (
            "a.rb",
            "class A\n  def self.f\n    1\n  end\n\n  def g\n    1\n  end\nend\n",
            "class A\n  def f\n    2\n  end\n\n  def g=(v)\n    2\n  end\nend\n",
        ),
    ] {
        let merged = after(path, text, code);

        let has = |line: &str| merged.lines().any(|it| it.trim() == line.trim());
        assert!(text.lines().chain(code.lines()).all(has), "{merged}");
    }
}

#[test]
fn a_nested_function_is_replaced_by_one_with_its_very_heading() {
    assert_only_the_number_changes(&[(
        "a.py",
        "def outer():\n    def helper(x):\n        return 111\n    return helper\n",
        "def helper(x):\n    return 222\n",
    )]);
}

#[test]
fn the_names_that_a_file_exports_stay_exported() {
    let code = "function max() {\n  return 1;\n}\nmodule.exports = { max };\n";
    let listed = "__all__ = ['f']\n\ndef f():\n    return 1\n";

    assert!(after("sum.js", SUM_JS, code).ends_with("module.exports = { sum, max };\n"));
    with(&[("a.py", listed)])
        .answered(&labelled(
            "a.py",
            "__all__ = ['g']\n\ndef g():\n    return 1\n",
        ))
        .assert_only_asks("no longer export f");
}

#[test]
fn a_block_that_would_cut_something_short_changes_nothing() {
    let long = "x = 0\n\ndef f(a):\n    x = a\n    x *= 2\n    return x\n";
    let go = "type T struct {\n\tA int\n\tB int\n}\n";
    let c = "int f() {\n    goto out;\nout:\n    return 2;\n}\n";
    let class = "class A {\n  f() {\n    return this.a;\n  }\n}\n";
    for (path, text, code, why) in [
        (
            "a.py",
            long,
            "def f(a):\n    x = -a\n    # rest of the function\n",
            "real code",
        ),
        (
            "a.py",
            long,
            "def f(a):\n    x = -a\n# ... rest unchanged\n",
            "real code",
        ),
        (
            "a.py",
            long,
            "    x = -a\n    return x\n",
            "no whole definition",
        ),
        (
            "a.py",
            long,
            "def f(a):\n    x = '''\n```\n'''\n",
            "inside a string",
        ),
        (
            "a.go",
            go,
            "type T struct {\n\t// existing fields\n\tC int\n}\n",
            "real code",
        ),
        ("a.c", c, "int f() {\n    return 3;\n}\n", "unclear where"),
        (
            "a.js",
            class,
            "function f() {\n  return this.b;\n}\n",
            "is a method",
        ),
    ] {
        with(&[(path, text)])
            .answered(&labelled(path, code))
            .assert_only_asks(why);
    }
}

#[test]
fn a_comment_about_the_rest_is_only_a_comment_where_no_code_has_gone() {
    let new = "def f(a):\n    # Other values are doubled.\n    return a * 2\n";

    assert_eq!(after("a.py", "def f(a):\n    return a\n", new), new);
}

#[test]
fn a_text_is_not_replaced_by_an_addition_a_part_or_a_remark_about_it() {
    let settings = "[a]\nx = 1\ny = 2\n[b]\nlast = true\n";
    for reply in [
        labelled("c.toml", "[new]\nk = 3\nl = 4\nm = 5\nn = 6\n"),
        labelled("c.toml", "[a]\nx = 1\ny = 2\nk = 1\nl = 1\n[b]\n"),
        format!(
            "With `c.toml` it prints:\n{}",
            fenced("a\nx 1\ny 2\nb\nlast true\n")
        ),
    ] {
        let answered = with(&[("c.toml", settings)]).answered(&reply);

        answered.assert_only_asks("not applied");
    }
    let changed = settings.replace("true", "false");
    assert_eq!(after("c.toml", settings, &changed), changed);
}

#[test]
fn another_text_altogether_replaces_the_model_s_own_draft_or_what_it_has_removed() {
    let (old, new) = ("One.\nTwo.\n", "Quite different.\n");
    let reply = format!("remove everything from a.md\n{}", labelled("a.md", new));

    assert_eq!(after("draft.md", old, new), new);
    assert_eq!(with(&[("a.md", old)]).answered(&reply).file("a.md"), new);
    assert_eq!(after("a.md", old, new), old);
}

#[test]
fn an_import_is_removed_only_with_all_that_it_brings() {
    let text = "import json\nfrom os import path, sep\n";
    let after = |reply| with(&[("a.py", text)]).answered(reply).files;

    assert_eq!(after("remove os from a.py")["a.py"], text);
    assert_eq!(
        after("remove json from a.py")["a.py"],
        "from os import path, sep\n"
    );
}

#[test]
fn a_file_without_a_last_line_end_gains_none() {
    assert_only_the_number_changes(&[(
        "a.py",
        "def f():\n    return 111",
        "def f():\n    return 222\n",
    )]);
}
