//! What the pages say of runs that have not gone well, or are no longer there.

use super::Dashboard;
use crate::support::{Project, lacks, say, shell, shows_all, write};

impl Dashboard {
    fn page(&self, address: &str) -> String {
        let page = self.get(&format!("/api/pages{address}")).send().json();
        page["html"].as_str().unwrap().to_owned()
    }

    /// The overview's section that has this run, by its id.
    fn shelf_of(&self, run: &str) -> String {
        let overview = self.page("");
        let (before, _) = overview.split_once(&format!("run-{run}")).unwrap();
        let (_, section) = before.rsplit_once("<section").unwrap();
        let (_, id) = section.split_once("id=\"").unwrap();
        id.split('"').next().unwrap().to_owned()
    }
}

#[test]
fn a_run_that_has_stopped_short_comes_before_the_rest_until_it_is_forked() {
    let project = Project::empty();
    let replies = [write("a", ""), say("Done.")];
    let done = project.run_script(&replies).gate("test -f a").result().run;
    let short = project.run_script(&replies).flags("--max-steps 1");
    let short = short.gate("false").result().run;
    let shelf_of = |run| Dashboard::start(&project, "--no-open").shelf_of(run);

    assert_eq!([shelf_of(&short), shelf_of(&done)], ["stopped", "earlier"]);

    project.spinloop(&format!("fork {short} --at 0")).result();
    assert_eq!(shelf_of(&short), "earlier");
}

#[test]
fn a_run_that_was_killed_says_so_and_how_to_go_on() {
    let project = Project::empty();
    let run = project.run_script(&[shell("sleep 600")]);
    let running = run.unconfined().spawn();
    project.wait_for_event("call_started");
    running.kill();
    let run = project.runs().remove(0).run;
    let dashboard = Dashboard::start(&project, "--no-open");

    let page = dashboard.page(&format!("/runs/{run}"));

    shows_all(&page, &["cut off", "no result", &format!("resume {run}")]);
    lacks(&page, "running");
    assert_eq!(dashboard.shelf_of(&run), "stopped");
}

#[test]
fn a_run_that_is_pruned_after_it_was_opened_is_gone() {
    let project = Project::empty();
    let run = project.run_script(&[say("A thought.")]).result().run;
    let dashboard = Dashboard::start(&project, "--no-open");
    let page = || dashboard.page(&format!("/runs/{run}"));
    shows_all(&page(), &["A thought.", "This step has changed no file."]);

    project.sh(&format!("rm -r ../data/runs/{run}"));

    shows_all(&page(), &["there is no run", "pruned"]);
}
