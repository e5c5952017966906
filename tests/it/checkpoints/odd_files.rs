//! Files that are moved, linked, someone else's, in the way or huge.

use std::os::unix::fs::MetadataExt;

use crate::support::{BINARY, Project, TODO, say, shell, shows, todo, write};

fn undo(project: &Project) {
    project.spinloop("restore last --at 0").succeeds();
}

#[test]
fn a_file_that_is_moved_and_then_changed_is_in_the_diff_and_is_undone() {
    let project = Project::with(&[("old.py", "first\n")]);
    project.commit_all();
    // Files that are older than the run are what a move out of an ignored folder brings too.
    project.run_script(&[say("Nothing.")]).result();
    let replies = [shell("git mv old.py new.py && echo x >> new.py")];

    let result = project.run_script(&replies).unconfined().result();

    let changes = project.journal_of(&result.run).ended().unwrap().changes;
    assert_eq!(changes[0].path, "new.py");
    undo(&project);
    assert_eq!(project.sh("ls; cat old.py"), "old.py\nfirst\n");
}

#[test]
fn a_folder_with_caches_gives_way_to_the_file_in_a_revert_and_in_a_restore() {
    let to_a_folder = "rm util; mkdir -p util/__pycache__ util/empty; \
                       touch util/a.py util/__pycache__/a.pyc; echo b >> todo.txt";
    for ratchet in ["strict", "off"] {
        let project = Project::with(&[("todo.txt", "a\n"), ("util", "a file")]);
        let run = project.run_script(&[shell(to_a_folder)]).unconfined();
        run.gate(TODO).option("--ratchet", ratchet).result();

        if ratchet == "off" {
            undo(&project);
        }

        assert_eq!(project.read("util"), "a file");
    }
}

#[test]
fn an_ignored_file_in_such_a_folder_is_displaced_and_not_lost() {
    let project = Project::with(&[("todo.txt", "a\n"), ("util", ""), (".gitignore", "*.db")]);
    let command = "rm util; mkdir util; echo rows > util/a.db; echo b >> todo.txt";
    let run = project.run_script(&[shell(command)]).unconfined();

    let result = run.gate(TODO).flags("--ratchet strict").result();

    assert_eq!(project.read("util"), "");
    assert!(result.displaced.contains(&"util/a.db".into()));
    project.spinloop("restore last --displaced").succeeds();
    shows(project.sh("grep -r rows ."), "rows");
}

#[test]
fn a_hard_link_stays_one_through_an_edit_and_its_undoing() {
    let project = Project::todo("first");
    project.sh("ln todo.txt inside; ln todo.txt ../outside");
    let others = || [project.read("inside"), project.read("../outside")];

    let result = project.run_script(&[todo("second, and longer")]).result();

    assert_eq!(others(), ["second, and longer"; 2]);
    assert_eq!(project.journal_of(&result.run).changes().len(), 2);
    undo(&project);
    assert_eq!(others(), ["first"; 2]);
}

#[test]
fn a_hard_link_that_a_command_made_is_no_way_to_another_file() {
    let project = Project::with(&[("a", "a"), ("../outside", "theirs")]);
    let replies = [
        shell("ln -f ../outside a; ln ../outside b"),
        write("b", "b"),
    ];

    project.run_script(&replies).unconfined().result();
    undo(&project);

    assert_eq!(
        [project.read("a"), project.read("../outside")],
        ["a", "theirs"]
    );
}

#[test]
#[ignore = "needs root"]
fn as_root_another_user_s_file_stays_theirs() {
    let project = Project::todo("first");
    project.sh("chown 1234:4321 todo.txt");
    let owner = || {
        let meta = project.path("todo.txt").metadata().unwrap();
        (meta.uid(), meta.gid())
    };

    project.run_script(&[todo("second")]).result();

    assert_eq!(
        (project.read("todo.txt"), owner()),
        ("second".into(), (1234, 4321))
    );
    undo(&project);
    assert_eq!(owner(), (1234, 4321));
}

#[test]
#[ignore = "needs Python, and writes 190 MB"]
fn much_text_is_recorded_in_little_memory() {
    let project = Project::with(&[("z.py", "")]).with_tools();
    let command = "for n in $(seq 40); do yes \"line $n\" | head -c 4750000 > $n.txt; done; \
                   echo small > z.py";
    let script = project.script(&[shell(command), say("Done.")]);
    project.write(
        "../peak.py",
        "import resource, subprocess, sys\n\
         subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)\n\
         print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end='')",
    );

    let run = format!("{BINARY} run Go. -m {script} --autonomous --sandbox off");
    let peak_kib: u64 = project
        .sh(&format!("python3 ../peak.py {run}"))
        .parse()
        .unwrap();

    assert!(peak_kib < 200_000_000 / 1024, "{peak_kib} KiB");
    let changes = project.journal_of(&project.runs()[0].run).changes();
    assert_eq!(changes.len(), 41);
    shows(&changes[40].patch, "+small");
}
