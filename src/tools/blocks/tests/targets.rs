//! Which file a block goes to.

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

#[test]
fn a_made_up_path_makes_no_new_file_unless_the_goal_asks_for_it() {
    let reply = labelled("sums.py", FIXED_ADD);

    let made_up = calc_and_stack().answered(&reply);
    let asked_for = calc_and_stack()
        .for_goal("Move add to sums.py.")
        .answered(&reply);

    assert_eq!(made_up.file("calc.py"), CALC.replace("a - b", "a + b"));
    assert_eq!(asked_for.file("sums.py"), FIXED_ADD);
}

#[test]
fn a_file_that_the_model_has_not_seen_is_known_by_a_whole_heading() {
    let project = || with(&[("stack.py", STACK), ("unseen.py", CALC)]);

    let namesake = project().answered(&fenced("def add(item):\n    return item\n"));
    let the_same = project().answered(&fenced(FIXED_ADD));

    assert_eq!(namesake.file("unseen.py"), CALC);
    assert_eq!(the_same.file("unseen.py"), CALC.replace("a - b", "a + b"));
}

#[test]
fn a_fix_needs_no_fence_and_outlasts_a_quotation_of_the_old_code() {
    let old = fenced("def add(a, b):\n    return a - b\n");
    for reply in [
        FIXED_ADD.to_owned(),
        format!("{}It was:\n{old}", fenced(FIXED_ADD)),
    ] {
        let answered = calc_and_stack().answered(&reply);

        assert_eq!(answered.file("calc.py"), CALC.replace("a - b", "a + b"));
    }
}

#[test]
fn a_block_goes_to_the_new_file_that_the_goal_asks_for_if_it_is_of_that_kind() {
    let (prose, code) = ("Shut until May.\n", "def one():\n    return 1\n");
    let asked_for = |goal, block| calc_and_stack().for_goal(goal).answered(&fenced(block));

    assert_eq!(asked_for("Write note.md.", prose).file("note.md"), prose);
    assert_eq!(asked_for("Write one.py.", code).file("one.py"), code);
    asked_for("Write note.md.", code).assert_only_asks("Which file");
}

#[test]
fn a_constant_goes_to_the_file_that_has_it() {
    let answered = calc_and_stack().answered(&fenced("LIMIT = 10\n"));

    assert_eq!(answered.file("calc.py"), CALC.replace('9', "10"));
}
