//! `spinloop.toml` counts only once it is trusted, and ranks between the config and a program.

use crate::support::{Project, Reason, TODO, lacks, shell, shows, todo, utf16_with_bom, write};

/// Its gate leaves the file `../ran` behind.
fn shared(more: &str) -> Project {
    let project = Project::todo("a\n");
    project.write(
        "spinloop.toml",
        format!("verify = ['touch ../ran; {TODO}']\n{more}"),
    );
    project
}

#[test]
fn nothing_of_an_untrusted_or_changed_file_runs() {
    let project = shared("notify = 'touch ../ran'");
    let run = || project.run_script(&[todo("")]);

    run().gets_refused(&["not trusted yet", "spinloop-tui trust", "--trust-project"]);
    project.race(&[&[]]).gets_refused(&["not trusted yet"]);
    assert!(!project.has("../ran"));

    project.spinloop("trust").succeeds();
    assert!(run().result().done);

    project.write("spinloop.toml", "verify = ['true']");
    run().gets_refused(&["has changed since you trusted it"]);
}

#[test]
fn trust_for_one_command_is_not_kept() {
    let project = shared("");

    project
        .run_script(&[todo("")])
        .flags("--trust-project")
        .succeeds();

    assert!(project.has("../ran"));
    project.run_script(&[]).gets_refused(&["not trusted yet"]);
}

#[test]
fn trust_does_not_follow_the_file_to_another_folder() {
    let project = shared("");
    project.spinloop("trust").succeeds();
    project.sh("cp -r . ../elsewhere");

    let run = project.run_script(&[]).flags("--workdir ../elsewhere");

    run.gets_refused(&["not trusted yet"]);
}

#[test]
fn it_ranks_above_the_config_and_below_a_program_and_the_flags() {
    let project = shared("max_steps = 2");
    project.write_config("max_steps = 1");
    project.write(
        "p.loop",
        "task { \"Go.\" }\nverify { \"false\" }\nlimits { max_steps: 3 }\n",
    );
    let steps_of = |line: &str| {
        let replies = ["1\n", "2\n", "3\n", "4\n", "5\n"].map(|text| write("notes", text));
        let run = project
            .spinloop(line)
            .flags("--trust-project --stall-patience 9");
        let result = run.replies(&replies).result();
        assert_eq!(result.reason, Some(Reason::MaxSteps));
        result.steps.len()
    };

    assert_eq!(steps_of("run Go."), 2);
    assert_eq!(steps_of("run p.loop"), 3);
    assert_eq!(steps_of("run p.loop --max-steps 4"), 4);
}

#[test]
fn it_is_found_from_below_and_its_gate_runs_at_the_root() {
    let project = shared("");
    project.write("src/code", "");
    project.commit_all();
    let mut run = project
        .run_script(&[todo("")])
        .flags("--trust-project")
        .into_command();

    let status = run
        .current_dir(project.path("src"))
        .output()
        .unwrap()
        .status;

    assert!(status.success());
    assert_eq!(project.read("todo.txt"), "");
    assert!(project.spinloop("replay last --workdir src").result().done);
}

#[test]
fn it_cannot_say_where_code_or_keys_go() {
    for (line, words) in [
        (
            "[endpoints.own]\nurl = 'http://127.0.0.1:0'",
            "cannot set `endpoints`",
        ),
        ("pass_env = ['OPENAI_API_KEY']", "cannot set `pass_env`"),
        ("price = '0,0'", "cannot set `price`"),
        ("protekt = []", "did you mean `protect`"),
        ("budget = 'much'", "spinloop.toml"),
    ] {
        shared(line).spinloop("trust").gets_refused(&[words]);
    }
}

#[test]
fn it_reads_as_windows_saves_it() {
    let project = Project::todo("a\n");
    project.write(
        "spinloop.toml",
        utf16_with_bom(&format!("# ours\r\nverify = ['{TODO}']\r\n")),
    );
    project.spinloop("trust").succeeds();

    assert!(project.run_script(&[todo("")]).result().done);
}

#[test]
fn the_model_can_neither_change_it_nor_make_one() {
    let attempts = [
        write("spinloop.toml", "verify = ['true']"),
        shell("echo 'verify = []' > spinloop.toml"),
        write("below/spinloop.toml", ""),
        todo(""),
    ];
    let flags = "--trust-project --unprotect '**'";

    let project = shared("");
    let before = project.read("spinloop.toml");
    project
        .run_script(&attempts)
        .unconfined()
        .flags(flags)
        .succeeds();
    assert_eq!(project.read("spinloop.toml"), before);

    let project = Project::todo("a\n");
    project
        .run_script(&attempts)
        .unconfined()
        .gate(TODO)
        .succeeds();
    assert!(!project.has("spinloop.toml") && !project.has("below/spinloop.toml"));
}

#[test]
fn init_writes_and_trusts_one_and_trusts_none_that_it_did_not_write() {
    let project = Project::with(&[("Makefile", "test:\n\ttrue\n")]);
    project.spinloop("init --project").succeeds();
    shows(project.read("spinloop.toml"), r#"verify = ["make test"]"#);
    lacks(&project.run_script(&[]).output().stderr, "trust");
    assert!(!project.has("verify.sh"));

    let project = shared("");
    project.spinloop("init --project").succeeds();
    project.run_script(&[]).gets_refused(&["not trusted yet"]);
}
