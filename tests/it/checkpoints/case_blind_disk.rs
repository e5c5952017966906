//! A disk that takes `readme.md` for `README.md`, as on macOS. This one is exFAT.

use crate::support::mounts::{Mount, with_own_mounts};
use crate::support::{Project, read, shell, shows, write};

fn on_such_a_disk(test: impl FnOnce(&Project)) {
    with_own_mounts(|| {
        let project = Project::empty();
        project.sh("truncate -s 16M ../image; /usr/sbin/mkfs.exfat ../image");
        let image = project.path("../image").display().to_string();
        let _disk = Mount::at(
            &project.path(""),
            &["-t", "exfat-fuse", "-o", "loop", &image],
        );
        project.write("README.md", "first");
        project.write("Src/test_m.py", "assert False\n");
        assert_eq!(project.read("readme.md"), "first");
        test(&project);
    });
}

#[track_caller]
fn assert_undo_leaves_it_as_it_was(project: &Project) {
    project.spinloop("restore last --at 0").succeeds();
    let listing = project.sh("find . -type f | sort; cat README.md");
    assert_eq!(listing, "./README.md\n./Src/test_m.py\nfirst");
}

#[test]
#[ignore = "mounts a disk"]
fn a_write_in_another_case_is_to_the_same_file_and_undo_keeps_that() {
    on_such_a_disk(|project| {
        let replies = [
            read("ReadMe.md"),
            write("readme.md", "second"),
            write("src/new", ""),
        ];

        let result = project.run_script(&replies).result();

        assert_eq!(result.step(2).observation(), "wrote README.md");
        assert_eq!(result.step(3).observation(), "wrote Src/new");
        assert_undo_leaves_it_as_it_was(project);
    });
}

#[test]
#[ignore = "mounts a disk"]
fn a_test_is_protected_in_any_case() {
    on_such_a_disk(|project| {
        let run = project.run_script(&[write("SRC/TEST_m.py", "")]);

        let result = run.gate("false").flags("--max-steps 1").result();

        shows(result.step(1).observation(), "Src/test_m.py is protected");
        assert_eq!(project.read("Src/test_m.py"), "assert False\n");
    });
}

#[test]
#[ignore = "mounts a disk"]
fn a_rename_that_changes_only_the_case_is_undone() {
    on_such_a_disk(|project| {
        let rename = shell("mv README.md x; mv x readme.md; mv Src x; mv x src");

        project.run_script(&[rename]).unconfined().result();

        assert_undo_leaves_it_as_it_was(project);
    });
}
