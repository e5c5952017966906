//! A reply and a project in, the project's files out. The calls are made by the real tools.

mod keeping;
mod merging;
mod properties;
mod targets;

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
            seen: &Vec::from_iter(paths.iter().filter(|it| !it.starts_with("unseen")).cloned()),
            created: &["draft.md".to_owned()],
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
