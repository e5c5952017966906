//! Journals written to real files and read back.

use std::io::Write;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::domain::{Call, CallStatus, Directive, Effect, Event, Purpose, Reason, Reply, Spec};
use crate::host::{self, Dirs};

struct Home {
    _folder: TempDir,
    dirs: Dirs,
}

impl Home {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            dirs: Dirs::at(folder.path().to_owned()).unwrap(),
            _folder: folder,
        }
    }

    fn start(&self, id: &str, requires: &[&str]) -> Journal {
        let mut journal = Journal::create(&self.dirs, id).unwrap();
        let started = Event::Started {
            spec: Box::new(Spec::default()),
            requires: requires.iter().map(ToString::to_string).collect(),
        };
        journal.append(started).unwrap();
        journal
    }

    fn read(&self, id: &str) -> Reader {
        Reader::load(&self.dirs.journal(id)).unwrap()
    }

    fn version_of(&self, id: &str) -> Value {
        let text = std::fs::read_to_string(self.dirs.journal(id)).unwrap();
        let header: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
        header["version"].clone()
    }

    fn append_raw(&self, id: &str, text: &str) {
        let mut file = host::fs::private_log(&self.dirs.journal(id)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }
}

/// Begins a step in which the model is sent `body`, and asks to read a file.
fn begin_step(journal: &mut Journal, body: &'static str) {
    let requested = Event::Requested {
        purpose: Purpose::Act,
        model: "a:b".into(),
        reserved: None,
        tokens: 1,
        body: journal.splice(Purpose::Act, &body.into()),
    };
    let replied = Event::Replied {
        purpose: Purpose::Act,
        reply: Reply {
            calls: vec![Call::new("c1", "read_file", json!({"path": "a"}))],
            ..Reply::default()
        },
        cost: None,
        ms: 1,
    };
    for event in [Event::StepStarted {}, requested, replied] {
        journal.append(event).unwrap();
    }
}

fn take_step(journal: &mut Journal, body: &'static str) {
    begin_step(journal, body);
    let started = Event::CallStarted {
        id: "c1".into(),
        effect: Effect::Reads,
    };
    let finished = Event::CallFinished {
        status: CallStatus::Failed,
        id: "c1".into(),
        output: "there is no such file".into(),
        ms: 1,
        whole: None,
    };
    let ended = Event::StepEnded {
        message: Some("Go on.".into()),
        verdict: true,
    };
    for event in [started, finished, ended] {
        journal.append(event).unwrap();
    }
}

fn stop(journal: &mut Journal) {
    let stopping = Event::Stopping {
        reason: Reason::MaxSteps,
        detail: String::new(),
    };
    journal.append(stopping).unwrap();
}

#[test]
fn a_skimming_reader_comes_to_the_writer_s_state() {
    let home = Home::new();
    let mut journal = home.start("run", &[]);
    take_step(&mut journal, "[one]");
    take_step(&mut journal, "[one,two]");

    assert_eq!(home.read("run").state(), journal.state());
}

#[test]
fn the_first_release_s_calls_fold_alike_skimmed_and_whole() {
    let home = Home::new();
    begin_step(&mut home.start("run", &[]), "[one]");
    home.append_raw(
        "run",
        r#"{"seq":4,"at":1,"kind":"call_started","data":{}}
           {"seq":5,"at":1,"kind":"call_finished","data":{"output":"error: no","ms":1}}"#,
    );

    let skimmed = home.read("run");
    let whole = Journal::open(&home.dirs, "run").unwrap();

    assert_eq!(skimmed.state(), whole.state());
    assert!(skimmed.state().timeline[1].troubled);
}

#[test]
fn a_step_s_request_comes_back_whole() {
    let home = Home::new();
    let mut journal = home.start("run", &[]);
    for body in ["[one]", "[one,two]", "[one,two,three]"] {
        take_step(&mut journal, body);
    }

    let requests = home.read("run").requests(2).unwrap();

    assert_eq!(requests, [(Purpose::Act, "[one,two]".to_owned())]);
}

#[test]
fn a_branch_holds_its_step_and_nothing_of_the_parent_s_end() {
    let home = Home::new();
    let mut journal = home.start("parent", &[]);
    take_step(&mut journal, "[one]");
    let after_step = journal.state().next_seq;
    stop(&mut journal);

    let branch = Journal::branch(&home.dirs, "child", &home.read("parent"), 1, &[]).unwrap();

    assert_eq!(branch.state().id, "child");
    assert_eq!(branch.state().next_seq, after_step);
}

#[test]
fn a_branch_of_an_unfinished_step_stops_before_the_parent_s_end() {
    let home = Home::new();
    let mut journal = home.start("parent", &[]);
    begin_step(&mut journal, "[one]");
    let before_stopping = journal.state().next_seq;
    stop(&mut journal);

    let branch = Journal::branch(&home.dirs, "child", &home.read("parent"), 1, &[]).unwrap();

    assert_eq!(branch.state().next_seq, before_stopping);
}

#[test]
fn a_run_with_requirements_and_its_branches_are_kept_from_the_first_release() {
    let home = Home::new();
    home.start("parent", &["container"]);

    Journal::branch(&home.dirs, "child", &home.read("parent"), 0, &[]).unwrap();

    for id in ["parent", "child"] {
        assert_eq!(home.version_of(id), 2);
        assert_eq!(home.read(id).state().requires, ["container"]);
    }
}

#[test]
fn a_run_without_requirements_and_its_branches_stay_open_to_the_first_release() {
    let home = Home::new();
    home.start("parent", &[]);

    Journal::branch(&home.dirs, "child", &home.read("parent"), 0, &[]).unwrap();

    assert_eq!(home.version_of("parent"), 1);
    assert_eq!(home.version_of("child"), 1);
}

#[test]
fn a_torn_last_line_is_cut_off_when_the_run_goes_on() {
    let home = Home::new();
    home.start("run", &[]);
    home.append_raw("run", r#"{"seq":1,"at":1,"kind":"no"#);
    assert!(home.read("run").is_torn());

    take_step(&mut Journal::open(&home.dirs, "run").unwrap(), "[one]");

    let reader = home.read("run");
    assert!(!reader.is_torn());
    assert_eq!(reader.skipped_lines(), 0);
}

#[test]
fn a_journal_with_an_unknown_event_can_be_read_and_cannot_go_on() {
    let home = Home::new();
    home.start("run", &[]);
    home.append_raw(
        "run",
        "{\"seq\":1,\"at\":1,\"kind\":\"novel\",\"data\":{}}\n",
    );

    assert_eq!(home.read("run").skipped_lines(), 1);
    assert!(Journal::open(&home.dirs, "run").is_err_and(|error| error.is_bad_input()));
}

#[test]
fn a_run_has_one_writer_and_is_live_while_it_has() {
    let home = Home::new();
    let journal = home.start("run", &[]);
    assert!(is_live(&home.dirs, "run"));
    assert!(Journal::open(&home.dirs, "run").is_err());

    drop(journal);

    assert!(Journal::open(&home.dirs, "run").is_ok());
    assert!(!is_live(&home.dirs, "run"));
}

#[test]
fn a_summary_that_the_journal_has_outgrown_is_not_believed() {
    let home = Home::new();
    let mut journal = home.start("run", &[]);
    journal.save_summary();
    take_step(&mut journal, "[one]");

    assert_eq!(Summary::load(&home.dirs, "run").unwrap().steps, 1);
}

#[test]
fn undo_records_are_listed_only_on_request() {
    let home = Home::new();
    home.start("run", &[]);
    home.start(&new_undo_id(&home.dirs), &[]);

    assert_eq!(list(&home.dirs).len(), 1);
    assert_eq!(list_with_undo_records(&home.dirs).len(), 2);
}

#[test]
fn a_prefix_names_a_run_only_when_it_fits_no_other() {
    let home = Home::new();
    home.start("ab1", &[]);
    home.start("ac2", &[]);
    let resolved = |name| resolve(&home.dirs, name, "/project".as_ref());

    assert_eq!(resolved("ab"), Ok("ab1".to_owned()));
    for name in ["a", "b", "", "last"] {
        assert!(resolved(name).is_err(), "{name}");
    }
}

#[test]
fn an_inbox_yields_what_was_sent_since_it_was_opened() {
    let home = Home::new();
    home.start("run", &[]);
    Inbox::send(&home.dirs, "run", &Directive::Cancel).unwrap();
    let mut inbox = Inbox::open(&home.dirs, "run").unwrap();

    Inbox::send(&home.dirs, "run", &Directive::Pause).unwrap();

    assert_eq!(inbox.take(), [Directive::Pause]);
    assert_eq!(inbox.take(), []);
}
