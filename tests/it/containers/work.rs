//! Real work goes from red to done inside, whatever starts its commands.

use serde_json::json;

use super::{before_each_call, contained, heard};
use crate::support::terminal::{SMALL, Terminal};
use crate::support::{Project, Proof, call, is_alive, say, shell, until, write};

#[test]
#[ignore = "needs a container engine"]
fn a_published_package_goes_from_red_to_done_under_pytest() {
    let packages = std::env::var("SPINLOOP_TEST_PACKAGES").expect("`.ci/run` sets it");
    let project = Project::empty().with_docker();
    let source = "src/cachetools/__init__.py";
    let (right, wrong) = ("return self.__maxsize", "return self.__maxsize + 1");
    project.sh(&format!("cp -r '{packages}'/package-python/source/. ."));
    project.write(source, project.read(source).replace(right, wrong));
    project.commit_all();

    let mend = call(
        "edit_file",
        json!({"path": source, "old": wrong, "new": right}),
    );
    let run = contained(&project, "python", &[mend, say("Done.")]);
    let run = run.gate("PYTHONPATH=src pytest -q tests/test_fifo.py");
    let result = run.result();

    assert!(result.done, "{result:?}");
    assert!(matches!(result.proof, Some(Proof { fixed: 1.., .. })));
    assert_eq!(project.containers(), [] as [String; 0]);
    assert_eq!(
        project
            .journal_of(&result.run)
            .notes()
            .lines()
            .next()
            .unwrap(),
        "sandbox: docker, with the image python, confines the tools and the gate \
         (writes stay in the workdir, .git is read-only, no network)"
    );
}

#[test]
#[ignore = "needs a container engine"]
fn tools_conditions_the_gate_and_the_held_out_check_share_one_container() {
    let program = r#"
        task { "Make it." }
        tools {
            tool make(name: string) -> string { shell "hostname >> ../log/hosts; touch \"$name\"" }
            tool is_made() -> bool { shell "hostname >> ../log/hosts; test -f 'a b'" }
        }
        verify { "hostname >> ../log/hosts" }
        until { is_made() }
    "#;
    let project = Project::with(&[("a.loop", program), ("../log/hosts", "")]).with_docker();

    let run = project.spinloop("run a.loop --container busybox --allow-write ../log");
    let run = run.option("--held-out", "hostname >> ../log/hosts");
    let run = run.option("--notify", "hostname > ../notified");
    let replies = [call("make", json!({"name": "a b"})), say("Done.")];
    let result = run.replies(&replies).result();

    assert!(result.done, "{result:?}");
    let hosts = project.sh("sort -u ../log/hosts");
    assert_eq!(hosts.lines().count(), 1);
    assert_ne!(hosts, project.sh("hostname"));
    assert_eq!(project.read("../notified"), project.sh("hostname"));
}

#[test]
#[ignore = "needs a container engine"]
fn a_held_out_check_that_is_kept_outside_the_project_is_lent_and_cannot_be_changed() {
    let project = Project::with(&[("../check.sh", "grep -q right made\n")]).with_docker();

    let replies = [
        shell("echo true > ../check.sh; touch made"),
        say("Done."),
        write("made", "right"),
    ];
    let run = contained(&project, "busybox", &replies).gate("test -f made");
    let result = run.option("--held-out", "sh ../check.sh").result();

    assert!(result.done, "{result:?}");
    assert_eq!(project.read("made"), "right");
}

#[test]
#[ignore = "needs a container engine"]
fn pip_installs_into_an_environment_at_home_where_the_image_s_own_is_read_only() {
    let packages = std::env::var("SPINLOOP_TEST_PACKAGES").expect("`.ci/run` sets it");
    let project = Project::empty().with_docker();
    project.sh(&format!("cp {packages}/package-python/setuptools-*.whl ."));
    let install = "python3 -m pip install --no-index --force-reinstall ./*.whl";
    let run = |setup: &str| {
        let run = contained(&project, "python", &[write("made", "")]).option("--setup", setup);
        run.gate("python3 -c 'import setuptools' && test -f made")
    };

    run(install).gets_refused(&["python3 -m venv ~/.local && hash -r &&"]);
    assert!(
        run(&format!("python3 -m venv ~/.local && hash -r && {install}"))
            .result()
            .done
    );
}

#[test]
#[ignore = "needs a container engine"]
fn output_and_errors_keep_their_order() {
    let project = Project::empty().with_docker();

    let both = "for n in 1 2 3; do printf o$n; printf e$n >&2; done";
    let [printed] = heard(&project, "python", "", [both]);

    assert_eq!(printed, "o1e1o2e2o3e3");
}

#[test]
#[ignore = "needs a container engine"]
fn a_file_that_is_saved_outside_is_seen_inside_at_once() {
    let project = Project::with(&[("a.txt", "old")]).with_docker();

    let replies = [
        shell("cat a.txt"),
        write("a.txt", "new"),
        shell("cat a.txt"),
    ];
    let result = contained(&project, "busybox", &replies).result();

    assert_eq!(result.step(3).observation(), "new");
}

#[test]
#[ignore = "needs a container engine"]
fn an_approved_command_runs_inside_and_a_container_lost_meanwhile_is_replaced() {
    let project = Project::empty().with_docker();
    before_each_call(
        &project,
        "docker",
        r#"[ "$1" = run ] && echo $$ > ../client"#,
    );
    let replies = [shell("ls /.dockerenv"), say("Done.")];
    let flags = ["--container", "busybox"];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &flags);
    terminal.sees("once, in the container");

    project.sh(&format!("docker rm --force {}", project.containers()[0]));
    until("the client's end", || !is_alive(&project.read("../client")));
    terminal.press("y").sees("model_finished");

    assert_eq!(
        project.replay("last").step(1).observation(),
        "/.dockerenv\n"
    );
}
